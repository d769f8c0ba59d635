package verdict

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// Whole runs of the real tools are tested in the parent package, in days_test.go.

// project is a Disk.
type project string

func newProject(t testing.TB, files ...string) project {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return project(root)
}

func (p project) Path(path string) string {
	if !exists(path) {
		return ""
	}
	return path
}

func (p project) File(name string, _ int) string    { return p.Path(cmdline.Resolve(string(p), name)) }
func (p project) Package(name string, _ int) string { return p.File(name, 0) }
func (p project) Project(string, int) string        { return "" }
func (p project) Dir(int) string                    { return string(p) }
func (p project) Source(path string) *testcode.File { return testcode.New(readText(path)) }

func (p project) read(line string, exitCode int, output string) *Reading {
	command := record.Command{Line: line, Shell: "bash", Cwd: string(p), ExitCode: &exitCode, Output: output}
	return Read(Run{Command: command, Steps: cmdline.Steps(command), Lines: strings.Split(output, "\n"), Disk: p})
}

// clears reports whether a silent line that passes makes the error go that a tool has reported under another line.
func (p project) clears(passing, failing, tool, file string) bool {
	path := filepath.Join(string(p), file)
	location := record.Location{Place: record.Place{Path: path, Line: 1}, Severity: record.Error}
	p.read(failing, 1, "").Add(Problem{Location: &location, Tool: tool, File: path})
	for _, check := range p.read(passing, 0, "").Checks() {
		if new(Judge).Covers(check.Check, location) {
			return true
		}
	}
	return false
}

func TestWhatAPassingLineHasChecked(t *testing.T) {
	p := newProject(t, "go.mod", "a/a.go", "a/a_test.go", "b/b.go", "tool/go.mod", "tool/t.go", "src/a.c", "src/b.c",
		"app/a.py", "app/b.py", "run.sh", "package.json", "web/a.js", "out/build.ninja")
	for _, c := range []struct {
		failing, tool, file string
		clear, keep         []string
	}{
		{
			"go build ./...", "go", "a/a.go",
			[]string{"go vet ./a", "cd a && go build", "go -C a install .", "clear; time go build ./... 2>&1 | tail"},
			[]string{"go build", "go build ./b", "go build -n ./...", "GOOS=plan9 go build ./...", "go build ./... 2>x || true", "go build $DIRS"},
		},
		{"go vet ./...", "go", "a/a_test.go", []string{"go test -c ./a"}, []string{"go build ./..."}},
		{"go build ./b", "go", "a/a.go", []string{"go run ./b a"}, []string{"go run ./tool b"}},
		{"cd tool; go build", "go", "tool/t.go", []string{"go -C tool vet ./..."}, []string{"go build ./..."}},
		{
			"gcc -DX -c src/a.c", "gcc", "src/a.c",
			[]string{"clang-18 -D X src/*.c", "cd src; ccache cc -DX -O2 -c a.c -o a.o"},
			[]string{"gcc -c src/a.c", "gcc -DX -E src/a.c", "gcc -DX -c src/b.c", "gcc -DX -c src/a.c &"},
		},
		{
			"mypy app", "mypy", "app/a.py",
			[]string{"uv run mypy", "python3.12 -m mypy -p app", "mypy app/a.py"},
			[]string{"mypy app/b.py", "mypy --version", "ruff check", "git ls-files | xargs mypy"},
		},
		{"pylint app", "pylint", "app/a.py", []string{"pylint --disable=C,R app.a"}, []string{"pylint -d E1101 app"}},
		{"eslint .", "eslint", "web/a.js", []string{"yarn eslint 'web/**/*.{js,ts}'", "eslint --quiet"}, []string{"eslint '*.js'"}},
		{
			"sh run.sh one", "", "run.sh",
			[]string{"./run.sh one", "cd app && bash ../run.sh -v one", ". venv/bin/activate; NO_COLOR=1 ./run.sh one && ls"},
			[]string{"./run.sh", "./run.sh two", "X=1 ./run.sh one", "./run.sh one >log; true", "echo ./run.sh one"},
		},
		{"npm test", "", "web/a.js", []string{"cd web; pnpm run test", "npm run -s test"}, []string{"npm run build"}},
		{
			"ninja -C out -k 0", "gcc", "src/a.c",
			[]string{"cd out; ninja -j2", "cmake --build out --parallel 4", "cmake --build out --target all"},
			[]string{"ninja -C out docs", "ninja -n -C out", "cmake --build src", "cmake --build out -t clean"},
		},
		{"make -k -C src", "", "src/a.c", []string{"cd src; make -j 4 all"}, []string{"make", "make -n -C src"}},
	} {
		for want, lines := range map[bool][]string{true: c.clear, false: c.keep} {
			for _, line := range lines {
				if got := p.clears(line, c.failing, c.tool, c.file); got != want {
					t.Errorf("after %q, does %q clear %s? got %v", c.failing, line, c.file, got)
				}
			}
		}
	}
}

func TestSelectors(t *testing.T) {
	const java = "/p/src/test/java/shop/CartTest.java"
	for _, c := range []struct {
		syntax, path, test  string
		selects, passesOver []string
	}{
		{"go", "/p/a_test.go", "TestA/two_items", []string{"A", "^TestA$/two items", "B|A/t", "(A|B)/"}, []string{"A/one", "B|two", "("}},
		{"keywords", "/p/test_cart.py", "T::test_a[x]", []string{"cart", "A and not b", "not (b or z) and x"}, []string{"not cart", "b or z", "a b"}},
		{"node", "/p/a.py", "T::test_a[x]", []string{"/p", "/p/a.py::T", "/p/a.py::T::test_a"}, []string{"/p/a", "/p/a.py::T::test", ""}},
		{"dotted", "/p/test_a.py", "T::test_b", []string{"T.test", "*_b"}, []string{"U", "test_b*"}},
		{"regexp", "/p/a.js", "sum adds", []string{"m a", "/^SUM/i"}, []string{"^adds", "(?!x)"}},
		{"junit", java, "CartTest.adds", []string{"Cart*", "X,CartTest#a*+b", "shop.CartTest.adds", "shop.*"}, []string{"Cart", "CartTest#b", "!X"}},
		{"junit", java, "CartTest$Full.adds", []string{"CartTest", "shop.CartTest$Full#adds"}, []string{"CartTest#adds", "*$Empty.adds"}},
	} {
		problem := record.Location{Test: c.test, Subject: record.Subject{Path: c.path, Test: c.test}}
		for want, values := range map[bool][]string{true: c.selects, false: c.passesOver} {
			for _, value := range values {
				if got := new(Judge).passes(record.Filter{Syntax: c.syntax, Values: []string{value}}, &problem); got != want {
					t.Errorf("does the %s %q select %s? got %v", c.syntax, value, c.test, got)
				}
			}
		}
	}
}

func TestAPatternThatCannotBeReadSelectsNothingEitherWay(t *testing.T) {
	filter := record.Filter{Syntax: "regexp", Values: []string{"(?!x)"}, Not: true}
	if new(Judge).passes(filter, &record.Location{Subject: record.Subject{Test: "a"}}) {
		t.Error("it has passed")
	}
}

func TestTheTablesAgree(t *testing.T) {
	for _, s := range signs {
		if _, err := regexp.Compile(s.pattern); err != nil || checkerNamed(s.checker) == nil {
			t.Errorf("the sign %s of %s: %v", s.pattern, s.checker, err)
		}
	}
	for _, row := range tools {
		if checkerNamed(row.checker) == nil {
			t.Errorf("%v has no checker", row.commands)
		}
		for _, option := range row.filters {
			if _, known := syntaxes[option.syntax]; !known {
				t.Errorf("%v has no syntax for %s", row.commands, option.names)
			}
		}
	}
}

func TestAnInterruptedSilentLineHasCheckedNothing(t *testing.T) {
	p := newProject(t, "go.mod", "a/a.go", "a.py", "Cargo.toml", "tsconfig.json", "Makefile")
	var commands []string
	for _, row := range tools {
		for _, command := range row.commands {
			commands = append(commands, regexp.MustCompile(`,\S*`).ReplaceAllString(command, ""))
		}
	}
	words := []string{"", ".", "./...", "a.py", "a.py::", "::", "-k", "-p", "-C", "--", "-b", "*{", "$x", "a:1", "|", "&&", ";", "test", "'"}
	rapid.Check(t, func(t *rapid.T) {
		line := rapid.SampledFrom(commands).Draw(t, "command") + " " +
			strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 0, 5).Draw(t, "words"), " ")
		if checks := p.read(line, record.Interrupted, "^C").Checks(); len(checks) > 0 {
			t.Fatalf("%q has checked %+v", line, checks)
		}
		p.read(line, 0, "").Checks() // It must not panic either.
	})
}
