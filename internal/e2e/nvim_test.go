package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

const nvimError = `^E +return totl;`

// neovim is the real editor, with the plugin installed as the manual says.
type neovim struct{ *pane }

func startNeovim(t *testing.T, home *testenv.Home, initLua string) neovim {
	t.Helper()
	plugin, err := filepath.Abs("../../editors/nvim")
	if err != nil {
		t.Fatal(err)
	}
	start := filepath.Dir(home.Put("~/.local/share/nvim/site/pack/termlsp/start/.keep", ""))
	if err := os.Symlink(plugin, filepath.Join(start, "termlsp")); err != nil {
		t.Fatal(err)
	}
	_ = filepath.WalkDir(plugin, func(string, fs.DirEntry, error) error { return nil }) // so that go test sees them change
	home.Put("~/.config/nvim/init.lua", "vim.o.swapfile = false\n"+initLua)
	n := neovim{newPane(t, home, "nvim", "main.c")}
	n.shows("return totl")
	return n
}

const toNormalMode = "\x1c\x0e"

func (n neovim) ex(command string) { n.keys(toNormalMode + ":" + command + "\r") }

func (n neovim) open() {
	n.t.Helper()
	n.ex("Termlsp open")
	n.matches(`(?s)ready>.*-- TERMINAL`)
}

// whenIdle runs an Ex command once the editor has heard that the last command is over. The screen shows that sooner,
// and `Termlsp run` would open another terminal in between.
func (n neovim) whenIdle(command string) {
	const wait = `local t = require('termlsp.terminals'); vim.wait(90000, function() return t.at_prompt(t.buffer(t.current())) end)`
	n.home.Put("~/idle.lua", wait+"; vim.cmd([["+command+"]])")
	n.ex("luafile ~/idle.lua")
}

// pick answers the built-in vim.ui.select.
func (n neovim) pick(number, label string) {
	n.t.Helper()
	n.shows(number + ": " + label)
	n.shows("Type number")
	n.keys(number + "\r")
}

func TestNeovimDiagnosticsAndFixes(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	n := startNeovim(t, home, "")
	n.ex("Termlsp run gcc main.c")
	n.matches(nvimError)
	n.matches(`^✗ ready> gcc main.c +exit 1 · \d`)
	n.ex("Termlsp quickfix")
	n.shows("main.c|3 col 10-14 error|")
	n.ex("cclose | 1wincmd w")

	home.Put("main.c", mendedC)
	n.keys("3Ggra")
	n.pick("2", "Rerun gcc main.c")
	n.matches(`^✓ ready> gcc main.c +[\d.]+m?s`)
	n.matches(`^ +return totl;`)

	n.whenIdle("Termlsp run git stauts")
	n.matches(`^✗ ready> git stauts`)
	n.ex("Termlsp fix")
	n.pick("1", "Run: git status")
	n.shows("nothing added to commit")

	n.ex("Termlsp context")
	n.matches("yanked the context|copied the context")
	n.ex(`call writefile(getreg('"', 1, 1), 'context')`)
	until(t, "context", func() bool { return strings.Contains(home.Read("context"), "git stauts") })

	n.whenIdle("Termlsp history stauts")
	n.pick("1", "✗ git stauts")
	n.matches(`^  ready> git stauts *\n.*\n-- TERMINAL`)
	n.ex("Termlsp run stty size") // in place of that line, and as wide as the signs leave it
	n.matches(`^✓ ready> stty size.*\n  \d+ 78`)
}

func TestNeovimGoesFromAnErrorToGreen(t *testing.T) {
	home := editorHome(t, "nvim", llmtest.New(t, llmtest.Reply{Text: mendingReply}), "")
	putPrices(t, home)
	n := startNeovim(t, home, `require('termlsp').setup({ height = 7 })
		vim.o.statusline = "%t %l:%c [%{v:lua.require'termlsp'.status()}]"`)
	n.open()
	n.keys("gcc main.c\r")
	n.shows("1 error · Ctrl-G goes to the first")
	n.keys("\a")
	n.shows("main.c 3:10 [1 error]")
	n.keys("gra")
	n.shows("Type number")
	n.look("edit")
	n.pick("1", "Change `totl` to `total`")
	n.matches(`^ *return total;`)
	n.whenIdle("write | Termlsp run git status")
	n.matches(`nothing added.*\n.*ready>`)
	n.whenIdle("Termlsp run")
	n.shows("[passed]")
	n.look("passed")

	n.whenIdle("edit test_prices.py | Termlsp run " + runTests)
	n.shows("[2 failed]")
	n.keys("7Ggra")
	n.pick("4", "Mend with AI")
	n.shows("apply the AI's patch?")
	n.look("patch")
	n.shows("+TAX = 20")
	n.pick("1", "Apply")
	until(t, "saved patch", func() bool {
		n.ex("wall | only")
		return strings.HasPrefix(home.Read("prices.py"), "TAX = 20")
	})
	n.keys("7Ggra")
	n.pick("1", "Rerun the test test_prices.Prices.test_tax")
	n.shows("[passed]")
	n.matches(`^ +self.assertEqual\(prices.TAX`)
	n.matches(`^E +self.assertEqual\(prices.POST`)
	n.look("one test")
}

func TestNeovimMarksInAnyTerminal(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, _, program string) {
		testenv.Need(t, "nvim")
		home := promptHome(t, nil, "")
		home.Put("main.c", misspeltC)
		n := startNeovim(t, home, "")
		n.ex("botright 16new | terminal termlsp shell --shell " + program)
		n.matches("^  ready>")
		n.keys("iseq -s ' ' 20\r")
		n.matches(`^✓ ready> seq.*\n.* 20 *\n  ready>`)
		n.keys("false\r")
		n.matches(`^✗ ready> false +exit 1`)
		n.ex("vnew") // which wraps the output above it
		n.matches(`(?s)│✓ ready> seq.*│✗ ready> false +exit 1`)
		n.ex("quit | wincmd b | startinsert")
		n.shows("-- TERMINAL")
		n.keys("clear\r")
		n.matches(`\A[^✓✗]*\z`)
	})
}

func TestNeovimExplainsAndAsks(t *testing.T) {
	gate := llmtest.NewGate()
	model := llmtest.New(t, llmtest.Reply{Text: "A long line."}, llmtest.Reply{Text: "Some source."}, llmtest.Reply{Text: advice},
		llmtest.Reply{Text: "It streams, and never ends.", Gate: gate})
	home := editorHome(t, "nvim", model, "")
	line := "START" + strings.Repeat("abcdefg ", 20) + "END" // it wraps within a word, and at a space
	home.Put("long.txt", line+"\n  next\n")
	n := startNeovim(t, home, "vim.keymap.set('x', 'E', '<Cmd>Termlsp explain<CR>')")
	n.open()
	n.keys("cat long.txt\r")
	n.matches("^✓ ready> cat")
	n.keys(toNormalMode + "?START\rlv/next/e\r:Termlsp explain\r")
	n.matches(`(?s)A long line\..*q closes`)
	holds(t, strings.ReplaceAll(model.Requests()[0].User, line, ""), line[1:]+"\n  next")

	n.keys("q")
	n.ex("1wincmd w")
	n.keys("2G^veeE")
	n.matches(`(?s)Some source\..*q closes`)
	holds(t, model.Requests()[1].User, "int total")

	n.keys("q:Termlsp ask what now\r")
	n.shows("Enter picks a command")
	holds(t, model.Requests()[2].User, "what now")
	n.keys("\r")
	n.pick("1", "Run: touch table")
	n.matches("^✓ ready> touch table")

	n.ex("Termlsp explain")
	n.matches(`(?s)It streams.*q cancels`)
	holds(t, model.Requests()[3].User, "touch table")
	n.keys("q")
	until(t, "cancelled request", func() bool {
		select {
		case <-model.Abandoned():
			return true
		default:
			return false
		}
	})
}

func TestNeovimRecovers(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	uninstallServer(t, home)
	n := startNeovim(t, home, "")
	const missing, restarted = "termlsp: `termlsp` is not installed; see :help termlsp-install", "termlsp: the server stopped (signal 9), and was restarted"
	n.shows(missing)
	installServer(home)
	n.open()
	n.keys("gcc main.c\r")
	n.matches(nvimError)

	n.keys(toNormalMode)
	n.hides("-- TERMINAL")
	killServer(t, home)
	n.shows(restarted)
	n.keys("iclear; cd /\r") // outside the workspace, it is seen only as this editor's own
	n.hides("undeclared")
	n.keys("false\r")
	n.matches("^✗ ready> false")
	n.matches(nvimError)
	n.ex("call writefile(split(execute('messages'), '\\n'), 'messages')")
	until(t, "messages", func() bool { return home.Read("messages") != "" })
	same(t, "messages", home.Read("messages"), missing+"\n"+restarted+"\n")

	killServer(t, home)
	killServer(t, home)
	n.shows("the server fails (signal 9)")
	n.ex("Termlsp restart")
	n.matches(nvimError)
}

func TestNeovimEventsAndProviders(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	n := startNeovim(t, home, `
		require('termlsp').setup({ height = 8 })
		vim.api.nvim_create_autocmd('User', { pattern = 'Termlsp*', callback = function(event)
			vim.fn.writefile({ vim.trim(event.match .. ' ' .. (event.data and event.data.commandLine or '')) }, 'events', 'a')
		end })
		vim.lsp.commands.greet = function(command) print('hello ' .. command.arguments[1]) end
		require('termlsp').register_fix_provider({
			id = 'mine', commandLineMatcher = '^echo', exit = 'any', outputMatcher = { lineMatcher = [[site (\w+)]] },
			resolve = function(match)
				local site = match.outputMatch.regexMatch[2]
				return {
					{ terminalCommand = 'echo login ' .. site, relevance = 'high', shouldExecute = false },
					{ title = 'Greet', command = { title = 'Greet', command = 'greet', arguments = { site } } },
				}
			end,
		})`)
	n.ex("Termlsp run echo site moon")
	until(t, "fixes", func() bool { return strings.Contains(home.Read("events"), "TermlspFixes") })
	n.ex("Termlsp fix")
	n.pick("2", "Greet")
	n.shows("hello moon")
	n.ex("Termlsp fix")
	n.pick("1", "Type: echo login moon")
	n.matches(`(?s)^  ready> echo login moon.*-- TERMINAL`)
	n.keys("\x15exit 0\r")
	n.hides("bin/termlsp")
	until(t, "closing", func() bool { return strings.Contains(home.Read("events"), "TermlspTerminalClose") })
	holds(t, home.Read("events"), "TermlspReady", "TermlspTerminalOpen", "TermlspCommandStart echo site moon", "TermlspCommandEnd echo site moon")
}

func TestNeovimConfirmsAndWatches(t *testing.T) {
	home := editorHome(t, "nvim", nil, "policy.ask = ['touch']")
	home.Put("login", `#!/bin/bash
echo before | tee begun; until [ -e go ]; do read -rt 0.05; done
printf '\e[6n'; read -rsd R; read -rsp 'Password: ' word; printf 'got %q\n' "$word"`)
	n := startNeovim(t, home, `
		vim.g.termlsp = { settings = { run = { enabled = true } } }
		function Run(command)
			Cancel = require('termlsp').request('command/run', { command = command, reason = 'to test', yieldMs = 90000 }, function(run)
				vim.fn.writefile({ run.status }, 'runs', 'a')
			end)
		end`)
	runs := func(want string) {
		t.Helper()
		until(t, want, func() bool { return home.Read("runs") == want })
	}
	n.ex(`lua Run('echo one\ntouch refused')`)
	n.matches(`(?s)Run this command.*Risk: .* - .*touch.*Agent says: to test.*\$ echo one.*  touch refused.*q refuses`)
	n.ex("lua Run('touch approved')") // which waits its turn
	n.keys("yy\r")
	runs("denied\n")
	n.shows("$ touch approved")
	n.keys("yes\r")
	runs("denied\nexited\n")
	n.ex("lua Run('rm -f approved')")
	n.shows("yes always")
	n.keys("yes always\r")
	runs("denied\nexited\nexited\n")
	n.ex("lua Run('rm -f approved')")
	runs("denied\nexited\nexited\nexited\n")
	n.ex("lua Run('touch refused')")
	n.shows("$ touch refused")
	n.ex("lua Cancel()")
	n.hides("Run this command")
	if _, err := os.Stat(home.Path("refused")); err == nil {
		t.Error("a refused command ran")
	}

	n.ex("lua Run('./login')")
	until(t, "the agent's command", func() bool { return home.Read("begun") != "" })
	n.ex("Termlsp watch")
	n.matches(`(?s)Agent: \./login.*before`)
	home.Put("go", "")
	n.shows("Password:")
	n.keys("ihunter2\r")
	n.shows("got hunter2")
}

func TestNeovimHelpAndHealth(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	n := startNeovim(t, home, "vim.g.termlsp = { tallness = 3 }")
	n.ex("echo getcompletion('Termlsp r', 'cmdline')")
	n.shows("['restart', 'run']")
	n.ex("Termlsp explain")
	n.shows("no terminal is linked")
	n.ex("help termlsp")
	n.shows("You need Neovim 0.11")
	n.ex("checkhealth termlsp")
	n.shows("The server is running")
	n.shows("is not an option")

	const doc = "~/.local/share/nvim/site/pack/termlsp/start/termlsp/doc/"
	home.Put("doc/termlsp.txt", home.Read(doc+"termlsp.txt"))
	if err := home.Command("nvim", "--clean", "--headless", "-c", "helptags doc", "-c", "quit").Run(); err != nil {
		t.Fatal(err)
	}
	same(t, "the help's tags", home.Read(doc+"tags"), home.Read("doc/tags"))
}
