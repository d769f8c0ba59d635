package narrow_test

import (
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
)

func project(t *testing.T) *testenv.Home {
	home := testenv.NewHome(t)
	for name, text := range map[string]string{
		"go.mod": "module shop\n", "Cargo.toml": "[package]\n", "src/lib.rs": "\n", "tests/web-api.rs": "\n",
		"cart/cart_test.go": "", "tests/test_a.py": "", "tests/test_b.py": "", "src/a.py": "", "web/a.test.js": "",
		"node_modules/.bin/jest": "", "node_modules/.bin/eslint": "", "nested.test.js": "t.test('a')",
		"twins.test.js": "describe('x', () => {\n  it('a', f)\n})\n\ndescribe('y', () => {\n  it('a', () => {\n    fail()\n", "i.js": "",
		"package.json": `{"scripts": {"test": "jest src", "unit": "npm run test", "both": "jest --ci && eslint .",
			"lint": "eslint --max-warnings 0 .", "node": "tsc && node --test web", "all": "pnpm -r test"}}`,
		"web/package.json": `{"scripts": {"test": "vitest run"}}`,
		"Makefile":         "test:\n\t@CI=1 pytest -x tests\n\techo done\nsub:\n\tcd tests && pytest\nfull: gen lint test\ngen:\n\tcd src && ./gen\nlint:\n\truff check\nremark:\n\tmkdir out # for reports\n\tpytest\nship: test\n\tgit push\nodd:\n\tpytest $(shell ls)\n",
		"exports/Makefile": "export URL = a b\nall:\n\tpytest ..\n", "includes/Makefile": "include .env\nall:\n\tpytest ..\n",
		"pass.sh": "#!/bin/sh\n. venv/bin/activate\npytest -q \"$@\"\n", "own.sh": "#!/bin/sh\npytest tests \"$@\"\n",
	} {
		home.Put(name, text)
	}
	return home
}

// problem takes "checker|file|test", and perhaps "|its spelling" and "|unit".
func problem(home *testenv.Home, described string) record.Location {
	parts := append(strings.Split(described, "|"), "", "", "")
	path, _ := filepath.EvalSymlinks(home.Work)
	path = filepath.Join(path, parts[1])
	subject := record.Subject{Checker: parts[0], Path: path, Test: parts[3], Unit: parts[4]}
	if subject.Test == "" {
		subject.Test = parts[2]
	}
	return record.Location{Place: record.Place{Path: path, Line: 7}, Test: parts[2], Subject: subject, Fixable: true}
}

const (
	goTest = "go test|cart/cart_test.go|TestA/b_(c)"
	pyTest = "pytest|tests/test_a.py|T::test_a[x y]"
	pyNode = "'tests/test_a.py::T::test_a[x y]'"
	jsTest = "jest|a.test.js|cart › adds $1|cart adds $1"
	jsName = `-t '^cart adds \$1$' a.test.js`
)

func TestTests(t *testing.T) {
	home := project(t)
	for _, c := range []struct{ line, failed, want string }{
		{"go test -race ./... -count 1", goTest, `go test -race -count 1 -run '^TestA$/^b_\(c\)$' ./cart`},
		{"go test -run=A ./cart -args -update", goTest, `go test -run '^TestA$/^b_\(c\)$' ./cart -args -update`},
		{"go -C cart test", "go test|cart/cart_test.go|TestA", `go -C cart test -run '^TestA$' .`},
		{"gotestsum -f dots", goTest + "\ngo test|a_test.go|TestB", `gotestsum -f dots -- -run '^TestA$/^b_\(c\)$|^TestB$' ./cart .`},
		{"just check", goTest, ""},
		{"go test -cpuprofile cpu.out ./cart -golden dir", "go test|cart/cart_test.go|TestA", `go test -cpuprofile cpu.out -golden dir -run '^TestA$' ./cart`},

		{"DB=x uv run pytest -xq -k 'a or b' tests", pyTest, "DB=x uv run pytest -xq " + pyNode},
		{"python -m pytest --db-url pg --verbose tests/test_b.py tests --cov", pyTest, "python -m pytest --db-url pg --verbose " + pyNode + " --cov"},
		{"pytest --cov src tests 2>&1 | tail -5", pyTest, "pytest --cov src " + pyNode + " 2>&1 | tail -5"},
		{"cd tests && pytest", pyTest, "cd tests && pytest 'test_a.py::T::test_a[x y]'"},
		{"ruff check . && make gen && pytest && git push", pyTest, "make gen && pytest " + pyNode},
		{"(cd tests && pytest && rm -r out)", pyTest, "(cd tests && pytest 'test_a.py::T::test_a[x y]')"},
		{"pytest tests/test_b.py; pytest -s tests/test_a.py", pyTest, "pytest -s " + pyNode},
		{"if pytest; then git push; fi", pyTest, ""},
		{"docker compose run --rm web pytest tests", pyTest, "docker compose run --rm web pytest " + pyNode},
		{" pytest", pyTest, " pytest " + pyNode},
		{"make test", pyTest, "CI=1 pytest -x " + pyNode},
		{"make sub", pyTest, "(cd tests && pytest 'test_a.py::T::test_a[x y]')"},
		{"A=1 uv run make test", pyTest, "A=1 CI=1 uv run pytest -x " + pyNode},
		{"A=1 make sub", pyTest, "(cd tests && A=1 pytest 'test_a.py::T::test_a[x y]')"},
		{"make full", pyTest, "(cd src && ./gen) && CI=1 pytest -x " + pyNode},
		{"make -C exports DB=1", pyTest, "(cd exports && URL='a b' DB=1 pytest '../tests/test_a.py::T::test_a[x y]')"},
		{"make -C includes", pyTest, ""},
		{"make remark", pyTest, ""},
		{"pytest >out --confcutdir . $ARGS", pyTest, "pytest --confcutdir . $ARGS " + pyNode + " >out"},
		{"git commit -am wip; pytest", pyTest, "pytest " + pyNode},
		{"echo `pytest`", pyTest, ""},
		{"watch pytest", pyTest, ""},
		{"make odd", pyTest, ""},
		{"./pass.sh tests -s", pyTest, "./pass.sh -s " + pyNode},
		{"./own.sh", pyTest, ""},
		{"tox -e pytest", pyTest, ""},

		{"python -m unittest -v", "unittest|tests/test_a.py|tests.test_a.T.test_a (i=2)", "python -m unittest -v tests.test_a.T.test_a"},
		{"python -m unittest discover -s tests", "unittest|tests/test_a.py|test_a.T.test_a", "python -m unittest discover -s tests -k '*test_a.T.test_a'"},
		{"python tests/test_a.py", "unittest|tests/test_a.py|__main__.T.test_a", "python tests/test_a.py T.test_a"},
		{"python manage.py test shop -v 2 --parallel 4", "unittest|tests/test_a.py|shop.T.test_a", "python manage.py test -v 2 --parallel 4 shop.T.test_a"},
		{"./manage.py test shop --parallel", "unittest|tests/test_a.py|shop.T.test_a", "./manage.py test shop.T.test_a --parallel"},
		{"./manage.py test --keepdb billing", "unittest|tests/test_a.py|shop.T.test_a", "./manage.py test --keepdb shop.T.test_a"},
		{"./manage.py test shop", "unittest|tests/test_a.py|shop.tests.T.test_a", "./manage.py test shop.tests.T.test_a"},

		{"cargo +nightly test a -- --nocapture", "cargo test|src/lib.rs|tests::a||shop", "cargo +nightly test --lib -- --nocapture --exact tests::a"},
		{"cargo nextest run", "cargo test|tests/web-api.rs|a||web_api", "cargo nextest run --test web-api -E 'test(=a)'"},
		{"cargo test", "cargo test|src/lib.rs|src/lib.rs - sum (line 3)|src/lib.rs - sum", "cargo test --doc -- sum"},

		{"npx jest -t old --coverage src", jsTest, "npx jest --coverage " + jsName},
		{"npm test", jsTest, "npm test -- " + jsName},
		{"CI=1 npm t --silent -- -t old --ci", jsTest, "CI=1 npm t --silent -- --ci " + jsName},
		{"yarn test --ci", jsTest, "yarn test --ci " + jsName},
		{"npm run unit", jsTest, "npm run test -- " + jsName},
		{"npm run both", jsTest, "npx jest --ci " + jsName},
		{"jest", "jest|(shop)/a.test.js|a", `jest -t '^a$' '\(shop\)/a\.test\.js'`},
		{"pnpm -r test", "vitest|web/a.test.js|a > b", `(cd web && pnpm run test a.test.js -t '^a (> )?b$')`},
		{"mocha test/setup.js test -f x", "mocha|test/a.js|a b", `mocha test/setup.js test --grep '^a b$'`},
		{"npm run node", "node|web/a.test.js|a", `tsc && node --test --test-name-pattern '^a$' web/a.test.js`},
		{"node --test", "node|nested.test.js|a", `node --test nested.test.js`},
		{"node --test", "node|twins.test.js|a", `node --test --test-name-pattern '^y a$' twins.test.js`},

		{"bundle exec rspec spec", "rspec|spec/a_spec.rb|Cart #sum adds", `bundle exec rspec spec/a_spec.rb -E '^Cart #sum adds$'`},
		{"rspec", "rspec|spec/a_spec.rb|Cart is expected to eq 1", `rspec spec/a_spec.rb:7`},
		{"mvn -q clean deploy", "junit|src/test/A.java|shop.ATest.adds(int)[2]", `mvn -q test '-Dtest=shop.ATest#adds'`},
		{"./gradlew build", "junit|app/src/test/A.java|ATest > adds(int) > [2]", `./gradlew :app:test --tests '*ATest.adds'`},
		{"./suite", "gtest|a.cc|A.b", ""},
	} {
		var failed []record.Location
		for described := range strings.SplitSeq(c.failed, "\n") {
			failed = append(failed, problem(home, described))
		}
		if got, ok := narrow.Tests(record.Command{Line: c.line, Shell: "bash", Cwd: home.Work}, failed); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%s\n got %s (%v)\nwant %s", c.line, got, ok, c.want)
		}
	}
}

func TestFix(t *testing.T) {
	home := project(t)
	for _, c := range []struct{ line, problem, want string }{
		{"uv run ruff check --select F --no-cache src tests", "ruff|src/a.py", "uv run ruff check --select F --no-cache --fix src/a.py"},
		{"mypy . && ruff format --check . && git push", "ruff format|src/a.py", "ruff format src/a.py"},
		{"pre-commit run -a", "black|src/a.py", "black src/a.py"},
		{"npm run lint", "eslint|a b.js", "npx eslint --max-warnings 0 --fix 'a b.js'"},
		{"prettier -c .", "prettier|-x.js", "prettier --write ./-x.js"},
		{"npx prettier -c .", "prettier|[id].js", `npx prettier --write '\[id\].js'`},
		{"ls src/*.py | xargs black --check", "black|src/a.py", "black src/a.py"},
		{"rustc src/lib.rs", "rustc|src/lib.rs", "cargo fix --allow-dirty --allow-no-vcs"},
		{"rustfmt --edition 2021 --check src/*.rs", "rustfmt|src/lib.rs", "rustfmt --edition 2021 src/lib.rs"},
		{"biome ci", "biome|a.js", "biome lint --write a.js"},
		{"cargo fmt --all -- --check", "rustfmt|src/lib.rs", "cargo fmt --all"},
		{"cargo run --release -- serve", "rustc|src/lib.rs", "cargo fix --release --allow-dirty --allow-no-vcs"},
		{"cargo clippy -- -D warnings", "clippy|src/lib.rs", "cargo clippy --fix --allow-dirty --allow-no-vcs -- -D warnings"},
		{"mypy .", "mypy|src/a.py", ""},
	} {
		if got, _ := narrow.Fix(record.Command{Line: c.line, Shell: "bash", Cwd: home.Work}, problem(home, c.problem)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestShips(t *testing.T) {
	home := project(t)
	for line, want := range map[string]bool{
		"pytest && git push": true, "git commit -m wip": true, "make ship": true, "mvn deploy": true, "./scripts/deploy.sh": true,
		"npm run release:beta": true, "cargo publish": true, "cargo test --release push": false, "make test": false,
		"gcc a.c && ./a.out": false, "ruff check $(git ls-files)": false, "go test ./deploy": false, "pre-commit run": false,
	} {
		if narrow.Ships(record.Command{Line: line, Shell: "bash", Cwd: home.Work}) != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func TestANameFromOutputStaysOneWord(t *testing.T) {
	home := project(t)
	rapid.Check(t, func(t *rapid.T) {
		failed := problem(home, pyTest)
		failed.Subject.Test = "test_a[" + rapid.StringOfN(rapid.RuneFrom([]rune("a '\"`$;&|()<>\\!*#~é{,}")), 0, 12, -1).Draw(t, "id") + "]"
		typed := rapid.SampledFrom([]string{"pytest -q", "make test", "./pass.sh", "make sub"}).Draw(t, "line")
		line, ok := narrow.Tests(record.Command{Line: typed, Shell: "bash", Cwd: home.Work}, []record.Location{failed})
		if !ok {
			return
		}
		calls := cmdline.Parse(line, "bash", home.Work, "").Calls
		words := calls[len(calls)-1].Words
		if last := words[len(words)-1]; len(calls) > 2 || !last.Literal || !strings.HasSuffix(last.Text, "test_a.py::"+failed.Subject.Test) {
			t.Fatalf("%s", line)
		}
	})
}
