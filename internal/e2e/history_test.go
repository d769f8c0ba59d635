package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

const historyFile = "~/.local/state/termlsp/history.db"

func homeWithHistory(t *testing.T) *testenv.Home {
	home, start := testenv.NewHome(t), time.Now()
	store := history.Open(home.Path(historyFile), func(err error) { t.Error(err) })
	defer store.Close(testTimeout)
	for _, c := range []record.Command{
		{ID: "aa-1", Line: "echo remember-me", Cwd: home.Work, ExitCode: new(0)},
		{ID: "aa-2", Line: "git push --force", Cwd: home.Path("~/other"), ExitCode: new(1), Output: "rejected\nby the remote", ByAgent: true},
		{ID: "bb-1", Line: "echo \x1b]0;title\a\u202e\nmore", Cwd: "/\x1b[2J", Host: "\u009b", Output: "\x1b[31mred\r"},
	} {
		c.StartedAt, c.EndedAt = start, start.Add(1500*time.Millisecond)
		store.Add(func() (history.Entry, bool, bool) { return history.Entry{Command: c, Branch: "topic"}, true, true }, 0)
	}
	return home
}

func historyIDs(t *testing.T, home *testenv.Home, args ...string) string {
	t.Helper()
	var ids []string
	got := cli(t, home, "", append([]string{"history", "--json"}, args...)...)
	for _, c := range decode[struct{ Commands []wire.Command }](t, []byte(got.stdout)).Commands {
		ids = append(ids, c.ID)
	}
	return strings.Join(ids, " ")
}

func TestHistoryCommandSearches(t *testing.T) {
	t.Parallel()
	home := homeWithHistory(t)
	for args, want := range map[string]string{
		"": "bb-1 aa-2 aa-1", "remember": "aa-1", "remote git": "aa-2", "-- --force": "aa-2", "-- clear": "", "git clear": "",
		"--failed": "aa-2", "--here": "aa-1", "--limit 1 echo": "bb-1",
	} {
		same(t, args, historyIDs(t, home, strings.Fields(args)...), want)
	}
	holds(t, cli(t, home, "", "history", "--json", "push").stdout, `"origin":"agent"`, `"gitBranch":"topic"`, `"durationMs":1500`)
	same(t, "a bad limit", cli(t, home, "", "history", "--limit", "0").code, 2)
}

func TestHistoryCommandForPeople(t *testing.T) {
	t.Parallel()
	home := homeWithHistory(t)
	table, hostile := cli(t, home, "", "history").stdout, cli(t, home, "", "history", "show", "b").stdout
	holds(t, table, "COMMAND\naa-1", "1.5 s", "~/other", "git push --force\n", " ↵ more\n")
	holds(t, hostile, "red")
	lacks(t, table+hostile, "\x1b", "\a", "\r", "\u009b", "\u202e")
	holds(t, cli(t, home, "", "history", "show", "aa-2").stdout, "git push --force\n", "topic", "an agent", "rejected\nby the remote\n")
	holds(t, cli(t, home, "", "history", "show", "aa").stderr, "several ids")
	holds(t, cli(t, home, "", "history", "show", "zz").stderr, "no such command")
	holds(t, cli(t, home, "", "history", "show").stderr, "give one id")
}

func TestHistoryCommandClears(t *testing.T) {
	t.Parallel()
	home := homeWithHistory(t)
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	answer := func(reply string) int {
		asked := strings.Count(s.text(), "[y/N]")
		defer s.awaitPrompt()
		return *s.finishing(func() {
			s.write("HOME=" + home.Dir + " " + binary + " history clear\r")
			until(t, "question", func() bool { return strings.Count(s.text(), "[y/N]") > asked })
			s.write(reply + "\r")
		}).ExitCode
	}
	same(t, "declined", []any{answer(""), historyIDs(t, home)}, []any{1, "bb-1 aa-2 aa-1"})
	same(t, "agreed", []any{answer("y"), historyIDs(t, home)}, []any{0, ""})

	home = homeWithHistory(t)
	same(t, "with no terminal", cli(t, home, "", "history", "clear").code, 0)
	lacks(t, home.Read(historyFile), "remember", "rejected")
}

func TestHistoryCommandWithoutAUsableFile(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	same(t, "no file", cli(t, home, "", "history", "--json"), outcome{0, `{"commands":[]}` + "\n", ""})
	path := home.Put(historyFile, "this is no database")
	for _, args := range [][]string{{"history"}, {"history", "clear"}} {
		got := cli(t, home, "", args...)
		same(t, "exit code", got.code, 2)
		holds(t, got.stderr, path, "corrupt", "move it away")
	}
	same(t, "the file", home.Read(historyFile), "this is no database")
}

func TestHistoryCommandDeletes(t *testing.T) {
	t.Parallel()
	home := homeWithHistory(t)
	for ids, complaint := range map[string]string{"aa-1 zz": "no such command", "aa": "several ids", "": "give the ids"} {
		got := cli(t, home, "", append([]string{"history", "delete"}, strings.Fields(ids)...)...)
		holds(t, got.stderr, complaint)
		same(t, "what is left", historyIDs(t, home), "bb-1 aa-2 aa-1")
	}
	same(t, "two, and one of them twice", cli(t, home, "", "history", "delete", "aa-2", "b", "aa-2"), outcome{0, "", "Removed 2 commands.\n"})
	same(t, "what is left", historyIDs(t, home, "remember"), "aa-1")
	lacks(t, stored(home), "push --force", "by the remote")
}
