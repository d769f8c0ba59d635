package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func (s shell) fixes(line string) []wire.Fix {
	s.t.Helper()
	return call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": s.run(line).ID}).Fixes
}

func titles(fixes []wire.Fix) []string {
	return wire.Each(fixes, func(fix wire.Fix) string { return fix.Title })
}

func (s shell) best(line string) wire.Fix {
	s.t.Helper()
	fixes := s.fixes(line)
	if len(fixes) == 0 {
		s.t.Fatalf("no fix for %s in:\n%s", line, s.text())
	}
	return fixes[0]
}

func TestFixesInEachShell(t *testing.T) {
	t.Parallel()
	for name, define := range map[string]string{
		"bash": `frobnicate() { :; }; PATH=$PWD/bin:$PATH`,
		"zsh":  `frobnicate() { :; }; PATH=$PWD/bin:$PATH`,
		"fish": `function frobnicate; end; set PATH $PWD/bin $PATH`,
		"nu":   `def frobnicate [] {}; $env.PATH ++= [($env.PWD + /bin)]`,
		"pwsh": `function frobnicate {}; $env:PATH = "$PWD/bin:$env:PATH"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Put("~/.zshrc", "")
			home.Put("bob's notes.txt", "the contents")
			home.Put("bin/launchpad", "#!/bin/sh\n")
			s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, name)})
			s.run("chmod +x bin/launchpad")
			s.run(define)
			same(t, "a function", s.best("frobincate").TerminalCommand, "frobnicate")
			same(t, "the live PATH", s.best("lanchpad now").TerminalCommand, "launchpad now")
			fix := s.best(`head "bobs notes.txt"`)
			same(t, "may run", []any{fix.Source, fix.Relevance, *fix.ShouldExecute}, []any{"rule", "high", true})
			pushed := seen[wire.FoundParams](s.editor, wire.QuickFixDidFind)
			same(t, "pushed", pushed[len(pushed)-1], wire.FoundParams{CommandID: fix.CommandID, TerminalID: s.id, Fixes: []wire.Fix{fix}})
			mended := s.finishing(func() { s.do("workspace/executeCommand", object{"command": wire.CommandFix}) })
			same(t, "the fix's output", mended.Output, "the contents")
		})
	}
}

func TestFixesThatNeedASecondLook(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("dist/a.js", "")
	home.Put("tool.sh", "echo \"error: stale cache; run 'touch stamp' first\"; exit 1")
	s := newEditor(t, home, nil).open(nil)
	for line, want := range map[string]string{"rm dist": "rm -r dist", "sh tool.sh": "touch stamp", "touch a/b": "mkdir -p a && touch a/b"} {
		fix := s.best(line)
		same(t, line, []any{fix.TerminalCommand, *fix.ShouldExecute}, []any{want, false})
	}
	s.run("rm dist")
	s.choose("any.txt", 1, "Fix: type rm -r dist")
	same(t, "what the line became", s.run("x").CommandLine, "rm -r distx")
}

func TestOnlyASupportedFixRunsByItself(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("notes.txt", "text")
	s := newEditor(t, home, nil).open(nil)
	grade := func(line string) []any {
		fix := s.best(line)
		return []any{fix.TerminalCommand, fix.Relevance, *fix.ShouldExecute}
	}
	same(t, "with a file that fits", grade("cta notes.txt"), []any{"cat notes.txt", "high", true})
	same(t, "by its spelling alone", grade("ehco one"), []any{"echo one", "medium", false})
	s.run("echo two")
	same(t, "once it has been used", grade("ehco three"), []any{"echo three", "high", true})
	same(t, "a short name, for a change", grade("pc notes.txt a.txt"), []any{"cp notes.txt a.txt", "medium", false})
	s.run("cp notes.txt a.txt")
	same(t, "once that has been done", grade("pc notes.txt b.txt"), []any{"cp notes.txt b.txt", "high", true})
	same(t, "over a file", titles(s.fixes("pc a.txt notes.txt")), []string{})
	same(t, "a passphrase", titles(s.fixes("Touch Grass 42")), []string{})
	same(t, "with arguments that do not fit", titles(s.fixes("mb ls store")), []string{})
}

func TestAPrivateLineHasAPrivateFix(t *testing.T) {
	t.Parallel()
	same(t, "fix", newEditor(t, testenv.NewHome(t), nil).open(nil).best(" ehco hidden").TerminalCommand, " echo hidden")
}

func TestAFixStartsWhereTheShellIsNow(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("api/notes.txt", "found")
	s := newEditor(t, home, nil).open(nil)
	fix := s.best("cd api && cat ntoes.txt")
	same(t, "output", s.finishing(func() { s.do(wire.QuickFixApply, object{"fixId": fix.ID, "execute": true}) }).Output, "found")
}

func TestAPortInUseNamesItsTerminal(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "python3")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	line := fmt.Sprint("python3 -m http.server --bind 127.0.0.1 ", free.Addr().(*net.TCPAddr).Port)
	free.Close()
	e := newEditor(t, testenv.NewHome(t), nil)
	holder := e.open(object{"name": "web"})
	holder.write(line + "\r")
	until(t, "the server", func() bool { return strings.Contains(holder.text(), "Serving HTTP") })
	fixes := e.open(nil).fixes(line)
	if len(fixes) != 2 {
		t.Fatalf("want another port and then the holder's end, got %q", titles(fixes))
	}
	holds(t, fixes[0].Description, "python", `in the terminal "web"`)
	holds(t, fixes[1].TerminalCommand, "kill ", " && "+line)
	same(t, "the end of a process", []any{fixes[1].Relevance, *fixes[1].ShouldExecute}, []any{"medium", false})
}

func TestProviders(t *testing.T) {
	t.Parallel()
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	matcher := object{"lineMatcher": `code (\d+)`, "anchor": "bottom", "offset": 1, "length": 2}
	s.do(wire.QuickFixRegister, object{"id": "own", "commandLineMatcher": `^printf (\S+)`, "exit": "success", "outputMatcher": matcher})
	s.run(`printf 'code 1\na\nb\ncode 2\n'`)
	command := s.run(`printf 'code 3\ncode 4\nb\nc\n'`)
	asked := s.asked(wire.QuickFixResolve, object{"fixes": []object{
		{"terminalCommand": "ls", "relevance": "low"}, {"terminalCommand": "ls\nrm x"}, {"uri": "https://example.invalid/4"}, {},
		{"command": object{"title": "Reload\x1b", "command": "editor.reload"}, "relevance": "high"}, {"terminalCommand": "rm x", "shouldExecute": true},
	}})
	same(t, "asked", asked, object{
		"id": "own", "commandId": command.ID, "commandLine": command.CommandLine, "commandLineMatch": []any{"printf 'code", "'code"},
		"outputMatch": object{"regexMatch": []any{"code 4", "4"}, "outputLines": []any{"code 4", "b"}},
	})
	s.await("fixes", func() bool { return len(seen[wire.FoundParams](s.editor, wire.QuickFixDidFind)) > 0 })
	fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": command.ID}).Fixes
	same(t, "titles", titles(fixes), []string{"Reload ", "Open https://example.invalid/4", "rm x", "ls"})
	same(t, "kinds", []any{fixes[0].Kind, fixes[1].Kind, fixes[2].Source, *fixes[2].ShouldExecute}, []any{"editorCommand", "opener", "provider", false})

	s.do(wire.QuickFixUnregister, object{"id": "own"})
	s.do(wire.QuickFixRegister, object{"id": "hangs", "commandLineMatcher": "."})
	same(t, "beside a provider that never answers", s.best("ehco hi").TerminalCommand, "echo hi")
	s.fixes(command.CommandLine)
	same(t, "requests", len(seen[object](s.editor, wire.QuickFixResolve)), 2)

	for field, params := range map[string]object{
		"commandLineMatcher": {"commandLineMatcher": "(?=x)"}, "exit": {"exit": "never"},
		"outputMatcher.length": {"outputMatcher": object{"lineMatcher": "x", "length": 41}},
	} {
		params["id"] = "bad"
		holds(t, s.refused(wire.QuickFixRegister, params).Message, field)
	}
}

func TestUsersRules(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("deploy", `echo "not logged in to $(cat site)"; exit 1`)
	home.Put("site", "a b;$(x)")
	home.Put("~/.config/termlsp/config.toml", `
[[fixes.rules]]
commandLineMatcher = '^sh deploy (.*)'
lineMatcher = 'not logged in to (?P<site>.+)'
command = 'login ${site} ${1} && ${command}'
[[fixes.rules]]
lineMatcher = 'not logged in to (.+)'
url = 'https://example.invalid/?q=${1}'
`)
	s := newEditor(t, home, nil).open(nil)
	same(t, "fixes", titles(s.fixes("sh deploy -v 'x y'")),
		[]string{`login 'a b;$(x)' -v 'x y' && sh deploy -v 'x y'`, "Open https://example.invalid/?q=a%20b%3B%24%28x%29"})
	home.Put(".termlsp.toml", "fixes.enabled = false")
	same(t, "disabled", len(s.fixes("ehco; sh deploy")), 0)
}

func TestRunShowsFixesAndLocations(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("notes.txt", "")
	home.Put("job.sh", "true\nnowhere\n")
	holds(t, cli(t, home, "", "run", "cat ntoes.txt").stderr, "fix: cat notes.txt")
	holds(t, cli(t, home, "", "run", "bash job.sh").stderr, "at:  job.sh:2  nowhere: command not found")
	result := decode[struct{ Diagnostics []wire.FileDiagnostic }](t, []byte(cli(t, home, "", "run", "--json", "bash job.sh").stdout))
	same(t, "diagnostics", wire.Each(result.Diagnostics, func(d wire.FileDiagnostic) string { return fmt.Sprint(d.Path, d.Range.Start.Line) }),
		[]string{home.Path("job.sh") + "1"})
}
