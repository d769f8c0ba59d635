package redact

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var spelledSecret = regexp.MustCompile("«([^»]*)»")

// A filed case is a text from testdata, and what it should become.
type filedCase struct{ text, want string }

func filedCases(t testing.TB) (cases []filedCase) {
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range dataLines(string(content)) {
			line = strings.ReplaceAll(line, "⏎", "\n")
			want := strings.ReplaceAll(spelledSecret.ReplaceAllString(line, mask), "§", mask)
			text := spelledSecret.ReplaceAllString(line, "$1")
			for _, password := range []string{"Falcon093xq7Lm2", "hunter22", "Blue#Sky!42"} {
				cases = append(cases, filedCase{strings.ReplaceAll(text, "§", password), want})
			}
		}
	}
	return slices.Compact(cases)
}

func TestFiledCases(t *testing.T) {
	r := New()
	for _, c := range filedCases(t) {
		got := r.String(c.text)
		if got != c.want {
			t.Errorf("%q\n got %q\nwant %q", c.text, got, c.want)
			continue
		}
		got = r.String(strings.ReplaceAll(c.text, "\n", "\r\n"))
		if got != strings.ReplaceAll(c.want, "\n", "\r\n") {
			t.Errorf("%q with a terminal's line ends became %q", c.text, got)
		}
		transcript, isCommand := strings.CutPrefix(c.text, "$ ")
		if !isCommand {
			continue
		}
		line, output, _ := strings.Cut(transcript, "\n")
		r.Together(&line, &output)
		if strings.TrimSpace("$ "+line+"\n"+output) != strings.TrimSpace(c.want) {
			t.Errorf("%q as two texts became %q and %q", c.text, line, output)
		}
	}
}

// Patterns compile on first use, so a faulty one would otherwise wait for a user to meet it.
func TestEveryLineOfTheTableIsSound(t *testing.T) {
	table := loadTable()
	forms := slices.Concat(slices.Collect(maps.Values(table.outputs))...)
	for _, triggers := range []*dictionary[[]trigger]{table.forms, table.printers} {
		for keyword, found := range triggers.values {
			if len(keyword) < 3 || keyword != strings.ToLower(keyword) {
				t.Errorf("the keyword %q is too short, or has capitals", keyword)
			}
			for _, g := range found {
				forms = append(forms, g.form)
			}
		}
	}
	unknownMacro := regexp.MustCompile(`\{[a-z]+\}`)
	for _, f := range forms {
		for _, pattern := range []func() *regexp.Regexp{f.pattern, f.rows} {
			if pattern != nil && unknownMacro.MatchString(pattern().String()) {
				t.Errorf("%s has an unknown macro", pattern())
			}
		}
		for _, name := range f.outputs {
			if name != bareOutput && table.outputs[name] == nil {
				t.Errorf("no line says how to read the output %q", name)
			}
		}
	}
}

func TestAFaultyLineOfTheTableIsRefused(t *testing.T) {
	faulty := []string{"line  any  abc", "line  sloppy  abc  (x)", "token  hex  many  abc_", "row  any  abc  (x)"}
	for _, line := range faulty {
		_, err := parseTable(line)
		if err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
