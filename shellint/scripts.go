package shellint

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
)

//go:embed scripts
var embedded embed.FS

// Integration describes a shell's script, and the ways to load it.
type Integration struct {
	// script makes the shell send marks.
	script scriptFile
	// starter, if the shell needs one, stands in for its start-up files, and reads those and then script.
	starter scriptFile
	// extras are the other files that it may read: for a pane of tmux, and for the ways of autostart.
	extras []scriptFile
	// byHand, if the shell needs one, is what [Script] gives in place of script. It is not installed.
	byHand scriptFile
	// scriptNames are other names by which a user may ask for the script.
	scriptNames []string
	// inject returns the arguments that make the shell load its script, and adds the variables to env.
	// It fails if the user's arguments would bypass the script.
	inject func(in Injection, env map[string]string) (args []string, ok bool)
	// isRepeatable, if set, reports whether a second shell with some arguments would read what the first has.
	isRepeatable func(args []string) bool

	// RCFile is how help texts name the file in which the user loads the script by hand.
	RCFile string
	// evalOutput is the line that runs what the command %s prints.
	evalOutput string
	// guarded runs a line only in an interactive shell of this kind, and only if a program is there. It takes
	// the program first.
	// It is empty if evalOutput does no harm otherwise.
	guarded string
	// autostart is the file that [Shell.Autostart] fills in. It is not installed.
	autostart scriptFile
	// defersAutostart says that those lines run only after all start-up files, long after they were printed.
	defersAutostart bool
}

// scriptFile is a file of the scripts directory, with the path at which Install puts it.
type scriptFile struct{ source, target string }

// atTop lists files that Install puts in the directory itself.
func atTop(names ...string) (files []scriptFile) {
	for _, name := range names {
		files = append(files, scriptFile{source: name, target: name})
	}
	return files
}

func (f scriptFile) path() string { return "scripts/" + f.source }

func (f scriptFile) read() ([]byte, error) { return embedded.ReadFile(f.path()) }

// readWhole returns a file's text, with our other files in place of the lines that read them.
func (f scriptFile) readWhole() (string, error) {
	text, err := f.read()
	if err != nil {
		return "", err
	}
	var whole strings.Builder
	for line := range strings.Lines(string(text)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), `builtin source "$__termlsp_scripts/`); ok {
			line, err = scriptFile{source: strings.TrimSuffix(name, `"`)}.readWhole()
			if err != nil {
				return "", err
			}
		}
		whole.WriteString(line)
	}
	return whole.String(), nil
}

// EvalOutput returns the line for an rc file that runs what a command prints.
func (i *Integration) EvalOutput(command string) string { return fmt.Sprintf(i.evalOutput, command) }

// Script returns the text that integrates a shell from its rc file.
func Script(shell string) (string, error) {
	name := Name(shell)
	for _, s := range shells {
		if s.Integration != nil && (s.Name == name || slices.Contains(s.Integration.scriptNames, name)) {
			return cmp.Or(s.Integration.byHand, s.Integration.script).readWhole()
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
			all = append(all, s.Integration.extras...)
		}
	}
	return slices.DeleteFunc(all, func(f scriptFile) bool { return f.source == "" })
}

// Install writes the scripts below a private directory, unless they are there, and returns
// their own directory. Its name follows their contents, so versions do not disturb each other.
func Install(private string) (string, error) {
	sum := sha256.New()
	piece := make([]byte, 4<<10) // Each page of memory that is touched delays a shell's first prompt.
	for _, script := range scriptFiles() {
		file, err := embedded.Open(script.path())
		if err != nil {
			return "", err
		}
		_, _ = io.CopyBuffer(sum, file, piece) // Neither end can fail.
	}
	dir := filepath.Join(private, "scripts-"+hex.EncodeToString(sum.Sum(nil)[:6]))
	if err := writeMissing(dir); err != nil {
		return "", fmt.Errorf("cannot write the shell scripts: %w", err)
	}
	return dir, nil
}

// writeMissing writes the files that dir lacks. It runs before every shell's first prompt, and usually only looks.
func writeMissing(dir string) error {
	missing := slices.DeleteFunc(scriptFiles(), func(script scriptFile) bool { return script.isIn(dir) })
	if len(missing) == 0 {
		return nil
	}
	for _, script := range missing {
		path := filepath.Join(dir, script.target)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		text, _ := script.read() // The file is embedded.
		// The write is atomic, since another process may be starting a shell on the file. It fails
		// harmlessly if that process has finished first, and has removed our temporary file.
		if err := files.Write(path, text, 0o600); err != nil && !script.isIn(dir) {
			return err
		}
	}
	// Any other file here is the temporary one of a writer that was killed, or that is no longer needed.
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isScript := slices.ContainsFunc(scriptFiles(), func(script scriptFile) bool { return script.target == name })
		if err == nil && !entry.IsDir() && !isScript {
			os.Remove(filepath.Join(dir, name))
		}
		return nil
	})
}

// isIn reports whether a file has been installed in dir. Its size shows that, since it is written whole or not at all,
// and the directory's name stands for the contents.
func (f scriptFile) isIn(dir string) bool {
	own, _ := fs.Stat(embedded, f.path()) // The file is embedded.
	installed, err := os.Stat(filepath.Join(dir, f.target))
	return err == nil && installed.Size() == own.Size()
}
