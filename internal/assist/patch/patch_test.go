package patch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/assist/patch"
	"github.com/termlsp/termlsp/internal/problems/suggest"
)

// apply makes the changes as an editor would, and checks that the patch's own account of the file agrees.
func apply(t rapid.TB, text, reply string) (string, error) {
	parsed, err := patch.Parse(reply)
	if err != nil {
		return "", err
	}
	source := suggest.NewSource("/a", text)
	files, err := parsed.Fit(func(string) (*suggest.Source, error) { return source, nil })
	if err != nil {
		return "", err
	}
	lines := append(strings.SplitAfter(text, "\n"), "")
	offset := func(line, column int) int { return len(strings.Join(lines[:line-1], "")) + column }
	for _, c := range slices.Backward(files[0].Changes) {
		end := offset(c.Line, c.End)
		if c.TakesLineEnd {
			end = offset(c.Line+1, 0)
		}
		text = text[:offset(c.Line, c.Start)] + c.NewText + text[end:]
	}
	if shown := strings.Join(files[0].After, "\n"); shown != strings.ReplaceAll(text, "\r\n", "\n") {
		t.Errorf("it shows %q, and makes %q", shown, text)
	}
	return text, nil
}

func TestReplies(t *testing.T) {
	const header = "It is a typo.\n\n```diff\n--- a/x.c\n+++ b/x.c\n"
	for _, c := range []struct{ name, text, reply, want string }{
		{"wrong numbers", "a\nb\nc\n", header + "@@ -9,7 +9,1 @@\n a\n-b\n+B\n```\n- a list\n", "a\nB\nc\n"},
		{"CRLF and trailing blanks", "a \r\nb\r\n", header + "@@\n a\n+x\n+y\n b\n", "a \r\nx\r\ny\r\nb\r\n"},
		{"a blank line with no sign", "a\n\nb\n", header + "@@\n a\n\n-b\n\n", "a\n\n"},
		{"no last line end", "a", header + "@@\n a\n+b\n\\ No newline at end of file\n", "a\nb"},
		{"the number picks a twin", "a\nb\na\n", header + "@@ -3 +3 @@\n-a\n+c\n", "a\nb\nc\n"},
		{"twins", "a\nb\na\n", header + "@@ -2 +2 @@\n-a\n+c\n", "fits 2 places"},
		{"other lines", "a\n", header + "@@\n-  a\n+b\n", "does not have the lines"},
		{"applied already", "a\nb\nc\n", header + "@@\n a\n+b\n", "does not have the lines"},
		{"no place", "a\n", header + "@@ -0,0 +1 @@\n+b\n", "does not say where"},
		{"one line twice", "a\nb\n", header + "@@\n-a\n+b\n@@\n-a\n+c\n", "twice"},
		{"a new file", "", "--- /dev/null\n+++ b/y\n@@\n+a\n", "adds, removes or renames"},
		{"too long", "a\n", header + "@@\n a\n" + strings.Repeat("+b\n", 201), "more than"},
		{"prose", "a\n", "I cannot tell.", "no patch"},
	} {
		got, err := apply(t, c.text, c.reply)
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestATrueDiffGivesItsFile(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfNDistinct(rapid.StringMatching(`[-+@ a-c]{0,2}[a-z]{2}`), 2, 30, func(line string) string { return line })
		all := lines.Draw(t, "lines")
		var before, after string
		for i, line := range all {
			side := rapid.IntRange(0, 4).Draw(t, "side")
			if side != 0 || i == 0 {
				before += line + "\n"
			}
			if side != 1 {
				after += line + "\n"
			}
		}
		got, err := apply(t, before, string(diff.Diff("a/x", []byte(before), "b/x", []byte(after))))
		if before != after && got != after {
			t.Fatalf("got %q, %v; want %q", got, err, after)
		}
	})
}
