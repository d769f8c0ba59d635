package jobs

import (
	"math/rand/v2"

	"golang.org/x/sys/unix"
)

// tag is a random number that a shell carries as its soft limit on file locks, which Linux has not
// enforced since 2.4. Unlike a variable, it can be put on a shell from outside, and a daemon keeps it
// when it clears its environment or writes its title over it. The zero tag is on no process.
type tag struct {
	value  uint64
	before unix.Rlimit
}

// newTag tags all that a process starts from now on. It returns the zero tag if the system forbids that.
func newTag(pid int) tag {
	const least = 1 << 61 // A limit that high is as good as none.
	t := tag{value: least + rand.Uint64N(least)}
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &t.before) != nil {
		return tag{}
	}
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, &unix.Rlimit{Cur: t.value, Max: t.before.Max}, nil) != nil {
		return tag{}
	}
	return t
}

func (t tag) isSet() bool { return t.value != 0 }

func (t tag) isOn(pid int) bool {
	var limit unix.Rlimit
	return t.isSet() && unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil && limit.Cur == t.value
}

func (t tag) remove(pid int) {
	if t.isOn(pid) {
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &t.before, nil) // The process may have just ended.
	}
}
