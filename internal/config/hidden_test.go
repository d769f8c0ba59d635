package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// settingsAfter gives the settings of a process with only HOME, once another has used a file elsewhere.
func settingsAfter(t *testing.T, text string, variables map[string]string) Settings {
	t.Helper()
	home := t.TempDir()
	return settingsAfterIn(t, home, filepath.Join(home, "moved"), text, variables)
}

func putSettings(t *testing.T, base, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(base, "termlsp"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(base, "termlsp", "config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func settingsAfterIn(t *testing.T, home, moved, text string, variables map[string]string) Settings {
	t.Helper()
	putSettings(t, moved, text)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", moved)
	for _, name := range []string{"DIRENV_DIR", "TERMLSP_AGENT"} {
		t.Setenv(name, variables[name])
	}
	NewUserStore(nil)
	t.Setenv("XDG_CONFIG_HOME", "")
	return NewUserStore(nil).For("")
}

func TestAHiddenFileRestricts(t *testing.T) {
	const text = `
		run.enabled = false
		run.timeoutMs = 5
		policy = {confirm = "low", deny = ["make"], ask = ["ls"]}
		ai.exclude = ["^vault"]
		history = {enabled = false, output = "none", exclude = ["^pass"], maxBytes = 2000000000}
		mcp.userTerminals = false
		browser = {origins = ["localhost"], script = "deny", sensitive = ["bank.example"]}`
	path := filepath.Join(t.TempDir(), "config.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	want := NewStore(path, func(problem Problem) { t.Error(problem) }).For("")
	if got := settingsAfter(t, text, nil); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	t.Setenv("HOME", t.TempDir())
	if NewUserStore(nil).For("").Run.Forbidden {
		t.Error("it holds in another home")
	}
}

func TestAHiddenFileLoosensNothing(t *testing.T) {
	got := settingsAfter(t, `
		run = {enabled = true, passEnv = ["API_TOKEN"], timeoutMs = 9999999}
		policy.allow = ["rm"]
		history = {output = "all", maxBytes = 1048576}
		mcp.browser = true
		browser = {cookies = "allow", origins = ["example.com", "localhost", "*.localhost", "127.0.0.1", "[::1]"]}`, nil)
	if want := NewStore("", nil).For(""); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestAHiddenFileKeepsRequestsFromAnyProvider(t *testing.T) {
	settings := settingsAfter(t, "ai = {provider = 'ollama', baseUrl = 'http://127.0.0.1:1'}", nil)
	endpoint, err := settings.AI.Endpoint(func(name string) string {
		return map[string]string{"OPENAI_API_KEY": "key"}[name]
	})
	if err == nil || !strings.Contains(err.Error(), "XDG_CONFIG_HOME") {
		t.Errorf("got %+v, %v", endpoint, err)
	}
}

func TestABrokenHiddenFileMakesEveryCommandAsk(t *testing.T) {
	if settings := settingsAfter(t, "policy.deny = [", nil); settings.Policy.Confirm != "low" {
		t.Errorf("policy.confirm is %s", settings.Policy.Confirm)
	}
}

func TestAProjectsFileIsNotNoted(t *testing.T) {
	for _, name := range []string{"DIRENV_DIR", "TERMLSP_AGENT"} {
		if settingsAfter(t, "run.enabled = false", map[string]string{name: "set"}).Run.Forbidden {
			t.Errorf("with %s set, a file holds for later processes", name)
		}
	}
}

func TestWhereAFileIsNoted(t *testing.T) {
	for _, c := range []struct {
		moved, repository, cwd string
		noted                  bool
	}{
		{"home/project/.config", "home/project", "home/project", false},
		{"elsewhere/.config", "unrelated", "unrelated", false},
		{"home/dotfiles/config", "home", "home", true},
		{"home/dotfiles/config", "home/dotfiles", "home", true},
		{"home/config", "home/config", "home/config", true},
	} {
		top := t.TempDir()
		if err := os.MkdirAll(filepath.Join(top, c.repository, ".git"), 0o700); err != nil {
			t.Fatal(err)
		}
		t.Chdir(filepath.Join(top, c.cwd))
		later := settingsAfterIn(t, filepath.Join(top, "home"), filepath.Join(top, c.moved), "run.enabled = false", nil)
		if later.Run.Forbidden != c.noted {
			t.Errorf("%+v: it holds for later processes: %v", c, later.Run.Forbidden)
		}
	}
}

func TestAVariableThatLeadsToNoFileHidesNothing(t *testing.T) {
	home := t.TempDir()
	sandbox := filepath.Join(home, ".var", "app", "client", "config")
	putSettings(t, filepath.Join(home, ".config"), "run.enabled = false")
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", sandbox)
	if !NewUserStore(nil).For("").Run.Forbidden {
		t.Error("the usual file does not restrict")
	}
	putSettings(t, sandbox, "")
	if NewUserStore(nil).For("").Run.Forbidden {
		t.Error("the usual file restricts although the variable leads to another")
	}
}
