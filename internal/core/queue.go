package core

import (
	"sync"

	"github.com/termlsp/termlsp/internal/sys/panics"
)

// queue runs jobs one at a time, in order, away from the terminal's bytes. It has a goroutine only while it has work.
type queue struct {
	mu   sync.Mutex
	jobs []func()
	busy bool
}

func (q *queue) add(job func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.jobs = append(q.jobs, job); !q.busy {
		q.busy = true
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
	for {
		q.mu.Lock()
		if q.busy = len(q.jobs) > 0; !q.busy {
			q.jobs = nil
			q.mu.Unlock()
			return
		}
		job := q.jobs[0]
		q.jobs[0], q.jobs = nil, q.jobs[1:]
		q.mu.Unlock()
		panics.Recover(job)
	}
}
