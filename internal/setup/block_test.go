package setup

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

var ours = block{comment: "#", program: "sh", body: "start", place: nearTop, isForShell: true}

func edited(t rapid.TB, b block, path string, undo bool) string {
	t.Helper()
	change, err := b.edit(path, undo)
	if err == nil && change.New != change.Old {
		_, err = change.Apply()
	}
	if err != nil {
		t.Fatal(err)
	}
	text, _ := userfile.Read(path)
	return text
}

func written(t rapid.TB, dir, text string) string {
	file, err := os.CreateTemp(dir, "rc")
	if err == nil {
		_, err = file.WriteString(text)
		file.Close()
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func TestWhereTheLineGoes(t *testing.T) {
	for old, want := range map[string]string{
		"":                   "§\n",
		"# mine\nls\n":       "§\n# mine\nls\n",
		"ls\r\n":             "§\nls\r\n",
		"#!/bin/bash\nls":    "#!/bin/bash\n\n§ls",
		"\ufeff# mine\nls":   "\ufeff# mine\n\n§ls",
		"# -*- mode: sh -*-": "# -*- mode: sh -*-\n\n§",
		"# me\nA='a b'\nexport XDG_CONFIG_HOME=\"$A/c\" # mine\npwd\n": "# me\nA='a b'\nexport XDG_CONFIG_HOME=\"$A/c\" # mine\n\n§pwd\n",
		"ls\nexport XDG_CONFIG_HOME=~/c\n":                             "§\nls\nexport XDG_CONFIG_HOME=~/c\n",
		"f() {\nexport TERMLSP_A=1\n}\n":                               "§\nf() {\nexport TERMLSP_A=1\n}\n",
		"export TERMLSP_A=\"a\nb\"\n":                                  "§\nexport TERMLSP_A=\"a\nb\"\n",
		"export XDG_STATE_HOME=~/s \\\n A=1\n":                         "§\nexport XDG_STATE_HOME=~/s \\\n A=1\n",
	} {
		if got := edited(t, ours, written(t, t.TempDir(), old), false); got != strings.Replace(want, "§", ours.text(), 1) {
			t.Errorf("%q gives %q", old, got)
		}
	}
}

func TestABlockGoesAsItCame(t *testing.T) {
	dir := t.TempDir()
	lines := rapid.SampledFrom([]string{"", "ls", "#!/bin/sh", "# -*-", "export TERMLSP_A=1", "# termlsp", "\xe9", "  "})
	rapid.Check(t, func(t *rapid.T) {
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		old := rapid.SampledFrom([]string{"", "\ufeff\n"}).Draw(t, "start")
		old += strings.Join(append(rapid.SliceOfN(lines, 0, 5).Draw(t, "lines"), ""), lineEnd)
		b := ours
		if rapid.Bool().Draw(t, "at the end") {
			b = block{comment: ";;", body: "(start)\n(more)", place: atEnd}
		}
		path := written(t, dir, old)
		once := edited(t, b, path, false)
		if twice := edited(t, b, path, false); twice != once || once == old {
			t.Fatalf("%q gives %q, and then %q", old, once, twice)
		}
		b.body = "moved"
		if moved := edited(t, b, path, false); strings.Contains(moved, "start") || strings.Count(moved, "moved") != 1 {
			t.Fatalf("another program gives %q", moved)
		}
		if undone := edited(t, b, path, true); undone != old || !exists(path) {
			t.Fatalf("%q gives %q, and then %q", old, once, undone)
		}
	})
}

func TestAFileThatWasMadeForTheBlockGoesWithIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "conf.d", "rc")
	edited(t, ours, path, false)
	edited(t, ours, path, true)
	if exists(path) || !exists(path+".bak") {
		t.Error("the file is left, or has no backup")
	}
}

func TestAProfileThatReadsTheRCFileFirst(t *testing.T) {
	for profile, want := range map[string]bool{
		"\nif [ -n \"$BASH_VERSION\" ]; then\n    if [ -f \"$HOME/.bashrc\" ]; then\n\t. \"$HOME/.bashrc\"\n": true,
		"[[ -f ~/.bashrc ]] && source ~/.bashrc\n":                                                            true,
		"eval $(ssh-agent)\n. ~/.bashrc\n":                                                                    false,
		". /etc/bash.bashrc\n":                                                                                false,
		"":                                                                                                    false,
	} {
		if got := readsRCFirst().MatchString(profile); got != want {
			t.Errorf("%q: %v", profile, got)
		}
	}
}

func TestEmacsStillFindsItsLocalVariables(t *testing.T) {
	const list = ";; Local Variables:\n;; fill-column: 33\n;; End:\n"
	b := block{comment: ";;", program: "Emacs", body: "(ours)", place: beforeLocalVariables}
	path := written(t, t.TempDir(), "(mine)\n\n"+list)
	if got := edited(t, b, path, false); !strings.HasSuffix(got, "ends.\n"+list) {
		t.Errorf("got %q", got)
	}
	if got := edited(t, b, path, true); got != "(mine)\n\n"+list {
		t.Errorf("undone, it is %q", got)
	}
}

func TestAFileThatCannotBeEditedSafely(t *testing.T) {
	for text, want := range map[string]string{"# termlsp for sh begins\nmine\n": "without", "\xff\xfel\x00s\x00": "not UTF-8"} {
		if _, err := ours.edit(written(t, t.TempDir(), text), true); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestOnlyTheChangeIsShown(t *testing.T) {
	far := `{"key":"far",` + strings.Repeat(`"a":1,`, 30)
	for texts, want := range map[[2]string]string{
		{"key\na\nb\nkey\n", "key\nnew\n\na\nc\nkey\n"}: "+ new\n- b\n+ c\n",
		{"a\r\n", ""}: "- a\n",
	} {
		if got := changedLines(texts[0], texts[1]); got != want {
			t.Errorf("%q gives %q", texts, got)
		}
	}
	if got := changedLines(far+`"z":1}`, far+`"z":1,"new":2}`); strings.Contains(got, "far") || !strings.Contains(got, "new") {
		t.Errorf("a long line gives %q", got)
	}
}
