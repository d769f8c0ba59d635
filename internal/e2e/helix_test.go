package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

const (
	misspeltC = "int main(void) {\n  int total = 0;\n  return totl;\n}\n"
	mendedC   = "int main(void) {\n  int totl = 0;\n  return totl;\n}\n"
)

// editorHome is a repository that does not compile. On its PATH, ~/bin/termlsp is the only termlsp,
// and notes the server's process in ~/pid.
func editorHome(t *testing.T, program string, model *llmtest.Server, settings string) *testenv.Home {
	t.Parallel()
	home := promptHome(t, model, settings+"\nai.autoHelp = false")
	path := []string{home.Path("~/bin")}
	for _, name := range []string{program, "tmux", "gcc", "git", "bash", "env", "python3"} {
		path = append(path, filepath.Dir(testenv.Need(t, name)))
	}
	home.Env = append(home.Env, "PATH="+strings.Join(path, ":"))
	installServer(home)
	home.Put("main.c", misspeltC)
	if err := home.Command("git", "init", "-q").Run(); err != nil {
		t.Fatal(err)
	}
	return home
}

func installServer(home *testenv.Home) {
	home.Put("~/bin/termlsp", "#!/bin/sh\n[ \"$1\" = --stdio ] && echo $$ >~/pid\nexec '"+binary+"' \"$@\"\n")
}

func uninstallServer(t *testing.T, home *testenv.Home) {
	if err := os.Remove(home.Path("~/bin/termlsp")); err != nil {
		t.Fatal(err)
	}
}

func killServer(t *testing.T, home *testenv.Home) {
	t.Helper()
	var pid int
	until(t, "server", func() bool {
		pid, _ = strconv.Atoi(strings.TrimSpace(home.Read("~/pid")))
		return pid > 0
	})
	home.Put("~/pid", "")
	if server, err := os.FindProcess(pid); err != nil || server.Kill() != nil {
		t.Fatalf("cannot kill %d", pid)
	}
}

func (p *pane) matches(pattern string) {
	p.t.Helper()
	p.waitFor(pattern, regexp.MustCompile("(?m)"+pattern).MatchString)
}

func (p *pane) hides(text string) {
	p.t.Helper()
	p.waitFor("end of "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// look puts the screen into the test's log, for a person to look at with -v.
func (p *pane) look(name string) {
	p.t.Helper()
	p.t.Logf("%s:\n%s", name, p.tmux("capture-pane", "-p"))
}

const helixError = `^●\s+3\s+return totl;`

// startHelix sets it up as the manual says, with the manual's key bindings.
func startHelix(t *testing.T, home *testenv.Home) *pane {
	t.Helper()
	home.Put("~/.config/helix/languages.toml", "[[language]]\nname = 'c'\nlanguage-servers = [] # clangd would report the same\n"+
		"[[language]]\nname = 'python'\nlanguage-servers = []\n")
	holds(t, cli(t, home, "", "setup", "helix", "c", "python", "--write").stdout, "Added termlsp")
	manual, err := os.ReadFile("../../editors/helix/README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, bindings, _ := strings.Cut(string(manual), "```toml\n")
	bindings, _, _ = strings.Cut(bindings, "```")
	home.Put("~/.config/helix/config.toml", bindings)
	hx := newPane(t, home, "hx", "main.c")
	hx.shows("return totl")
	return hx
}

func TestHelixDiagnosticsAndActions(t *testing.T) {
	model := llmtest.New(t, llmtest.Reply{Text: "A name is misspelt."}, llmtest.Reply{Text: "It is a selection."})
	home := editorHome(t, "hx", model, "")
	hx, sh := startHelix(t, home), wrapped(t, home)
	sh.keys("gcc main.c\r")
	hx.matches(helixError)

	hx.keys("]d a")
	hx.shows("Explain with AI: gcc main.c")
	hx.keys("\t\t\t\r")
	hx.shows("A name is misspelt.")
	hx.keys(":q\r to")
	hx.shows("[exit code 1")
	hx.keys(":q\r")
	hx.hides("[exit code 1")

	const selected = `// "$(touch ran)"`
	hx.keys("geo" + selected + "\x1b")
	hx.matches(`(?s)touch ran.*NOR`)
	hx.keys("x ts")
	hx.shows("It is a selection.")
	holds(t, model.Requests()[1].User, selected)
	if _, err := os.Stat(home.Path("ran")); err == nil {
		t.Error("the selection was run")
	}
	hx.keys(":q!\r")
	hx.hides("It is a selection.")

	hx.matches(helixError)
	home.Put("main.c", mendedC)
	hx.keys(" tr")
	sh.ends(ready, "gcc main.c", ready)
	hx.hides("●")

	sh.enter("git stauts", "Ctrl-G")
	hx.waitFor("the fix", func(screen string) bool { // the editor hears of the failure a moment after the shell shows it
		if strings.Contains(screen, "Fix: run git status") {
			return true
		} else if !strings.Contains(screen, "Dismiss") {
			hx.keys(" a")
			hx.matches("Dismiss|No code actions")
		}
		return false
	})
	hx.keys("\r")
	sh.shows("No commits yet")
}

func TestHelixGoesFromAnErrorToGreen(t *testing.T) {
	home := editorHome(t, "hx", llmtest.New(t, llmtest.Reply{Text: mendingReply}), "")
	putPrices(t, home)
	hx, sh := startHelix(t, home), wrapped(t, home)
	hx.keys(" tr")
	hx.shows("no build, test or linter has run")
	sh.keys("gcc main.c\r")
	hx.shows("gcc main.c ⋅ 1 error")
	sh.ends(ready)
	sh.enter("gcc main.c", "Ctrl-G goes to the first in your editor")
	sh.keys("\a")
	hx.shows(" 3:10")
	hx.keys(" a")
	hx.shows("Change `totl` to `total`")
	hx.look("edit")
	hx.keys("\r")
	hx.matches(`^ +3 +return total;`)
	hx.keys(":w\r")
	hx.shows("written")
	hx.keys(" tr")
	hx.shows("gcc main.c ⋅ passed")
	hx.look("passed")

	hx.keys(":o test_prices.py\r")
	hx.shows("class Prices")
	sh.keys(runTests + "\r")
	hx.shows("unittest ⋅ 2 failed")
	hx.matches(`^● +7 `)
	hx.keys("7gg a")
	hx.shows("Rerun the test test_prices.Prices.test_tax")
	hx.look("tests")
	hx.keys("\t\t\t\r")
	hx.shows("+TAX = 20")
	hx.look("patch")
	hx.keys(":q\r a")
	hx.shows("Apply the AI's patch")
	hx.keys("\r")
	hx.hides("Apply the AI's patch")
	hx.keys(":wa\r")
	until(t, "saved patch", func() bool { return strings.HasPrefix(home.Read("prices.py"), "TAX = 20") })
	hx.keys(" a")
	hx.shows("Rerun the test")
	hx.keys("\r")
	sh.shows("Ran 1 test")
	hx.matches(`^ +7 `)
	hx.matches(`^● +10 `)
	hx.shows("⋅ passed")
	hx.look("one test")
}

func TestHelixRecovers(t *testing.T) {
	home := editorHome(t, "hx", nil, "")
	hx := startHelix(t, home)
	wrapped(t, home).keys("gcc main.c\r")
	hx.matches(helixError)

	killServer(t, home)
	hx.shows("Language server exited")
	hx.hides("●")
	uninstallServer(t, home)
	hx.keys(":lsp-restart termlsp\r")
	hx.shows("'termlsp' not found")
	installServer(home)
	hx.keys(":lsp-restart termlsp\r")
	hx.matches(helixError)
}

func TestHelixKeepsItsServers(t *testing.T) {
	home := editorHome(t, "hx", nil, "")
	const file, mine = "~/.config/helix/languages.toml", "# mine\n[[language]]\nname = \"go\" # work\n"
	home.Put(file, mine)
	holds(t, cli(t, home, "", "setup", "helix", "go").stdout, `command = "termlsp"`, `["gopls", `, `, "termlsp"]`)
	same(t, "the file", home.Read(file), mine)
	holds(t, cli(t, home, "", "setup", "helix", "golang", "--write").stderr, "is unchanged", "no such language")

	holds(t, cli(t, home, "", "setup", "helix", "--write").stdout, "languages.toml.bak")
	merged := home.Read(file)
	holds(t, merged, mine, `["clangd", "termlsp"]`)
	holds(t, cli(t, home, "", "setup", "helix", "--write").stdout, "has termlsp already")
	same(t, "the file and its backups", []string{home.Read(file), home.Read(file + ".bak"), home.Read(file + ".bak2")}, []string{merged, mine, ""})
	health, _ := home.Command("hx", "--health", "go").Output()
	holds(t, string(health), "gopls:", "termlsp:")
}
