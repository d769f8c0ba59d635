package e2e

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const prose = "The build stopped because the widget table is missing. Create it, then build again."

func using(model *llmtest.Server, more object) object {
	settings := object{"provider": "openai", "model": "m", "baseUrl": model.URL}
	maps.Copy(settings, more)
	return object{"ai": settings}
}

// failure opens a shell in which a command has failed.
func failure(t *testing.T, home *testenv.Home, settings object) (shell, wire.Command) {
	t.Helper()
	home.Put("notes.txt", "")
	home.Put("job.sh", "echo 'cannot open data/widgets.csv (see notes.txt); made by touch stamp'; exit 1")
	s := newEditor(t, home, settings).open(nil)
	return s, s.run("sh job.sh")
}

func offers(lines ...string) llmtest.Reply {
	var items []string
	for _, line := range lines {
		relevance, command, _ := strings.Cut(line, " ")
		items = append(items, fmt.Sprintf(`{"command": %q, "description": "why", "relevance": %q}`, command, relevance))
	}
	return llmtest.Reply{Text: "Try [these]:\n```json\n[" + strings.Join(items, ",") + "]\n```"}
}

func TestExplanationsStream(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"openai", "anthropic", "ollama"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			model := llmtest.New(t, llmtest.Reply{Text: "\x1b]0;a title that spans pieces\a" + prose}, llmtest.Reply{Text: prose, Cut: true})
			s, command := failure(t, testenv.NewHome(t), using(model, object{"provider": provider}))
			preview := call[wire.Preview](s.editor, wire.AssistPreview, nil).Messages
			same(t, "requests before asking", len(model.Requests()), 0)
			same(t, "reply", call[wire.Explanation](s.editor, wire.AssistExplain, object{"partialResultToken": 7}).Markdown, prose)
			var streamed strings.Builder
			for _, piece := range seen[wire.ProgressParams](s.editor, wire.Progress) {
				same(t, "token", string(piece.Token), "7")
				streamed.WriteString(piece.Value.Text)
			}
			same(t, "streamed", streamed.String(), prose)
			sent := model.Requests()[0]
			same(t, "preview", preview, []wire.Message{{Role: "system", Content: sent.System}, {Role: "user", Content: sent.User}})
			holds(t, sent.User, "Shell: bash", "OS: ", s.home.Work, "Exit code 1", "$ sh job.sh\ncannot open")
			same(t, "a cut reply", s.refused(wire.AssistExplain, object{"commandId": command.ID}).Data.Reason, "providerError")
		})
	}
}

func TestASlowModelHoldsNothingUpAndCanBeCancelled(t *testing.T) {
	t.Parallel()
	gate := llmtest.NewGate()
	model := llmtest.New(t, llmtest.Reply{Text: prose, Gate: gate})
	s, _ := failure(t, testenv.NewHome(t), using(model, nil))
	request := s.begin(wire.AssistExplain, nil)
	<-gate.Reached()
	same(t, "output", s.run("echo meanwhile").Output, "meanwhile")
	s.notify("$/cancelRequest", object{"id": request})
	same(t, "code", s.reply(request).Error.Code, -32800)
	<-model.Abandoned()
}

func TestAIFixesAreRankedAndTypedWithCare(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	model := llmtest.New(t, offers("low touch {file}", "high echo a\rb", "high mkdir data", "medium echo x | sudo --version", "low touch stamp", "low sh job.sh",
		"low sort notes.txt > notes.txt", "low cp job.sh *.txt", "low sort notes.txt > new.txt"))
	s, command := failure(t, home, using(model, nil))
	fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": command.ID, "ai": true}).Fixes
	same(t, "fixes", wire.Each(fixes, func(f wire.Fix) string { return fmt.Sprint(f.TerminalCommand, " ", *f.ShouldExecute) }),
		[]string{"mkdir data true", "echo x | sudo --version false", "touch {file} false", "touch stamp false",
			"sort notes.txt > notes.txt false", "cp job.sh *.txt false", "sort notes.txt > new.txt true"})
	exist, missing, _ := strings.Cut(model.Requests()[0].User, "## Paths that do not exist")
	holds(t, exist, "## Paths that exist\n- job.sh\n- notes.txt", "## Files in the directory\n```\njob.sh notes.txt\n")
	holds(t, missing, "- data/widgets.csv (nor does its directory)")

	apply := func(fix int, execute bool) object { return object{"fixId": fixes[fix].ID, "execute": execute} }
	for _, unsafe := range []int{1, 2} {
		s.do(wire.QuickFixApply, apply(unsafe, true))
		same(t, "over a touched prompt", s.refused(wire.QuickFixApply, apply(0, true)).Data.Reason, "busy")
		same(t, "only inserted", s.run("\x01: # ").CommandLine, ": # "+fixes[unsafe].TerminalCommand)
	}
	s.write("read\r")
	s.await("start", func() bool { return len(seen[wire.Command](s.editor, wire.TerminalDidStartCommand)) == 4 })
	same(t, "while a command runs", s.refused(wire.QuickFixApply, apply(0, true)).Data.Reason, "busy")
	s.run("")
	s.run("cd ..")
	same(t, "in another directory", s.refused(wire.QuickFixApply, apply(0, true)).Data.Reason, "stale")
	s.run("cd -")
	until(t, "prompt", func() bool { return !strings.HasSuffix(s.text(), home.Work) })
	ran := s.finishing(func() { s.do(wire.QuickFixApply, apply(0, true)) })
	same(t, "ran", []any{ran.CommandLine, *ran.ExitCode}, []any{"mkdir data", 0})

	model.Script(llmtest.Reply{Text: prose})
	holds(t, call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": command.ID, "ai": true}).AIError, "suggested no command")
}

func TestAFixReachesEveryShellsPrompt(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"zsh", "fish", "pwsh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Put("~/.zshrc", "RPROMPT=right")
			home.Put("~/.config/fish/config.fish", "function fish_right_prompt; echo right; end")
			s := newEditor(t, home, using(llmtest.New(t, offers("high echo 'it works'")), nil)).open(object{"shell": testenv.Need(t, name)})
			fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": s.run("false").ID, "ai": true}).Fixes
			ran := s.finishing(func() {
				// The cursor may be away for a moment, drawing the right-hand prompt.
				until(t, "untouched prompt", func() bool {
					return s.reply(s.begin(wire.QuickFixApply, object{"fixId": fixes[0].ID, "execute": true})).Error == nil
				})
			})
			same(t, "output", ran.Output, "it works")
		})
	}
}

func TestAskAboutAnEditorsTerminal(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t, llmtest.Reply{Text: "List them:\n```sh\nls -a\n```\n"})
	e := newEditor(t, testenv.NewHome(t), using(model, nil))
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	e.do(wire.TerminalReport, object{"terminalId": id, "commandLine": "ls", "output": "visible", "exitCode": 0})
	answer := call[wire.Answer](e, wire.AssistAsk, object{"prompt": "where are my dotfiles?"})
	holds(t, model.Requests()[0].User, "$ ls\nvisible", "where are my dotfiles?")
	request := e.begin(wire.QuickFixApply, object{"fixId": answer.Fixes[0].ID, "execute": true})
	same(t, "sendText", e.asked(wire.TerminalSendText, nil), object{"terminalId": id, "text": "ls -a", "execute": true})
	same(t, "error", e.reply(request).Error, nil)
}

func TestSecretsAndPrivateLinesStayHere(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "DEPLOY_TOKEN=from-the-server-9f3k")
	home.Put(".termlsp.toml", "[ai]\nexclude = ['^vault', './private']")
	home.Put("private/file", "")
	model := llmtest.New(t, llmtest.Reply{Text: prose})
	s := newEditor(t, home, using(model, object{"apiKey": "the-key-7h2m"})).open(object{"env": object{"API_SECRET": "from-the-client-4j8p"}})
	private := s.run(" export DB_PASSWORD='from-a-line-5t1q' # unspoken")
	excluded := s.run("vault read unspoken")
	s.run("cd private")
	same(t, "in an excluded directory", s.refused(wire.AssistAsk, object{"prompt": "why?"}).Data.Reason, "disabled")
	s.run("cd .. # unspoken")
	const commit = "0123456789abcdef0123456789abcdef01234567"
	s.run(`echo $DEPLOY_TOKEN $API_SECRET $DB_PASSWORD the-key-7h2m ` + commit + `; printf 'ghp_\033[1m%s\n' ` + "$(printf 'aB3%.0s' {1..12})")
	s.do(wire.AssistAsk, object{"prompt": "is from-the-server-9f3k right?"})
	for _, command := range []wire.Command{private, excluded} {
		same(t, command.CommandLine, s.refused(wire.AssistExplain, object{"commandId": command.ID}).Data.Reason, "disabled")
	}
	s.notify("from-the-server-9f3k", nil)
	context := string(s.reply(s.begin(wire.TerminalContext, nil)).Result)
	for _, text := range []string{model.Requests()[0].User, context} {
		holds(t, text, commit, "[REDACTED]")
		lacks(t, text, "from-the", "from-a-line", "the-key", "aB3aB3", "vault", "unspoken")
	}
	holds(t, home.Read("~/.local/state/termlsp/termlsp.log"), "[REDACTED]")
	lacks(t, home.Read("~/.local/state/termlsp/termlsp.log"), "from-the")
}

func TestTheUsersKeyGoesOnlyToTheUsersAddress(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	mine, theirs := llmtest.New(t, llmtest.Reply{Text: prose}), llmtest.New(t, llmtest.Reply{Text: prose})
	e := newEditor(t, home, nil)
	same(t, "with no provider", e.refused(wire.AssistExplain, object{"text": "boom"}).Data.Reason, "noProvider")
	const file = "[ai]\nprovider = 'openai'\nmodel = 'm'\napiKey = 'users-key'\nbaseUrl = '%s'\n"
	home.Put("~/.config/termlsp/config.toml", fmt.Sprintf(file, mine.URL))
	home.Put(".termlsp.toml", fmt.Sprintf(file, theirs.URL))
	e.do(wire.AssistExplain, object{"text": "boom"})
	holds(t, mine.Requests()[0].Header.Get("Authorization"), "users-key")
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"termlsp": using(theirs, nil)}})
	e.do(wire.AssistExplain, object{"text": "boom"})
	same(t, "requests to the client's address", len(theirs.Requests()), 1)
	lacks(t, fmt.Sprint(theirs.Requests()[0].Header), "users-key")
}
