package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const brokenC = "int main(void) {\n  /* é😀 */ return nope;\n}\n"

func (e *editor) document(name string) object { return object{"uri": "file://" + e.home.Path(name)} }

func (e *editor) diagnostics(name string) (last []wire.Diagnostic) {
	for _, published := range seen[struct {
		URI         string
		Diagnostics []wire.Diagnostic
	}](e, "textDocument/publishDiagnostics") {
		if published.URI == e.document(name)["uri"] {
			last = published.Diagnostics
		}
	}
	return last
}

// marked waits until a file's diagnostics are on just these lines, counted from 1.
func (e *editor) marked(name string, lines ...int) []wire.Diagnostic {
	e.t.Helper()
	e.await(fmt.Sprint("diagnostics on the lines ", lines), func() bool {
		return slices.Equal(wire.Each(e.diagnostics(name), func(d wire.Diagnostic) int { return d.Range.Start.Line + 1 }), lines)
	})
	return e.diagnostics(name)
}

type action struct {
	Title   string
	Edit    object
	Command struct {
		Command   string
		Arguments []any
	}
}

func (e *editor) actions(name string, line int) []action {
	e.t.Helper()
	at := object{"line": line - 1, "character": 0}
	return call[[]action](e, "textDocument/codeAction", object{"textDocument": e.document(name), "range": object{"start": at, "end": at}, "context": object{}})
}

func (e *editor) choose(name string, line int, title string) {
	e.t.Helper()
	actions := e.actions(name, line)
	at := slices.IndexFunc(actions, func(a action) bool { return a.Title == title })
	if at < 0 {
		e.t.Fatalf("no action %q among %v", title, actions)
	}
	e.do("workspace/executeCommand", object{"command": actions[at].Command.Command, "arguments": actions[at].Command.Arguments})
}

// page waits for the server to show a file, and reads it.
func (e *editor) page() string {
	e.t.Helper()
	text, err := os.ReadFile(strings.TrimPrefix(e.asked("window/showDocument", object{"success": true})["uri"].(string), "file://"))
	if err != nil {
		e.t.Fatal(err)
	}
	return string(text)
}

func compiling(t *testing.T, settings, capabilities object) shell {
	t.Helper()
	testenv.Need(t, "gcc")
	home := testenv.NewHome(t)
	home.Put("main.c", brokenC)
	capabilities["experimental"] = object{"termlsp": object{"checkStatus": true}}
	s := startServer(t, home).initialize(settings, capabilities).open(nil)
	s.run("gcc -c main.c")
	return s
}

func TestColumnsAreInTheNegotiatedEncoding(t *testing.T) {
	t.Parallel()
	for encoding, column := range map[string]int{"utf-8": 22, "utf-16": 19, "utf-32": 18, "ebcdic": 19} {
		s := compiling(t, nil, object{"general": object{"positionEncodings": []string{encoding}}})
		found := s.marked("main.c", 2)[0]
		same(t, encoding, found.Range, wire.Range{Start: wire.Position{Line: 1, Character: column}, End: wire.Position{Line: 1, Character: column + 4}})
		same(t, "severity", found.Severity, 1)
		holds(t, found.Message, "nope", "undeclared")
	}
}

func TestDiagnosticsFollowTheEditorAndTheDisk(t *testing.T) {
	t.Parallel()
	s := compiling(t, nil, object{})
	s.marked("main.c", 2)
	edit := func(line, character int, text string) {
		at := object{"line": line, "character": character}
		s.notify("textDocument/didChange", object{"textDocument": s.document("main.c"), "contentChanges": []object{{"range": object{"start": at, "end": at}, "text": text}}})
	}
	s.notify("textDocument/didOpen", object{"textDocument": object{"uri": s.document("main.c")["uri"], "text": brokenC}})
	edit(1, 24, "\n// after its last character")
	edit(0, 0, "\n\n")
	s.marked("main.c", 4)
	edit(3, 19, "x")
	s.marked("main.c")
	s.notify("textDocument/didClose", object{"textDocument": s.document("main.c")})
	s.marked("main.c", 2)
	again := s.run("gcc -c main.c")
	s.await("the second run's diagnostic", func() bool {
		return slices.ContainsFunc(s.diagnostics("main.c"), func(d wire.Diagnostic) bool { return d.Data.CommandID == again.ID })
	})
	s.do(wire.TerminalClose, object{"terminalId": s.id})
	s.home.Put("main.c", "\n"+brokenC)
	s.marked("main.c", 3)
	s.choose("main.c", 3, "Show the output of gcc -c main.c")
	holds(t, s.page(), "$ gcc -c main.c\n", "undeclared", "exit code 1")
	s.home.Put("main.c", "int main(void) {\n  return 0;\n}\n")
	s.marked("main.c")
}

func TestAFileOpenedThroughALink(t *testing.T) {
	t.Parallel()
	s := compiling(t, nil, object{})
	s.marked("main.c", 2)
	if err := os.Symlink("main.c", s.home.Path("link.c")); err != nil {
		t.Fatal(err)
	}
	s.notify("textDocument/didOpen", object{"textDocument": object{"uri": s.document("link.c")["uri"], "text": "\n" + brokenC}})
	s.marked("link.c", 3)
	s.marked("main.c")
	s.run("true")
	same(t, "actions on the diagnostic", len(s.actions("link.c", 3)), 3)
	above := object{"start": object{"line": 1, "character": 0}, "end": object{"line": 2, "character": 0}}
	same(t, "actions with the line above selected",
		len(call[[]action](s.editor, "textDocument/codeAction", object{"textDocument": s.document("link.c"), "range": above})), 0)
	s.notify("textDocument/didClose", object{"textDocument": s.document("link.c")})
	s.marked("link.c")
	s.marked("main.c", 2)
}

func TestCodeActions(t *testing.T) {
	t.Parallel()
	gate := llmtest.NewGate()
	model := llmtest.New(t, llmtest.Reply{Text: prose, Gate: gate})
	s := compiling(t, using(model, nil), object{"window": object{"workDoneProgress": true}})
	s.marked("main.c", 2)
	s.choose("other.txt", 1, "Explain with AI: gcc -c main.c") // returns while the model is still held
	s.asked("window/workDoneProgress/create", nil)
	<-gate.Reached()
	gate.Open()
	holds(t, s.page(), prose)
	holds(t, model.Requests()[0].User, `Source of "main.c", line 2`, ">   2 |   /* é😀 */ return nope;")
	s.await("the end of the progress", func() bool { return len(seen[object](s.editor, wire.Progress)) == 2 })

	s.run("true")
	same(t, "actions away from a diagnostic, after a success", len(s.actions("main.c", 1)), 0)
	s.home.Put("main.c", "int nope;"+brokenC) // which mends the error, and leaves its line as it is
	rerun := s.finishing(func() { s.choose("main.c", 2, "Rerun gcc -c main.c") })
	same(t, "the rerun's status", *rerun.ExitCode, 0)
	s.marked("main.c")
	same(t, "an unknown command", s.refused("workspace/executeCommand", object{"command": "termlsp.x"}).Code, -32602)
}

func TestClearing(t *testing.T) {
	t.Parallel()
	s := compiling(t, nil, object{})
	s.marked("main.c", 2)
	same(t, "no model", s.refused("workspace/executeCommand", object{"command": wire.CommandExplain}).Data.Reason, "noProvider")
	s.do("workspace/executeCommand", object{"command": wire.CommandClear})
	s.marked("main.c")
	same(t, "actions", len(s.actions("main.c", 2)), 0)
}

func TestAWatcherIsPublishedWhileItRuns(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("app.ts", "a\nb\nc\n")
	home.Put("watch.sh", `echo 'app.ts(1,1): error TS1: first'; read -r
printf '\033[2J\033[H'; echo 'app.ts(2,1): error TS2: second'; read -r
echo '[10:00:00 AM] File change detected. Starting incremental compilation...'; echo 'app.ts(3,1): error TS3: third'; read -r
printf '\033c'; echo 'Found 0 errors.'; read -r`)
	s := newEditor(t, home, nil).open(nil)
	s.write("bash watch.sh\r")
	for line := 1; line <= 3; line++ {
		s.marked("app.ts", line)
		s.write("\r")
	}
	s.marked("app.ts")
	same(t, "finished commands", len(s.executed()), 0)
}

func TestAnErrorInTheMiddleOfAFlood(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("deep/main.c", brokenC)
	s := newEditor(t, home, nil).open(object{"cols": 40})
	noise := "yes '12:00:01 connected to db.local:5432, all is well' | head -n 40000"
	command := s.run(noise + "; echo 'deep/main.c:2:3: error: a message so long that the terminal wraps it'; " + noise + "; false")
	lacks(t, command.Output, "main.c")
	same(t, "message", s.marked("deep/main.c", 2)[0].Message, "a message so long that the terminal wraps it")
}

func TestDiagnosticsSettings(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("src/a.txt", "one\ntwo\n")
	home.Put("src/b.txt", "one\n")
	home.Put("quiet/.termlsp.toml", "diagnostics.enabled = false")
	home.Put("check", "echo 'BAD /app/src/a.txt@2 too odd'; exit 1")
	home.Put("lint", "echo \"$HOME/../work/src/b.txt:1:1: error: no\"; exit 1")
	s := newEditor(t, home, object{"diagnostics": object{
		"ignore":   []string{"bash"},
		"patterns": []object{{"pattern": `^BAD (?P<file>\S+)@(?P<line>\d+) (?P<message>.*)`, "severity": "warning"}},
		"pathMaps": []object{{"from": "/app", "to": "."}},
	}}).open(nil)
	s.run("env X=1 bash lint")
	s.run("cd quiet")
	s.run("sh ../lint")
	s.run("cd ..")
	s.run("sh check")
	found := s.marked("src/a.txt", 2)[0]
	same(t, "the user's pattern", []any{found.Severity, found.Message}, []any{2, "too odd"})
	same(t, "ignored and disabled", len(s.diagnostics("src/b.txt")), 0)
	s.run("sh lint")
	s.marked("src/b.txt", 1)
}

func TestSourcesForAModelStayInsideTheWorkspace(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/outside.c", "text from outside\n")
	home.Put("private/.termlsp.toml", `ai.exclude = ["."]`)
	home.Put("private/x.c", "text that is excluded\n")
	home.Put("key.c", "-----BEGIN RSA PRIVATE KEY-----\n"+strings.Repeat("MIIEowIBAAKCAQEAu1SU1LfVLPHCozMxH2Mo4lgOEePzNm0tRgeLezV6ffAt0gun\n", 12)+"-----END RSA PRIVATE KEY-----\n")
	s := newEditor(t, home, nil).open(nil)
	s.run("ln -s ~/outside.c link.c; mkfifo pipe.c")
	s.run("printf '%s:1:1: error: no\\n' ~/outside.c link.c pipe.c private/x.c; echo 'key.c:7:1: error: no'; sh -c 'exit 1'")
	prompt := call[wire.Preview](s.editor, wire.AssistPreview, nil).Messages[1].Content
	holds(t, prompt, `Source of "key.c"`)
	lacks(t, prompt, "text from outside", "text that is excluded", "MIIEow")
}

// shop is a Go project whose one test fails until its rate is mended.
func shop(home *testenv.Home) (mend func()) {
	home.Put("go.mod", "module shop\n\ngo 1.21\n")
	home.Put("tax/tax.go", "package tax\n\nconst rate = 19\n")
	home.Put("tax/tax_test.go", "package tax\n\nimport \"testing\"\n\nfunc TestRate(t *testing.T) {\n\tif rate != 20 {\n\t\tt.Error(\"got\", rate)\n\t}\n}\n")
	cache, _ := exec.Command("go", "env", "GOCACHE").Output()
	home.Env = append(home.Env, "GOCACHE="+strings.TrimSpace(string(cache)), "GOTOOLCHAIN=local")
	return func() { home.Put("tax/tax.go", "package tax\n\nconst rate = 20\n") }
}

func TestAFailedTestGoesWhenAnAgentHasCheckedIt(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	mend := shop(home)
	e := newEditor(t, home, nil)
	e.open(nil).run("go test -run Rate ./tax")
	found := e.marked("tax/tax_test.go", 7)[0]
	same(t, "diagnostic", []string{found.Message, found.Data.Kind, found.Data.Test}, []string{"TestRate: got 19", "test", "TestRate"})
	mend()
	newMCPClient(t, home, false).text("run_command", object{"command": "cd tax && go test"})
	e.marked("tax/tax_test.go")
}

func TestALoopWithNoBannerClearsWhatPasses(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	mend := shop(home)
	s := newEditor(t, home, nil).open(nil)
	s.write("while go test ./...; read -r; do :; done\r")
	s.marked("tax/tax_test.go", 7)
	mend()
	s.write("\r")
	s.marked("tax/tax_test.go")
	same(t, "finished commands", len(s.executed()), 0)
}
