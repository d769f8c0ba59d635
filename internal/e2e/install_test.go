package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func succeeds(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
}

func doesTheMainJob(t *testing.T, installed string) {
	t.Helper()
	home := testenv.NewHome(t)
	home.Put("notes.txt", "")
	out, _ := home.Command(installed, "run", "cat ntoes.txt").CombinedOutput()
	holds(t, string(out), "exit 1", "fix: cat notes.txt")
}

func TestInstallingFromAClone(t *testing.T) {
	t.Parallel()
	checkout, _ := filepath.Abs("../..")
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	dir := t.TempDir()
	succeeds(t, exec.Command(testenv.Need(t, "git"), "clone", "--quiet", "--depth=1", "file://"+checkout, dir+"/termlsp"))
	install := exec.Command("go", append(append([]string{"install"}, buildFlags...), "./cmd/termlsp")...)
	install.Dir, install.Env = dir+"/termlsp", append(os.Environ(), "GOBIN="+dir+"/bin")
	succeeds(t, install)
	if err := os.RemoveAll(install.Dir); err != nil {
		t.Fatal(err)
	}
	doesTheMainJob(t, dir+"/bin/termlsp")
}
