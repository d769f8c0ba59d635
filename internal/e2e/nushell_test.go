package e2e

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// Each fix is run, so Nushell itself shows that it reads the line as it was meant.
func TestNushellRunsItsFixes(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("my dir/note", "")
	home.Put("docs/guide.md", "")
	home.Put("build.sh", "#!/bin/sh\n")
	home.Put("api/Makefile", "test:\n\t@true\n")
	home.Put(".venv/bin/activate", "")
	home.Put(".venv/bin/mytool", "#!/bin/sh\n")
	home.Put("old/bin/activate", "deactivate () { :; }")
	home.Put("old/bin/activate.nu", "export-env { $env.VIRTUAL_ENV = 'old' }")
	s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, "nu")})
	s.run("chmod +x .venv/bin/mytool; chmod -x build.sh")
	for _, c := range [][2]string{
		{"^gerp the notes.txt", "^grep the notes.txt"},
		{"open ntoes.txt | lines", "open notes.txt | lines"},
		{"ls | sort-yb name", "ls | sort-by name"},
		{"ls --ful-paths", "ls --full-paths"},
		{"ls --colr", "^ls --color"},
		{"mkdir made; ls -ltr", "mkdir made; ^ls -ltr"},
		{"fnid . -name '*.md'", "^find . -name '*.md'"},
		{"du -sh docs", "^du -sh docs"},
		{"mkdir -p a/b", "mkdir a/b"},
		{"touch new/file", "mkdir new; touch new/file"},
		{"cp docs copy", "cp -r docs copy"},
		{"./build.sh", "chmod +x ./build.sh; ./build.sh"},
		{"haed notes.txt && ls", "head notes.txt; ls"},
		{"export MODE=1", "$env.MODE = '1'"},
		{"echo $HOME", "echo $env.HOME"},
		{"mytool now", ".venv/bin/mytool now"},
		{"source old/bin/activate", "overlay use old/bin/activate.nu"},
		{"cd my dir", "cd 'my dir'"},
		{"cd ../dcos", "cd ../docs"},
	} {
		fix := s.best(c[0]).TerminalCommand
		same(t, "fix for "+c[0], fix, c[1])
		same(t, "exit code of "+fix, *s.run(fix).ExitCode, 0)
	}
	for _, line := range []string{"ls -ltr | where size > 1kb", "ls || ls", "../old/bin/missing"} {
		fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": s.run(line).ID})
		same(t, "fixes for "+line, len(fixes.Fixes), 0)
	}
}

func TestNushellWithoutHistoryIsPrivate(t *testing.T) {
	t.Parallel()
	s := newEditor(t, promptHome(t, nil, ""), nil).open(object{"shell": testenv.Need(t, "nu"), "args": []string{"--no-history"}})
	hidden := s.run("echo hush-hush")
	same(t, "reason", s.refused(wire.AssistPreview, object{"commandId": hidden.ID}).Data.Reason, "disabled")
}

func TestNushellKeepsItsHistoryAndItsNonce(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("editor.sh", `echo "print '${#TERMLSP_NONCE}'" >"$1"`)
	addToRC(home, "nu", "$env.config.buffer_editor = [sh editor.sh]")
	s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, "nu")})
	s.run("^false")
	edited := s.finishing(func() {
		s.write("\x0f") // This is Ctrl-O.
		until(t, "the edited line", func() bool { return strings.Contains(s.text(), "print") })
		s.write("\r")
	})
	same(t, "line", edited.CommandLine, "print '0'")
	s.awaitPrompt()
	same(t, "history", home.Read("~/.config/nushell/history.txt"), "^false\nprint '0'\n")
}

func TestRunReadsNushellsConfig(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("~/.config/nushell/env.nu", "$env.WORD = 'loud'")
	addToRC(home, "nu", "print greeting; alias shout = tr a-z A-Z")
	got := cli(t, home, "", "run", "--json", "--shell", testenv.Need(t, "nu"), "$env.WORD | shout")
	same(t, "output", decode[runResult](t, []byte(got.stdout)).Command.Output, "LOUD")
}
