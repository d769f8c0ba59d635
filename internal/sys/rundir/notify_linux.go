package rundir

import (
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

// notifyRemoval reports the next removal from a directory. It uses dnotify, because a user has only 128
// inotify instances by default, and one for each shell would take them from editors and build tools.
func notifyRemoval(dir *os.File) (removed <-chan struct{}, cancel func(), err error) {
	const deleted, renamed = 0x8, 0x10 // These are DN_DELETE and DN_RENAME.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGIO)
	if _, err := unix.FcntlInt(dir.Fd(), unix.F_NOTIFY, deleted|renamed); err != nil {
		signal.Stop(signals)
		return nil, nil, err
	}
	done := make(chan struct{})
	go func() {
		<-signals
		close(done)
	}()
	return done, func() {
		signal.Stop(signals)
		close(signals)
	}, nil
}
