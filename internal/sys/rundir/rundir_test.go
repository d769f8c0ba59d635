//go:build unix

package rundir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEnsure(t *testing.T) {
	top := t.TempDir()
	for name, mode := range map[string]os.FileMode{"readable": 0o755, "writable": 0o777} {
		dir := filepath.Join(top, name)
		if err := os.Mkdir(dir, 0o700); err != nil || os.Chmod(dir, mode) != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink(top, filepath.Join(top, "link")); err != nil {
		t.Fatal(err)
	}
	for name, refusal := range map[string]string{"new": "", "readable": "", "writable": "others can write", "link": "symbolic link"} {
		t.Setenv(Variable, filepath.Join(top, name))
		dir, err := Ensure()
		if refusal != "" {
			if err == nil || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s: got %v, want %q", name, err, refusal)
			}
		} else if info, statErr := os.Stat(dir); statErr != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s: %v, %v, %v", name, err, statErr, info)
		}
	}
}
