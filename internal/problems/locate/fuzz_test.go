package locate_test

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

// allCases puts the files of every case into one project, and returns their commands and outputs.
func allCases(t testing.TB) (context locate.Context, commands, outputs []string) {
	context = project(t)
	for _, file := range caseFiles(t) {
		archive, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		c := testCase{Archive: archive}
		for _, source := range c.Files {
			if source.Name != outputSection && source.Name != wantSection && filepath.Ext(source.Name) != "" {
				put(t, filepath.Join(context.Roots[0], source.Name), string(source.Data))
			}
		}
		output, _ := c.section(outputSection)
		commands = append(commands, c.header("command"))
		outputs = append(outputs, output)
	}
	return context, commands, outputs
}

// checkLocations reads an output, and reports any location that an editor could not show.
func checkLocations(context locate.Context, output string, scrolled int, report func(format string, args ...any)) {
	root := context.Roots[0]
	lines := strings.Split(strings.ReplaceAll(output, workspaceMark, root), "\n")
	split := min(scrolled, len(lines))
	s := locate.NewScanner(nil)
	feed(s, strings.Join(lines[:split], "\n"))
	for _, l := range locations(s.Snapshot(strings.Join(lines[split:], "\n")), context) {
		if l.Severity < record.Error || l.Severity > record.Hint || l.Kind == "" ||
			l.Message == "" || !utf8.ValidString(l.Message) || strings.Contains(l.Message, "\x00") && !strings.Contains(output, "\x00") {
			report("bad location %+v", l)
		}
		for _, p := range l.Places() {
			if !strings.HasPrefix(p.Path, root) || p.Line < 1 || !p.HasSpan() || !utf8.ValidString(p.Text[p.Start:p.End]) {
				report("bad place %+v", p)
			}
		}
		for _, related := range l.Related {
			if !utf8.ValidString(related.Message) {
				report("bad message %q", related.Message)
			}
		}
	}
}

func TestPiecesOfOutputsInAnyOrderGiveSoundLocations(t *testing.T) {
	context, commands, outputs := allCases(t)
	piece := rapid.Custom(func(t *rapid.T) string {
		output := rapid.SampledFrom(outputs).Draw(t, "output")
		from := rapid.IntRange(0, len(output)).Draw(t, "from")
		return output[from:rapid.IntRange(from, len(output)).Draw(t, "to")]
	})
	rapid.Check(t, func(t *rapid.T) {
		context.Command.Line = rapid.SampledFrom(commands).Draw(t, "command")
		output := strings.Join(rapid.SliceOfN(piece, 1, 12).Draw(t, "pieces"), "\n")
		checkLocations(context, output, rapid.IntRange(0, 100).Draw(t, "scrolled"), t.Fatalf)
	})
}

func TestASuggestionThatIsGarbledGivesSoundEdits(t *testing.T) {
	files, _ := filepath.Glob("testdata/edit-*.txtar")
	var cases []testCase
	for _, file := range files {
		cases = append(cases, loadCase(t, file))
	}
	rapid.Check(t, func(t *rapid.T) {
		c := cases[rapid.IntRange(0, len(cases)-1).Draw(t, "case")]
		output, _ := c.section(outputSection)
		for range 40 {
			at := rapid.IntRange(0, len(output)).Draw(t, "at")
			cut := min(len(output), at+rapid.IntRange(0, 3).Draw(t, "cut"))
			output = output[:at] + rapid.StringOfN(rapid.RuneFrom([]rune(" ^~-+|_.19\n日")), 0, 3, -1).Draw(t, "text") + output[cut:]
		}
		checkLocations(c.context(), strings.ToValidUTF8(output, ""), 0, t.Fatalf)
	})
}

func FuzzLocate(f *testing.F) {
	context, commands, outputs := allCases(f)
	for i := range commands {
		f.Add(commands[i], outputs[i], uint8(3))
	}
	f.Fuzz(func(t *testing.T, command, output string, scrolled uint8) {
		context.Command.Line = command
		checkLocations(context, output, int(scrolled), t.Errorf)
	})
}
