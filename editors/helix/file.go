package helix

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// UserFile is where Helix reads the user's languages.toml.
func UserFile() (string, error) {
	dir, err := os.Getenv("XDG_CONFIG_HOME"), error(nil)
	if runtime.GOOS == "windows" {
		dir, err = os.UserConfigDir()
	} else if !filepath.IsAbs(dir) { // on macOS too
		dir, err = os.UserHomeDir()
		dir = filepath.Join(dir, ".config")
	}
	return filepath.Join(dir, "helix", "languages.toml"), err
}

// Read returns a file's text, or "" if there is none.
func Read(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// Replace writes a file whole or not at all, through any link, and returns where the old text is kept.
func Replace(path, old, text string) (backup string, err error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		return "", create(path, text, 0o644)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("%s is a broken link: %w", path, err)
	}
	info, err := os.Stat(target)
	if err != nil {
		return "", err
	} else if info.Mode()&0o200 == 0 { // a rename would go through all the same
		return "", fmt.Errorf("%s is read-only; without --write, the entries are printed", path)
	}
	if backup, err = createFree(path+".bak", old, info.Mode()); err != nil {
		return "", err
	}
	draft, err := createFree(target+".new", text, info.Mode())
	if err != nil {
		return "", err
	}
	if err := cmp.Or(os.Chmod(draft, info.Mode()), unchanged(target, old)); err != nil {
		return "", errors.Join(err, os.Remove(draft))
	}
	return backup, os.Rename(draft, target)
}

func unchanged(path, old string) error {
	now, err := Read(path)
	if err == nil && now != old {
		return fmt.Errorf("%s was edited meanwhile; try again", path)
	}
	return err
}

// createFree numbers the name if it is taken.
func createFree(name, text string, mode fs.FileMode) (string, error) {
	for path, n := name, 2; ; path, n = fmt.Sprint(name, n), n+1 {
		if err := create(path, text, mode); !errors.Is(err, fs.ErrExist) {
			return path, err
		}
	}
}

func create(path, text string, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
