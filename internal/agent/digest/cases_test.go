package digest_test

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
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/agent/digest"
	"github.com/termlsp/termlsp/internal/e2e/recording"
	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

var (
	update  = flag.Bool("update", false, "rewrite each case's (reply) section")
	records = flag.Bool("record", false, "run the command of each case that has no (output) section")
	caseDir = flag.String("cases", "testdata", "the directory of the cases")
)

const (
	budget = 10000
	// shownRoot is where every project seems to be, so that sizes do not depend on the machine.
	shownRoot = "/home/user/project"
)

// testCase is one txtar file of testdata. It has the header "command". It may have "setup", a command to run before
// that, and "project", to start from the files of one in testdata/projects. Its own files follow, and these sections:
//
//	(output)  what a terminal has shown. -record adds it, with the headers "exit" and "pipe".
//	(errors)  a line for each error, written from the output: the texts that a reply must have together,
//	          with " … " between.
//	(reply)   what an agent is shown. -update writes it.
type testCase struct {
	*txtar.Archive
	file string
}

func loadCase(t *testing.T, file string) testCase {
	t.Helper()
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return testCase{archive, file}
}

func (c testCase) header(key string) string {
	for line := range strings.Lines(string(c.Comment)) {
		if value, ok := strings.CutPrefix(line, key+": "); ok {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (c testCase) section(name string) string {
	if at := slices.IndexFunc(c.Files, func(f txtar.File) bool { return f.Name == name }); at >= 0 {
		return string(c.Files[at].Data)
	}
	return ""
}

func (c testCase) save(t *testing.T, name, text string) {
	t.Helper()
	c.Files = slices.DeleteFunc(c.Files, func(f txtar.File) bool { return f.Name == name })
	c.Files = append(c.Files, txtar.File{Name: name, Data: []byte(text)})
	if err := os.WriteFile(c.file, txtar.Format(c.Archive), 0o644); err != nil {
		t.Fatal(err)
	}
}

// unpack writes the project's files to a new directory.
func (c testCase) unpack(t *testing.T) (root string) {
	t.Helper()
	root = filepath.FromSlash(recording.ShortDir(t))
	files := c.Files
	if name := c.header("project"); name != "" {
		files = slices.Concat(loadCase(t, filepath.Join(*caseDir, "projects", name+".txtar")).Files, files)
	}
	for _, f := range files {
		path := filepath.Join(root, f.Name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, f.Data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// record runs the command in two new copies of the project: in an agent's terminal, and into a pipe.
func (c testCase) record(t *testing.T) {
	t.Helper()
	run := func(script string) (root, output string, exitCode int) {
		const columns = 200
		root = c.unpack(t)
		recording.Run(t, root, root, c.header("setup"))
		output, exitCode = recording.RunWide(t, root, root, script, columns)
		return root, strings.ReplaceAll(output, recording.Workspace, shownRoot), exitCode
	}
	_, output, exitCode := run(c.header("command"))
	root, _, _ := run("{ " + c.header("command") + "; } </dev/null 2>&1 | cat >../piped")
	data, err := os.ReadFile(filepath.Join(root, "..", "piped"))
	if err != nil {
		t.Fatal(err)
	}
	// Some tools write colours even there. They do not count, since an agent's own shell may turn them off.
	piped := strings.ReplaceAll(buffer.Plain(string(data)), root, shownRoot)
	c.Comment = fmt.Appendf(slices.Clone(c.Comment), "exit: %d\npipe: %d\n", exitCode, utf8.RuneCountInString(piped))
	c.save(t, "(output)", output)
}

// output returns the recording with the problems that the parser finds in it.
func (c testCase) output(t *testing.T) digest.Output {
	t.Helper()
	root := c.unpack(t)
	exitCode, _ := strconv.Atoi(c.header("exit"))
	output := digest.Output{Text: c.section("(output)"), FirstLine: 1, Failed: exitCode != 0, Dir: shownRoot}
	scanner := locate.NewScanner(nil)
	for line := range strings.SplitSeq(strings.ReplaceAll(output.Text, shownRoot, root), "\n") {
		scanner.Line([]byte(line))
	}
	locations, _ := new(locate.Run).Read(scanner.Snapshot(""), locate.Context{
		Command: record.Command{Line: c.header("command"), Cwd: root, ExitCode: &exitCode}, Roots: []string{root},
	})
	for _, l := range locations {
		file, _ := filepath.Rel(root, l.Path)
		output.Problems = append(output.Problems, digest.Problem{
			File: filepath.ToSlash(file), Line: l.Line, Column: l.Start + 1, Severity: l.Severity, Test: l.Test, Code: l.Code,
			Message: strings.ReplaceAll(l.Message, root, shownRoot), Heading: strings.ReplaceAll(l.Heading, root, shownRoot),
		})
	}
	return output
}

func caseFiles(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(*caseDir, "*.txtar"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return files
}

// TestCases is the benchmark too: with -v it prints the sizes.
func TestCases(t *testing.T) {
	files := caseFiles(t)
	var shares []float64
	replies, pipes := 0, 0
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			c := loadCase(t, file)
			if *records && c.section("(output)") == "" {
				c.record(t)
			}
			reply := c.check(t)
			size := utf8.RuneCountInString(reply)
			pipe, _ := strconv.Atoi(c.header("pipe"))
			if pipe <= 4096 {
				t.Fatalf("the pipe has %d characters, which is too few for the benchmark", pipe)
			}
			t.Logf("%d of %d characters, %.0f%%", size, pipe, 100*float64(size)/float64(pipe))
			shares = append(shares, 100*float64(size)/float64(pipe))
			replies += size
			pipes += pipe
		})
	}
	if len(shares) < len(files) {
		return // Only some cases have run.
	}
	slices.Sort(shares)
	median := (shares[len(shares)/2] + shares[(len(shares)-1)/2]) / 2
	t.Logf("%d of %d characters, %.0f%%; median %.0f%%, worst %.0f%%",
		replies, pipes, 100*float64(replies)/float64(pipes), median, slices.Max(shares))
	if 3*replies > pipes || 3*median > 100 {
		t.Error("the replies take more than a third of the pipes' characters")
	}
}

// check returns the case's reply.
func (c testCase) check(t *testing.T) (reply string) {
	t.Helper()
	output := c.output(t)
	reply, _ = digest.Make(output, budget)
	if *update {
		c.save(t, "(reply)", reply)
	}
	if want := c.section("(reply)"); strings.TrimSuffix(reply, "\n") != strings.TrimSuffix(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", reply, want)
	}
	// Not every output has been through a terminal, which leaves blanks for tabs and drops carriage returns.
	output.Text = strings.NewReplacer("\n        ", "\r\n\t", "\n", "\r\n").Replace(output.Text)
	untidy, _ := digest.Make(output, budget)
	if len(untidy) > len(reply)*5/4 {
		t.Errorf("with tabs and carriage returns:\n%s", untidy)
	}
	for _, texts := range c.errors(t) {
		if !hasEntryWith(reply, texts) || !hasEntryWith(untidy, texts) {
			t.Errorf("the reply lacks the error %q", texts)
		}
	}
	return reply
}

func (c testCase) errors(t *testing.T) (errors [][]string) {
	t.Helper()
	for line := range strings.Lines(c.section("(errors)")) {
		errors = append(errors, strings.Split(strings.TrimSpace(line), " … "))
	}
	if len(errors) == 0 {
		t.Error("the case lists no errors")
	}
	return errors
}

// TestCasesUnparsed buries each output in a long log, and gives no problems. Each error's last text must survive.
func TestCasesUnparsed(t *testing.T) {
	t.Parallel()
	for _, file := range caseFiles(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			c := loadCase(t, file)
			text := buried(c.section("(output)") + "\n")
			reply, _ := digest.Make(digest.Output{Text: text, FirstLine: 1, Failed: true, Dir: shownRoot}, budget)
			for _, texts := range c.errors(t) {
				if last := texts[len(texts)-1]; !strings.Contains(reply, last) {
					t.Errorf("the reply lacks %q", last)
				}
			}
		})
	}
}

// hasEntryWith reports whether one line of a reply, with the indented ones under it, has all of some texts.
func hasEntryWith(reply string, texts []string) bool {
	entries := regexp.MustCompile(`(?m)^.*(?:\n[ \t].*)*`).FindAllString(reply, -1)
	for _, text := range texts {
		pattern := regexp.MustCompile(regexp.QuoteMeta(text) + `(?:\D|$)`)
		entries = slices.DeleteFunc(entries, func(entry string) bool { return !pattern.MatchString(entry) })
	}
	return len(entries) > 0
}
