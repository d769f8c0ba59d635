package assist_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/record"
)

const token = "ghp_" + "x7Kq2mVb9LpT4sWn8RcY3dFh6JgZ1aUe5NoB"

// withModel builds an app that asks a scripted model, and whose one rule gives a failed make a fix.
func withModel(t *testing.T, script ...llmtest.Reply) (*apptest.App, *llmtest.Server) {
	model := llmtest.New(t, script...)
	settings := fmt.Sprintf(`
ai = { provider = "openai", model = "test", baseUrl = %q, apiKey = "none", exclude = ["^vault"] }
fixes.rules = [{ commandLineMatcher = "make", command = "ls -l" }]`, model.URL)
	return apptest.New(t, settings, nil), model
}

func TestAPromptHoldsNothingPrivate(t *testing.T) {
	a, _ := withModel(t)
	observed := a.Observe()
	a.Ran(observed, "echo ordinary", 0, "")
	a.Ran(observed, " echo hidden", 0, "")
	a.Ran(observed, "vault read", 0, "excluded\n")
	failure := a.Ran(observed, "make", 2, "bad token "+token+"\n").Command
	a.Ran(observed, "echo later", 0, "")
	question, err := a.Assistant.Explain(assist.Topic{CommandID: failure.ID})
	if err != nil {
		t.Fatal(err)
	}
	text := question.Prompt().User
	for part, want := range map[string]bool{
		"ordinary": true, "bad token": true, "hidden": false, "excluded": false, token: false, "echo later": false,
	} {
		if strings.Contains(text, part) != want {
			t.Errorf("%q should be in the prompt: %v\n%s", part, want, text)
		}
	}
}

func TestWhatCannotBeExplained(t *testing.T) {
	a, _ := withModel(t)
	want := func(when string, want record.Reason) {
		t.Helper()
		if _, err := a.Assistant.Explain(assist.Topic{}); record.ReasonOf(err) != want {
			t.Errorf("%s: %v", when, err)
		}
	}
	want("with no terminal", record.TerminalNotFound)
	observed := a.Observe()
	want("with no command", record.CommandNotFound)
	a.Ran(observed, " make", 2, "")
	want("after a private command", record.Disabled)
	a.Ran(observed, "make", 2, "")
	want("after an ordinary one", "")
}

func TestAQuestionFollowsUpOnlyItsOwnTerminals(t *testing.T) {
	a, model := withModel(t, llmtest.Reply{Text: "Try the blue lever."}, llmtest.Reply{Text: "Yes."})
	first := a.Observe().ID()
	second := a.Observe().ID()
	for _, terminalID := range []string{first, first, second} {
		question, err := a.Assistant.Ask(terminalID, "what now?", "")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := question.Send(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range []bool{false, true, false} {
		if got := model.Requests()[i].User; strings.Contains(got, "blue lever") != want {
			t.Errorf("question %d should hold the first answer: %v\n%s", i, want, got)
		}
	}
}

func TestOfflineFixesStandWithOrWithoutTheModels(t *testing.T) {
	for name, c := range map[string]struct {
		reply llmtest.Reply
		want  string
		error record.Reason
	}{
		"an answer": {
			reply: llmtest.Reply{Text: `[{"command": "make"}, {"command": "ls -l"}, {"command": "make all"}]`},
			want:  "ls -l; make all",
		},
		"a failure": {reply: llmtest.Reply{Status: http.StatusBadRequest}, want: "ls -l", error: record.ProviderError},
	} {
		t.Run(name, func(t *testing.T) {
			a, _ := withModel(t, c.reply)
			observed := a.Observe()
			result := a.Assistant.WithModelFixes(t.Context(), observed, a.Ran(observed, "make", 2, ""))
			var lines []string
			for _, fix := range result.Fixes {
				lines = append(lines, fix.Line)
			}
			if got := strings.Join(lines, "; "); got != c.want || record.ReasonOf(result.ModelError) != c.error {
				t.Errorf("got %q, %v", got, result.ModelError)
			}
		})
	}
}

func TestWhichLinesAreQuestions(t *testing.T) {
	const (
		prose      = "how do I list the biggest files here"
		auto       = `shell.naturalLanguage = "auto"`
		classifier = auto + "\nshell.classifiers = [{ pattern = '^how do', kind = 'command' }]"
	)
	for _, c := range []struct {
		settings, line string
		want           bool
	}{
		{auto, prose, true},
		{auto, " " + prose, false},
		{auto, "ls -l", false},
		{auto, "? ls", true},
		{auto, "? ", false},
		{classifier, prose, false},
		{`shell.naturalLanguage = "prefix"`, prose, false},
		{`shell.naturalLanguage = "off"`, "? ls", false},
	} {
		t.Run(c.line, func(t *testing.T) {
			a := apptest.New(t, c.settings, nil)
			if got := a.Assistant.IsQuestion(t.Context(), nil, c.line); got != c.want {
				t.Errorf("under %s: %v", c.settings, got)
			}
		})
	}
}
