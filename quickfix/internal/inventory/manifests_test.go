package inventory_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

func TestDeclared(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"requirements.txt", "# web\nFlask>=3\nrich[jupyter] ; os_name == 'nt'\n-e .\nown @ git+ssh://x/own\n", "Flask rich"},
		{"pyproject.toml", "[project]\nname = 'own'\nkeywords = ['web']\ndependencies = ['a>=1']\n" +
			"[project.optional-dependencies]\ntest = ['b']\n[dependency-groups]\ndev = ['c']\n", "a b c"},
		{"pyproject.toml", "[tool.poetry.group.dev.dependencies]\na = '1'\nb = {version = '1'}\nown = {path = '..'}\n", "a b"},
		{"pyproject.toml", "[tool.setuptools]\npackages = ['own']\n[tool.hatch.packages]\nmine = 'src'\n", ""},
		{"Pipfile", "[packages]\na = '*'\n[dev-packages]\nb = '*'\n[requires]\npython_version = '3'\n", "a b"},
		{"setup.py", "setup(name='own', install_requires=['a[x]>=1', \"b\"], license='MIT')", "a b"},
		{"setup.cfg", "[options]\ninstall_requires =\n    a>=1\n    b\nzip_safe = no\n", "a b"},
		{"package.json", `{"name": "own", "scripts": {"x": "y"}, "devDependencies": {"@a/b": "1"}}`, "@a/b"},
		{"Gemfile", "gem 'a', '~> 1'\n# gem 'old'\n", "a"},
		{"go.mod", "module x.org/own\nrequire (\n\tx.org/a v1.0.0\n)\nreplace x.org/b => ./b\n", "x.org/a x.org/b"},
		{"Cargo.toml", "[dependencies", ""},
	} {
		file := filepath.Join(t.TempDir(), c.file)
		if err := os.WriteFile(file, []byte(c.text), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(slices.Sorted(slices.Values(inventory.Declared(file))), " "); got != c.want {
			t.Errorf("%s with %q declares %q, want %q", c.file, c.text, got, c.want)
		}
	}
}
