package agentsetup

import (
	"encoding/json"
	"errors"
	"flag"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/sys/tomltext"
)

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

// merged returns the new texts of an agent's files, by their names, and checks that a second merge changes nothing.
func merged(t *testing.T, agent func(string, reader) ([]Change, error), program string, old map[string]string) (map[string]string, error) {
	t.Helper()
	once := func(files map[string]string) (map[string]string, error) {
		changes, err := agent(program, func(path string) (string, error) { return files[filepath.Base(path)], nil })
		texts := map[string]string{}
		for _, change := range changes {
			texts[filepath.Base(change.Path)] = change.New
		}
		return texts, err
	}
	first, err := once(old)
	if err != nil {
		return nil, err
	}
	if second, err := once(first); err != nil || !reflect.DeepEqual(first, second) {
		t.Errorf("a second merge gives %q, %v", second, err)
	}
	return first, nil
}

func TestJSONKeepsItsLayout(t *testing.T) {
	for old, want := range map[string]string{
		"":                                      "{\n  \"a\": [\n    1\n  ]\n}\n",
		"{\n}":                                  "{\n  \"a\": [\n    1\n  ]\n}",
		`{"z":1.0}`:                             `{"z":1.0,"a": [1]}`,
		"{\r\n\t\"z\": \"\\ud83d\"\r\n}\r\n":    "{\r\n\t\"z\": \"\\ud83d\",\r\n\t\"a\": [\r\n\t\t1\r\n\t]\r\n}\r\n",
		"{\n    \"a\": [],\n    \"z\": 1\n}":    "{\n    \"a\": [\n        1\n    ],\n    \"z\": 1\n}",
		"{\n  \"a\": [0],\n  \"a\" : [ 2 ]\n}":  "{\n  \"a\": [0],\n  \"a\" : [ 2,1 ]\n}",
		"{\n  \"a\": [\n    \"]\"\n  ]\n}\n\n ": "{\n  \"a\": [\n    \"]\",\n    1\n  ]\n}\n\n ",
	} {
		if got, err := addJSON(old, []string{"a", nextElement}, 1); got != want || err != nil {
			t.Errorf("%q gives %q, %v", old, got, err)
		}
	}
}

func TestJSONGainsOnlyTheValue(t *testing.T) {
	texts := rapid.StringMatching(`[a"\\{}\[\],: é]{0,4}`)
	others := rapid.MapOf(texts, rapid.OneOf(texts.AsAny(), rapid.SliceOf(texts).AsAny(), rapid.MapOf(texts, texts).AsAny()))
	rapid.Check(t, func(t *rapid.T) {
		settings, hooks := others.Draw(t, "settings"), others.Draw(t, "hooks")
		if len(hooks) > 0 {
			settings["hooks"] = hooks
		}
		old := encodeJSON(settings, "", rapid.SampledFrom([]string{"", "\t", "   "}).Draw(t, "unit"))
		got, err := addJSON(old, []string{"hooks", "Event", nextElement}, "ours")
		hooks["Event"] = []string{"ours"}
		settings["hooks"] = hooks
		var decoded any
		if err != nil || json.Unmarshal([]byte(got), &decoded) != nil || encodeJSON(decoded, "", "") != encodeJSON(settings, "", "") {
			t.Fatalf("%s gives %s, %v", old, got, err)
		}
	})
}

func TestTheUsersOwnEntriesStay(t *testing.T) {
	claude := map[string]string{
		".claude.json": `{"mcpServers": {"term": {"command": "env", "args": ["A=1", "/opt/termlsp", "mcp"]}}}`,
		"settings.json": `{"hooks": {"PostToolUse": [{"hooks": [{"command": "\"$HOME/my bin/termlsp\" hook"}]}],
			"PostToolUseFailure": [{"hooks": [{"command": "termlsp.exe", "args": ["hook"]}]}]}}`,
	}
	if got, err := merged(t, claudeChanges, "termlsp", claude); !reflect.DeepEqual(got, claude) {
		t.Errorf("got %q, %v", got, err)
	}
	codex := map[string]string{"config.toml": "mcp_servers.termlsp = { command = 'mine', enabled = false }\n" +
		"[[hooks.PostToolUse]]\nhooks = [{ command = 'termlsp hook' }]"}
	if got, err := merged(t, codexChanges, "termlsp", codex); !reflect.DeepEqual(got, codex) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestCodexsHookGoesWhereTheUsersAre(t *testing.T) {
	for old, isInline := range map[string]bool{
		"\ufeff# mine\r\nmodel = 'x'":                  false,
		"[hooks.state.one]\ntrusted_hash = 'x'\n":      false,
		"[[hooks.PostToolUse]]\nmatcher = 'Edit' # me": true,
	} {
		got, err := merged(t, codexChanges, `C:\my "bin"\renamed`, map[string]string{"config.toml": old})
		config := got["config.toml"]
		settings, _ := tomltext.Decode(strings.TrimPrefix(config, "\ufeff"))
		program := at(at(settings["mcp_servers"], serverName), "command")
		if err != nil || !strings.HasPrefix(config, old) || program != `C:\my "bin"\renamed` {
			t.Errorf("%q gives %q, %v", old, config, err)
		}
		if strings.Contains(config, " hook\"") != isInline || strings.Contains(got["hooks.json"], " hook\"") == isInline {
			t.Errorf("%q gives %q", old, got)
		}
		if strings.Contains(old, "\r") && strings.Count(config, "\r\n") != strings.Count(config, "\n") {
			t.Errorf("%q has two kinds of line end", config)
		}
	}
}

func TestABrokenFileIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"settings.json", "{\n  // mine\n}", "settings.json: line 2: invalid character '/'"},
		{"settings.json", "{\n\"a\": 1,\n}", "line 3: "},
		{"settings.json", `{"hooks": {"PostToolUseFailure": {}}}`, "hooks.PostToolUseFailure is not a list"},
		{"settings.json", "\xff\xfe{\x00}\x00", "it is not UTF-8"},
		{".claude.json", `{"mcpServers": []}`, "mcpServers is not an object"},
		{".claude.json", `{"mcpServers": {"termlsp": null}}`, "mcpServers.termlsp is null"},
		{".claude.json", "null", "it is not a JSON object"},
		{"hooks.json", `{"hooks": `, "hooks.json: line 1: unexpected end"},
		{"config.toml", "a = 1\nb =", "config.toml: line 2: "},
		{"config.toml", "mcp_servers = { a = { command = 'a' } }", "write each server as [mcp_servers.NAME]"},
	} {
		agent := codexChanges
		if c[0] == "settings.json" || c[0] == ".claude.json" {
			agent = claudeChanges
		}
		if _, err := merged(t, agent, "termlsp", map[string]string{c[0]: c[1]}); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q gives %v", c[1], err)
		}
	}
}
