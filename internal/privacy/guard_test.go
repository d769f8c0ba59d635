package privacy

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/record"
)

func newGuard(t *testing.T, settings string) (*Guard, *testenv.Home) {
	home := testenv.NewHome(t)
	home.Enter()
	store := config.NewStore(home.Put("~/config.toml", settings), func(problem config.Problem) { t.Error(problem) })
	return New(&Secrets{}, store, func() string { return home.Work }), home
}

func TestWhoMaySeeACommand(t *testing.T) {
	audiences := []struct {
		letter string
		Audience
	}{{"M", Model}, {"E", Explainer}, {"A", Agent}, {"H", History}, {"P", Page}}
	for name, c := range map[string]struct {
		command  record.Command
		settings string
		project  string
		want     string
	}{
		"an ordinary one":    {command: record.Command{Line: "make"}, want: "MEAHP"},
		"a leading space":    {command: record.Command{Line: " make"}},
		"a private mode":     {command: record.Command{Line: "make", Incognito: true}},
		"an ignored line":    {command: record.Command{Line: "ls", Ignored: true}, want: "MEAP"},
		"an unknown line":    {command: record.Command{Line: "Tr0ub4dor", Unknown: true}, want: "E"},
		"unknown and hidden": {command: record.Command{Line: " Tr0ub4dor", Unknown: true}},
		"ai.exclude":         {command: record.Command{Line: "vault read"}, settings: `ai.exclude = ["^vault"]`, want: "HP"},
		"history.exclude":    {command: record.Command{Line: "vault read"}, settings: `history.exclude = ["^vault"]`, want: "MEAP"},
		"no history":         {command: record.Command{Line: "make"}, settings: `history.enabled = false`, want: "MEAP"},
		"a directory that it moved to": {
			command:  record.Command{Line: "cd /srv/keys && cat a", EndCwd: "/srv/keys"},
			settings: "ai.exclude = [\"/srv/keys\"]\nhistory.exclude = [\"/srv/keys\"]", want: "P",
		},
		"a remote one under the project's settings": {
			command: record.Command{Line: "vault read", Host: "far", Cwd: "/far"},
			project: "ai.exclude = [\"^vault\"]\nhistory.enabled = false", want: "P",
		},
		"unshared terminals": {command: record.Command{Line: "make"}, settings: `mcp.userTerminals = false`, want: "MEHP"},
		"an agent's own":     {command: record.Command{Line: "make", ByAgent: true}, settings: `mcp.userTerminals = false`, want: "MEAHP"},
	} {
		guard, home := newGuard(t, c.settings)
		home.Put(".termlsp.toml", c.project)
		if c.command.Cwd == "" {
			c.command.Cwd = home.Work
		}
		var got strings.Builder
		for _, audience := range audiences {
			released, err := guard.Release(c.command, audience.Audience)
			if err == nil {
				got.WriteString(audience.letter)
			} else if released != (record.Command{}) || strings.Contains(err.Error(), strings.TrimSpace(c.command.Line)) {
				t.Errorf("%s: a refusal gives away %+v, or %q", name, released, err)
			}
		}
		if got.String() != c.want {
			t.Errorf("%s: seen by %q, want %q", name, got.String(), c.want)
		}
	}
}

func TestOutputThatQuotesOtherCommandsStaysBehind(t *testing.T) {
	guard, home := newGuard(t, "")
	for line, kept := range map[string]bool{
		"history": false, "history | grep ssh": false, "cd; fc -ln 1": false, "termlsp explain": false, "~/go/bin/termlsp history": false,
		"tail ~/.zsh_history": false, "cat $HISTFILE": false, "Get-History": false, "bash": false, "/bin/zsh -l": false,
		"ash": false, "/bin/mksh -l": false, "pwsh-preview": false, "cmd": false,
		"bash build.sh": true, "ssh far": true,
		"git log -- history": true, "go test ./internal/history": true, "helm history shop": true, "termlsp run make": true,
	} {
		released, _ := guard.Release(record.Command{Line: line, Cwd: home.Work, Output: "text"}, Agent)
		if (released.Output != "") != kept {
			t.Errorf("%q gives the output %q", line, released.Output)
		}
	}
	ssh := record.Command{Line: "ssh far", Cwd: home.Work, Output: "$  a private line", HasNested: true}
	if released, _ := guard.Release(ssh, History); released.Output != "" || released.Line != ssh.Line {
		t.Errorf("got %+v", released)
	}
}

func TestALinesSecretIsMaskedInLaterOutput(t *testing.T) {
	guard, home := newGuard(t, "")
	guard.Observe(record.Command{Line: "mysql -u app -p" + secret, Cwd: home.Work})
	if got := guard.Mask("denied: " + secret); got != "denied: [REDACTED]" {
		t.Errorf("got %q", got)
	}
}

func TestALineThatWasTypedAheadIsMasked(t *testing.T) {
	guard, _ := newGuard(t, "")
	got := guard.Masked(record.Command{Line: "sudo make", Output: "blue horse\ncc a.c\nno blue horse here", TypedAhead: "blue horse\n"})
	if got.Output != "[REDACTED]\ncc a.c\nno blue horse here" || got.TypedAhead != "" {
		t.Errorf("got %+v", got)
	}
}

func TestAPasswordThatIsTheProjectsName(t *testing.T) {
	guard, home := newGuard(t, "")
	home.Put("shopapp/shopapp.c", "")
	home.Put("shopapp/shop2024/notes", "")
	dir := home.Path("shopapp")
	guard.Observe(record.Command{Line: "POSTGRES_PASSWORD=shopapp DB_PASSWORD=shop2024 true", Cwd: dir})
	for text, want := range map[string]string{
		"cc shopapp.c": "", "cd ../shopapp": "", "cd shop2024": "", dir + "/shopapp.c:3: error": "",
		"POSTGRES_PASSWORD=shopapp true": "POSTGRES_PASSWORD=[REDACTED] true",
	} {
		if want == "" {
			want = text
		}
		released, _ := guard.Release(record.Command{Line: text, Cwd: dir}, Agent)
		if released.Line != want || released.Cwd != dir {
			t.Errorf("%q became %q in %s", text, released.Line, released.Cwd)
		}
	}
}

func TestTheProvidersKeyIsMasked(t *testing.T) {
	guard, _ := newGuard(t, `ai.apiKey = "`+secret+`"`)
	if got := guard.Mask("401 for " + secret); strings.Contains(got, secret) {
		t.Errorf("got %q", got)
	}
}

func TestScrubReachesEveryString(t *testing.T) {
	type inner struct{ Texts []string }
	type status string
	guard, _ := newGuard(t, "")
	guard.Secrets.AddSeen(secret)
	value := struct {
		RequestID string
		Status    status
		Inner     []*inner
		Absent    *inner
		When      time.Time
	}{secret, secret, []*inner{{[]string{"a", "b " + secret}}}, nil, time.Now()}
	guard.Scrub(&value)
	if value.RequestID != secret || value.Status != mask || value.Inner[0].Texts[1] != "b "+mask {
		t.Errorf("got %+v with %q", value, value.Inner[0].Texts)
	}
	defer func() {
		if recover() == nil {
			t.Error("a map was passed on unmasked")
		}
	}()
	guard.Scrub(&struct{ Fields map[string]string }{})
}

func TestTheLogMasksWhatIsLearntLater(t *testing.T) {
	var text bytes.Buffer
	log := slog.New(LogHandler(slog.NewTextHandler(&text, nil))).WithGroup("g").With("shell", "zsh")
	Process().AddSeen("late9secret4value")
	log.Warn("refused late9secret4value", "why", "late9secret4value")
	if got := text.String(); strings.Contains(got, "late9") || !strings.Contains(got, "g.shell=zsh") {
		t.Errorf("got %q", got)
	}
}
