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
	"slices"
	"strings"
)

//go:embed scripts
var embedded embed.FS

// Integration describes a shell's script, and the ways to load it.
type Integration struct {
	// script makes the shell send marks.
	script scriptFile
	// starter, if the shell needs one, stands in for its start-up files, and reads those and then script.
	starter scriptFile
	// scriptNames are other names by which a user may ask for the script.
	scriptNames []string
	// inject returns the arguments that make the shell load its script, and adds the variables to env.
	// It fails if the user's arguments would bypass the script.
	inject func(in Injection, env map[string]string) (args []string, ok bool)

	// RCFile is how help texts name the file in which the user loads the script by hand.
	RCFile string
	// evalOutput is the line that runs what the command %s prints.
	evalOutput string
	// autostartText starts `termlsp shell` in place of an interactive shell that runs no script or command.
	// SELF stands for termlsp's program.
	autostartText string
}

// scriptFile is a file of the scripts directory, with the path at which Install puts it.
type scriptFile struct{ source, target string }

func (f scriptFile) read() ([]byte, error) { return embedded.ReadFile("scripts/" + f.source) }

// EvalOutput returns the line for an rc file that runs what a command prints.
func (i *Integration) EvalOutput(command string) string { return fmt.Sprintf(i.evalOutput, command) }

// Autostart returns the lines that put an interactive shell under `termlsp shell`, where self is termlsp's
// program. It returns "" for a shell that has none.
func (s *Shell) Autostart(self string) string {
	if s.Integration == nil {
		return ""
	}
	return strings.ReplaceAll(s.Integration.autostartText, "SELF", s.Quote(self))
}

// Script returns the text that integrates a shell from its rc file.
func Script(shell string) (string, error) {
	name := Name(shell)
	for _, s := range shells {
		if s.Integration != nil && (s.Name == name || slices.Contains(s.Integration.scriptNames, name)) {
			text, err := s.Integration.script.read()
			return string(text), err
		}
	}
	return "", fmt.Errorf("no integration for %q: choose one of %s", shell, strings.Join(Shells(), ", "))
}

// scriptFiles lists the files of every shell.
func scriptFiles() []scriptFile {
	var all []scriptFile
	for _, s := range shells {
		if s.Integration != nil {
			all = append(all, s.Integration.script, s.Integration.starter)
		}
	}
	return slices.DeleteFunc(all, func(f scriptFile) bool { return f.source == "" })
}

// Install writes the scripts below a private directory, unless they are there, and returns
// their own directory. Its name follows their contents, so versions do not disturb each other.
func Install(private string) (string, error) {
	texts := map[string][]byte{}
	sum := sha256.New()
	for _, file := range scriptFiles() {
		text, err := file.read()
		if err != nil {
			return "", err
		}
		texts[file.target] = text
		sum.Write(text)
	}
	dir := filepath.Join(private, "scripts-"+hex.EncodeToString(sum.Sum(nil)[:6]))
	for target, text := range texts {
		if err := writeOnce(filepath.Join(dir, target), text); err != nil {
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
