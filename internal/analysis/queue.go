package analysis

import (
	"sync"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// queue runs jobs one at a time, in order, away from the terminal's reader. It has a goroutine only while it
// has work.
type queue struct {
	mu      sync.Mutex
	jobs    []func()
	working bool
}

func (q *queue) add(job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.jobs = append(q.jobs, job)
	if !q.working {
		q.working = true
		go q.work()
	}
}

// backlog is how many jobs are waiting.
func (q *queue) backlog() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.jobs)
}

func (q *queue) work() {
	for job := q.next(); job != nil; job = q.next() {
		panics.Recover(job)
	}
}

// next takes the oldest job. With none it returns nil, and the goroutine must end.
func (q *queue) next() func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.jobs) == 0 {
		q.jobs = nil
		q.working = false
		return nil
	}
	job := q.jobs[0]
	q.jobs[0] = nil // The job holds a command's output.
	q.jobs = q.jobs[1:]
	return job
}
