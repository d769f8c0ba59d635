package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// TestAnotherUserReachesNothing gives termlsp no help: a home that all may enter, and no umask.
func TestAnotherUserReachesNothing(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "run.enabled = true")
	top := filepath.Dir(home.Dir)
	home.Env = append(home.Env, "XDG_STATE_HOME="+top)
	if err := os.Chmod(top, 0o755); err != nil {
		t.Fatal(err)
	}
	e := newEditor(t, home, nil)
	keys, upTo := bare(t, home, "sh", "-c", "umask 0; exec termlsp shell")
	upTo(ready)
	e.linked()
	_, _ = keys.Write([]byte("ehco secret\r"))
	e.do(wire.CommandRun, object{"command": "true"})
	until(t, "history", func() bool {
		return len(call[wire.CommandsResult](e, wire.HistorySearch, object{"query": "secret"}).Commands) > 0
	})

	var ours []string
	for _, dir := range []string{top + "/run", top + "/termlsp"} {
		info, err := os.Stat(dir)
		if err != nil || info.Mode().Perm() != 0o700 {
			t.Fatalf("%s: %v, %v", dir, info, err)
		}
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			ours = append(ours, path)
			return nil
		})
	}
	holds(t, strings.Join(ours, "\n"), ".sock", "history.db", "audit.log")
	if os.Geteuid() != 0 {
		return // only root can be another user
	}
	const nobody = 65534
	for _, path := range append(ours, top) {
		probe := exec.Command(testenv.Need(t, "sh"), "-c", `test -r "$0" || test -w "$0"`, path)
		probe.Dir, probe.SysProcAttr = "/", &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		same(t, "another user reaches "+path, probe.Run() == nil, path == top)
	}
}
