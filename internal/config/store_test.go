package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// fixture is a store in a home of its own, and the problems that it has reported.
type fixture struct {
	*Store
	t                       testing.TB
	home, userFile, project string
	problems                []Problem
}

func newFixture(t testing.TB, userFile string) *fixture {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	f := &fixture{t: t, home: home, userFile: filepath.Join(home, "config.toml"), project: filepath.Join(home, "app")}
	f.Store = NewStore(f.userFile, func(p Problem) { f.problems = append(f.problems, p) })
	if userFile != "" {
		writeFile(t, f.userFile, userFile)
	}
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func (f *fixture) setProject(content string) {
	writeFile(f.t, filepath.Join(f.project, projectFileName), content)
}

func (f *fixture) setClient(text string) {
	var settings map[string]any
	must(f.t, json.Unmarshal([]byte(text), &settings))
	f.SetClient(settings)
}

// wantProblems checks what was reported since its last call, with paths relative to home.
func (f *fixture) wantProblems(want ...string) {
	f.t.Helper()
	var got []string
	for _, p := range f.problems {
		p.Source = filepath.ToSlash(strings.TrimPrefix(p.Source, f.home+string(filepath.Separator)))
		got = append(got, p.String())
	}
	f.problems = nil
	if !slices.Equal(got, want) {
		f.t.Errorf("problems:\n got %q\nwant %q", got, want)
	}
}

func (f *fixture) wantCommands(dir string, want int) {
	f.t.Helper()
	if got := f.For(dir).Buffer.Commands; got != want {
		f.t.Errorf("buffer.commands in %q is %d, want %d", dir, got, want)
	}
}

func TestDefaults(t *testing.T) {
	buffer := Buffer{Commands: 40, MaxBytes: 256 << 10, MaxOutputBytes: 64 << 10}
	ai := AI{AutoHelp: true, ContextCommands: 20, MaxOutputChars: 10000, TimeoutMs: 120000}
	f := newFixture(t, "")
	for _, got := range []Settings{NewStore("", nil).For(""), f.For(f.project)} {
		if got.Buffer != buffer || !reflect.DeepEqual(got.AI, ai) {
			t.Errorf("got %+v", got)
		}
		equal(t, "diagnostics", got.Diagnostics, Diagnostics{Enabled: true})
		equal(t, "fixes", got.Fixes, Fixes{Enabled: true})
		equal(t, "shell", got.Shell, Shell{Hints: true, FixKey: "ctrl-g", NaturalLanguage: "auto"})
		equal(t, "history", got.History, History{Enabled: true, Output: "failed", MaxBytes: 256 << 20})
	}
	f.wantProblems()
}

func TestLayersOverrideKeyByKeyAndExclusionsAddUp(t *testing.T) {
	f := newFixture(t, "[buffer]\ncommands = 100\nmaxBytes = 5000\n[ai]\nmodel = 'a'\nexclude = ['u']\ntemperature = 0")
	f.setClient(`{"buffer.commands": 50, "buffer": {"maxBytes": null}, "ai": {"model": "", "exclude": ["c"]}}`)
	f.setProject("buffer.commands = 10\nai.exclude = ['p']")

	got := f.For(filepath.Join(f.project, "deep", "down"))
	if want := (Buffer{10, 5000, 64 << 10}); got.Buffer != want {
		t.Errorf("got %+v, want %+v", got.Buffer, want)
	}
	if got.AI.Model != "a" || *got.AI.Temperature != 0 || got.AI.TopP != nil || !slices.Equal(got.AI.Exclude, []string{"u", "c", "p"}) {
		t.Errorf("got %+v", got.AI)
	}
	f.wantCommands(f.home, 50)
	f.wantCommands("", 50)
	f.SetClient(nil)
	f.wantCommands("", 100)
	f.wantProblems()
}

func TestAProjectCanOnlyTighten(t *testing.T) {
	f := newFixture(t, "")
	f.setProject("[buffer]\ncommands = 41\n[ai]\nprovider = 'openai'\nbase_url = 'bad'\napiKey = 'k'\ntimeoutMs = 5")
	for range 2 {
		got := f.For(f.project)
		if got.Buffer.Commands != 40 || got.AI.TimeoutMs != 5 || got.AI.Provider+got.AI.BaseURL+got.AI.APIKey != "" || got.AI.blocker != nil {
			t.Errorf("got %+v", got)
		}
	}
	if slices.ContainsFunc(f.problems, func(p Problem) bool { return !p.Warning }) {
		t.Errorf("not all warnings: %+v", f.problems)
	}
	const refused = ": ignored: a project file cannot set this; move it to your own settings file"
	f.wantProblems(
		"app/.termlsp.toml:4: ai.provider"+refused,
		"app/.termlsp.toml:5: ai.baseUrl"+refused,
		"app/.termlsp.toml:6: ai.apiKey"+refused,
		"app/.termlsp.toml:2: buffer.commands: ignored: a project file can only lower this, and it is 40")
}

func TestEditsAreFollowedAndReportedOnce(t *testing.T) {
	f := newFixture(t, "")
	f.wantCommands("", 40)
	writeFile(t, f.userFile, "buffer.commands = 1")
	f.wantCommands("", 1)

	// Within one tick of the file system's clock, an edit leaves size and time as they were.
	info, err := os.Stat(f.userFile)
	must(t, err)
	writeFile(t, f.userFile, "buffer.commands = 2")
	must(t, os.Chtimes(f.userFile, info.ModTime(), info.ModTime()))
	f.wantCommands("", 2)

	writeFile(t, f.userFile, "buffer.commands = 3\n[ai")
	f.wantCommands("", 2)
	f.wantCommands("", 2)
	if len(f.problems) != 1 || f.problems[0].Line != 2 || f.For("").AI.blocker != nil {
		t.Errorf("a broken edit gave %v", f.problems)
	}

	must(t, os.Remove(f.userFile))
	f.wantCommands("", 40)
}

func TestAnOldFileIsReadAgainWhenItChanges(t *testing.T) {
	f := newFixture(t, "")
	for want, text := range []string{"ai.maxTokens = 0", "ai.maxTokens = 1"} {
		writeFile(t, f.userFile, text)
		when := time.Unix(int64(1e9+want), 0)
		must(t, os.Chtimes(f.userFile, when, when))
		if got := f.For("").AI.MaxTokens; got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}

func TestResentClientSettingsAreReportedOnce(t *testing.T) {
	f := newFixture(t, "")
	f.setClient(`{"ai": {"mdel": "x"}, "buffer": []}`)
	f.setClient(`{"ai": {"mdel": "x"}, "buffer": []}`)
	f.wantProblems("client settings: ai.mdel: unknown key; did you mean ai.model?")
}

func TestCallersShareNoMemory(t *testing.T) {
	f := newFixture(t, "[ai]\nexclude = ['a']\ntopP = 0.5")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			f.SetClient(map[string]any{"buffer.commands": 5})
			ai := f.For(f.project).AI
			ai.Exclude[0], *ai.TopP = "changed", 1
		})
	}
	group.Wait()
	if ai := f.For("").AI; ai.Exclude[0] != "a" || *ai.TopP != 0.5 {
		t.Errorf("got %+v", ai)
	}
}

func BenchmarkFor(b *testing.B) {
	f := newFixture(b, "[ai]\nprovider = 'ollama'\nexclude = ['a']")
	f.setProject("buffer.commands = 3")
	for _, path := range []string{f.userFile, filepath.Join(f.project, projectFileName)} {
		must(b, os.Chtimes(path, time.Unix(1e9, 0), time.Unix(1e9, 0)))
	}
	dir := filepath.Join(f.project, "src", "deep")
	for b.Loop() {
		f.For(dir)
	}
}
