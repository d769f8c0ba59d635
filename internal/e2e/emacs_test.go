package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// emacsBefore is what a user of lsp-mode has in the init file already. F5 lists the code actions, and F6 writes
// what Emacs has said to the file "said".
const emacsBefore = `;; -*- lexical-binding: t -*-
(setq inhibit-startup-screen t make-backup-files nil lsp-auto-guess-root t lsp-enable-snippet nil
      lsp-completion-provider :none lsp-headerline-breadcrumb-enable nil)
(add-hook 'prog-mode-hook (lambda ()
  (setq-local flymake-diagnostic-functions nil) ; C's own checker runs make, and complains if there is no Makefile.
  (when buffer-file-name (lsp))))
(global-set-key [f5] #'lsp-execute-code-action)
(global-set-key [f6] (lambda () (interactive)
  (let ((text (lambda (name) (with-current-buffer (get-buffer-create name) (buffer-string)))))
    (write-region (concat (funcall text "*Messages*") (funcall text "*Warnings*") "END") nil "said"))))
`

// otherServer stands for a mode's own server. It has a warning and an action, and notes each command that it gets.
const otherServer = `#!/usr/bin/env python3
import json, sys

def send(**message):
    body = json.dumps({"jsonrpc": "2.0", **message})
    print(f"Content-Length: {len(body)}\r\n\r\n{body}", end="", flush=True)

results = {
    "initialize": {"capabilities": {
        "textDocumentSync": 1, "codeActionProvider": True, "executeCommandProvider": {"commands": ["tidy"]}}},
    "textDocument/codeAction": [{"title": "Tidy up", "command": "tidy"}],
}
while header := sys.stdin.buffer.readline():
    sys.stdin.buffer.readline()
    message = json.loads(sys.stdin.buffer.read(int(header.split()[1])))
    method, params = message.get("method"), message.get("params")
    if method == "textDocument/didOpen":
        place = {"start": {"line": 0, "character": 4}, "end": {"line": 0, "character": 8}}
        warning = {"range": place, "severity": 2, "message": "a dull name"}
        send(method="textDocument/publishDiagnostics", params={"uri": params["textDocument"]["uri"], "diagnostics": [warning]})
    if method == "workspace/executeCommand":
        with open("commands", "a") as log:
            print(params["command"], file=log)
    if "id" in message:
        send(id=message["id"], result=results.get(method))
`

func emacsLines(t *testing.T) string {
	t.Helper()
	lines, err := os.ReadFile("../../editors/emacs/termlsp.el")
	if err != nil {
		t.Fatal(err)
	}
	return string(lines)
}

// emacs is the real editor, with the manual's lines at the end of its init file.
type emacs struct{ *pane }

func emacsHome(t *testing.T) *testenv.Home {
	t.Helper()
	home := editorHome(t, "emacs", nil, "")
	if home.Command("emacs", "--batch", "--eval", `(kill-emacs (if (locate-library "lsp-mode") 0 1))`).Run() != nil {
		testenv.Need(t, "elpa-lsp-mode") // No program has this name, so the test is skipped as for any that is missing.
	}
	// Emacs would compile all of lsp-mode for each new home.
	home.Put("~/.emacs.d/early-init.el", "(setq native-comp-deferred-compilation nil native-comp-jit-compilation nil)")
	return home
}

func startEmacs(t *testing.T, home *testenv.Home, settings, file string) emacs {
	t.Helper()
	home.Put("~/.emacs.d/init.el", emacsBefore+settings+"\n"+emacsLines(t))
	e := emacs{newPane(t, home, "emacs", "-nw", file)}
	e.tmux("resize-window", "-x", "140")
	e.matches(`LSP\[.*termlsp:\d+(\]| )`)
	return e
}

func (e emacs) run(command string) { e.keys("\x1bx" + command + "\r") }

// act chooses the code action at the cursor whose title starts so.
func (e emacs) act(title string) {
	e.t.Helper()
	e.tmux("send-keys", "F5")
	e.shows("Select code action")
	e.keys(strings.ReplaceAll(title, " ", "\x11 ") + "\t\r") // A plain space would complete a word.
	e.hides("Select code action")
}

func (e emacs) hasNotComplained() {
	e.t.Helper()
	e.tmux("send-keys", "F6")
	until(e.t, "messages", func() bool { return strings.HasSuffix(e.home.Read("said"), "END") })
	said := e.home.Read("said")
	holds(e.t, said, "Connected to")
	lacks(e.t, said, "Warning", "Error", "error in", "failed", "Unknown", "not support", "must be", "termlsp: ")
}

func TestEmacsBesideAnotherServer(t *testing.T) {
	home := emacsHome(t)
	home.Put("~/bin/other", otherServer)
	e := startEmacs(t, home, `(with-eval-after-load 'lsp-mode (lsp-register-client (make-lsp-client
		:server-id 'other :priority 9 :major-modes '(c-mode) :new-connection (lsp-stdio-connection "other"))))`, "main.c")
	e.shows("Flymake[0 1")
	e.keys("\x184bnotes\r") // The user is in another window, as with a terminal in Emacs.
	e.shows(" notes ")
	sh := wrapped(t, home)
	sh.keys("gcc main.c\r")
	e.shows("Flymake[1 1")
	e.keys("\x180")
	e.run("flymake-goto-next-error")
	e.shows("a dull name")
	e.run("flymake-goto-next-error")
	e.matches(`(?s) L3 .*totl. undeclared`)
	e.look("error")

	e.act("Tidy")
	until(t, "the other server's command", func() bool { return home.Read("commands") != "" })
	e.act("Show the output")
	e.matches(`(?s)main\.c:3:10: error.*output-1\.log`)
	e.look("output")
	e.act("Change")
	e.shows("return total;")
	e.keys("\x18\x13")
	e.shows("Wrote ")
	e.act("Rerun")
	sh.matches(`ready> gcc main.c *\nready>`)
	e.hasNotComplained()
	same(t, "the other server's commands", home.Read("commands"), "tidy\n")
}

func TestEmacsAloneInAModeThatHasNoServer(t *testing.T) {
	home := emacsHome(t)
	home.Put("start.s", "nop\n.include \"more.s\"\n")
	e := startEmacs(t, home, "", "start.s")
	sh := wrapped(t, home)
	sh.keys("gcc -c start.s\r")
	e.shows("Flymake[1 0")
	sh.shows("Ctrl-G goes to the first")
	sh.keys("\a")
	e.matches(`start\.s +All +L2 `)

	home.Put("more.s", "nop\n") // The marked line stays as it is, so only a passing run can clear it.
	e.act("Rerun")
	e.shows("Flymake[0 0")
	e.hasNotComplained()
}

func TestEmacsLinesAreHarmless(t *testing.T) {
	home := emacsHome(t)
	lines := home.Put("lines.el", emacsLines(t))
	uninstallServer(t, home)
	for name, args := range map[string][]string{
		"without lsp-mode": {"-Q", "-l", lines, "--eval", "(princ (featurep 'lsp-mode))"},
		"without termlsp":  {"-l", "lsp-mode", "-l", lines, "--eval", "(princ (gethash 'termlsp lsp-clients))"},
	} {
		out, err := home.Command("emacs", append([]string{"--batch"}, args...)...).CombinedOutput()
		if err != nil || !strings.HasSuffix(string(out), "nil") {
			t.Errorf("%s: %v: %s", name, err, out)
		}
		lacks(t, string(out), "Warning", "termlsp")
	}
}

func TestEmacsLinesAreInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/editors.md")
	if err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(manual), "```elisp\n")
	shown, _, _ = strings.Cut(shown, "```")
	same(t, "the manual's lines", shown, emacsLines(t))
	same(t, "places for the program's path", strings.Count(shown, `"termlsp"`), 1)
}
