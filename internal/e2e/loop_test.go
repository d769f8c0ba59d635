package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const (
	pricesTests = "import unittest\nimport prices\n\n\nclass Prices(unittest.TestCase):\n" +
		"    def test_tax(self):\n        self.assertEqual(prices.TAX, 20)\n\n" +
		"    def test_post(self):\n        self.assertEqual(prices.POST, 5)\n"
	runTests = "python3 -B -m unittest"
)

func putPrices(t *testing.T, home *testenv.Home) {
	testenv.Need(t, "python3")
	home.Put("prices.py", "TAX = 19\nPOST = 4\n")
	home.Put("test_prices.py", pricesTests)
}

func mendPrices(home *testenv.Home) { home.Put("prices.py", "TAX = 20\nPOST = 5\n") }

func compact(t *testing.T, value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(text.String())
}

func TestAnEditIsInTheEditorsTerms(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "gcc")
	const source = "int main(void) {\r\n\tint count = 0;\r\n\t/* é😀 */ return cuont + INT_MAX;\r\n}\r\n"
	for encoding, column := range map[string]int{"utf-8": 21, "utf-16": 18, "utf-32": 17} {
		home := testenv.NewHome(t)
		home.Put("main.c", source)
		s := startServer(t, home).initialize(nil, object{
			"experimental": object{"termlsp": object{}}, "general": object{"positionEncodings": []string{encoding}},
			"workspace": object{"workspaceEdit": object{"documentChanges": true}},
		}).open(nil)
		s.run("gcc -c main.c")
		s.marked("main.c", 3, 3)
		s.notify("textDocument/didOpen", object{"textDocument": object{"uri": s.document("main.c")["uri"], "version": 7, "text": "\r\n" + source}})
		actions := s.actions("main.c", 4)
		change := `{"documentChanges":[{"edits":[{"newText":%q,"range":{"end":{"character":%d,"line":%[4]d},"start":{"character":%[3]d,"line":%[4]d}}}],` +
			`"textDocument":{"uri":"file://` + home.Path("main.c") + `","version":7}}]}`
		same(t, encoding, compact(t, actions[0].Edit), fmt.Sprintf(change, "count", column+5, column, 3))
		same(t, encoding, compact(t, actions[1].Edit), fmt.Sprintf(change, "#include <limits.h>\r\n", 0, 0, 1))
	}
}

func TestALateEditorHasTheEditsToo(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "gcc")
	home := testenv.NewHome(t)
	home.Put("main.c", misspeltC)
	cli(t, home, "", "run", "gcc main.c")
	e := newEditor(t, home, nil)
	e.marked("main.c", 3)
	holds(t, compact(t, e.actions("main.c", 3)[0].Edit), `{"changes":{"file://`, `"newText":"total"`)
}

func TestARerunFindsATerminal(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	home.Put("bin/check", "#!/bin/sh\necho \"in $PWD with $REGION\"\nexec "+runTests+"\n")
	home.Put("sub/.keep", "")
	s := newEditor(t, home, nil).open(nil)
	rerun := func() wire.Command {
		return s.finishing(func() { s.do("workspace/executeCommand", object{"command": wire.CommandRerun}) })
	}
	s.run("export REGION=north; PATH=$PWD/bin:$PATH")
	s.run("check")
	s.marked("test_prices.py", 10, 7)
	s.run("cd sub")
	moved := rerun()
	same(t, "the terminal of a shell that has moved", moved.TerminalID, s.id)
	holds(t, moved.Output, "in "+home.Work+" with north")

	s.awaitPrompt()
	s.write("cat\r")
	s.await("cat", func() bool { return len(seen[wire.Command](s.editor, wire.TerminalDidStartCommand)) == 5 })
	for range 2 {
		alone := rerun()
		same(t, "it ran in the busy terminal", alone.TerminalID == s.id, false)
		holds(t, alone.Output, "in "+home.Work+" with north")
		s.await("its status", func() bool {
			all := seen[wire.CheckStatus](s.editor, wire.CheckDidChange)
			return all[len(all)-1].CommandID == alone.ID && all[len(all)-1].State != "running"
		})
		mendPrices(home)
	}
	s.marked("test_prices.py")
}

func TestAHiddenRunCanBeStoppedAndNeverLacksAVariable(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	home.Put("test.env", "export DB=test\n")
	s := newEditor(t, home, nil).open(nil)
	rerun := object{"command": wire.CommandRerun}
	started := func(count int) {
		s.await("a start", func() bool { return len(seen[wire.Command](s.editor, wire.TerminalDidStartCommand)) == count })
	}
	s.run(runTests)
	s.marked("test_prices.py", 10, 7)
	s.write("cat\r")
	started(2)
	home.Put("prices.py", "import signal\nopen('hangs', 'w').write('yes')\nsignal.pause()\n")
	s.do("workspace/executeCommand", rerun)
	until(t, "run that hangs", func() bool { return home.Read("hangs") != "" })
	mendPrices(home)
	s.do("workspace/executeCommand", rerun)
	s.marked("test_prices.py")

	putPrices(t, home)
	s.write("\x04")
	s.await("the end of cat", func() bool { return len(s.executed()) == 4 })
	s.awaitPrompt()
	s.run("source test.env")
	s.run(runTests)
	s.marked("test_prices.py", 10, 7)
	s.write("cat\r")
	started(7)
	holds(t, s.refused("workspace/executeCommand", rerun).Message, "no other shell would have its variables")
}

func TestASaveRunsTheCheck(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	home.Put("~/.config/termlsp/config.toml", "rerun.onSave = true")
	s := newEditor(t, home, nil).open(nil)
	s.run(runTests)
	s.marked("test_prices.py", 10, 7)
	mendPrices(home)
	s.notify("textDocument/didSave", object{"textDocument": s.document("prices.py")})
	s.marked("test_prices.py")
}

func TestTheOutputOpensAtTheFailure(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	s := newEditor(t, home, nil).open(nil)
	s.run(runTests)
	s.marked("test_prices.py", 10, 7)
	s.choose("test_prices.py", 7, "Show the output of "+runTests)
	at := s.asked("window/showDocument", object{"success": true})["selection"].(object)["start"].(object)["line"].(float64)
	holds(t, strings.Split(s.page(), "\n")[int(at)], "FAIL: test_tax")
}

const mendingReply = "The tax is wrong.\n```diff\n--- a/prices.py\n+++ b/prices.py\n@@ -1,2 +1,2 @@\n-TAX = 19\n+TAX = 20\n POST = 4\n```\n"

func TestAPatchIsShownAndThenAppliedOnAYes(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	s := startServer(t, home).initialize(using(llmtest.New(t, llmtest.Reply{Text: mendingReply}), nil), object{
		"experimental": object{"termlsp": object{}}, "window": object{"showMessage": object{}}, "workspace": object{"applyEdit": true},
	}).open(nil)
	s.run(runTests)
	s.marked("test_prices.py", 10, 7)
	s.choose("test_prices.py", 7, "Mend with AI: test_prices.Prices.test_tax: AssertionError: 19 != 20")
	holds(t, s.page(), "# The tax is wrong.", "-TAX = 19\n+TAX = 20\n")
	same(t, "the first action", s.actions("test_prices.py", 7)[0].Title, "Apply the AI's patch")
	same(t, "edits before the yes", len(seen[object](s.editor, "workspace/applyEdit")), 0)
	s.asked("window/showMessageRequest", object{"title": "Apply"})
	holds(t, compact(t, s.asked("workspace/applyEdit", object{"applied": true})), `prices.py":[{"newText":"TAX = 20"`)
	mendPrices(home)
	same(t, "a second time", s.refused("workspace/executeCommand", object{"command": wire.CommandApplyPatch}).Data.Reason, "stale")
}

func TestAPlainEditorIsShownARefusal(t *testing.T) {
	t.Parallel()
	e := startServer(t, testenv.NewHome(t)).initialize(nil, object{})
	e.refused("workspace/executeCommand", object{"command": wire.CommandRerun})
	holds(t, seen[object](e, "window/showMessage")[0]["message"].(string), "no build, test or linter has run")
}

func TestExplainShowsItsPromptUnsent(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t)
	home := promptHome(t, model, "ai.autoHelp = false")
	holds(t, cli(t, home, "piped text", "explain", "--preview").stdout, "# System", "piped text")
	putPrices(t, home)
	sh := wrapped(t, home)
	sh.enter(runTests, "2 failed · Ctrl-G explains this")
	sh.enter("termlsp explain --preview >prompt")
	until(t, "prompt", func() bool { return strings.Contains(home.Read("prompt"), `Source of "test_prices.py"`) })
	same(t, "requests", len(model.Requests()), 0)
}
