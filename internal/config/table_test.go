package config

import (
	"path/filepath"
	"reflect"
	"testing"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestEveryWayToWriteAListOfTables(t *testing.T) {
	want := []FixRule{{Exit: "error", LineMatcher: "a", Anchor: "top", Length: 40, Command: "b"}}
	for _, text := range []string{
		"[[fixes.rules]]\nlineMatcher = 'a'\nanchor = 'top'\ncommand = 'b'",
		"[fixes.rules]\nline_matcher = 'a'\nanchor = 'TOP'\ncommand = ' b '",
		"fixes.rules = [{ lineMatcher = 'a', anchor = 'top', command = 'b', url = '' }]",
		"[[fixes.rules]]\ncommand = 'b'\n[fixes.rules.outputMatcher]\nlineMatcher = 'a'\nanchor = 'top'",
	} {
		f := newFixture(t, text)
		equal(t, text, f.For("").Fixes.Rules, want)
		f.wantProblems()
	}
	f := newFixture(t, "")
	f.setClient(`{"fixes.rules": [null, {"command": "b", "outputMatcher": {"lineMatcher": "a", "anchor": "top"}}], "shell": {"classifiers": {}}}`)
	equal(t, "from the client", f.For("").Fixes.Rules, want)
	f.wantProblems()
}

func TestABadTableIsNamedAndCostsOnlyItself(t *testing.T) {
	good := map[string]string{
		"fixes.rules":          "lineMatcher = 'a'\ncommand = 'b'",
		"diagnostics.patterns": "pattern = '(?P<file>a)(?P<line>b)'\nseverity = 'hint'",
		"diagnostics.pathMaps": "from = '/a'\nto = 'b'",
		"shell.classifiers":    "pattern = 'a'\nkind = 'prompt'",
	}
	// The bad entry's header is on line 4.
	for _, c := range []struct{ list, entry, line, key, message string }{
		{"fixes.rules", "command = 'b'", "4", "", "needs commandLineMatcher, lineMatcher or both"},
		{"fixes.rules", "lineMatcher = 'a'\ncommand = 'b'\nurl = 'https://a'", "4", "", "needs exactly one of command and url"},
		{"fixes.rules", "command = 'b'\nlineMacher = 'a'", "6", ".lineMacher", "unknown key; did you mean lineMatcher?"},
		{"fixes.rules", "lineMatcher = '('", "5", ".lineMatcher", "is not a valid RE2 pattern: missing closing )"},
		{"fixes.rules", `lineMatcher = "\bword"`, "5", ".lineMatcher", errEscaped.Error()},
		{"fixes.rules", "outputMatcher.length = 41", "5", ".length", "must be a whole number from 1 to 40"},
		{"fixes.rules", `command = "a\nb"`, "5", ".command", "must be one line, with no control characters"},
		{"fixes.rules", "command = 'make\u00a0all'", "5", ".command", "holds a non-breaking or invisible space: type it again"},
		{"fixes.rules", "url = 'file:///a'", "5", ".url", "must start with http://, https:// or a group such as ${1}"},
		{"fixes.rules", "lineMatcher = '(a)'\ncommand = '${2}'", "6", ".command", "its ${…} number 1 names no group (the matchers have 1); write $${ for a literal ${"},
		{"fixes.rules", "lineMatcher = '(?P<command>a)'\ncommand = '${command}'", "6", ".command", "its ${…} number 1 could mean two things; rename the group"},
		{"fixes.rules", "lineMatcher = 'a'\ncommand = '${'", "6", ".command", "has a ${ with no }; write $${ for a literal ${"},
		{"diagnostics.patterns", "", "4", ".pattern", "is required"},
		{"diagnostics.patterns", "pattern = '(?P<file>a)'", "5", ".pattern", "needs a group named line, written (?P<line>…)"},
		{"diagnostics.patterns", "pattern = '(?P<col>a)'", "5", ".pattern", "the name of group 1 must be one of file, line, column, severity, message, code"},
		{"diagnostics.pathMaps", "from = '/a'", "4", ".to", "is required"},
		{"diagnostics.pathMaps", "to = '$HOME/a'", "5", ".to", errNotExpanded.Error()},
		{"diagnostics.pathMaps", `from = "C:\temp"`, "5", ".from", errEscaped.Error()},
		{"shell.classifiers", "pattern = 'a'", "4", ".kind", "is required with a pattern: command or prompt"},
		{"shell.classifiers", "pattern = 'a'\nprogram = ['b']", "4", "", "needs either a pattern and a kind, or a program"},
		{"shell.classifiers", "program = ['./b']", "5", ".program", "must start with a name on PATH, a whole path, or one that starts with ~/"},
		{"shell.classifiers", "program = 'python3 a.py'", "5", ".program", `must be a list of strings, one a word, such as ["python3", "~/classify.py"]`},
	} {
		header := "[[" + c.list + "]]\n"
		want := newFixture(t, header+good[c.list]).For("")
		f := newFixture(t, header+good[c.list]+"\n"+header+c.entry)
		equal(t, c.entry, f.For(""), want)
		f.wantProblems("config.toml:" + c.line + ": " + c.list + c.key + ": entry 2 is dropped: " + c.message)
	}
}

func TestWhatIsNoListOfTables(t *testing.T) {
	f := newFixture(t, "fixes.rules = 'a'\ndiagnostics.pathMaps = [\n{ from = 'a', to = 'b' },\n{ from = 'c' },\n]\nshell.classifiers = ['a']")
	equal(t, "path maps", f.For("").Diagnostics.PathMaps, []PathMap{{"a", "b"}})
	f.wantProblems(
		"config.toml:1: fixes.rules: must be a list of tables, such as [[fixes.rules]]",
		"config.toml:4: diagnostics.pathMaps.to: entry 2 is dropped: is required",
		"config.toml:6: shell.classifiers: entry 1 is dropped: must be a table of keys")
}

func TestOnlyTheUsersFileNamesAProgram(t *testing.T) {
	f := newFixture(t, "[[shell.classifiers]]\nprogram = ['~/bin/c', '', ' a ', '~', '~/b']")
	f.setClient(`{"shell.classifiers": [{"program": ["c"]}, {"pattern": "a", "kind": "prompt"}]}`)
	f.setProject("[[shell.classifiers]]\nprogram = ['c']\n[[fixes.rules]]\nlineMatcher = 'a'\ncommand = 'b'")
	want := []Classifier{
		{Program: []string{filepath.Join(f.home, "bin", "c"), "", " a ", "~", filepath.Join(f.home, "b")}},
		{Pattern: "a", Kind: "prompt"},
	}
	got := f.For(f.project)
	equal(t, "classifiers", got.Shell.Classifiers, want)
	equal(t, "rules", got.Fixes.Rules, nil)
	const move = " cannot set this; move it to your own settings file"
	f.wantProblems(
		"client settings: shell.classifiers.program: entry 1 is dropped: a client"+move,
		"app/.termlsp.toml:1: shell.classifiers: ignored: a project file"+move,
		"app/.termlsp.toml:3: fixes.rules: ignored: a project file"+move)

	got.Shell.Classifiers[0].Program[0] = "changed"
	equal(t, "after a caller's change", f.For("").Shell.Classifiers, want)
}

func TestExpandTemplate(t *testing.T) {
	for template, want := range map[string]string{
		"a ${1}${b} $c": "a <1><b> $c",
		"$${HOME} ${1}": "${HOME} <1>",
		"${open":        "",
	} {
		got, closed := ExpandTemplate(template, func(name string) string { return "<" + name + ">" })
		equal(t, template, []any{got, closed}, []any{want, want != ""})
	}
}
