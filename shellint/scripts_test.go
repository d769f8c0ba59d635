package shellint

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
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

func TestManyProcessesMayInstallAtOnce(t *testing.T) {
	private := t.TempDir()
	var writers sync.WaitGroup
	for range 16 {
		writers.Go(func() {
			dir, err := Install(private)
			if err != nil {
				t.Error(err)
			}
			for _, file := range scriptFiles() {
				installed, _ := os.ReadFile(filepath.Join(dir, file.target))
				if text, _ := file.read(); string(installed) != string(text) {
					t.Errorf("%s is not in place", file.target)
				}
			}
		})
	}
	writers.Wait()
}

func TestAScriptForAnRCFileNeedsNoOtherFile(t *testing.T) {
	script, err := Script("bash")
	if err != nil {
		t.Fatal(err)
	}
	for _, function := range []string{"__termlsp_start() {", "__termlsp_on_debug() {"} {
		if !strings.Contains(script, function) {
			t.Errorf("it lacks %s", function)
		}
	}
	if strings.Contains(script, "$__termlsp_scripts") {
		t.Error("it reads a file that will not be there")
	}
}
