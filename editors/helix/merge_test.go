package helix

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func builtin(language string) ([]string, error) {
	if servers, known := map[string][]string{"go": {"gopls"}, "c": {"clangd"}, "make": nil}[language]; known {
		return servers, nil
	}
	return nil, ErrUnknownLanguage
}

func setup(languages ...string) Setup {
	return Setup{Program: "termlsp", Languages: languages, Builtin: builtin}
}

const (
	server = "[language-server.termlsp]\ncommand = \"termlsp\"\nargs = [\"--stdio\"]\n"
	goHead = "[[language]]\nname = \"go\"\n"
	goList = server + goHead + "language-servers = "
)

// In a case, «…» is what Merge inserts.
var merges = map[string]string{
	"no file":           "«" + server + "\n" + goHead + `language-servers = ["gopls", "termlsp"]` + "\n»",
	"no last line end":  server + "# mine«\n\n" + goHead + `language-servers = ["gopls", "termlsp"]` + "\n»",
	"no list":           server + "[[language]]\n  name = 'go' # mine«\n  language-servers = [\"gopls\", \"termlsp\"]»\n[language.indent]\nname = 'x'\n",
	"own list":          goList + `["a#]"«, "termlsp"»] # ] mine`,
	"empty list":        goList + `[«"termlsp"»]`,
	"only a comment":    goList + "[«\"termlsp\"» # \"a\",\n]",
	"trailing comma":    goList + `[ "a",« "termlsp"» ]`,
	"a line each":       goList + "[\n\t'a', # one, }\n\t'b'«,» # two, }\n\t# 'c',\n«\t\"termlsp\",\n»]\n",
	"filters":           goList + `[{ name = "a", except-features = ["format"] }«, "termlsp"»]`,
	"there, filtered":   goList + `[{ name = "termlsp", only-features = ["diagnostics"] }]`,
	"name last":         server + "[[ 'language' ]]\n\"language-servers\"=['a'«, \"termlsp\"»]\nname='go'",
	"inline":            "language = [{ name = 'go'«, language-servers = [\"gopls\", \"termlsp\"]» }]\n" + server,
	"own server":        "[language-server]\ntermlsp = { command = '/opt/t' }\n" + goHead + `language-servers = ["termlsp"]`,
	"table in a string": server + "x = '''\n" + goHead + "'''\n«\n" + goHead + `language-servers = ["gopls", "termlsp"]` + "\n»",
	"other languages":   goList + "['a'«, \"termlsp\"»]\n[[language]]\nname = 'c'\n[[grammar]]\nname = 'go'\n",
}

func sides(marked string) (before, after string) {
	for i, part := range strings.Split(strings.ReplaceAll(marked, "»", "«"), "«") {
		if after += part; i%2 == 0 {
			before += part
		}
	}
	return before, after
}

func TestMerge(t *testing.T) {
	for name, marked := range merges {
		forms := []string{marked, "\ufeff" + marked}
		if name != "no file" {
			forms = append(forms, strings.ReplaceAll(marked, "\n", "\r\n"))
		}
		for _, form := range forms {
			before, want := sides(form)
			for _, text := range []string{before, want} {
				if got, err := setup("go", "go").Merge(text); got != want || err != nil {
					t.Errorf("%s: %v\nfrom %q\n got %q\nwant %q", name, err, text, got, want)
				}
			}
		}
	}
}

func TestMergeRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"\n[[language]\n":                    "line 2",
		"\xff\xfe[\x00":                      "UTF-8",
		"language-server = { a = {} }":       "safely",
		"[language]\nname = 'go'":            "safely",
		"language = [1, [2]]":                "safely",
		goHead + "language-servers = 'a'":    "safely",
		"language = [{ name = 'other' }]\n#": "safely",
	} {
		if _, err := setup("go").Merge(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := setup("golang").Merge(""); err == nil {
		t.Error("an unknown language was added")
	}
}

func TestMergeOnlyInserts(t *testing.T) {
	pieces := []string{goHead, server, "language-servers = [", "'a'", "{name='b'}", ",", "]", "]\n", "\n", "\r\n", " ", "# ], \"\n", "[language.x]\n"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
		for _, text := range []string{text, goList + "[" + text + "]"} {
			merged, err := setup().Merge(text)
			if err != nil {
				continue
			}
			rest := merged
			for _, kept := range text {
				var found bool
				if _, rest, found = strings.Cut(rest, string(kept)); !found {
					t.Fatalf("text was lost:\n%s", merged)
				}
			}
			if again, err := setup().Merge(merged); again != merged {
				t.Fatalf("a second merge gave %v:\n%s", err, again)
			}
		}
	})
}

func TestEntries(t *testing.T) {
	got, err := setup("go", "mine", "make").Entries(goHead + "auto-format = true\nlanguage-servers = ['own']\n[[language]]\nname = 'mine'\n")
	want := server + "\n" + languageTable("go", `['own', "termlsp"]`) + "\n" + languageTable("mine", `["termlsp"]`) + "\n" + languageTable("make", `["termlsp"]`)
	if got != want || err != nil {
		t.Errorf("%v:\n%s", err, got)
	}
}

func TestReadHealth(t *testing.T) {
	const head, tail = "Configured language servers:", "\nConfigured debug adapter:\n  ✓ dlv: /bin/dlv\n"
	got, err := readHealth("go", head+"\n  ✓ a: /bin/a\n  ✘ b-c: 'b' not found in $PATH"+tail)
	if !slices.Equal(got, []string{"a", "b-c"}) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, report := range []string{"", head + tail, head + "\n  ✘ 'gopls' not found in $PATH" + tail} {
		if _, err := readHealth("go", report); err == nil {
			t.Errorf("%q was understood", report)
		}
	}
}
