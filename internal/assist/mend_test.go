package assist_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/record"
)

// brokenSincePass has a check pass in a work tree with uncommitted work, and then fail after more.
func brokenSincePass(t *testing.T, script ...llmtest.Reply) (*apptest.App, *llmtest.Server, record.Analysis) {
	testenv.Need(t, "git")
	a, model := withModel(t, script...)
	a.Home.Put("main.c", "int main(void) {\n\treturn RATE;\n}\n")
	a.Home.Put("rate.h", "#define RATE 1\n")
	a.Home.Put(".gitignore", "*.log\n")
	if out, err := a.Home.Command("sh", "-ec", "git init -q; git add .; git -c user.name=A -c user.email=a@example.com commit -qm a").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	a.Home.Put("notes.txt", "written earlier\n")
	observed := a.Observe()
	a.Ran(observed, "gcc main.c", 0, "")
	later := time.Now().Add(time.Second) // A file system's clock may be coarse.
	for name, text := range map[string]string{
		"rate.h": "#define TAX 1\n#define KEY \"" + token + "\"\n", "build.log": "ignored text\n", ".env": "NAME=private text\n",
		"id_rsa": "key text\n", "out.txt": "a command's text\n", "tax.h": "int added;\n",
	} {
		if err := os.Chtimes(a.Home.Put(name, text), later, later); err != nil {
			t.Fatal(err)
		}
	}
	return a, model, a.Ran(observed, "gcc -Wall main.c", 1, "main.c:2:16: error: 'RATE' undeclared\n")
}

func wantChanges(t *testing.T, text string) {
	t.Helper()
	for part, want := range map[string]bool{
		"since this check last passed": true, "-#define RATE 1\n+#define TAX 1": true, "return RATE;": true,
		"written earlier": false, token: false, "ignored text": false, ".env": false, "key text": false,
		"a command's text": false, "+int added;": true,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("%q should be in the prompt: %v\n%s", part, want, text)
		}
	}
}

func TestAnExplanationGetsWhatHasChanged(t *testing.T) {
	a, _, failure := brokenSincePass(t)
	question, err := a.Assistant.Explain(assist.Topic{CommandID: failure.Command.ID})
	if err != nil {
		t.Fatal(err)
	}
	wantChanges(t, question.Prompt().User)
	unasked, _ := a.Assistant.Help(a.Core.TerminalOf(failure.Command.ID), failure.Command)
	if text := unasked.Prompt().User; strings.Contains(text, "TAX") {
		t.Errorf("the help that nobody has asked for has the diff:\n%s", text)
	}
}

func TestAPatchIsCheckedBeforeItIsShown(t *testing.T) {
	patch := func(file, old, text string) string {
		return "It was renamed.\n```diff\n--- a/" + file + "\n+++ b/" + file + "\n@@ -1 +1 @@\n-" + old + "\n+" + text + "\n```"
	}
	cases := [][2]string{
		{patch("main.c", "\treturn RATE;", "\treturn TAX;"), "# It was renamed.\n--- a/main.c\n+++ b/main.c\n@@ -1,3 +1,3 @@\n"},
		{patch("rate.h", "#define TAX 1", "#define RATE 1"), "# It was renamed.\n--- a/rate.h\n+++ b/rate.h\n@@ -1,2 +1,2 @@\n-#define TAX 1\n+#define RATE 1\n #define KEY \"ghp_[REDACTED]"},
		{patch("main.c", "return 1;", "return 2;"), "does not apply"},
		{patch("nowhere.c", "a", "b"), "no file"},
		{patch("../outside.c", "a", "b"), "outside the workspace"},
		{patch("link.c", "a", "b"), "outside the workspace"},
		{patch(".git/HEAD", "a", "b"), "outside the workspace"},
		{patch(".env", "NAME=private text", "b"), "may hold secrets"},
		{patch("rate.h", "#define TAX 1", "#define KEY [REDACTED]"), "write over a secret"},
		{"I cannot tell.", "no patch: I cannot tell."},
	}
	var script []llmtest.Reply
	for _, c := range cases {
		script = append(script, llmtest.Reply{Text: c[0]})
	}
	a, model, failure := brokenSincePass(t, script...)
	if err := os.Symlink(a.Home.Put("../outside.c", "a\n"), a.Home.Path("link.c")); err != nil {
		t.Fatal(err)
	}
	ignored := record.Related{Place: record.Place{Path: a.Home.Path("build.log"), Line: 1}}
	problem := failure.Locations[0]
	problem.Related = []record.Related{ignored}
	for _, c := range cases {
		question, err := a.Assistant.Mend(failure.Command, problem, a.Board.Text)
		if err != nil {
			t.Fatal(err)
		}
		mending, err := question.Send(t.Context())
		if err != nil && !strings.Contains(err.Error(), c[1]) || err == nil && !strings.HasPrefix(mending.Diff, c[1]) {
			t.Errorf("%s\ngave %q, %v; want %q", c[0], mending.Diff, err, c[1])
		}
	}
	wantChanges(t, model.Requests()[0].User)
}
