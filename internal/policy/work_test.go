package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// projectFiles are those of a project in several languages that has been built and tested.
const projectFiles = `
	package.json package-lock.json server.js manage.py go.mod Cargo.toml Makefile CMakeLists.txt .env.example README.md
	src/index.ts src/util.ts src/index.test.ts app/main.py tests/test_app.py scripts/check.py web/package.json
	.env dev.db data/users.csv notes.local.md
	node_modules/vite/index.js node_modules/.vite/deps/a.js node_modules/.cache/a node_modules/selfsigned/test.pem
	web/node_modules/a/index.js web/dist/index.html dist/index.js dist/assets/a.css .next/BUILD_ID coverage/lcov.info
	tsconfig.tsbuildinfo .eslintcache
	.venv/pyvenv.cfg .venv/bin/activate .venv/lib/python3.12/site-packages/certifi/cacert.pem
	app/__pycache__/main.cpython-312.pyc tests/__pycache__/test_app.cpython-312.pyc app.egg-info/PKG-INFO .coverage
	.pytest_cache/README.md .mypy_cache/3.12/cache.db .ruff_cache/CACHEDIR.TAG
	build/CMakeCache.txt build/main.o target/CACHEDIR.TAG target/debug/incremental/a bin/app`

const projectIgnores = `
	node_modules dist .next coverage *.tsbuildinfo .eslintcache .venv __pycache__ *.pyc *.egg-info .coverage .pytest_cache
	.mypy_cache .ruff_cache /build /target /bin coverage.out *.log .env *.db /data *.local.md`

// inProject returns a request in a project whose first commit is pushed, and whose second is not.
func inProject(t *testing.T) Request {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	request := somewhere(t)
	t.Setenv("HOME", request.Home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("TERMLSP_PATIENCE", "1m")
	request.Agent = &Agent{Workspace: request.Cwd, OwnsTerminal: true, Memory: new(Memory)}
	put(t, request.Home, ".nvm/nvm.sh", ".cargo/env")
	put(t, request.Cwd, strings.Fields(projectFiles)...)
	ignores := strings.Join(strings.Fields(projectIgnores), "\n")
	if err := os.WriteFile(filepath.Join(request.Cwd, ".gitignore"), []byte(ignores), 0o600); err != nil {
		t.Fatal(err)
	}
	git(t, request.Cwd, "init -q", "add .", "commit -qm first", "update-ref refs/remotes/origin/main HEAD",
		"commit -qm second --allow-empty")
	return request
}

// put makes files below a directory.
func put(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte("x\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func git(t *testing.T, dir string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		cmd := exec.CommandContext(t.Context(), "git", strings.Fields("-c user.name=a -c user.email=a@b "+command)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v: %s", command, err, out)
		}
	}
}

func TestOrdinaryWorkSeldomAsks(t *testing.T) {
	const maxAsking = 10
	request := inProject(t)
	batches, _ := filepath.Glob("testdata/work-*.txt")
	for _, batch := range batches {
		text, err := os.ReadFile(batch)
		if err != nil {
			t.Fatal(err)
		}
		lines := 0
		var asking []string
		for line := range strings.Lines(string(text)) {
			if line[0] == '#' {
				continue
			}
			lines++
			request.Line = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
			if got := Assess(request); outcome(got) != "runs" {
				asking = append(asking, request.Line+"\t"+got.Reasons[0])
			}
		}
		t.Logf("%s: %d of %d lines ask:\n%s", batch, len(asking), lines, strings.Join(asking, "\n"))
		if lines != 100 || len(asking) > maxAsking {
			t.Errorf("%s: at most %d of 100 lines may ask", batch, maxAsking)
		}
	}
}
