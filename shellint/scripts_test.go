package shellint

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInstallFinishesAKilledWritersWork(t *testing.T) {
	private := t.TempDir()
	dir, err := Install(private)
	if err != nil {
		t.Fatal(err)
	}
	script := filepath.Join(dir, "start.bash")
	draft := filepath.Join(dir, "draft-start.bash-123")
	if err := os.Rename(script, draft); err != nil {
		t.Fatal(err)
	}
	if _, err := Install(private); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(script); err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(draft); err == nil {
		t.Error("the draft is still there")
	}
}
