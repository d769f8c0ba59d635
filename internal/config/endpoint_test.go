package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// environment makes a getenv of "NAME=value NAME=value".
func environment(variables string) func(string) string {
	return func(name string) string {
		for variable := range strings.FieldsSeq(variables) {
			if value, ok := strings.CutPrefix(variable, name+"="); ok {
				return value
			}
		}
		return ""
	}
}

func TestEndpoint(t *testing.T) {
	const (
		bothKeys = "ANTHROPIC_API_KEY=envA OPENAI_API_KEY=envO"
		mine     = "https://mine.test/v1"
		theirs   = "https://theirs.test/v1"
		proxied  = "provider = 'openai'\nmodel = 'm'\napiKey = 'file'\nbaseUrl = '" + mine + "'\ncontextTokens = 99"
	)
	ollamaAt := func(url string) Endpoint { return Endpoint{Provider: "ollama", BaseURL: url, ContextTokens: 4096} }
	for _, c := range []struct {
		name, env, user, client string
		want                    Endpoint
		wantErr                 string
	}{
		{name: "nothing set", wantErr: "set ANTHROPIC_API_KEY or OPENAI_API_KEY, or set ai.provider"},
		{name: "Anthropic's key comes first", env: bothKeys, want: Endpoint{Provider: "anthropic", APIKey: "envA"}},
		{name: "OpenAI's key", env: "OPENAI_API_KEY=envO", want: Endpoint{Provider: "openai", APIKey: "envO"}},
		{name: "a hosted API needs a key", env: "OPENAI_API_KEY=envO", user: "provider = 'anthropic'", wantErr: "set ANTHROPIC_API_KEY or ai.apiKey"},
		{name: "ollama takes no key from the environment", env: bothKeys, user: "provider = 'ollama'",
			want: Endpoint{Provider: "ollama", ContextTokens: 4096}},
		{name: "ollama's variable", env: "OLLAMA_HOST=box", user: "provider = 'ollama'", want: ollamaAt("http://box:11434")},
		{name: "with a scheme and a path", env: "OLLAMA_HOST=https://box/llm", user: "provider = 'ollama'", want: ollamaAt("https://box/llm")},
		{name: "for every interface", env: "OLLAMA_HOST=0.0.0.0:7", user: "provider = 'ollama'", want: ollamaAt("http://127.0.0.1:7")},
		{name: "with only a port", env: "OLLAMA_HOST=:7", user: "provider = 'ollama'", want: ollamaAt("http://127.0.0.1:7")},
		{name: "with a bare IPv6 address", env: "OLLAMA_HOST=::1", user: "provider = 'ollama'", want: ollamaAt("http://[::1]:11434")},
		{name: "that is no address", env: "OLLAMA_HOST=box:port", user: "provider = 'ollama'", wantErr: "OLLAMA_HOST is no address"},
		{name: "under the file's URL", env: "OLLAMA_HOST=box", user: "provider = 'ollama'\nbaseUrl = '" + mine + "'", want: ollamaAt(mine)},
		{name: "gets no key", env: "OLLAMA_HOST=box", user: "provider = 'ollama'\napiKey = 'file'",
			want: Endpoint{Provider: "ollama", APIKey: "file", ContextTokens: 4096}},
		{name: "claude-cli takes no key or URL", env: bothKeys, user: "provider = 'claude-cli'\napiKey = 'file'\nbaseUrl = '" + mine + "'",
			want: Endpoint{Provider: "claude-cli"}},
		{name: "a local server needs no key", user: "provider = 'openai'\nbaseUrl = '" + mine + "'", want: Endpoint{Provider: "openai", BaseURL: mine}},
		{name: "the file's key beats the environment's", env: bothKeys, user: proxied, want: Endpoint{"openai", "m", mine, "file", 99, false}},
		{name: "the environment's key goes to the file's URL", env: bothKeys, user: "baseUrl = '" + mine + "'",
			want: Endpoint{Provider: "anthropic", BaseURL: mine, APIKey: "envA"}},

		{name: "the client's URL gets neither key", env: bothKeys, user: proxied, client: `"baseUrl": "` + theirs + `"`,
			want: Endpoint{"openai", "m", theirs, "", 99, true}},
		{name: "nor the environment's alone", env: bothKeys, client: `"baseUrl": "` + theirs + `"`,
			want: Endpoint{Provider: "anthropic", BaseURL: theirs, KeyWithheld: true}},
		{name: "another scheme is another origin", env: bothKeys, client: `"baseUrl": "http://api.anthropic.com"`,
			want: Endpoint{Provider: "anthropic", BaseURL: "http://api.anthropic.com", KeyWithheld: true}},
		{name: "another path is the same origin", user: proxied, client: `"baseUrl": "https://MINE.test:443/v2"`,
			want: Endpoint{"openai", "m", "https://MINE.test:443/v2", "file", 99, false}},
		{name: "a proxy's key does not go to the provider", user: proxied, client: `"baseUrl": "https://api.openai.com/v1"`, wantErr: "is not for the provider or address"},
		{name: "the client's own key goes to its URL", env: bothKeys, user: proxied, client: `"baseUrl": "` + theirs + `", "apiKey": "client"`,
			want: Endpoint{"openai", "m", theirs, "client", 99, false}},
		{name: "another provider inherits nothing", env: bothKeys, user: proxied, client: `"provider": "anthropic"`,
			want: Endpoint{Provider: "anthropic", APIKey: "envA"}},
		{name: "nor may it use the file's URL for a key", env: bothKeys, user: proxied, client: `"provider": "anthropic", "baseUrl": "` + mine + `"`,
			want: Endpoint{Provider: "anthropic", BaseURL: mine, KeyWithheld: true}},
		{name: "the same provider inherits all", user: proxied, client: `"provider": "openai"`, want: Endpoint{"openai", "m", mine, "file", 99, false}},
		{name: "a key of no named provider stays", user: "apiKey = 'file'", client: `"provider": "openai"`, wantErr: "set ai.provider"},

		{name: "a proxy in the environment", env: bothKeys + " ANTHROPIC_BASE_URL=" + theirs, wantErr: "set ai.baseUrl"},
		{name: "the provider itself in the environment", env: bothKeys + " ANTHROPIC_BASE_URL=https://api.anthropic.com/",
			want: Endpoint{Provider: "anthropic", APIKey: "envA"}},
		{name: "a proxy in the environment, and a key in the file", env: "OPENAI_BASE_URL=" + theirs, user: "provider = 'openai'\napiKey = 'file'",
			want: Endpoint{Provider: "openai", APIKey: "file"}},
		{name: "a proxy in the environment, and a URL in the file", env: bothKeys + " ANTHROPIC_BASE_URL=" + theirs, user: "baseUrl = '" + mine + "'",
			want: Endpoint{Provider: "anthropic", BaseURL: mine, APIKey: "envA"}},
		{name: "a proxy's key and the client's URL", env: bothKeys + " ANTHROPIC_BASE_URL=" + theirs, client: `"baseUrl": "https://api.anthropic.com"`,
			wantErr: "set ai.baseUrl"},

		{name: "a mistyped provider", env: bothKeys, user: "provider = 'olama'", wantErr: "config.toml:2: ai.provider"},
		{name: "a mistyped URL", env: bothKeys, client: `"baseUrl": "localhost:1"`, wantErr: "client settings: ai.baseUrl"},
		{name: "a mistyped exclusion", env: bothKeys, user: "exclude = ['(']", wantErr: "config.toml:2: ai.exclude"},
		{name: "another bad value", env: bothKeys, user: "topP = 7", want: Endpoint{Provider: "anthropic", APIKey: "envA"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, "[ai]\n"+c.user)
			f.setClient(`{"ai": {` + c.client + `}}`)
			got, err := f.For("").AI.Endpoint(environment(c.env))
			if c.wantErr != "" {
				wantNoProvider(t, err, c.wantErr)
				return
			}
			c.want.ContextTokens = cmp.Or(c.want.ContextTokens, 32000)
			if err != nil || got != c.want {
				t.Errorf("got %+v, %v; want %+v", got, err, c.want)
			}
		})
	}
}

func wantNoProvider(t *testing.T, err error, message string) {
	t.Helper()
	if !errors.Is(err, ErrNoProvider) || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v, want ErrNoProvider with %q", err, message)
	}
}

// checkStopsRequests has spoil make the user's file, and then a project's, unusable.
func checkStopsRequests(t *testing.T, message string, spoil func(path string)) {
	t.Helper()
	getenv := environment("OPENAI_API_KEY=k")
	for _, name := range []string{"config.toml", projectFileName} {
		f := newFixture(t, "")
		path := filepath.Join(f.home, name)
		spoil(path)
		f.wantCommands(f.home, 40)
		_, err := f.For(f.home).AI.Endpoint(getenv)
		wantNoProvider(t, err, name+message)
		if f.For(f.home).History.Enabled {
			t.Errorf("the history is on without %s", name)
		}
		if len(f.problems) != 1 {
			t.Errorf("reported %v", f.problems)
		}

		must(t, os.Remove(path))
		writeFile(t, path, "# mended")
		_, err = f.For(f.home).AI.Endpoint(getenv)
		must(t, err)
	}
}

func TestAFileThatCannotBeReadStopsRequests(t *testing.T) {
	checkStopsRequests(t, ":1: invalid TOML", func(path string) { writeFile(t, path, "[ai\nexclude = ['x']") })
	checkStopsRequests(t, ": cannot be read: it is not a regular file", func(path string) { must(t, os.Mkdir(path, 0o755)) })
	checkStopsRequests(t, ": cannot be read: it is larger than 256 KiB", func(path string) { writeFile(t, path, strings.Repeat("#", maxFileBytes+1)) })
}
