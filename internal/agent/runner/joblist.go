package runner

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/sys/jobs"
)

// jobList follows the jobs of an agent's shell. A shell that exits, or is killed, does not hang up on them, and
// only the shell knows which of its children have been disowned.
type jobList struct {
	file   string // The shell writes it at each prompt, and as it exits.
	groups []int  // These are the jobs' process groups.
	shell  jobs.Job
}

// read loads the list from its file. It keeps the last list if the file is gone, as when the runner is closing.
func (l *jobList) read() {
	if groups, found := readIDs(l.file); found {
		l.groups = groups
	}
}

func readIDs(file string) (ids []int, found bool) {
	text, err := os.ReadFile(file)
	for word := range strings.FieldsSeq(string(text)) {
		if id, err := strconv.Atoi(word); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err == nil
}

// close sends SIGHUP to the jobs if their shell has ended. A living shell sends that itself when its terminal
// closes. But bash fails to do so while a hook of its prompt is running, so close first waits for the prompt.
func (l *jobList) close(t *core.Terminal) {
	const hookTimeout = 500 * time.Millisecond
	if l.file == "" {
		return
	}
	if len(t.Running()) == 0 {
		ctx, cancel := context.WithTimeout(context.Background(), hookTimeout)
		defer cancel()
		_ = waitForPrompt(ctx, t) // The terminal closes in any case.
	}
	l.read()
	if len(l.groups) > 0 {
		l.shell.HangUp(l.groups)
	}
	os.Remove(l.file)
	*l = jobList{}
}

// adoptedJobs are those of the shells that have each run one line in a slot's own shell's place. It is safe for
// concurrent use.
type adoptedJobs struct {
	mu  sync.Mutex
	all []jobs.Job
}

// add takes the jobs that a shell has listed in a file as it ended.
func (a *adoptedJobs) add(file string) {
	pids, _ := readIDs(file)
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, pid := range pids {
		a.all = append(a.all, jobs.Of(pid))
	}
}

func (a *adoptedJobs) has(pid int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.ContainsFunc(a.all, func(job jobs.Job) bool { return slices.Contains(job.Family(), pid) })
}

func (a *adoptedJobs) hangUp() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, job := range a.all {
		job.HangUpFamily()
	}
	a.all = nil
}
