package shellint

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

//go:embed scripts
var embedded embed.FS

// installed lists each embedded file with its place in the scripts' directory.
var installed = [][2]string{
	{"termlsp.bash", "termlsp.bash"},
	{"start.bash", "start.bash"},
	{"termlsp.zsh", "zsh/termlsp.zsh"},
	{"start.zsh", "zsh/.zshenv"},
	{"termlsp.fish", "termlsp.fish"},
	{"termlsp.ps1", "termlsp.ps1"},
}

// Shells lists the shells that have a script.
func Shells() []string { return []string{"bash", "zsh", "fish", "pwsh"} }

// Script returns the text that integrates a shell from its rc file.
func Script(shell string) (string, error) {
	extension := Name(shell)
	if extension == "pwsh" || extension == "powershell" {
		extension = "ps1"
	}
	text, err := embedded.ReadFile("scripts/termlsp." + extension)
	if err != nil {
		return "", fmt.Errorf("no integration for %q: choose one of %s", shell, strings.Join(Shells(), ", "))
	}
	return string(text), nil
}

// Install writes the scripts below a private directory, unless they are there, and returns
// their own directory. Its name follows their contents, so versions do not disturb each other.
func Install(private string) (string, error) {
	texts, sum := make([][]byte, len(installed)), sha256.New()
	for i, file := range installed {
		var err error
		if texts[i], err = embedded.ReadFile("scripts/" + file[0]); err != nil {
			return "", err
		}
		sum.Write(texts[i])
	}
	dir := filepath.Join(private, "scripts-"+hex.EncodeToString(sum.Sum(nil)[:6]))
	for i, file := range installed {
		if err := writeOnce(filepath.Join(dir, file[1]), texts[i]); err != nil {
			return "", fmt.Errorf("cannot write the shell scripts: %w", err)
		}
	}
	return dir, nil
}

// writeOnce puts a whole file in place at once, since another process may be starting a shell on it.
func writeOnce(path string, text []byte) error {
	if holds(path, text) {
		return nil
	}
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draftPrefix := "draft-" + filepath.Base(path) + "-"
	draft, err := os.CreateTemp(dir, draftPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil && !holds(path, text) {
		return err
	}
	// Any other draft is a killed writer's, or that of one which will find the file in place.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), draftPrefix) {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return nil
}

func holds(path string, text []byte) bool {
	present, err := os.ReadFile(path)
	return err == nil && bytes.Equal(present, text)
}
