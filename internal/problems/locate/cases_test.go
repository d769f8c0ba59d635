package locate_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

var (
	update    = flag.Bool("update", false, "rewrite each case's (want) section")
	recording = flag.Bool("record", false, "run the command of each case that has no (output) section")
)

const (
	outputSection = "(output)"
	wantSection   = "(want)"
	workspaceMark = "$WORK"
)

// testCase is one txtar file of testdata. It has headers such as "command: gcc main.c" and "exit: 1", the
// project's files, the command's (output), and the locations to be found in it, (want). To add a case, write
// the command and the files, run this, and check the two sections that it adds:
//
//	go test ./internal/problems/locate -run TestCases/NAME -record -update
//
// Without the tool at hand, write (output) and the exit code yourself, and leave out -record.
// A case for a reader that looks only at the end of an output has the header "at the end: yes".
type testCase struct {
	*txtar.Archive
	file, root string
}

func loadCase(t *testing.T, file string) testCase {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	c := testCase{archive, file, filepath.Join(t.TempDir(), "project")}
	c.unpack(t, c.root)
	return c
}

func (c testCase) unpack(t *testing.T, root string) {
	t.Helper()
	for _, f := range c.Files {
		if f.Name != outputSection && f.Name != wantSection {
			put(t, filepath.Join(root, f.Name), string(f.Data))
		}
	}
}

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

func (c testCase) header(key string) string {
	for line := range strings.Lines(string(c.Comment)) {
		if value, ok := strings.CutPrefix(line, key+": "); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (c testCase) section(name string) (text string, found bool) {
	for _, f := range c.Files {
		if f.Name == name {
			return string(f.Data), true
		}
	}
	return "", false
}

func (c testCase) save(t *testing.T, name, text string) {
	t.Helper()
	c.Files = slices.DeleteFunc(c.Files, func(f txtar.File) bool { return f.Name == name })
	c.Files = append(c.Files, txtar.File{Name: name, Data: []byte(text)})
	if err := os.WriteFile(c.file, txtar.Format(c.Archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (c testCase) context() locate.Context {
	context := locate.Context{
		Command: record.Command{Line: c.header("command"), Cwd: filepath.Join(c.root, c.header("cwd")), Host: c.header("host")},
		Roots:   []string{c.root},
	}
	if c.header("command") == "termlsp scan" {
		context.Command.Shell = record.LogShell
	}
	if code, err := strconv.Atoi(c.header("exit")); err == nil {
		context.Command.ExitCode = &code
	}
	if from, to, ok := strings.Cut(c.header("map"), " "); ok {
		context.PathMaps = []locate.PathMap{{From: from, To: filepath.Join(c.root, to)}}
	}
	return context
}

// locate gives the first lines to Line and leaves the others visible.
func (c testCase) locate(lines []string, scrolled int) string {
	var patterns []locate.Pattern
	if pattern := c.header("pattern"); pattern != "" {
		patterns = append(patterns, locate.NewPattern(regexp.MustCompile(pattern), 0))
	}
	scanner := locate.NewScanner(patterns)
	for _, line := range lines[:scrolled] {
		scanner.Line([]byte(line))
	}
	return describe(c.root, locations(scanner.Snapshot(strings.Join(lines[scrolled:], "\n")), c.context()))
}

func locations(findings locate.Findings, context locate.Context) []record.Location {
	found, _ := new(locate.Run).Read(findings, context)
	return found
}

func describe(root string, locations []record.Location) string {
	place := func(p record.Place) string {
		return fmt.Sprintf("%s:%d «%s»", p.Path, p.Line, p.Text[p.Start:p.End])
	}
	var text strings.Builder
	for _, l := range locations {
		severity := [...]string{"", "error", "warning", "information", "hint"}[l.Severity]
		label := strings.TrimSpace(l.Tool + " " + l.Code)
		fmt.Fprintf(&text, "%s %s [%s] %s\n", place(l.Place), severity, label, strings.ReplaceAll(l.Message, "\n", " ⏎ "))
		for _, r := range l.Related {
			fmt.Fprintf(&text, "\t%s %s\n", place(r.Place), r.Message)
		}
		for _, edit := range l.Edits {
			fmt.Fprintf(&text, "\tedit: %s\n", edit.Title)
			for _, c := range edit.Changes {
				end := map[bool]string{true: "⏎"}[c.TakesLineEnd]
				fmt.Fprintf(&text, "\t\t%s:%d %s«%s%s → %s»%s\n", c.Path, c.Line, c.Text[:c.Start], c.Text[c.Start:c.End], end,
					strings.NewReplacer("\r", "␍", "\n", "⏎").Replace(c.NewText), c.Text[c.End:])
			}
		}
		if l.Fixable {
			text.WriteString("\tfixable\n")
		}
	}
	short := strings.ReplaceAll(text.String(), root+string(filepath.Separator), "")
	return strings.ReplaceAll(short, root, workspaceMark)
}

func caseFiles(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return files
}

func TestCases(t *testing.T) {
	for _, file := range caseFiles(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			c := loadCase(t, file)
			output, recorded := c.section(outputSection)
			if !recorded && *recording {
				output = c.record(t)
			} else if !recorded {
				t.Fatal("no output; run with -record")
			}
			lines := strings.Split(strings.ReplaceAll(output, workspaceMark, c.root), "\n")
			got := c.locate(lines, 0)
			if *update {
				c.save(t, wantSection, got)
			}
			if want, found := c.section(wantSection); got != want || !found {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
			for _, scrolled := range []int{len(lines) / 3, len(lines) / 2, len(lines)} {
				if other := c.locate(lines, scrolled); other != got {
					t.Errorf("with %d lines scrolled off:\n%swith none:\n%s", scrolled, other, got)
				}
			}
			filler := slices.Repeat([]string{"nothing to see on this line"}, 1000)
			buried := slices.Concat(filler, lines, filler)
			if c.header("at the end") != "" {
				buried = slices.Concat(filler, lines)
			}
			if other := c.locate(buried, len(buried)); other != got {
				t.Errorf("amid other output:\n%salone:\n%s", other, got)
			}
		})
	}
}
