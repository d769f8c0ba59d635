package helix

import (
	"strings"
	"testing"
)

func TestRemoveUndoesMerge(t *testing.T) {
	// These keep a line end or a comma that Merge had to add, or held termlsp before.
	different := map[string]string{
		"no last line end": "# mine\n",
		"trailing comma":   goHead + `language-servers = [ "a" ]`,
		"a line each":      goHead + "language-servers = [\n\t'a', # one, }\n\t'b', # two, }\n\t# 'c',\n]\n",
		"own server":       "[language-server]\ntermlsp = { command = '/opt/t' }\n" + goHead + "language-servers = []",
	}
	for name, marked := range merges {
		before, after := sides(marked)
		want, isDifferent := different[name]
		if !isDifferent {
			want = strings.Replace(before, server, "", 1)
		}
		if name == "table in a string" { // The string is in termlsp's table.
			want = ""
		}
		for _, saved := range []func(string) string{
			func(text string) string { return text },
			func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		} {
			if got, err := setup("go").Remove(saved(after)); got != saved(want) || err != nil {
				t.Errorf("%s: got %q, %v\nwant %q", name, got, err, saved(want))
			}
		}
	}
}

func TestRemoveKeepsWhatWasAddedSince(t *testing.T) {
	const list = "language-servers = "
	for old, want := range map[string]string{
		goHead + list + `["termlsp", "gopls", "a"]`:                        goHead + list + `["gopls", "a"]`,
		goHead + list + `["gopls", "termlsp"]` + "\nauto-format = true\n":  goHead + "auto-format = true\n",
		goHead + list + `["gopls", "termlsp"] # why` + "\n":                goHead + "# why\n",
		goHead + list + `["gopls", "termlsp"]` + "\n[language.indent]\n":   goHead + "[language.indent]\n",
		"[[language]]\nname = 'mine'\n" + list + `['termlsp']` + "\n#\n\n": "[[language]]\nname = 'mine'\n" + list + "[]\n#\n\n",
	} {
		if got, err := setup().Remove(old); got != want || err != nil {
			t.Errorf("%q gives %q, %v", old, got, err)
		}
	}
}
