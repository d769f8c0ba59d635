package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// ignoreCase imitates the default file system of macOS, with some files on it. As there, following the links in a
// path leaves its letter case as it was typed.
func ignoreCase(t *testing.T, files ...string) {
	stored := func(path string) string {
		for _, file := range files {
			for ; file != filepath.Dir(file); file = filepath.Dir(file) {
				if strings.EqualFold(file, path) {
					return file
				}
			}
		}
		return ""
	}
	actual := disk
	t.Cleanup(func() { disk = actual })
	disk.storedPath = stored
	disk.followLinks = func(path string) (string, error) {
		if stored(path) == "" {
			return "", fs.ErrNotExist
		}
		return path, nil
	}
}

func checkSpellings(t *testing.T, top string) {
	t.Helper()
	for _, c := range []struct{ folder, path, want string }{
		{"Code/App", "code/app/src/main.go", "Code/App/Src/main.go"},
		{"code/APP", "Code/App/SRC/MAIN.GO", "code/APP/Src/main.go"},
		{"Code/App", "code/app/src/New.go", "Code/App/Src/New.go"},
		{"Code/App", "code/apple/main.go", ""},
	} {
		got, inside := Folders{filepath.Join(top, c.folder)}.Respell(filepath.Join(top, c.path))
		if inside != (c.want != "") || inside && got != filepath.Join(top, c.want) {
			t.Errorf("%s in %s: got %q, want %q", c.path, c.folder, got, c.want)
		}
	}
}

func TestWhereCaseIsIgnored(t *testing.T) {
	top := t.TempDir()
	ignoreCase(t, filepath.Join(top, "Code/App/Src/main.go"))
	checkSpellings(t, top)

	t.Setenv("HOME", filepath.Join(top, "Code"))
	t.Setenv("USERPROFILE", filepath.Join(top, "Code"))
	if folders := Of([]string{filepath.Join(top, "code")}); len(folders) != 0 {
		t.Errorf("the home directory in another case is a workspace: %q", folders)
	}
}

func TestCaseOnThisFileSystem(t *testing.T) {
	top := t.TempDir()
	file := filepath.Join(top, "Code/App/Src/main.go")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(top, "code")); err == nil {
		checkSpellings(t, top)
	} else if (Folders{filepath.Join(top, "Code")}).Holds(filepath.Join(top, "code/App")) {
		t.Error("a directory holds another whose name differs in case")
	}
}

func TestAnotherNameOfAFileIsNoSpelling(t *testing.T) {
	top := t.TempDir()
	file := filepath.Join(top, "app/lib.js")
	ignoreCase(t, file)
	disk.storedPath = func(string) string { return filepath.Join(top, "store/hard-link") }
	if got, _ := (Folders{filepath.Dir(file)}).Respell(file); got != file {
		t.Errorf("got %q", got)
	}
}
