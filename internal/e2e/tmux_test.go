package e2e

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
	"github.com/termlsp/termlsp/shellint"
)

// pane is a program in a tmux server of its own.
type pane struct {
	t      testing.TB
	home   *testenv.Home
	socket string
}

func newPane(t testing.TB, home *testenv.Home, command ...string) *pane {
	t.Helper()
	testenv.Need(t, "tmux")
	p := &pane{t, home, filepath.Join(t.TempDir(), "s")}
	if len(p.socket) > 90 { // a subtest's name can be too long for a socket's path
		p.socket = filepath.Join(testenv.NewHome(t).Dir, "s")
	}
	// tmux would put the account's login shell in SHELL.
	shell := slices.DeleteFunc(slices.Clone(home.Env), func(entry string) bool { return !strings.HasPrefix(entry, "SHELL=") })
	p.tmux(slices.Concat([]string{"-u", "-f", "/dev/null", "new", "-d", "-x", "80", "-y", "24", "--", "env"}, shell, command)...)
	t.Cleanup(func() {
		if screen, _ := home.Command("tmux", "-S", p.socket, "capture-pane", "-p").Output(); t.Failed() {
			t.Logf("the screen at the end:\n%s", bytes.TrimSpace(screen))
		}
		_ = home.Command("tmux", "-S", p.socket, "kill-server").Run() // it ends with its program
	})
	return p
}

func (p *pane) tmux(args ...string) string {
	p.t.Helper()
	out, err := p.home.Command("tmux", append([]string{"-S", p.socket}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return strings.TrimRight(string(out), " \n")
}

func (p *pane) screen() string { return p.tmux("capture-pane", "-p", "-J", "-S", "-200") }

func (p *pane) keys(text string) { p.tmux("send-keys", "-l", "--", text) }

func (p *pane) waitFor(what string, shown func(screen string) bool) {
	p.t.Helper()
	for overdue := time.Now().Add(testTimeout); !shown(p.screen()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(overdue) {
			p.t.Fatalf("no %q on the screen:\n%s", what, p.screen())
		}
	}
}

func (p *pane) shows(text string) {
	p.t.Helper()
	p.waitFor(text, func(screen string) bool { return strings.Contains(screen, text) })
}

// ends waits until the screen ends with some lines. Spaces at their ends do not count.
func (p *pane) ends(lines ...string) {
	p.t.Helper()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	want := squeeze(strings.Join(lines, "\n"))
	p.waitFor(want, func(screen string) bool { return strings.HasSuffix(squeeze(screen), want) })
}

// addAutostart puts the line first in a shell's rc file. It names termlsp by its path, since a profile may reset PATH.
func addAutostart(home *testenv.Home, name, file string) {
	line := shellint.Find(name).Integration.EvalOutput(binary+" autostart "+name) + "\n"
	if text := home.Read(file); !strings.Contains(text, line) {
		home.Put(file, line+text)
	}
}

// piped starts a shell with autostart in a pane, which termlsp then follows through tmux's pipe.
func piped(t *testing.T, home *testenv.Home, program string) *pane {
	t.Helper()
	name := shellint.Name(program)
	addAutostart(home, name, rcFiles[name])
	p := newPane(t, home, program)
	p.ends(ready)
	same(t, "the pane is piped", p.get("pane_pipe"), "1")
	return p
}

func (p *pane) get(format string) string { return p.tmux("display", "-p", "#{"+format+"}") }

// launches makes the wrapped terminals that start from now on the editor's own.
func (e *editor) launches() {
	id := e.info["serverInfo"].(object)["editorId"].(string)
	e.home.Env = append(e.home.Env, "TERMLSP_EDITOR="+id)
}

// linked waits for a wrapped terminal to be at its prompt.
func (e *editor) linked() shell {
	e.t.Helper()
	opened := e.first("a wrapped terminal", func(m message) bool {
		return m.Method == wire.TerminalDidOpen && decode[wire.Terminal](e.t, m.Params).Kind == "wrapped"
	})
	s := shell{e, decode[wire.Terminal](e.t, opened.Params).ID}
	s.awaitPrompt()
	return s
}
