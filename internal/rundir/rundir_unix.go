//go:build unix

package rundir

import (
	"fmt"
	"os"
	"syscall"
)

// standard ignores XDG_RUNTIME_DIR and TMPDIR, which differ between an editor and a tmux pane.
func standard() string { return fmt.Sprintf("/tmp/termlsp-%d", os.Getuid()) }

func check(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a symbolic link", dir)
	case int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid():
		return fmt.Errorf("%s belongs to another user", dir)
	case info.Mode().Perm()&0o022 != 0:
		return fmt.Errorf("others can write to %s", dir)
	case info.Mode().Perm()&0o077 != 0:
		return os.Chmod(dir, 0o700)
	}
	return nil
}
