package e2e

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func (e *editor) lend(contextTokens int) {
	e.notify(wire.ModelDidChange, object{"model": object{"name": "Helper", "contextTokens": contextTokens}})
}

// borrowing sends a request, and returns its id and the question that it leads to.
func (e *editor) borrowing(method string, params object) (request int, question message) {
	e.t.Helper()
	before := len(seen[object](e, wire.ModelComplete))
	request = e.begin(method, params)
	return request, e.first("a question to the editor's model", func(m message) bool {
		if m.Method == wire.ModelComplete {
			before--
		}
		return before < 0
	})
}

func TestAnEditorLendsItsModel(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "SHOP_TOKEN=hunter2-hunter2", "OPENAI_API_KEY=of-the-users-app") // With no ai.model, that is no provider.
	s := newEditor(t, home, nil).open(nil)
	command := s.run("seq 9000; echo $SHOP_TOKEN; false")
	same(t, "before the loan", s.refused(wire.AssistExplain, nil).Data.Reason, "noProvider")
	s.lend(1000)

	holds(t, call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": command.ID, "ai": true}).AIError, "only to explain")
	same(t, "a plan", s.refused(wire.PlanCreate, object{"request": "build it"}).Data.Reason, "noProvider")
	preview := call[wire.Preview](s.editor, wire.AssistPreview, nil).Messages
	same(t, "questions so far", len(seen[object](s.editor, wire.ModelComplete)), 0)

	request, question := s.borrowing(wire.AssistExplain, object{"partialResultToken": "mine"})
	asked := decode[wire.CompleteParams](t, question.Params)
	same(t, "the prompt", asked.Messages, preview)
	holds(t, asked.Messages[1].Content, "9000\n[REDACTED]")
	if length := len(asked.Messages[1].Content); length > 4000 {
		t.Errorf("%d bytes do not fit 1000 tokens", length)
	}
	s.notify(wire.Progress, object{"token": 7, "value": object{"kind": "begin"}})
	s.notify(wire.Progress, object{"token": asked.PartialResultToken, "value": object{"text": "It \x1b[1mfails"}})
	s.await("a piece", func() bool { return len(seen[object](s.editor, wire.Progress)) > 0 })
	s.send(object{"id": question.ID, "result": object{"text": "It \x1b[1mfails on purpose."}})
	same(t, "the reply", decode[wire.Explanation](t, s.reply(request).Result).Markdown, "It fails on purpose.")
	pieces := wire.Each(seen[wire.ProgressParams](s.editor, wire.Progress), func(p wire.ProgressParams) string { return p.Value.Text })
	same(t, "its pieces", strings.Join(pieces, ""), "It fails on purpose.")

	for want, answer := range map[string]object{
		"Helper: out of quota": {"error": object{"code": -32803, "message": "out of quota"}},
		"reply is empty":       {"result": nil},
		"too large":            {"result": object{"text": strings.Repeat("again ", 50000)}},
	} {
		request, question = s.borrowing(wire.AssistAsk, object{"prompt": "why?"})
		answer["id"] = question.ID
		s.send(answer)
		holds(t, s.reply(request).Error.Message, want)
	}

	request, question = s.borrowing(wire.AssistExplain, nil)
	s.notify("$/cancelRequest", object{"id": request})
	withdrawn := s.first("a cancellation", func(m message) bool { return m.Method == "$/cancelRequest" })
	same(t, "what is withdrawn", decode[struct{ ID int }](t, withdrawn.Params).ID, *question.ID)

	s.run(" false")
	same(t, "a private line", s.refused(wire.AssistExplain, nil).Data.Reason, "disabled")
	s.notify(wire.ModelDidChange, object{"model": nil})
	same(t, "after the loan", s.refused(wire.AssistExplain, object{"commandId": command.ID}).Data.Reason, "noProvider")
}

func TestTheUsersChoiceOfModelComesBeforeTheEditors(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	e := newEditor(t, home, nil)
	e.lend(0)
	for _, broken := range []string{"provider = 'ollama'", "provider = 'olama'", "baseUrl = 'http://127.0.0.1:1'", "model = 'local'", "exclude = ['(']"} {
		home.Put("~/.config/termlsp/config.toml", "[ai]\n"+broken)
		if e.refused(wire.AssistExplain, object{"text": "x"}).Code != -32803 {
			t.Errorf("with %s, the refusal is of another kind", broken)
		}
	}
	home.Put("~/.config/termlsp/config.toml", "")
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"termlsp": using(llmtest.New(t, llmtest.Reply{Text: prose}), nil)}})
	same(t, "the reply", call[wire.Explanation](e, wire.AssistExplain, object{"text": "x"}).Markdown, prose)
	same(t, "questions to the editor", len(seen[object](e, wire.ModelComplete)), 0)

	home.Env = append(home.Env, "OPENAI_API_KEY=x", "OPENAI_BASE_URL=http://127.0.0.1:1")
	e = newEditor(t, home, nil)
	e.lend(0)
	holds(t, e.refused(wire.AssistExplain, object{"text": "x"}).Message, "set ai.baseUrl")
}
