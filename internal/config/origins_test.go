package config

import (
	"os"
	"path/filepath"
	"testing"
)

func browserWith(t *testing.T, user, project string, client map[string]any) (Browser, []Problem) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{"config.toml": user, projectFileName: project} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("[browser]\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var problems []Problem
	store := NewStore(filepath.Join(dir, "config.toml"), func(p Problem) { problems = append(problems, p) })
	store.SetClient(client)
	return store.For(dir).Browser, problems
}

func TestOrigins(t *testing.T) {
	defaults, _ := browserWith(t, "", "", nil)
	own, problems := browserWith(t, `origins = ["HTTPS://Example.com/", "*.dev.test", "localhost:3000"]`, "", nil)
	if problems != nil {
		t.Fatal(problems)
	}
	for origin, want := range map[string][2]bool{
		"http://localhost:3000": {true, true}, "http://localhost:3001": {true, false}, "https://[::1]:8": {true, false}, "http://a.localhost": {true, false},
		"http://localhost.example.com": {}, "http://notlocalhost": {}, "http://127.0.0.1.example.com": {}, "": {},
		"https://example.com": {false, true}, "https://example.com.": {false, true}, "http://example.com": {}, "https://www.example.com": {},
		"http://a.b.dev.test:1": {false, true}, "http://baddev.test": {},
	} {
		if got := [2]bool{defaults.Allows(origin), own.Allows(origin)}; got != want {
			t.Errorf("%q: got %v, want %v", origin, got, want)
		}
	}
}

func TestOnlyTheUserLoosensTheBrowser(t *testing.T) {
	const loose = "script = 'allow'\norigins = ['example.com']\npath = 'sh'\naddress = '127.0.0.1:1'\nchange = 'deny'\nsensitive = ['localhost:1']"
	b, _ := browserWith(t, "", loose, map[string]any{"browser.cookies": "allow", "browser.path": "sh"})
	if b.Script != Ask || b.Cookies != Ask || b.Allows("https://example.com") || b.Path+b.Address != "" || b.Change != Deny || !b.IsSensitive("http://localhost:1") {
		t.Errorf("got %+v", b)
	}
}

func TestABadBrowserSettingMakesEveryActionAsk(t *testing.T) {
	for _, bad := range []string{"change = 'denied'", "sensitive = ['bank.test/login']", "address = 'example.com:9222'", "origins = ['*']", "read = "} {
		if b, problems := browserWith(t, bad, "", nil); len(problems) == 0 || b.Read != Ask || b.Change != Ask || b.Address != "" {
			t.Errorf("%s: got %+v, %v", bad, b, problems)
		}
	}
}
