package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func runtimeDir(home *testenv.Home) string { return filepath.Join(filepath.Dir(home.Dir), "run") }

// runtimeFiles lists what the runtime directory holds, but for the shells' scripts, which belong to no process.
func runtimeFiles(home *testenv.Home) (paths []string) {
	_ = filepath.WalkDir(runtimeDir(home), func(path string, _ fs.DirEntry, _ error) error {
		if !strings.Contains(path, "scripts-") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func TestAllRecoversFromACleaner(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("job.sh", "true\nnowhere\n")
	clean := func() { until(t, "cleaning", func() bool { return os.RemoveAll(runtimeDir(home)) == nil }) }

	p := wrapped(t, home)
	p.enter("bash job.sh", "termlsp errors has the list")
	clean()
	e := newAgent(t, home, nil)
	e.marked("job.sh", 2) // The shell has been idle since the cleaning.
	e.prints("export KEPT=yes")
	e.choose("job.sh", 2, "Show the output of bash job.sh")
	e.page()

	clean()
	wrapped(t, home).enter("echo later", "later")
	e.await("a later shell's command", func() bool { return slices.Contains(lines(e.executed()), "echo later") })
	same(t, "a loaded command", e.prints("echo $KEPT\necho two"), "yes\ntwo")
	e.choose("job.sh", 2, "Show the output of bash job.sh")

	p.enter("head ntoes.txt", "Ctrl-G")
	clean()
	p.enter("termlsp fix", "`termlsp fix NUMBER` puts one on the prompt.")
	p.enter("exec bash", "exec bash")
	p.enter("head noets.txt", "Ctrl-G")
}

func TestSystemdSparesWhatIsInUse(t *testing.T) {
	t.Parallel()
	tmpfiles := testenv.Need(t, "systemd-tmpfiles")
	home := promptHome(t, nil, "")
	e := newAgent(t, home, nil)
	wrapped(t, home)
	e.linked()
	e.prints("true")
	identities := func() (files []os.FileInfo) {
		for _, path := range runtimeFiles(home) {
			info, _ := os.Lstat(path)
			files = append(files, info)
		}
		return files
	}
	before := identities()
	junk := filepath.Join(runtimeDir(home), "junk")
	if err := os.WriteFile(junk, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	rules := home.Put("rules.conf", fmt.Sprintf("e %s - - - 0\n", runtimeDir(home)))
	if out, err := home.Command(tmpfiles, "--clean", rules).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	same(t, "the very same files, less the junk", slices.EqualFunc(identities(), before, os.SameFile), true)
}

func TestWhatAKilledServerLeftIsSwept(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	living := newAgent(t, home, nil)
	living.prints("true")
	kept := runtimeFiles(home)

	killed := newAgent(t, home, nil)
	run := killed.runs("echo ready\nsleep 600", "yieldMs", 0)
	killed.waits(object{"requestId": run.RequestID, "pattern": "ready"})
	shell := call[wire.TerminalsResult](killed, wire.TerminalList, nil).Terminals[0].PID
	_ = killed.cmd.Process.Kill()
	killed.exitCode()
	until(t, "end of its shell", func() bool { return !alive(shell) })
	same(t, "it left files", len(runtimeFiles(home)) > len(kept), true)

	same(t, "exit code", cli(t, home, "", "mcp").code, 0)
	same(t, "what is left", runtimeFiles(home), kept)
}
