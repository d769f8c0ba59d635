package audit

import (
	"bufio"
	"encoding/json"
	"os"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// Summary counts runs by how they ended. The zero value is ready for use.
type Summary struct {
	Runs, Started int
	Statuses      map[record.Status]int
	Fallbacks     map[record.Obstacle]int
	RunTime       time.Duration // the total of the runs that started
}

// Add counts a run.
func (s *Summary) Add(line Line) {
	if s.Runs == 0 {
		s.Statuses = map[record.Status]int{}
		s.Fallbacks = map[record.Obstacle]int{}
	}
	s.Runs++
	s.Statuses[line.Status]++
	if line.Fallback != "" {
		s.Fallbacks[line.Fallback]++
	}
	if !line.StartedAt.IsZero() {
		s.Started++
		s.RunTime += line.EndedAt.Sub(line.StartedAt)
	}
}

// Read sums up the commands in the log and in its rotated copy. It leaves out browser actions, and
// lines that cannot be read.
func Read() Summary {
	var summary Summary
	for _, path := range []string{Path() + ".1", Path()} {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		for lines := bufio.NewScanner(file); lines.Scan(); {
			var line Line
			if json.Unmarshal(lines.Bytes(), &line) == nil && line.TerminalKind != string(record.Tab) {
				summary.Add(line)
			}
		}
		file.Close()
	}
	return summary
}

// FallbackRate is the share of runs that could not be done in the usual way; see [record.Obstacle].
func (s Summary) FallbackRate() float64 {
	total := 0
	for _, count := range s.Fallbacks {
		total += count
	}
	return float64(total) / float64(max(s.Runs, 1))
}

// TimeoutRate is the share of runs that timed out.
func (s Summary) TimeoutRate() float64 {
	return float64(s.Statuses[record.TimedOut]) / float64(max(s.Runs, 1))
}

// MeanRunTime is the mean duration of the runs that started.
func (s Summary) MeanRunTime() time.Duration { return s.RunTime / time.Duration(max(s.Started, 1)) }

var advice = map[record.Obstacle]string{
	record.ObstacleTimeout:       "raise run.timeoutMs, or have the agent give yieldMs for servers and long builds",
	record.ObstacleDisabled:      "remove run.enabled = false, or for an editor set it to true",
	record.ObstaclePolicy:        "`termlsp policy check COMMAND` shows the rule; see also run.maxPerMinute",
	record.ObstacleInteractive:   "have the agent pass flags such as --yes, or set run.allowInteractive = true",
	record.ObstacleBusy:          "have the agent stop the commands that it no longer needs",
	record.ObstacleNoIntegration: "use bash or zsh, and see that `termlsp doctor` passes for it",
	record.ObstacleNoPTY:         "the shell could not be started; see that /dev/pts is mounted and not full",
}

// Advice names the commonest cause of a fallback, and what to do about it. It is empty if no run
// has fallen back.
func (s Summary) Advice() string {
	var commonest record.Obstacle
	for cause, count := range s.Fallbacks {
		if count > s.Fallbacks[commonest] || count == s.Fallbacks[commonest] && cause < commonest {
			commonest = cause
		}
	}
	if commonest == "" {
		return ""
	}
	return "the commonest cause is " + string(commonest) + ": " + advice[commonest]
}
