package rundir

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// notifyRemoval reports the next change to a directory, since kqueue does not single out removals.
func notifyRemoval(dir *os.File) (removed <-chan struct{}, cancel func(), err error) {
	queue, err := unix.Kqueue() // A child does not inherit it.
	if err != nil {
		return nil, nil, err
	}
	const changes = unix.NOTE_WRITE | unix.NOTE_DELETE | unix.NOTE_RENAME
	filters := []unix.Kevent_t{
		{Ident: uint64(dir.Fd()), Filter: unix.EVFILT_VNODE, Flags: unix.EV_ADD, Fflags: changes},
		{Filter: unix.EVFILT_USER, Flags: unix.EV_ADD},
	}
	if _, err := unix.Kevent(queue, filters, nil, nil); err != nil {
		unix.Close(queue)
		return nil, nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for {
			if _, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), nil); !errors.Is(err, unix.EINTR) {
				return
			}
		}
	}()
	return done, func() {
		wake := []unix.Kevent_t{{Filter: unix.EVFILT_USER, Fflags: unix.NOTE_TRIGGER}}
		if _, err := unix.Kevent(queue, wake, nil, nil); err == nil {
			<-done
		}
		unix.Close(queue)
	}, nil
}
