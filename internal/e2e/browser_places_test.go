package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// devServer serves the workspace as Vite does: it adds lines to a document, and fails a module that it cannot build.
func devServer(t *testing.T, home *testenv.Home) string {
	t.Helper()
	testenv.Need(t, "chromium")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text := home.Read(r.URL.Path[1:])
		switch path.Ext(r.URL.Path) {
		case ".html":
			text = "<!doctype html>\n<!-- added -->\n" + text
		case ".js":
			w.Header().Set("Content-Type", "text/javascript")
		}
		if strings.HasPrefix(r.URL.Path, "/absent") {
			w.WriteHeader(http.StatusNotFound)
		} else if strings.HasPrefix(text, "broken") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprint(w, text)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAPagesErrorIsMarkedOnlyWhereItsPlaceIsSure(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	address := devServer(t, home)
	home.Put("broken.js", "broken")
	home.Put("lines.txt", "{\n\n\n  oops}")
	home.Put("worker.js", "// It throws.\nnull.inWorker;\n")
	home.Put("source.js", "const first = 1;\n")
	sourceMap := base64.StdEncoding.EncodeToString([]byte(`{"version":3,"sources":["source.js"],"mappings":"AAAA;;AAAC"}`))
	home.Put("built.js", "const first = 1;\nnull.added;\n;\n//# sourceMappingURL=data:application/json;base64,"+sourceMap)
	const module = `<script type=module src=main.js></script>`
	e := newEditor(t, home, object{"browser.maxPerMinute": 1000000})
	e.gives(fmt.Sprintf("open %q", address+"/lines.txt"))
	for _, c := range []struct{ html, script, message, place string }{
		{module, "fetch('page.html').then((r) => r.json());", "not valid JSON", ""},
		{module, "fetch('lines.txt').then((r) => r.json());", "in JSON at position", ""},
		{module, "fetch('page.html').then((r) => r.json()).catch((e) => console.error(e));", "not valid JSON", ""},
		{module, "import 'nopackage';", "Failed to resolve", ""},
		{module, "import('./absent.js');", "Failed to fetch dynamically", ""},
		{module, "\nimport './broken.js';", "broken.js: 500", ""},
		{module, "document.body.innerHTML = '<img src=absent.png>';", "absent.png: 404", ""},
		{`<script type=module src=broken.js></script>`, "", "broken.js: 500", ""},
		{`<script src=built.js></script>`, "", "reading 'added'", "built.js 2"},
		{module, "import './absent.js';", "absent.js: 404", "main.js 1"},
		{module, "\nJSON.parse('<');", "not valid JSON", "main.js 2"},
		{module, "new Worker('worker.js');", "inWorker", "worker.js 2"},
		{`<script src=main.js></script>`, "import 'a';", "outside a module", "main.js 1"},
		{`<script src=absent.js></script>`, "", "absent.js: 404", "page.html 2"},
		{"<img\n  src=absent.png\n>", "", "absent.png: 404", "page.html 3"},
		{"<script>\nconst not valid;\n</script>", "", "SyntaxError", "page.html 3"},
	} {
		home.Put("page.html", "<title>Page</title>\n"+c.html+strings.Repeat("\n<p>more</p>", 5)+"\n")
		home.Put("main.js", c.script)
		e.gives("navigate /page.html")
		type problem struct {
			File string
			Line int
		}
		var found []problem
		until(t, c.message, func() bool {
			found = decode[[]problem](t, []byte(e.gives(fmt.Sprintf("errors | filter message contains %q", c.message))))
			return len(found) > 0
		})
		place := ""
		if found[0] != (problem{}) {
			place = fmt.Sprint(found[0].File, " ", found[0].Line)
		}
		same(t, c.html+c.script, place, c.place)
	}
	e.marked("page.html", 3)
}

func TestAModuleThatBuildsAgainTakesItsFailureAway(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("cart.js", "export {};")
	home.Put("page.html", `<script type=module src=cart.js></script><script>let version = 0</script>
<i onclick="import('./cart.js?t=' + version++).catch(() => console.error('Failed to reload /cart.js.'))">Update</i>`)
	e := newEditor(t, home, object{"browser.maxPerMinute": 1000000})
	e.gives(fmt.Sprintf("open %q", devServer(t, home)+"/page.html"))
	for _, step := range [][2]string{{"broken", "2"}, {"export {};", "0"}} {
		home.Put("cart.js", step[0])
		e.gives("click text=Update")
		until(t, step[1]+" errors", func() bool { return e.gives("errors | count") == step[1] })
	}
}
