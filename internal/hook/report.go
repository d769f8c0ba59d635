package hook

import (
	"log/slog"
	"path/filepath"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
)

// editorTimeout is how long the editors have to take a command. One that is stopped or busy finds the problems in
// the journal later.
const editorTimeout = 100 * time.Millisecond

// report plays a command in a terminal that lasts only for that.
func report(command finished) error {
	a := app.New(app.Options{
		Role:     app.Owner,
		Settings: config.NewUserStore(func(problem config.Problem) { warn(problem.String()) }),
		Warn:     warn,
	})
	defer a.Close()
	const cols, rows = 200, 50
	options := terminal.Options{
		ID: terminal.NewID(), Name: command.agent, Agent: true, Cwd: command.Cwd, Cols: cols, Rows: rows,
	}
	f := &follower{Source: link.NewSource(a.Guard, options.ID, 0), project: command.project}
	a.Core.Follow(func(t *terminal.Local) analysis.Follower {
		f.terminal = t
		return f
	})
	t, _, err := a.Core.Observe(options)
	if err != nil {
		return err
	}
	command.Incognito = privacy.RunsPrivately()
	t.Local.Replay(command.Command)
	t.Analysis.Drain(time.Hour) // The caller has a limit for the whole.
	f.finish()
	return nil
}

func warn(message string) { slog.Warn("termlsp hook: " + message) }

// follower calls the editors only if the command gives or clears a problem, which most of an agent's do not.
type follower struct {
	*link.Source
	terminal *terminal.Local
	project  string
}

// Analysed is part of analysis.Follower.
func (f *follower) Analysed(news record.Analysis) {
	if len(news.Locations)+len(news.Verdict) > 0 {
		f.Start(f.terminal)
		f.Source.Analysed(news)
	}
}

// Workspaces is part of analysis.Follower. No editor has been asked yet, so the agent's project stands in.
func (f *follower) Workspaces(string) []string {
	if !filepath.IsAbs(f.project) {
		return nil
	}
	return []string{f.project}
}

func (f *follower) finish() {
	done := make(chan struct{})
	go func() {
		f.Close(nil)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(timeouts.Limit(editorTimeout)):
	}
}
