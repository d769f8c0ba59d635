package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// changesUntil asks get_problems until it has named a text among the new problems, or the fixed. On a busy machine a
// watcher may react later than one call waits for.
func (c *mcpClient) changesUntil(list, text string) (found object) {
	c.t.Helper()
	until(c.t, text+" among "+list, func() bool {
		for _, each := range c.call("get_problems", object{"waitMs": 2000})[list].([]any) {
			if problem := each.(object); strings.Contains(problem["message"].(string), text) {
				found = problem
			}
		}
		return found != nil
	})
	return found
}

// rests waits for a result whose command is still running, and has said what it does.
func (c *mcpClient) rests(run object, text string) object {
	c.t.Helper()
	until(c.t, text, func() bool {
		if strings.Contains(run["text"].(string), text) || run["status"] != "running" {
			return true
		}
		run = c.call("wait_for_command", object{"requestId": run["requestId"]})
		return false
	})
	holds(c.t, run["text"].(string), text)
	return run
}

func TestAnAgentBreaksAndMendsAViteProject(t *testing.T) {
	t.Parallel()
	const cart = "export const total = (prices) => prices.reduce((a, b) => a + b, 0);\n"
	modules, _ := filepath.Abs("testdata/mcpclient/node_modules")
	testenv.Need(t, filepath.Join(modules, ".bin/vitest"))
	home := promptHome(t, nil, "")
	home.Put("package.json", `{"type": "module", "scripts": {"dev": "vite --port 0", "test": "vitest"}}`)
	home.Put("index.html", `<script type="module" src="/src/cart.js"></script>`)
	home.Put("src/cart.js", cart)
	home.Put("src/cart.test.js", `import { expect, test } from "vitest";
import { total } from "./cart.js";
test("adds", () => {
  expect(total([1, 2])).toBe(3);
});
`)
	home.Put("node_modules/.keep", "") // Vite's caches go here, and not among the packages that tests share.
	for _, name := range []string{".bin", "vite", "vitest"} {
		if err := os.Symlink(filepath.Join(modules, name), home.Path("node_modules/"+name)); err != nil {
			t.Fatal(err)
		}
	}
	c := newMCPClient(t, home, false)

	server := c.rests(c.call("run_command", object{"command": "npm run dev"}), "watches for changes")
	same(t, "the server", server["status"], any("running"))
	until(t, "its address", func() bool { return strings.Contains(c.text("list_terminals", nil), "http://localhost:") })
	holds(t, c.text("run_command", object{"command": "npx vite --port 0 &"}), "already running at http://localhost:", "nothing was run")
	tests := c.rests(c.call("run_command", object{"command": "npm test"}), "watches for changes")
	holds(t, tests["text"].(string), "1 passed")
	same(t, "at first", c.call("get_problems", object{"waitMs": 0})["problems"], any([]any{}))

	home.Put("src/cart.js", strings.Replace(cart, "+", "-", 1))
	broken := c.changesUntil("problems", "expected -3 to be 3")
	same(t, "what broke", []any{broken["file"], broken["line"], broken["test"], broken["command"], broken["new"]},
		[]any{"src/cart.test.js", 4.0, "adds", "npm test", true})
	holds(t, c.text("list_terminals", nil), "running `npm test`", "problems: 1")

	home.Put("src/cart.js", cart)
	c.changesUntil("fixed", "expected -3 to be 3")
	holds(t, c.text("get_problems", object{"waitMs": 0}), "[0 new, 0 fixed, 0 as before")
	until(t, "the watcher's name", func() bool {
		return strings.Contains(c.text("get_problems", object{"waitMs": 0}), "; checked by `npm test`")
	})
}

func TestAnAgentSharesTheUsersServer(t *testing.T) {
	t.Parallel()
	python := testenv.Need(t, "python3")
	home := promptHome(t, nil, "")
	home.Put("serve.py", `import socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
open("port", "w").write(str(server.getsockname()[1]))
print(f"Listening on http://127.0.0.1:{server.getsockname()[1]}/")
for line in sys.stdin:
    print("\033[H\033[2J\033[3Jreloaded API_TOKEN=abcdef123456 " + line.upper())
`)
	c := newMCPClient(t, home, false)
	p := wrapped(t, home)
	p.keys(python + " serve.py 0\r")
	until(t, "the address", func() bool { return strings.Contains(c.text("list_terminals", nil), "http://127.0.0.1:") })
	listed := c.call("list_terminals", nil)["terminals"].([]any)[0].(object)
	address := "http://127.0.0.1:" + home.Read("port") + "/"
	same(t, "the list", []any{listed["command"], listed["urls"], listed["problems"]}, []any{python + " serve.py 0", []any{address}, 0.0})

	users := listed["terminalId"]
	p.keys("cart\r")
	holds(t, c.text("wait_for_command", object{"terminalId": users, "pattern": "CART", "yieldMs": 60000}), "reloaded API_TOKEN=[REDACTED] CART")
	holds(t, c.text("wait_for_command", object{"terminalId": users, "grep": "abcdef"}), "0 of")
	holds(t, c.text("run_command", object{"command": python + " serve.py 0"}), "already running at "+address+", in the user's terminal")
	second := c.call("run_command", object{"command": python + " serve.py " + home.Read("port")})
	holds(t, second["text"].(string), "exit 1", "already running at "+address+", in the user's terminal")
	lacks(t, c.text("get_fixes", object{"commandId": second["commandId"]}), "kill")

	p.keys("\x03")
	p.ends(ready)
	p.keys(" echo private-words; cat\r")
	until(t, "the private command", func() bool {
		return strings.Contains(c.text("wait_for_command", object{"terminalId": users, "yieldMs": 1}), "is private")
	})
	lacks(t, c.text("list_terminals", nil)+c.text("get_problems", object{"waitMs": 0}), "private-words")
}

func TestAClientIsNotTakenForTheServerThatItNames(t *testing.T) {
	t.Parallel()
	python := testenv.Need(t, "python3")
	home := promptHome(t, nil, "")
	home.Put("serve.py", `import signal, socket, sys
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))
open("port", "w").write(str(server.getsockname()[1]))
print(f"Listening on http://127.0.0.1:{server.getsockname()[1]}/", flush=True)
signal.pause()
`)
	home.Put("client.sh", `echo "Checking http://127.0.0.1:$(cat port)/ and http://127.0.0.1:1/"; exec sleep 600`)
	c := newMCPClient(t, home, false)
	starts := func(id, line string, tty bool) {
		t.Helper()
		run := c.call("run_command", object{"command": line, "requestId": id, "tty": tty, "yieldMs": 1})
		same(t, "the status of "+id, run["status"], any("running"))
		c.call("wait_for_command", object{"requestId": id, "pattern": "http://.*/"})
	}
	urlsOf := func(id any) (urls []any) {
		until(t, fmt.Sprint("the addresses of ", id), func() bool {
			for _, each := range c.call("list_terminals", nil)["terminals"].([]any) {
				if listed := each.(object); listed["requestId"] == id && listed["urls"] != nil {
					urls = listed["urls"].([]any)
				}
			}
			return urls != nil
		})
		return urls
	}

	starts("server", python+" serve.py 0", true)
	announced := urlsOf("server")
	port := home.Read("port")
	same(t, "the server's", announced, []any{"http://127.0.0.1:" + port + "/"})
	starts("client", "sh client.sh", true)
	same(t, "the client's", urlsOf("client"), []any{"http://127.0.0.1:1/"})
	if runtime.GOOS == "linux" { // Elsewhere another user may hold the second port.
		starts("second", "sh client.sh", true)
	}
	holds(t, c.text("run_command", object{"command": python + " serve.py " + port}), "exit 1", "(requestId server)")

	starts("piped", python+" serve.py 00", false)
	urlsOf("piped")
	holds(t, c.text("run_command", object{"command": python + " serve.py 00"}), "nothing was run", "(requestId piped)")

	// Here the server is a background job of the client's own shell.
	home.Put("port", "")
	users := wrapped(t, home)
	users.keys(python + " serve.py 0 >/dev/null &\r")
	until(t, "the job's port", func() bool { return home.Read("port") != "" })
	users.keys("sh client.sh\r")
	same(t, "the user's client's", urlsOf(nil), []any{"http://127.0.0.1:1/"})
}

func TestALongOutputIsShortenedAndStaysReadable(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("main.c", "int main(void) {\n  return nope;\n}\n")
	home.Put("build.sh", `seq -f 'step %g' 15000; echo API_TOKEN=abcdef123456; gcc main.c; seq -f 'step %g' 15001 30000; exit 2`)
	testenv.Need(t, "gcc")
	c := newMCPClient(t, home, false)
	run := c.call("run_command", object{"command": "sh build.sh", "timeoutMs": 60000})
	text := run["text"].(string)
	holds(t, text, "main.c:2", "undeclared", "step 30000", "exit 2", run["requestId"].(string))
	same(t, "it is short", []any{len(text) < 10000, run["truncated"]}, []any{true, true})

	read := func(name, value string) any {
		return c.call("wait_for_command", object{"requestId": run["requestId"], name: value})["output"]
	}
	same(t, "by pattern", read("grep", "^step 1234[5]$"), any("12345:step 12345"))
	same(t, "by range", read("lines", "15000-15001"), any("step 15000\nAPI_TOKEN=[REDACTED]"))
	same(t, "a secret's start", read("grep", "TOKEN=abc"), any(""))

	var saved []string
	_ = filepath.WalkDir(filepath.Dir(home.Dir), func(path string, entry fs.DirEntry, _ error) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		if data, _ := os.ReadFile(path); strings.Contains(string(data), "step 12345\n") {
			info, _ := entry.Info()
			saved = append(saved, fmt.Sprint(info.Mode().Perm(), strings.Contains(string(data), "abcdef123456")))
		}
		return nil
	})
	same(t, "its file's mode, and whether the secret is in it", saved, []string{"-rw------- false"})
}
