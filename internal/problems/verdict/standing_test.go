package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestStandingArguments(t *testing.T) {
	marks := []string{"-q", "-m", "not slow"}
	for _, c := range []struct {
		tool, file, text string
		want             []string
	}{
		{"pytest", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-q -m 'not slow'\" # quick\n", marks},
		{"pytest", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-q -m \"not slow\"'\n", marks},
		{"pytest", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-q -m \\\"not slow\\\"\"\n", marks},
		{"pytest", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"\"\"\n-q\n-m \"not slow\"\n\"\"\"\n", marks},
		{"pytest", "pyproject.toml", "[tool.pytest]\naddopts = [\n  \"-q\", # quiet\n  '-m', \"not slow\",\n]\n", marks},
		{"pytest", "pyproject.toml", "[tool.other]\naddopts = \"-x\"\n[tool.pytest]\n# addopts = \"-x\"\n", nil},
		{"pytest", "tox.ini", "[pytest]\naddopts =\n    -q\n    -m \"not slow\"\nmarkers = slow\n", marks},
		{"rspec", ".rspec", "--require helper\n--tag ~slow\n", []string{"--require", "helper", "--tag", "~slow"}},
		{"mocha", ".mocharc.json", `{"bail": true, "invert": false, "grep": "a b"}`, []string{"--bail=true", "--grep=a b"}},
		{"mocha", ".mocharc.yml", "bail: true\ninvert: False\nfgrep: a b  \n", []string{"--bail=true", "--fgrep=a b"}},
		{"mocha", ".mocharc.cjs", "module.exports = {\n  grep: 'a b',\n  ui: 'bdd',\n};\n", []string{"--grep=a b"}},
		{"mocha", "package.json", `{"jest": {"bail": true}, "mocha": {"recursive": true}}`, []string{"--recursive=true"}},
	} {
		for _, text := range []string{c.text, "\ufeff" + strings.ReplaceAll(c.text, "\n", "\r\n")} {
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, c.file), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if got := configurations[c.tool].standingArguments(dir); !slices.Equal(got, c.want) {
				t.Errorf("%s with %q: got %q, want %q", c.file, text, got, c.want)
			}
		}
	}
}
