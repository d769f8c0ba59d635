package config

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestSpellingsAndEncodings(t *testing.T) {
	const plain = "[buffer]\nmaxBytes = 2048\n[ai]\nprovider = 'claude-cli'\nexclude = ['é']\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, err := unicode.UTF16(order, bom).NewEncoder().String(plain)
		must(t, err)
		return text
	}
	for name, text := range map[string]string{
		"BOM":           "\ufeff" + plain,
		"two BOMs":      "\ufeff\ufeff" + plain,
		"CRLF":          strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16LE":      utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":      utf16(unicode.BigEndian, unicode.UseBOM),
		"snake, dotted": "buffer.max_bytes = 2_048\nai.provider = 'claude_cli'\nai.exclude = 'é'",
		"kebab, inline": "buffer = { max-bytes = 2048.0 }\nai = { provider = ' Claude-CLI ', exclude = ['é', ''] }",
		"case, quoted":  "[BUFFER]\nMAX_BYTES = '2048'\n[Ai]\nProvider = 'claude-cli'\nExclude = ['é']",
	} {
		f := newFixture(t, text)
		if got := f.For(""); got.Buffer.MaxBytes != 2048 || got.AI.Provider != "claude-cli" || fmt.Sprint(got.AI.Exclude) != "[é]" {
			t.Errorf("%s: got %+v", name, got)
		}
		f.wantProblems()
	}
}

func TestAnotherEncodingIsNamedAndFailsClosed(t *testing.T) {
	for name, other := range map[string]encoding.Encoding{
		"UTF-16LE with no mark": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE with no mark": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-32LE":              utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
		"UTF-32BE":              utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		"Windows-1252":          charmap.Windows1252,
	} {
		for _, start := range []string{"", "\r\n", "# é\n"} {
			text, err := other.NewEncoder().String(start + "[ai]\nexclude = ['é']\n")
			must(t, err)
			user, project := newFixture(t, text), newFixture(t, "")
			project.setProject(text)
			for _, f := range []*fixture{user, project} {
				got := f.For(f.project)
				if got.AI.blocker == nil || got.History.Enabled || got.Policy.Confirm != "low" {
					t.Errorf("%s after %q does not fail closed: %+v", name, start, got)
				}
				if len(f.problems) != 1 || !strings.Contains(f.problems[0].Message, "save the file as UTF-8") {
					t.Errorf("%s after %q: got %v", name, start, f.problems)
				}
			}
		}
	}
}

func TestABadEntryIsNamedAndCostsOnlyItself(t *testing.T) {
	const whole = "must be a whole number from 0 to 1000000"
	for text, want := range map[string]string{
		"[ai]\nmdel = 'x'":                     "3: ai.mdel: unknown key; did you mean ai.model?",
		"api_key = 'x'":                        "2: api_key: unknown key; did you mean ai.apiKey?",
		"[ia]\n\nmodel = 'x'":                  "4: ia.model: unknown key; did you mean ai.model?",
		`"ai.model\u001b" = 1`:                 "2: ai.model\ufffd: unknown key; did you mean ai.model?",
		"ai = 'openai'":                        "2: ai: must be a table of keys, such as [ai]",
		"[[ai]]\nmodel = 'x'":                  "2: ai: must be a table of keys, such as [ai]",
		"ai.maxTokens = -1":                    "2: ai.maxTokens: " + whole,
		"ai.maxTokens = 1.5":                   "2: ai.maxTokens: " + whole,
		"ai.maxTokens = '10.000'":              "2: ai.maxTokens: " + whole,
		"ai = {\n maxTokens = true }":          "3: ai.maxTokens: " + whole,
		"ai.topP = nan":                        "2: ai.topP: must be a number from 0 to 1, such as 0.5",
		"ai.model = 4":                         "2: ai.model: must be a string, in quotes",
		"ai.provider = 'olama'":                "2: ai.provider: must be one of anthropic, openai, ollama, claude-cli; did you mean ollama?",
		"ai.baseUrl = 'localhost:8080'":        "2: ai.baseUrl: must be a URL that starts with http:// or https://",
		"ai.apiKey = '$MY_KEY'":                "2: ai.apiKey: must be the key itself: variables are not expanded",
		"ai.exclude = ['(']":                   "2: ai.exclude: entry 1 is not a valid RE2 pattern: missing closing )",
		"ai.exclude = ['$HOME/x']":             "2: ai.exclude: entry 1 is not expanded: start it with ~/ or write the whole path",
		"ai.exclude = ['/a/*/b']":              "2: ai.exclude: entry 1 is a directory, which takes no wildcards: all below it is excluded anyway",
		"[ai]\nmaxTokens = 1\nmax_tokens = 2":  "4: ai.maxTokens: is set twice, as ai.maxTokens and as ai.max_tokens; keep one",
		"[ai]\nmodel = 'a'\n[AI]\nmodel = 'b'": "5: ai.model: is set twice, as ai.model and as AI.model; keep one",
	} {
		f := newFixture(t, "buffer.commands = 7\n"+text)
		got := f.For("")
		got.AI.blocker = nil
		if got.Buffer.Commands != 7 || !reflect.DeepEqual(got.AI, NewStore("", nil).For("").AI) {
			t.Errorf("%q: got %+v", text, got)
		}
		f.wantProblems("config.toml:" + want)
	}
}

func TestBrokenSyntaxNamesTheLineAndTheKey(t *testing.T) {
	for line, want := range map[string]struct{ key, advice string }{
		"model = sonnet":         {"ai.model", "text needs quotes"},
		"model = “sonnet”":       {"ai.model", "use straight quotes"},
		`exclude = ["C:\Users"]`: {"ai.exclude", "'single quotes'"},
		"model\u00a0= 'x'":       {"ai.model", "non-breaking"},
		"model = 'caf\xe9'":      {"ai.model", "save the file as UTF-8"},
		"```":                    {"", "Markdown fence"},
		"topP = 0.2":             {"ai.topP", "already defined"},
	} {
		f := newFixture(t, "[ai]\ntopP = 0.1\n"+line+"\n")
		f.For("")
		if len(f.problems) != 1 || f.problems[0].Line != 3 || f.problems[0].Key != want.key || !strings.Contains(f.problems[0].Message, want.advice) {
			t.Errorf("%s: got %v", line, f.problems)
		}
	}
}

func TestNoProblemHoldsTheKey(t *testing.T) {
	const secret = "98765432109876543210987"
	for _, form := range []string{
		"apiKey = §", "apiKey = x§", "apiKey = §e999", "apiKey = '§", `apiKey = "§\q"`, "apiKey = ['§']", "apiKey = '§é'",
		"apiKey = {§ = 1}", "apiKey '§'", "apiKey: §", "apiKye = '§'", "provider = '§'", "baseUrl = '§'", "apiKey = '§'\napi_key = '§'",
	} {
		f := newFixture(t, "[ai]\n"+strings.ReplaceAll(form, "§", secret))
		f.For("")
		if got := fmt.Sprint(f.problems); len(f.problems) != 1 || strings.Contains(got, secret[:8]) {
			t.Errorf("%s: got %s", form, got)
		}
	}
}

func TestProblemsAreLimited(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "key%d = 1\n", i)
	}
	f := newFixture(t, text.String()+"ai.exclude = 1")
	if f.For("").AI.blocker == nil || len(f.problems) != maxProblems+1 {
		t.Errorf("%d problems, and the last did not stop requests", len(f.problems))
	}
}

func TestBooleansEnumsAndListsOfAnyDeclaration(t *testing.T) {
	type history struct {
		Enabled bool     `default:"true" project:"lower"`
		Output  string   `default:"failed" enum:"none,failed,all" project:"lower"`
		Ignore  []string `default:"a,b"`
	}
	var got struct{ History history }
	keys, root := keysOf(reflect.TypeOf(got)), reflect.ValueOf(&got).Elem()
	layerOf := func(values object) *layer { return new(keys.decode(document{tree: object{"history": values}})) }
	check := func(refused []Problem, wantRefused int, want history) {
		t.Helper()
		if len(refused) != wantRefused || !reflect.DeepEqual(got.History, want) {
			t.Errorf("got %+v and %v, want %+v", got.History, refused, want)
		}
	}

	keys.defaults(root)
	check(layerOf(object{"enabled": 2}).problems, 1, history{true, "failed", []string{"a", "b"}})
	layerOf(object{"ignore": []any{"c"}}).apply(root)
	check(layerOf(object{"enabled": "False", "output": "none"}).tighten(root), 0, history{false, "none", []string{"c"}})
	check(layerOf(object{"enabled": true, "output": "all"}).tighten(root), 2, history{false, "none", []string{"c"}})
}

func FuzzFile(f *testing.F) {
	f.Add("[ai]\nmodel = 'x'\nexclude = ['./a', '(']\n[buffer]\ncommands = 3")
	f.Add("ai = { a.b = [{ c = 1 }], topP = 1979-05-27 }\n[[x.y]]\n\xff\xfe")
	f.Fuzz(func(t *testing.T, content string) {
		project := file{path: "p", projectDir: "/app"}
		project.load([]byte(content))
		for _, a := range project.current().values {
			if a.key.project == "" {
				t.Errorf("a project set %s", a.key.name)
			}
		}
	})
}
