package vscode

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// TestExtension packages the VSIX, and runs test/scenarios.mts on it in code-server.
func TestExtension(t *testing.T) {
	for _, program := range []string{"code-server", "chromium", "bash", "gcc", "git", "pgrep", "python3"} {
		testenv.Need(t, program)
	}
	needNpm(t)

	home := testenv.NewHome(t)
	binary, vsix := home.Path("~/termlsp"), home.Path("~/termlsp.vsix")
	run(t, exec.Command("go", "build", "-o", binary, "../../cmd/termlsp"))
	run(t, exec.Command("npm", npmRun("package", "--binary", binary, "--out", vsix)...))
	if manifest := fileIn(t, vsix, vsixManifest); !strings.Contains(manifest, ownTarget) {
		t.Errorf("the manifest lacks %s:\n%s", ownTarget, manifest)
	}

	model := llmtest.New(t)
	scenarios := home.Command("npm", npmRun("scenarios")...)
	scenarios.Dir = ""
	scenarios.Env = append(scenarios.Env, "WORK="+home.Work, "VSIX="+vsix, "MODEL="+model.URL,
		"MODEL_CONTROL="+control(t, model), "SCREENSHOTS="+os.Getenv("TERMLSP_TEST_SCREENSHOTS"))
	run(t, scenarios)
}

func needNpm(t *testing.T) {
	t.Helper()
	testenv.Need(t, "node")
	testenv.Need(t, "npm")
	testenv.Need(t, "./node_modules/.bin/esbuild") // from `npm ci`
	noteSources(t)
}

func npmRun(script string, args ...string) []string {
	return append([]string{"run", "--silent", "--no-update-notifier", script, "--"}, args...)
}

func run(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v", cmd, err)
	}
}

// noteSources keeps go test from caching a result across changes to what only other programs read.
func noteSources(t *testing.T) {
	for _, dir := range []string{"buffer", "cmd", "editors/vscode", "internal", "quickfix", "server", "shellint"} {
		err := filepath.WalkDir(filepath.Join("../..", dir), func(path string, _ fs.DirEntry, err error) error {
			if name := filepath.Base(path); name == "node_modules" || name == "dist" {
				return fs.SkipDir
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// control lets the scenarios script the model, and returns the address for that.
func control(t *testing.T, model *llmtest.Server) string {
	var gate atomic.Pointer[llmtest.Gate]
	mux := http.NewServeMux()
	mux.HandleFunc("POST /script", func(_ http.ResponseWriter, r *http.Request) {
		gate.Store(llmtest.NewGate())
		model.Script(llmtest.Reply{Text: r.FormValue("text"), Gate: gate.Load()})
	})
	mux.HandleFunc("POST /release", func(http.ResponseWriter, *http.Request) { gate.Load().Open() })
	mux.HandleFunc("POST /abandoned", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-model.Abandoned():
		case <-r.Context().Done():
		}
	})
	mux.HandleFunc("POST /requests", func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(model.Requests()) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}
