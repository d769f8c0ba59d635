package locate_test

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

func FuzzLocate(f *testing.F) {
	context := project(f)
	root := context.Roots[0]
	for _, file := range caseFiles(f) {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			f.Fatal(err)
		}
		c := testCase{Archive: archive}
		for _, source := range c.Files {
			if source.Name != outputSection && source.Name != wantSection && filepath.Ext(source.Name) != "" {
				put(f, filepath.Join(root, source.Name), string(source.Data))
			}
		}
		output, _ := c.section(outputSection)
		f.Add(c.header("command"), output, uint8(3))
	}
	f.Fuzz(func(t *testing.T, command, output string, scrolled uint8) {
		context.Command.Line = command
		lines := strings.Split(strings.ReplaceAll(output, workspaceMark, root), "\n")
		split := min(int(scrolled), len(lines))
		s := locate.NewScanner(nil)
		feed(s, strings.Join(lines[:split], "\n"))
		for _, l := range locations(s.Snapshot(strings.Join(lines[split:], "\n")), context) {
			if l.Severity < record.Error || l.Severity > record.Hint || l.Message == "" || !utf8.ValidString(l.Message) {
				t.Errorf("bad location %+v", l)
			}
			for _, related := range append(l.Related, record.Related{Place: l.Place}) {
				p := related.Place
				if !strings.HasPrefix(p.Path, root) || p.Line < 1 || p.Start < 0 || p.Start > p.End || p.End > len(p.Text) ||
					!utf8.ValidString(p.Text[p.Start:p.End]) || !utf8.ValidString(related.Message) {
					t.Errorf("bad place %+v", related)
				}
			}
		}
	})
}
