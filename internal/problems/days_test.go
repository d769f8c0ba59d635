package problems

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/e2e/recording"
	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

var recordsOutput = flag.Bool("record", false, "run the real tools for each day that has no output yet")

// A day is a txtar file of testdata: a small project, a script of work on it, and what each command printed.
// The script's lines are:
//
//	$ LINE                    A command runs and ends.
//	~ LINE                    A watcher starts.
//	+ LINE                    The watcher prints what LINE does.
//	clear                     The watcher clears the screen.
//	^C                        The watcher is interrupted.
//	edit FILE: OLD => NEW     A file changes. \n is a line end.
//	= FILE:LINE …             Just these lines have a diagnostic now.
//	# …                       A comment.
//
// To add a day, write its script and its files, and run the real tools once:
//
//	go test ./internal/problems -run TestDays/NAME -record
type day struct {
	*testing.T
	archive *txtar.Archive
	root    string
	board   *Board
	outputs int
	exports cmdline.Exports
	// settingLines are run again before each command that is recorded, since that has a new shell.
	settingLines []string

	command record.Command
	scanner *locate.Scanner
	run     *locate.Run
}

func TestDays(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no days: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			d := &day{T: t, archive: archive, root: recording.ShortDir(t), board: New(func(string, []Diagnostic) {})}
			defer d.board.Close()
			for _, f := range archive.Files {
				if !strings.HasPrefix(f.Name, "(") {
					d.put(f.Name, string(f.Data))
				}
			}
			for line := range strings.Lines(string(archive.Comment)) {
				d.step(strings.TrimSpace(line))
			}
			if *recordsOutput {
				if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func (d *day) put(name, text string) {
	path := filepath.Join(d.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		d.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		d.Fatal(err)
	}
}

func (d *day) step(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "$":
		d.start(rest)
		d.end(d.print(rest))
	case "~":
		d.start(rest)
	case "+":
		d.print(rest)
		d.scan()
	case "clear":
		d.scanner.Clear()
		d.command.Output = ""
		d.scan()
	case "^C":
		d.end(record.Interrupted)
	case "edit":
		name, change, _ := strings.Cut(strings.ReplaceAll(rest, `\n`, "\n"), ": ")
		old, replacement, _ := strings.Cut(change, " => ")
		text, err := os.ReadFile(filepath.Join(d.root, name))
		if err != nil || !strings.Contains(string(text), old) {
			d.Fatalf("%s: %v", line, err)
		}
		d.put(name, strings.Replace(string(text), old, replacement, 1))
		d.board.reload([]string{filepath.Join(d.root, name)})
	case "=":
		var got []string
		for _, diagnostic := range d.board.All() {
			got = append(got, fmt.Sprintf("%s:%d", strings.TrimPrefix(diagnostic.Path, d.root+"/"), diagnostic.Line))
		}
		slices.Sort(got)
		if want := slices.Sorted(strings.FieldsSeq(rest)); !slices.Equal(got, want) {
			d.Errorf("after output %d, of %s:\n got %v\nwant %v", d.outputs, d.command.Line, got, want)
		}
	case "#", "":
	default:
		d.Fatalf("no such step: %s", line)
	}
}

func (d *day) start(line string) {
	d.command = record.Command{ID: fmt.Sprint(d.outputs), Line: line, Shell: "bash", Cwd: d.root, StartedAt: tick()}
	d.scanner = locate.NewScanner(nil)
	d.run = new(locate.Run)
}

// tick returns a time that is later than any before it, however coarse the clock.
func tick() time.Time {
	for before := time.Now(); ; {
		if now := time.Now(); now.After(before) {
			return now
		}
	}
}

// print gives the command the next recorded output, and returns the exit code that came with it.
func (d *day) print(line string) (exitCode int) {
	d.outputs++
	prefix := fmt.Sprintf("(output %d, exit ", d.outputs)
	at := slices.IndexFunc(d.archive.Files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, prefix) })
	if at < 0 && !*recordsOutput {
		d.Fatalf("no output for %s; run with -record", line)
	} else if at < 0 {
		output, exitCode := recording.Run(d, d.root, d.root, strings.Join(append(d.settingLines, line), "\n"))
		if verb, _, _ := strings.Cut(line, " "); cmdline.OneOf(verb, "export unset source") {
			d.settingLines = append(d.settingLines, line)
		}
		at = len(d.archive.Files)
		d.archive.Files = append(d.archive.Files, txtar.File{Name: fmt.Sprintf("%s%d)", prefix, exitCode), Data: []byte(output)})
	}
	section := d.archive.Files[at]
	if _, err := fmt.Sscanf(section.Name, prefix+"%d)", &exitCode); err != nil {
		d.Fatal(err)
	}
	output := strings.ReplaceAll(string(section.Data), recording.Workspace, d.root)
	for line := range strings.Lines(output) {
		d.scanner.Line([]byte(strings.TrimSuffix(line, "\n")))
	}
	d.command.Output += output
	return exitCode
}

func (d *day) end(exitCode int) {
	d.command.ExitCode = &exitCode
	d.command.EndedAt = tick()
	d.scan()
	d.exports = d.exports.After(d.command, record.Names{})
}

func (d *day) scan() {
	analysis := record.Analysis{Command: d.command}
	analysis.Locations, analysis.Verdict = d.run.Read(d.scanner.Snapshot(""), locate.Context{Command: d.command, Roots: []string{d.root}, Exports: d.exports})
	d.board.Set(analysis)
}
