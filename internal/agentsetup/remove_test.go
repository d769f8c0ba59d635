package agentsetup

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func removed(t *testing.T, agent func(reader) ([]Change, error), files map[string]string) (left map[string]string, notes string) {
	t.Helper()
	changes, err := agent(func(path string) (string, error) { return files[filepath.Base(path)], nil })
	if err != nil {
		t.Fatal(err)
	}
	left = map[string]string{}
	for _, change := range changes {
		notes += change.Note
		if !change.IsEmptied && change.New != "" {
			left[filepath.Base(change.Path)] = change.New
		}
	}
	return left, notes
}

func TestRemoveUndoesMerge(t *testing.T) {
	const otherHook = `{"hooks": {"PostToolUse": [{"hooks": [{"command": "fmt", "timeout": 10}]}]}}`
	for _, program := range []string{"termlsp", "/my bin/termlsp"} {
		for _, old := range []map[string]string{
			{},
			{".claude.json": "\ufeff{\r\n\t\"a\": 1\r\n}", "settings.json": otherHook},
			{".claude.json": `{"mcpServers":{"other":{"command":"o"}},"projects":{"/src/termlsp":{}}}`},
			{"config.toml": "# mine\r\nmodel = 'x'\r\n", "hooks.json": otherHook},
			{"config.toml": "[[hooks.PostToolUse]]\n[[hooks.PostToolUse.hooks]]\ncommand = 'fmt'\n\n[mcp_servers.termlsp2]\n"},
		} {
			add, remove := claudeChanges, claudeRemovals
			if old["config.toml"] != "" || len(old) == 0 && program == "termlsp" {
				add, remove = codexChanges, codexRemovals
			}
			added, err := merged(t, add, program, old)
			if got, notes := removed(t, remove, added); err != nil || !maps.Equal(got, old) || notes != "" {
				t.Errorf("%q gives %q, %q, %v", old, got, notes, err)
			}
		}
	}
}

func TestRemoveLeavesTheUsersOwnEntries(t *testing.T) {
	claude := map[string]string{
		".claude.json":  `{"mcpServers": {"termlsp": {"type": "stdio", "command": "termlsp", "args": ["mcp"], "env": {}}}}`,
		"settings.json": `{"hooks": {"PostToolUse": [{"hooks": [{"command": "termlsp hook"}]}]}}`,
	}
	if got, notes := removed(t, claudeRemovals, claude); !maps.Equal(got, claude) || strings.Count(notes, "stays") != 2 {
		t.Errorf("got %q, %q", got, notes)
	}
	codex := map[string]string{"config.toml": "[mcp_servers.termlsp]\ncommand = 'termlsp'\n"}
	if got, notes := removed(t, codexRemovals, codex); !maps.Equal(got, codex) || notes == "" {
		t.Errorf("got %q, %q", got, notes)
	}
}

func TestCodexsLaterTablesStay(t *testing.T) {
	const later = "\n# mine\n[projects.a]\ntrusted = true\n"
	added, _ := merged(t, codexChanges, "termlsp", map[string]string{"config.toml": "a = 1\n"})
	added["config.toml"] += "[mcp_servers.termlsp.env]\nA = 'b'\n" + later
	if got, _ := removed(t, codexRemovals, added); got["config.toml"] != "a = 1\n"+later {
		t.Errorf("got %q", got)
	}
}

// An agent writes its file again in a layout and an order of its own.
func TestJSONLosesOnlyTheValue(t *testing.T) {
	texts := rapid.StringMatching(`[az"\\{}\[\],: é]{0,4}`)
	others := rapid.MapOf(texts, rapid.OneOf(texts.AsAny(), rapid.SliceOf(texts).AsAny()))
	rapid.Check(t, func(t *rapid.T) {
		settings, servers := others.Draw(t, "settings"), others.Draw(t, "servers")
		unit := rapid.SampledFrom([]string{"", "\t", "  "}).Draw(t, "unit")
		if len(servers) > 0 {
			settings["servers"] = servers
		}
		want := encodeJSON(settings, "", unit)
		servers["ours"] = 1
		settings["servers"] = servers
		got, err := removeJSON(encodeJSON(settings, "", unit), []string{"servers"}, func(name string, _ any) bool { return name == "ours" })
		if strings.TrimSpace(got) != want || err != nil {
			t.Fatalf("got %s, %v; want %s", got, err, want)
		}
	})
}
