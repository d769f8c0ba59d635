package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestDoctorChecksTheHistoryAndLeavesItAlone(t *testing.T) {
	t.Parallel()
	const database = "~/.local/state/termlsp/history.db"
	sound, err := os.ReadFile("../history/testdata/v1.db")
	if err != nil {
		t.Fatal(err)
	}
	const lastPage = 4096
	damaged := string(sound[:len(sound)-lastPage]) + strings.Repeat("?", lastPage)

	home := testenv.NewHome(t)
	onlyBash := filepath.Dir(home.Put("bin/.keep", ""))
	if err := os.Symlink(testenv.Need(t, "bash"), filepath.Join(onlyBash, "bash")); err != nil {
		t.Fatal(err)
	}
	home.Env = append(home.Env, "PATH="+onlyBash)
	for _, c := range []struct {
		content string
		code    int
		says    []string
	}{
		{string(sound), 0, []string{"✓ history", "3 commands"}},
		{damaged, 1, []string{"✗ history", home.Path(database), "corrupt", "move it away", "✓ bash"}},
	} {
		home.Put(database, c.content)
		got := cli(t, home, "", "doctor", "--timeout", testTimeout.String())
		same(t, "exit code, with\n"+got.stdout, got.code, c.code)
		holds(t, got.stdout, c.says...)
		files, _ := filepath.Glob(home.Path(database) + "*")
		same(t, "its files", files, []string{home.Path(database)})
		same(t, "it is unchanged", home.Read(database) == c.content, true)
	}
}
