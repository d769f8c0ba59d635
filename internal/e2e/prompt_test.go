package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/shellint"
)

const (
	ready  = "ready>"
	fixKey = "\a"
)

// promptHome has a plain prompt for every shell, and termlsp on PATH.
func promptHome(t *testing.T, model *llmtest.Server, settings string) *testenv.Home {
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "PATH="+filepath.Dir(binary)+":"+os.Getenv("PATH"))
	home.Put("~/.bashrc", "PS1='ready> '\n")
	home.Put("~/.zshrc", "PS1='ready> '\n")
	home.Put("~/.config/fish/config.fish", "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo 'ready> '; end\n")
	home.Put("~/.config/powershell/profile.ps1", "function prompt { 'ready> ' }; Set-PSReadLineOption -PredictionSource None\n")
	home.Put("~/.config/nushell/config.nu", "$env.config.show_banner = false; $env.config.show_hints = false\n"+
		"load-env {PROMPT_COMMAND: ready, PROMPT_COMMAND_RIGHT: ''}\n")
	home.Put("notes.txt", "the notes\n")
	if model != nil {
		settings += modelSettings(model)
	}
	home.Put("~/.config/termlsp/config.toml", settings)
	return home
}

func modelSettings(model *llmtest.Server) string {
	return fmt.Sprintf("\nai.provider = 'openai'\nai.model = 'm'\nai.baseUrl = '%s'\n", model.URL)
}

func wrapped(t *testing.T, home *testenv.Home, args ...string) *pane {
	t.Helper()
	p := newPane(t, home, append([]string{binary, "shell"}, args...)...)
	p.ends(ready)
	return p
}

// enter types a line, and waits for the screen to end so, before a prompt.
func (p *pane) enter(line string, lines ...string) {
	p.t.Helper()
	before := p.screen()
	p.keys(line + "\r")
	p.waitFor("change", func(screen string) bool { return screen != before }) // The command before may have ended in the same way.
	p.ends(append(lines, ready)...)
}

func inEachShell(t *testing.T, names string, test func(t *testing.T, name, program string)) {
	t.Parallel()
	for name := range strings.FieldsSeq(names) {
		for i, program := range programs(name) {
			t.Run(fmt.Sprint(name, "#", i), func(t *testing.T) {
				t.Parallel()
				test(t, name, testenv.Need(t, program))
			})
		}
	}
}

// starter starts one shell in a home, and waits for its prompt.
type starter func(*testenv.Home) *pane

// inEachWay runs a test with each shell under the wrapper, and in a pane that is followed through tmux's pipe.
func inEachWay(t *testing.T, names string, test func(t *testing.T, name string, start starter)) {
	inEachShell(t, names, func(t *testing.T, name, program string) {
		t.Run("wrapped", func(t *testing.T) {
			test(t, name, func(home *testenv.Home) *pane { return wrapped(t, home, "--shell", program) })
		})
		if shellint.Find(name).HasAutostart() {
			t.Run("piped", func(t *testing.T) {
				test(t, name, func(home *testenv.Home) *pane { return piped(t, home, program) })
			})
		}
	})
}

func TestTheHintAndItsKey(t *testing.T) {
	inEachWay(t, "bash zsh fish pwsh nu", func(t *testing.T, _ string, start starter) {
		p := start(promptHome(t, nil, ""))
		p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		p.keys(fixKey)
		p.ends(ready, "head notes.txt")
		p.enter("", "the notes")

		p.enter("head noets.txt", "Ctrl-G")
		p.enter("termlsp fix", "1 head notes.txt noets.txt → notes.txt", "`termlsp fix NUMBER` puts one on the prompt.")
		p.keys("termlsp fix 1\r")
		p.ends("termlsp fix 1", ready, "head notes.txt")
	})
}

func TestTheKeyLeavesTypedInputAndBindingsAlone(t *testing.T) {
	inEachWay(t, "bash zsh fish nu", func(t *testing.T, name string, start starter) {
		home := promptHome(t, nil, "")
		p := start(home)
		p.enter("head ntoes.txt", "Ctrl-G")
		p.keys("echo mine")
		p.ends("echo mine")
		p.keys(fixKey)
		p.enter("; echo next", "next")
		lacks(t, p.screen(), "ready> head notes.txt")

		rc, binding := rcFiles[name], map[string]string{
			"bash": `bind '"\C-g": "own binding"'`, "zsh": `bindkey -s '^G' 'own binding'`, "fish": `bind \cg 'commandline -i "own binding"'`,
			"nu": `$env.config.keybindings ++= [{modifier: Control, keycode: char_g, mode: emacs, event: {edit: insertstring, value: "own binding"}}]`,
		}[name]
		home.Put(rc, home.Read(rc)+binding)
		p = start(home)
		p.enter("head ntoes.txt", "fix: head notes.txt termlsp fix")
		p.keys(fixKey)
		p.ends(ready, "own binding")

		home.Put("~/.config/termlsp/config.toml", "shell.fixKey = 'alt-q'")
		p = start(home)
		p.enter("head ntoes.txt", "Alt-Q")
		p.keys("\x1bq")
		p.ends(ready, "head notes.txt")
	})
}

func TestTheKeyGivesWayToALaterChord(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, name string, start starter) {
		p := start(promptHome(t, nil, ""))
		p.enter("head ntoes.txt", "Ctrl-G")
		p.enter(map[string]string{
			"bash": `bind '"\C-g\C-f": "chord"'`, "zsh": `bindkey -s '^G^F' chord`, "fish": `bind \cg\cf 'commandline -i chord'`,
		}[name]+"; echo bound", "bound")
		p.enter("head ntoes.txt", "fix: head notes.txt termlsp fix")
	})
}

const advice = "The table is missing.\n```sh\ntouch table\n```"

func TestQuestionsAtThePrompt(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, _ string, start starter) {
		model := llmtest.New(t, llmtest.Reply{Text: advice})
		home := promptHome(t, model, "")
		p := start(home)
		p.enter("echo earlier", "earlier")
		p.keys("why didn't that work (again)?\r")
		p.ends("Run touch table? [y/N]")
		p.enter("yarn", "[y/N] yarn")
		holds(t, p.screen(), "ready> why didn't that work (again)?", "│ The table is missing.")
		p.keys("? ls > made\r")
		p.ends("Run touch table? [y/N]")
		p.enter("ls", "[y/N] ls")
		p.enter("ls", "ready> ls", "notes.txt")
		p.keys("how would I mend it\r")
		p.ends("Run touch table? [y/N]")
		p.enter("y", "touch table")
		p.keys("ls\recho typed\recho ahead\r")
		p.ends("ahead", ready)
		holds(t, p.screen(), "table\n", "typed\n")
		holds(t, model.Requests()[2].User, "$ echo earlier", "why didn't that work (again)?", "how would I mend it")

		p.enter("ehco near miss", "fix: echo near miss Ctrl-G")
		p.keys("hunter2xyzzy\r")
		p.keys(" this one is private\r")
		p.enter("grep absent notes.txt; echo done", "done")
		p.enter("grep absent notes.txt", "grep absent notes.txt")
		same(t, "requests", len(model.Requests()), 3)
		model.Script(llmtest.Reply{Text: "Nothing."})
		p.enter("termlsp ask what happened", "─")
		holds(t, model.Requests()[3].User, "grep absent")
		lacks(t, model.Requests()[3].User, "hunter2xyzzy", "private")
	})
}

func TestKeysTypedDuringAnAnswerAreTheShells(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, name string, start starter) {
		gate := llmtest.NewGate()
		model := llmtest.New(t, llmtest.Reply{Text: "It begins slowly. " + advice, Gate: gate})
		home := promptHome(t, model, "ai.autoHelp = false")
		p := start(home)
		p.enter("tty > name; echo named", "named")
		inner, err := os.OpenFile(strings.TrimSpace(home.Read("name")), os.O_RDONLY|syscall.O_NOCTTY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer inner.Close()
		p.keys("why is that so\r")
		p.shows("│ It")
		p.keys("y\recho not l''ost\r")
		until(t, "the keys", func() bool { return tty.KeysWaiting(inner) })
		gate.Open()
		p.ends("not lost", ready)
		holds(t, p.screen(), "│ It begins slowly. The table is missing.\n", "ready> y")
		lacks(t, p.screen(), "[y/N]", "ready> touch")

		model.Script(llmtest.Reply{Text: "Never does it end, not ever.", Gate: llmtest.NewGate()})
		p.keys("why does it not end\r")
		p.shows("│ Never")
		p.keys(map[string]string{"bash": "\x1a", "zsh": "\x1a", "fish": "\x03"}[name]) // fish turns Ctrl-Z off
		p.ends("─", ready)
	})
}

func TestASentenceMayStartWithAKeyword(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		model := llmtest.New(t, llmtest.Reply{Text: prose})
		p := wrapped(t, promptHome(t, model, ""), "--shell", program)
		p.enter("if I delete this, what breaks?", "─")
		block := "for word in what is this\rdo echo $word\rdone"
		if name == "fish" {
			block = "for word in what is this\recho $word\rend"
		}
		p.enter(block, "what", "is", "this")
		same(t, "requests", len(model.Requests()), 1)
	})
}

func TestBashRedrawsItsWholePromptAfterAnAnswer(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, _, program string) {
		home := promptHome(t, llmtest.New(t, llmtest.Reply{Text: prose}), "")
		home.Put("~/.bashrc", `PS1='above\nready> '`)
		wrapped(t, home, "--shell", program).enter("why is that so", "─", "above")
	})
}

func TestSuggestionsInViCommandMode(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, _, program string) {
		home := promptHome(t, llmtest.New(t, llmtest.Reply{Text: advice}), "")
		home.Put("~/.bashrc", "PS1='ready> '; set -o vi; bind 'set enable-bracketed-paste on'; bind -m vi-insert '\"\\C-o\": vi-movement-mode'")
		p := wrapped(t, home, "--shell", program)
		p.keys("why is that so\x0f\r")
		p.ends("[y/N]")
		p.enter("y", ready, "touch table")
		p.enter("head ntoes.txt", "Ctrl-G")
		p.keys("x\x0fx") // which leaves the line empty, in command mode
		p.waitFor("the fix", func(screen string) bool {
			p.keys(fixKey)
			return strings.HasSuffix(screen, "ready> head notes.txt")
		})
	})
}

func TestFixDoesNotRepeatAPrivateLine(t *testing.T) {
	t.Parallel()
	p := wrapped(t, promptHome(t, nil, ""))
	p.enter(" false hunter2", "hunter2")
	p.enter("termlsp fix", "asks the model.")
	same(t, "times on the screen", strings.Count(p.screen(), "hunter2"), 1)
}

func TestHelpAfterAFailure(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, _ string, start starter) {
		gate := llmtest.NewGate()
		model := llmtest.New(t, llmtest.Reply{Text: advice}, llmtest.Reply{Text: "It begins and never ends.", Gate: gate})
		p := start(promptHome(t, model, ""))
		p.enter("sh -c 'echo corrupt; exit 3'", "fix: touch table Ctrl-G")
		holds(t, p.screen(), "╭─ termlsp", "│ The table is missing.")
		p.keys("sh -c 'echo corrupt; exit 4'\r")
		p.ends("It begins")
		p.enter("echo not lost", "─", ready, "echo not lost", "not lost")
		<-model.Abandoned()
	})
}

func TestHelpOnRequest(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t, llmtest.Reply{Text: prose})
	home := promptHome(t, model, "ai.autoHelp = false\nshell.classifiers = [{pattern = '^make me', kind = 'prompt'}]")
	p := wrapped(t, home)
	p.enter("sh -c 'echo corrupt; exit 3'", "corrupt", "Ctrl-G explains this")
	same(t, "requests", len(model.Requests()), 0)
	p.keys(fixKey)
	p.ends("─", ready)
	holds(t, model.Requests()[0].User, "The command in question", "exit 3")
	p.enter("echo piped words | termlsp explain | tail -c 13", "build again.")
	holds(t, model.Requests()[1].User, "Selected text", "piped words")
	p.enter("make me a website", "─")
	lacks(t, p.screen(), "make:")
	same(t, "outside a wrapped shell", cli(t, home, "some error", "ask", "what", "is", "this").stdout, prose+"\n")
	holds(t, cli(t, home, "", "fix").stderr, "termlsp shell")
}

func TestWithoutAProviderASentenceJustRuns(t *testing.T) {
	t.Parallel()
	p := wrapped(t, promptHome(t, nil, ""))
	p.enter("why is that so", "why: command not found")
	p.keys("? why\r")
	p.shows("ai.provider")
}

func TestAProviderThatIsSetLaterGetsTheSentences(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, _ string, start starter) {
		model := llmtest.New(t, llmtest.Reply{Text: "Because."})
		home := promptHome(t, nil, "")
		p := start(home)
		p.enter("printenv TERMLSP_INBOX > inbox; echo noted", "noted")
		sign := filepath.Join(strings.TrimSpace(home.Read("inbox")), shellint.PrefixOnlyFile)
		isSignUp := func() bool {
			_, err := os.Stat(sign)
			return err == nil
		}
		same(t, "the shell is spared a process for each typo", isSignUp(), true)

		home.Put("~/.config/termlsp/config.toml", modelSettings(model))
		p.enter("echo next", "next")
		p.waitFor("the sign to go", func(string) bool { return !isSignUp() })
		p.enter("why is that so", "─")
		holds(t, p.screen(), "Because.")
	})
}

func TestTheHistoryTeachesAndResumes(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t, llmtest.Reply{Text: prose})
	home := promptHome(t, model, "ai.autoHelp = false")
	home.Put("serve", `test -e seeded || { echo "no such file: seeded"; exit 2; }; rm seeded; echo serving`)
	p := wrapped(t, home)
	p.enter("sh serve", "explains this")
	p.enter("touch seeded", "touch seeded")
	p.enter("sh serve", "serving")
	p.enter("export API_TOKEN=abcdef123456; echo $API_TOKEN; false", "abcdef123456")
	until(t, "the history", func() bool { return strings.Contains(cli(t, home, "", "history").stdout, "API_TOKEN") })
	lacks(t, cli(t, home, "", "history", "--json").stdout, "abcdef123456")

	p = wrapped(t, home, "--resume")
	holds(t, p.screen(), "resumed 4 commands", "sh serve  exit 2")
	until(t, "the remedy", func() bool { // a busy machine may miss the history's deadline
		p.enter("echo again", "again")
		p.keys("sh serve\r")
		p.waitFor("the next prompt", func(screen string) bool {
			return strings.HasSuffix(screen, ready) && strings.Contains(screen[strings.LastIndex(screen, "again"):], "no such file")
		})
		return strings.Contains(p.screen(), "fix: touch seeded && sh serve  Ctrl-G · this worked last time")
	})
	p.enter("what did I export", "─")
	holds(t, model.Requests()[0].User, "export API_TOKEN=[REDACTED]")
}
