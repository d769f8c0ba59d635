package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const cookie = "c00kie-Value-1234"

// site serves the workspace's public directory. Its other name, localhost, is another site to the browser.
func site(t *testing.T, home *testenv.Home) (address, otherSite string) {
	t.Helper()
	testenv.Need(t, "chromium")
	files := http.FileServer(http.Dir(home.Path("public")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: cookie})
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		} else {
			files.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
}

// answering says yes or no to the one question that a script must put, and returns it.
func (e *editor) answering(yes bool, script string) (wire.ConfirmParams, wire.Evaluation) {
	e.t.Helper()
	earlier, request := len(e.messages()), e.begin(wire.ConsoleEvaluate, object{"script": script})
	var question message
	e.await("a question about "+script, func() bool {
		fresh := e.messages()[earlier:]
		at := slices.IndexFunc(fresh, func(m message) bool { return m.Method == wire.CommandConfirm || m.Method == "" })
		if at >= 0 {
			question = fresh[at]
		}
		return at >= 0
	})
	if question.Method == "" {
		e.t.Fatalf("%s asked nothing, and gave %s", script, question.Result)
	}
	e.send(object{"id": question.ID, "result": object{"approved": yes}})
	return decode[wire.ConfirmParams](e.t, question.Params), decode[wire.Evaluation](e.t, e.reply(request).Result)
}

// browserProcesses lists those that have a home's profile.
func browserProcesses(home *testenv.Home) (pids []int) {
	out, _ := exec.Command("pgrep", "-f", "--", "--user-data-dir="+home.Dir).Output()
	for word := range strings.FieldsSeq(string(out)) {
		pid, _ := strconv.Atoi(word)
		pids = append(pids, pid)
	}
	return pids
}

func TestAPagesErrorLandsOnItsSourceLine(t *testing.T) {
	t.Parallel()
	esbuild, _ := filepath.Abs("../../editors/vscode/node_modules/.bin/esbuild")
	home := testenv.NewHome(t)
	home.Put("web/src/cart.ts", "interface Item { price: number }\n\nexport function total(items?: Item[]) {\n  const label = \"é😀\"; return items!.map((item) => item.price + label);\n}\n")
	home.Put("old/src/cart.ts", "// another file of that name\n\n\nexport {};\n")
	home.Put("web/src/main.ts", "import { total } from './cart';\ndebugger;\nonclick = () => total();\nconsole.log('%s, %d', 'ready', 2, {a: [1]}, document.cookie);\n(window as any).load = () => fetch('/absent');\n")
	home.Put("public/index.html", "<title>Shop</title><button>Buy</button><i onclick='event.stopPropagation(); load()'>Load</i><script src=app.js></script>")
	succeeds(t, home.Command(testenv.Need(t, esbuild), "web/src/main.ts", "--bundle", "--minify", "--sourcemap", "--outfile=public/app.js"))
	address, _ := site(t, home)
	e, other, agent := newEditor(t, home, nil), newEditor(t, home, nil), newMCPClient(t, home, false)
	s := e.open(nil)

	e.gives(fmt.Sprintf(`open %q; click button; click button; click i`, address))
	for _, editor := range []*editor{e, other} {
		found := editor.marked("web/src/cart.ts", 4)[0]
		same(t, "diagnostic", []any{found.Message, found.Range.Start.Character, len(found.Related)},
			[]any{"Uncaught TypeError: Cannot read properties of undefined (reading 'map')", 37, 1})
		holds(t, editor.marked("web/src/main.ts", 5)[0].Message, "/absent: 404 Not Found")
	}
	same(t, "errors", e.gives(`errors | filter file contains cart | get count`), "[2]")
	context := call[wire.Context](e, wire.TerminalContext, nil)
	same(t, "the active terminal", context.Terminal.ID, s.id)
	until(t, "the tab over MCP", func() bool {
		result := agent.call("get_context", nil)
		diagnostics, _ := result["diagnostics"].([]any)
		isInCart := func(each any) bool { return each.(object)["file"] == "web/src/cart.ts" && each.(object)["line"] == 4.0 }
		return slices.ContainsFunc(diagnostics, isInCart) && strings.Contains(result["text"].(string), "web/src/cart.ts:4: error: ")
	})
	for _, text := range []string{context.Markdown, agent.text("get_context", nil)} {
		holds(t, text, "log: ready, 2 {a: Array(1)} [REDACTED]", "Uncaught TypeError")
		lacks(t, text, cookie)
	}
	holds(t, agent.text("get_problems", object{"waitMs": 0}), "; checked by `"+address)

	e.gives("navigate")
	e.marked("web/src/cart.ts")
	other.marked("web/src/cart.ts")
	same(t, "after a reload", e.gives("errors"), "[]")

	tab := seen[wire.Terminal](e, wire.TerminalDidOpen)
	tab = slices.DeleteFunc(tab, func(t wire.Terminal) bool { return t.Kind != "tab" })
	e.do(wire.TerminalClose, object{"terminalId": tab[0].ID})
	same(t, "off the editor's list, it lives on", e.gives("navigate; click button; errors | count"), "1")
}

func TestAHotUpdateTakesTheErrorsOfItsModuleAway(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("public/cart.js", "const items = undefined;\nbuy.onclick = () => items.length;\n")
	home.Put("public/menu.js", "menu.onclick = () => nowhere();\n")
	// A development server imports the changed module again, with another query.
	home.Put("public/index.html", `<button id=buy>Buy</button><button id=menu>Menu</button>
<i onclick="import('./cart.js?t=1')">Update</i><script type=module src=cart.js></script><script src=menu.js></script>`)
	address, _ := site(t, home)
	e := newEditor(t, home, nil)
	e.gives(fmt.Sprintf(`open %q; click "#buy"; click "#menu"`, address))
	e.marked("public/cart.js", 2)
	e.marked("public/menu.js", 1)

	home.Put("public/cart.js", "const items = [];\nbuy.onclick = () => items.length;\n")
	e.gives("click i")
	e.marked("public/cart.js")
	same(t, "errors", e.gives("errors | get line"), "[1]")
	e.marked("public/menu.js", 1)
}

func TestAChunkOfWebpacksTakesTheErrorsOfItsSourcesAway(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	cart, menu := "buy.onclick = () => items.length;", "menu.onclick = () => nowhere();"
	home.Put("src/cart.js", cart)
	home.Put("src/menu.js", menu)
	bundle := func(name, code, sources, contents, mappings string) {
		home.Put("public/"+name, code+"\n//# sourceMappingURL="+name+".map")
		home.Put("public/"+name+".map", fmt.Sprintf(`{"version":3,"sources":[%s],"sourcesContent":[%s],"mappings":%q}`, sources, contents, mappings))
	}
	bundle("main.js", cart+"\n"+menu+"\n;", `"webpack://app/./src/cart.js","webpack://app/./src/menu.js"`, fmt.Sprintf("%q,%q", cart, menu), "AAAA;ACAA;AAAA")
	bundle("main.5e1f.hot-update.js", "var items = [];", `"webpack://app/./src/cart.js"`, `"var items = [];"`, "AAAA")
	home.Put("public/index.html", `<button id=buy>Buy</button><button id=menu>Menu</button>
<i onclick="import('./main.5e1f.hot-update.js')">Update</i><script src=main.js></script>`)
	address, _ := site(t, home)
	e := newEditor(t, home, nil)
	e.gives(fmt.Sprintf(`open %q; click "#buy"; click "#menu"`, address))
	e.marked("src/cart.js", 1)
	e.marked("src/menu.js", 1)
	e.gives("click i")
	e.marked("src/cart.js")
	e.marked("src/menu.js", 1)
}

func TestAModuleWithNoMapIsMarkedByTheTextOfItsLine(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("src/cart.js", "const items = undefined;\nbuy.onclick = () => items.length;\n")
	module := "/* exports */\n/* imports */\n" + home.Read("src/cart.js") + "//# sourceURL=webpack://app/./src/cart.js?"
	home.Put("public/index.html", fmt.Sprintf("<button id=buy>Buy</button><script>eval(%q)</script>", module))
	address, _ := site(t, home)
	e := newEditor(t, home, nil)
	e.gives(fmt.Sprintf(`open %q; click "#buy"`, address))
	e.marked("src/cart.js", 2)
}

func TestReadingAndDrivingAPage(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, otherSite := site(t, home)
	home.Put(userSettings, "[browser]\nscript = 'allow'\nstorage = 'allow'\ncookies = 'allow'\nintercept = 'allow'")
	home.Put("public/frame.html", `<p class=x>frame</p><input oninput="previousSibling.textContent = value">`)
	home.Put("public/next.html", "<title>Next</title>")
	home.Put("public/index.html", `<title>Shop</title><h1 style="color: red">Lamps</h1><p class=x>top</p><div id=host></div><a href=next.html>On</a>
		<button id=ask onclick="textContent = confirm('sure?')">Ask</button><button id=get onclick="fetch('/api').then(r => r.text(), String).then(t => { host.title = t })">Get</button>
		<input type=password value=hunter22><select><option>a<option value=2>b</select><div style="height: 9000px"></div>
		<iframe srcdoc="<p class=x>inline</p>"></iframe><iframe src="`+otherSite+`/frame.html"></iframe>
		<script>host.attachShadow({mode: 'open'}).innerHTML = '<b class=x>shadow</b>'; localStorage.theme = 'dark'</script>`)
	e := newEditor(t, home, nil)
	e.gives(fmt.Sprintf("open %q", address))
	for _, step := range [][2]string{
		{`extract ".x"`, `["top","shadow","inline","frame"]`},
		{`type "input:not([type])" '"); alert(1); // é'; extract ".x" | first 4 | filter contains alert`, `["\"); alert(1); // é"]`},
		{`type select b; extract select`, `["2"]`},
		{`extract titles`, `["Shop"]`},
		{`extract links`, `[{"text":"On","url":"` + address + `/next.html"}]`},
		{`query "[type=password]"`, `[{"selector":"input[type='password']","tag":"input","text":"","visible":true,"attributes":{"type":"password"}}]`},
		{`styles h1 color`, `[{"selector":"h1","color":"rgb(255, 0, 0)"}]`},
		{`dom | filter contains '<template shadowrootmode="open"><b' | count`, `1`},
		{`storage`, `[{"area":"local","key":"theme","value":"dark"}]`},
		{`cookies | get value`, `["` + cookie + `"]`},
		{`eval "let a = {z: await Promise.resolve(1), a: new Set([2])}; a.me = a; a"`, `{"z":1,"a":[2],"me":"[circular]"}`},
		{`scroll 300; eval scrollY | filter ">= 300" | count`, `1`},
		{`scroll top; eval scrollY`, `0`},
		{`changes; click "#ask"; changes`, `[{"change":"text","selector":"#ask","text":"false"}]`},
		{`stub "/a*i" "fake" 201; click "#get"; wait "[title=fake]"; requests | filter url contains /api | get status`, `[201]`},
		{`block "/api"; click "#get"; wait "[title^=TypeError]"; unblock; click "#get"; wait "[title^='404']"; errors | count`, `2`},
		{`timings | get loadMs | filter > 0 | count`, `1`},
		{`screenshot shot.png | count`, `1`},
		{`summary | filter matches "(?s)h1 Lamps.*#ask \(button\).*On → next.html.*b.x: shadow" | count`, `1`},
		{`click a; list | get name`, `["Next"]`},
		{`open "` + otherSite + `"; extract @all titles`, `["Next","Shop"]`},
		{`close @tab[next]; list | get name`, `["Shop"]`},
	} {
		same(t, step[0], e.gives(step[0]), step[1])
	}
	same(t, "the screenshot", home.Read("shot.png")[:4], "\x89PNG")
	e.failsWith(`extract "a["`, "is not a CSS selector")
	e.failsWith(`eval "nothing()"`, "the script threw: ReferenceError")
	holds(t, scripted(t, home, "screenshot").stderr, "write screenshot FILE.png")
	e.failsWith(`type h1 "a"`, "takes no text")
	audit := home.Read("~/.local/state/termlsp/audit.log")
	holds(t, audit, `"command":"click \"#ask\""`, `"command":"cookies"`)
	lacks(t, audit, "alert(1)")
}

func TestTheBrowsersGuards(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, otherSite := site(t, home)
	home.Put(userSettings, "[browser]\norigins = ['127.0.0.1']\ncookies = 'deny'")
	home.Put("public/far.html", "<title>Far title</title><p>far text</p><script>console.error('far error')</script>")
	home.Put("public/index.html", `<p>near</p><iframe src="`+otherSite+`/far.html"></iframe><a href="/?to=`+otherSite+`/far.html">Away</a>
		<form onsubmit="event.preventDefault(); document.title += 'sent'"><input><button>Send</button><i onclick="parentNode.requestSubmit()">Also</i></form>`)
	e := newEditor(t, home, nil)
	e.gives(fmt.Sprintf("open %q", address))
	same(t, "a frame of another origin", e.gives(`extract p`)+e.gives("errors"), `["near"][]`)
	e.failsWith("cookies", "denied: reads cookies (browser.cookies)")
	for _, script := range []string{`eval "1"`, "storage", `block "a"`, "click button", "click i", `type input "a" enter`} {
		_, declined := e.answering(false, script)
		holds(t, strings.Join(declined.Errors, ""), "needs a person's yes")
	}
	same(t, "nothing was sent", e.gives("extract titles"), `[""]`)
	for _, script := range []string{"click button", "click i", `type input "a" enter`} {
		question, _ := e.answering(true, script)
		same(t, "why", question.Assessment.Reasons, []string{"submits a form"})
	}
	same(t, "each was sent once", e.gives("extract titles"), `["sentsentsent"]`)

	e.gives("click a")
	question, _ := e.answering(false, "extract p")
	holds(t, question.Assessment.Reasons[0], otherSite+" is not an allowed origin")
	e.gives("list")
	for _, m := range e.messages() {
		lacks(t, string(m.Params)+string(m.Result), "Far title", "far text", "far error")
	}
	_, read := e.answering(true, "extract p")
	same(t, "a yes lasts", []any{read.Value, e.gives("errors | get message")}, []any{[]any{"far text"}, `["far error"]`})

	home.Put(".termlsp.toml", "browser.sensitive = ['localhost']")
	e.answering(true, "extract p")
	e.answering(true, "extract p")
	_, ambiguous := e.answering(true, `click "html >> *"`)
	holds(t, strings.Join(ambiguous.Errors, ""), "matches 2 elements")
	lacks(t, strings.Join(ambiguous.Errors, ""), "far text")
	home.Put(".termlsp.toml", "browser.maxPerMinute = 3")
	e.failsWith("extract p", "browser.maxPerMinute")
}

func TestABrowserThatFails(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/index.html", "<title>Shop</title><p>here</p><a href=popup.html target=_blank>Up</a>")
	home.Put("public/popup.html", "<title>Popup</title><button onclick='setTimeout(() => window.close())'>Close</button>")
	open := fmt.Sprintf("open %q", address)
	for path, want := range map[string]string{"nowhere": "browser.path names no program", "false": "did not start"} {
		home.Put(userSettings, fmt.Sprintf("browser.path = %q", path))
		holds(t, scripted(t, home, open).stderr, want)
	}
	home.Put(userSettings, "")
	e := newEditor(t, home, object{"browser.maxPerMinute": 1000000})
	closed := httptest.NewServer(nil)
	closed.Close()
	e.failsWith(fmt.Sprintf("open %q", closed.URL), "ERR_CONNECTION_REFUSED")

	e.gives(open + "; click a")
	until(t, "popup", func() bool { return e.gives("list | get name") == `["Shop","Popup"]` })
	e.evaluates("click @tab[popup] button") // which the tab may not live to answer
	until(t, "the popup's end", func() bool { return e.gives("list | count") == "1" })
	e.failsWith("extract p", "Popup: the tab has been closed")
	same(t, "the other tab", e.gives("extract p"), `["here"]`)

	kill := func(pattern string) {
		for _, pid := range browserProcesses(home) {
			if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.Contains(string(line), pattern) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // it may have gone with another
			}
		}
	}
	reports := func(want string) {
		until(t, want, func() bool { return strings.Contains(strings.Join(e.evaluates("extract p").Errors, ""), want) })
	}
	kill("--type=renderer")
	reports("the tab has crashed")
	same(t, "loaded again", e.gives("navigate; extract p"), `["here"]`)
	kill("--remote-debugging-pipe")
	reports("the browser has crashed")
	same(t, "started again", e.gives(open+"; extract p"), `["here"]`)

	same(t, "a second termlsp", scripted(t, home, open+"; extract p"), outcome{0, `["here"]`, ""})
	if len(browserProcesses(home)) == 0 {
		t.Fatal("the browser's processes cannot be found")
	}
	_ = e.cmd.Process.Kill()
	until(t, "the browser's end", func() bool { return len(browserProcesses(home)) == 0 })
}

func TestAttachingToABrowser(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/index.html", "<title>Theirs</title><p>theirs</p>")
	home.Put("public/ours.html", "<title>Ours</title>")
	flags := strings.Fields("--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update --disable-sync --remote-debugging-port=0")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	browser := home.Command("chromium", append(flags, "--user-data-dir="+home.Path("~/profile"), address)...)
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := browser.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL)
		_ = browser.Wait()
	})
	defer stop()
	until(t, "port", func() bool { return strings.Contains(home.Read("~/profile/DevToolsActivePort"), "\n") })
	home.Put(userSettings, fmt.Sprintf("browser.address = '127.0.0.1:%s'", strings.Fields(home.Read("~/profile/DevToolsActivePort"))[0]))

	until(t, "their tab", func() bool { return scripted(t, home, `extract @tab[theirs] p`, "--yes").stdout == `["theirs"]` })
	unseen := scripted(t, home, fmt.Sprintf(`open "%s/ours.html"; list | get name`, address))
	same(t, "without a yes", unseen.stdout, `["Ours"]`)
	holds(t, unseen.stderr, "browser.otherTabs")
	same(t, "what is left", scripted(t, home, "list | get name", "--yes").stdout, `["Theirs"]`)
	stop()
	holds(t, scripted(t, home, fmt.Sprintf("open %q", address)).stderr, "no browser answers at browser.address")
}

func TestAModelsPlanRunsAcrossTerminalsAndATab(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/index.html", "<title>Shop</title><p class=price>120</p><p class=price>80</p><script>document.write('<i>' + document.cookie + '</i>')</script>")
	model := llmtest.New(t, llmtest.Reply{Text: `{"reason": {"intent": "compare the prices", "targets": ["api", "web", "the shop"], "access": ["read"], "risk": "low"}, "steps": [
		{"id": "api", "console": "open api; run \"echo 100\" | first | get output"},
		{"id": "web", "console": "open web; run \"echo '<p class=price>300</p>' >> public/index.html\""},
		{"id": "prices", "console": "open \"` + address + `\"; extract \"[[price\" | filter > $api", "needs": ["web"]},
		{"id": "title", "console": "eval \"document.title + ' ' + document.cookie\"", "needs": ["prices"]},
		{"id": "save", "run": "echo \"$prices\" > prices.txt"}]}`},
		llmtest.Reply{Text: `{"console": "open \"` + address + `\"; extract @all \".price\" | filter > $api | sort desc"}`})
	withModel(home, model, "")
	p := planned(t, home, "y\ny\n", "which prices are above the API's?")
	same(t, "outcome", []any{p.code, home.Read("prices.txt"), p.Steps[3].Result, p.Steps[3].Assessment.Risk}, []any{0, "300\n120\n", "Shop visit=" + cookie, "high"})
	holds(t, p.stderr, "# intent: compare the prices", "runs a script in the page (browser.script)")
	holds(t, model.Requests()[1].User, "is not a CSS selector", "p.price:nth-child(1): 120")
	same(t, "browser processes", browserProcesses(home), nil)

	model.Script(llmtest.Reply{Text: `{"reason": {"intent": "there is no such shop"}, "steps": []}`})
	holds(t, cli(t, home, "", "plan", "again").stderr, "there is no such shop")
	holds(t, model.Requests()[2].User, address+`: extract ".price"`)
	lacks(t, model.Requests()[1].Body+model.Requests()[2].Body+storedPlans(t, home), cookie)
}

func TestAnAgentDrivesTheBrowser(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/index.html", "<title>Shop</title><script>document.write('<p>' + document.cookie + '</p>'); console.error('cart is undefined')</script>")
	home.Put(userSettings, "mcp.browser = true")
	c := newMCPClient(t, home, true)
	browse := func(statement string) string { return c.text("browser", object{"statement": statement}) }
	holds(t, browse(fmt.Sprintf("open %q", address)), `"name":"Shop"`)
	holds(t, browse("summary"), "cart is undefined", "p: [REDACTED]")
	holds(t, c.text("get_context", nil), "cart is undefined")
	holds(t, browse("screenshot"), "@tab[0] "+address, "black boxes cover secrets")
	c.answer = "decline"
	holds(t, browse(`eval "document.cookie"`), "needs a person's yes")
	c.answer = "accept"
	same(t, "cookies", []string{browse(`eval "document.cookie"`), browse("extract p")}, []string{"[REDACTED]", `["[REDACTED]"]`})
	holds(t, browse("cookies"), "not for agents")
	home.Put("public/form.html", `<form onsubmit="event.preventDefault(); document.title += 'sent'"><i onclick="document.title += 'click-'; parentNode.requestSubmit()">Go</i></form>`)
	same(t, "two questions, and nothing twice", browse(`navigate /form.html && eval 1 && click i && extract titles`), `["click-sent"]`)
}

func TestFailuresThatNoRequestEventTellsOf(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/popup.html", "<title>Popup</title><img src=gone.png>")
	home.Put("public/index.html", `<a href=popup.html target=_blank>Up</a><iframe sandbox=allow-scripts srcdoc="<script>console.error('boxed')</script>"></iframe>
		<script>document.cookie = 'back=' + encodeURIComponent(origin); new WebSocket('ws://' + location.host + '/socket'); fetch('/absent')</script>`)
	e := newEditor(t, home, object{"browser.maxPerMinute": 1000000})
	e.gives(fmt.Sprintf("open %q; click a", address))
	for _, want := range []string{"/socket' failed", "boxed", "GET " + address + "/absent", "gone.png"} {
		until(t, want, func() bool { return strings.Contains(e.gives("errors @all"), want) })
	}
	same(t, "each once", e.gives("errors @all | count"), "4")
}

func TestAPlansStepsKeepToTheirOwnTabs(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/a.html", "<h1>A</h1>")
	home.Put("public/b.html", "<h1>B</h1>")
	home.Put("plan.json", `[{"id": "serve", "console": "open app; send 'echo up >> log; echo listening; sleep 600'; wait listening"},
		{"id": "a", "console": "open '`+address+`/a.html'", "needs": ["serve"]}, {"id": "b", "console": "open '`+address+`/b.html'", "needs": ["a"]},
		{"id": "gate", "run": "test -e go", "needs": ["a"]}, {"id": "read", "console": "extract h1", "needs": ["gate"]}]`)
	p := planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "stopped", statuses(p.Plan), "failed: succeeded succeeded succeeded failed skipped")
	home.Put("go", "")
	p = planned(t, home, "", "resume", "--yes", p.ID)
	same(t, "resumed", []any{p.code, p.Steps[4].Result, home.Read("log")}, []any{0, []any{"A"}, "up\nup\n"})
	holds(t, p.stderr, "step serve started a command")
}

func TestAPlanAtASensitiveOrigin(t *testing.T) {
	t.Parallel()
	home, model := testenv.NewHome(t), llmtest.New(t, llmtest.Reply{Text: "{}"})
	address, _ := site(t, home)
	withModel(home, model, "[browser]\nsensitive = ['127.0.0.1']")
	home.Put("public/index.html", "<form><input type=password><button>In</button></form><script>console.log('private words')</script>")
	home.Put("plan.json", `[{"id": "a", "console": "open '`+address+`'; type input hunter2-Xyz9; click button; output"}]`)
	p := planned(t, home, "y\ny\ny\ny\nn\ny\n", "run", "plan.json")
	same(t, "outcome", []any{p.Status, p.Steps[0].Result, strings.Count(p.stderr, "[y/N]")}, []any{"failed", "log: private words", 6})
	holds(t, p.Steps[0].Error, "submits a form")
	home.Put("plan.json", `[{"id": "a", "console": "open '`+address+`'; output"}, {"id": "b", "run": "echo \"$a\"; false"}]`)
	planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "requests for a repair", len(model.Requests()), 0)
	lacks(t, storedPlans(t, home), "private words", "hunter2-Xyz9")
}

// It runs alone: under the race detector, the flood takes much of the time that a page has to load.
func TestAPageThatFloodsItsConsole(t *testing.T) {
	home := testenv.NewHome(t)
	address, _ := site(t, home)
	home.Put("public/index.html", "<script>for (let i = 0; i < 6000; i++) console.log('line', i); console.error('the end')</script>")
	same(t, "errors", scripted(t, home, fmt.Sprintf("open %q; errors | get message", address)), outcome{0, `["the end"]`, ""})
}
