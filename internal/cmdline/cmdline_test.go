package cmdline

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/record"
)

// Every line in these tests is only ever read.

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestWords(t *testing.T) {
	for raw, want := range map[string]Word{
		`a\ b`:         {Text: "a b", Literal: true},
		`"a \"b\""'c'`: {Text: `a "b"c`, Literal: true},
		`~/a`:          {Text: "~/a", Literal: true, AtHome: true},
		`"$HOME/a"`:    {Text: "~/a", Literal: true, AtHome: true},
		`*.go`:         {Text: "*.go", Literal: true, Glob: true},
		`'*.go'`:       {Text: "*.go", Literal: true},
		`$dir/a`:       {Text: "$dir/a"},
		`{a,b}`:        {Text: "{a,b}"},
	} {
		got := Parse("ls "+raw, "bash", "/", "/home/me").Calls[0].Words[1]
		want.Span = Span{Start: 3, End: 3 + len(raw)}
		want.Raw = raw
		want.value = got.value
		if got != want {
			t.Errorf("%s: got %+v", raw, got)
		}
	}
	if got := Parse(`ls a\b`, "pwsh", "/", "").Calls[0].Words[1].Text; got != `a\b` {
		t.Errorf("PowerShell: got %s", got)
	}
}

func TestParseFollowsDirectoriesThatExist(t *testing.T) {
	root := t.TempDir()
	if err := os.MkdirAll(filepath.Join(root, "a", "b"), 0o700); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"cd a && cd b; ls":       "a/b",
		"cd missing; ls":         "",
		"cd $X/; ls":             "",
		"(cd a); ls":             "",
		"f() { cd a; }; ls":      "",
		"builtin cd a; ls":       "a",
		"sudo cd a; ls":          "",
		"cd a; cd b; cd -; ls":   "a",
		"pushd a; popd; ls":      "",
		"cd ~/b; ls":             "a/b",
		"cd a; and ls (nproc) x": "a",
	} {
		calls := Parse(text, "bash", root, filepath.Join(root, "a")).Calls
		if got := calls[len(calls)-1].Dir; got != filepath.Join(root, want) {
			t.Errorf("%s: got %s, want %q", text, got, want)
		}
	}
}

func TestUnwrap(t *testing.T) {
	for _, c := range []struct {
		line  string
		limit Reach
		want  string
	}{
		{"A=1 sudo -Eu ci /usr/bin/env B=2 timeout -s KILL 5 make -j", SameMachine, "make -j"},
		{"command sudo make", SameShell, "sudo make"},
		{"command -v make", Remote, "command -v make"},
		{"nice -n5 -- make", SameMachine, "make"},
		{"uv --project a run --with b pytest", InPackage, "pytest"},
		{"uv run pytest", SameMachine, "uv run pytest"},
		{"uv sync", InPackage, "uv sync"},
		{"docker exec -it web ls", InPackage, "docker exec -it web ls"},
		{"docker exec -it web ls", Remote, "ls"},
		{"sudo timeout 5", Remote, "timeout 5"},
		{"env A=1", Remote, "env A=1"},
	} {
		if got := strings.Join(Unwrap(strings.Fields(c.line), c.limit), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestSteps(t *testing.T) {
	for line, want := range map[string]string{
		"":                                     "",
		"cd a && timeout 5 make | tail":        "/p/a make, /p/a tail",
		"sudo sh -ec 'cd a; make'; ls":         "/p/a make, /p ls",
		`cd "$PWD/a"; export A=1; cat $(find)`: "/p/a cat",
		"for f in $(ls); do cc $f; done":       "/p ls, /p cc",
		"cd a; and if true; make; end":         "/p/a if, /p/a make, /p/a end",
		"cd /a; echo 'open; nice make":         "/a echo, /a make",
	} {
		var got []string
		for _, step := range Steps(record.Command{Line: line, Cwd: "/p"}) {
			got = append(got, filepath.ToSlash(step.Dir)+" "+step.Program())
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestPrograms(t *testing.T) {
	for line, want := range map[string]string{
		"sudo env A=1 ./bin/tsc | tail":    "sudo env tsc tail",
		"uv run python3.12 -W all -m mypy": "uv python3.12 mypy",
		"python tool.py -m x":              "python",
		`find . -exec grep a {} \;`:        "find grep",
		"ssh host grep a":                  "ssh",
	} {
		if got := strings.Join(Programs(record.Command{Line: line}), " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWrappersAndQuotesDoNotChangeTheCommand(t *testing.T) {
	local := slices.DeleteFunc(slices.Clone(Wrappers()), func(w *Wrapper) bool {
		return w.Reach == Remote || w.Program == "time" // The latter is a keyword, with other options.
	})
	rapid.Check(t, func(t *rapid.T) {
		var words []string
		for _, wrapper := range rapid.SliceOfN(rapid.SampledFrom(local), 0, 4).Draw(t, "wrappers") {
			words = append(append(words, wrapper.Program), wrapper.Verbs...)
			if valued := strings.Fields(wrapper.Valued); len(valued) > 0 && rapid.Bool().Draw(t, "has an option") {
				words = append(words, rapid.SampledFrom(valued).Draw(t, "option"), "value")
			}
			words = append(words, slices.Repeat([]string{"5"}, wrapper.Operands)...)
		}
		args := rapid.SliceOfN(rapid.StringMatching(`[a-c é'"$*;|()\\~=-]{0,6}`), 0, 4).Draw(t, "arguments")
		words = append(words, "cat")
		for _, arg := range args {
			words = append(words, Parse("", "bash", "", "").Quote(arg))
		}
		line := strings.Join(words, " ")
		steps := Steps(record.Command{Line: line, Shell: "bash"})
		if len(steps) != 1 || !slices.Equal(steps[0].Args, append([]string{"cat"}, args...)) {
			t.Fatalf("%s: got %v", line, steps)
		}
	})
}

func TestAnyLineHasWordsInPlace(t *testing.T) {
	pieces := []string{
		" ", " ", ";", "|", "&&", "(", ")", "$(", "<(", "`", "'", "$'", `"`, `\`, "\n", ">", "<<", "~", "$HOME", "é", "a=",
		"cd ", "popd", "export ", "and ", "sudo ", "command ", "timeout ", "sh -c ", "python -m ", "-u", "--",
	}
	rapid.Check(t, func(t *rapid.T) {
		command := record.Command{
			Line:  strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "pieces"), ""),
			Shell: rapid.SampledFrom([]string{"bash", "fish", "pwsh"}).Draw(t, "shell"),
		}
		line := Parse(command.Line, command.Shell, "/p", "/h")
		for _, call := range line.Calls {
			for _, word := range call.Words {
				if word.Start < call.Start || word.End > call.End || line.Replace(word.Span, word.Raw) != line.Text {
					t.Fatalf("%q: %+v is out of place", line.Text, word)
				}
			}
		}
		if len(Programs(command)) < len(line.Calls) {
			t.Fatalf("%q: a call has no program", line.Text)
		}
		for _, step := range Steps(command) {
			if len(step.Args) == 0 || !slices.Equal(step.Words[len(step.Words)-len(step.Args):], step.Args) {
				t.Fatalf("%v: got %v", line.Text, step)
			}
		}
	})
}
