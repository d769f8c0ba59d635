package shellint

import (
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"mvdan.cc/sh/v3/shell"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestRealShellsReadTheWordsBack(t *testing.T) {
	words := []string{
		"", "plain", "two words", "it's", `"a"`, `it's "$HOME"`, "it's!", `a\`, `a\\'b`, "`date`", "$(date)", "(a)", "{a,b}", "[a]", "*", "?",
		"~", "~/a", "a=~", "#a", "a;b", "a&b", "a|b", "<a>", "=ls", "%self", "@a", "a,b", "a:b", "^a", "line\nbreak", "a\tb", "é日本", "‘a’ “b”",
		"-a.b", "-a:b", "--a=b", "--", "-", "007", "1e3", "0x10", "1kb", "+1", "1.50", "a\u00a0b", "–a",
		"...", "a/...", "./...", "true", "o>", "r#a", "1..3",
	}
	for _, shell := range append(Shells(), "dash") {
		for _, program := range []string{"./show", "./show it", "a=b"} {
			t.Run(shell+" "+program, func(t *testing.T) {
				path, home := testenv.Need(t, shell), testenv.NewHome(t)
				home.Put(program, "#!/bin/sh\nprintf '%s\\0' \"$@\"")
				home.Env = append(home.Env, "PATH="+home.Work+":"+os.Getenv("PATH"))
				line := Join(shell, append([]string{program}, words...))
				out, err := home.Command(path, "-c", line).CombinedOutput()
				if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, words) {
					t.Errorf("%s\n got %q, error %v\nwant %q", line, got, err, words)
				}
			})
		}
	}
}

func TestQuotesAreAsFewAsAPersonWouldType(t *testing.T) {
	got := Join("bash", []string{"git", "commit", "--author=me@example.com", "src/é.go", "-m", "it's done", "a b"})
	if want := `git commit --author=me@example.com src/é.go -m "it's done" 'a b'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func FuzzQuote(f *testing.F) {
	for _, word := range []string{"", "it's", `"$a"`, "a\nb", "~", "{a,b}", `\`, "!"} {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if !utf8.ValidString(word) || strings.ContainsAny(word, "\x00\r") { // which the parser drops, and nothing may type
			t.Skip()
		}
		line := "show " + Quote("bash", word)
		words, err := shell.Fields(line, func(string) string { return "expanded" })
		if err != nil || !slices.Equal(words, []string{"show", word}) {
			t.Errorf("%s reads as %q: %v", line, words, err)
		}
	})
}
