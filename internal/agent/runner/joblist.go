package runner

import (
	"context"
	"os"
	"strconv"
	"strings"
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
	// adopted are the jobs of the shells that have each run one line in its place.
	adopted []jobs.Job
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

// adopt takes the jobs that another shell has listed in a file as it ended.
func (l *jobList) adopt(file string) {
	pids, _ := readIDs(file)
	for _, pid := range pids {
		l.adopted = append(l.adopted, jobs.Of(pid))
	}
}

// close sends SIGHUP to the jobs if their shell has ended. A living shell sends that itself when its terminal
// closes. But bash fails to do so while a hook of its prompt is running, so close first waits for the prompt.
func (l *jobList) close(t *core.Terminal) {
	const hookTimeout = 500 * time.Millisecond
	for _, job := range l.adopted {
		job.HangUpAll()
	}
	l.adopted = nil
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
