package assist

import (
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/changes"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// This file remembers how the project was when each check last passed, to tell a model what has changed since.

const (
	maxPasses  = 6
	gitTimeout = 5 * time.Second
)

// pass is a check that has passed.
type pass struct {
	record.Command
	checks   []record.Check
	taken    chan struct{} // is closed once baseline is set
	baseline *changes.Baseline
}

type passes struct {
	mu     sync.Mutex
	recent []*pass    // oldest first
	taking sync.Mutex // keeps a quick series of passes from running git side by side
}

// Analysed is part of analysis.Observer. Without a model it does nothing, so nobody else pays for it.
func (a *Assistant) Analysed(news record.Analysis, hasCleared bool) {
	command := news.Command
	hasPassed := command.Succeeded() && (hasCleared || slices.ContainsFunc(news.Verdict, record.Check.IsOfTool))
	if !hasPassed || problems.HasErrors(news.Locations) || command.Host != "" || command.IsLog() || !a.HasModel(command) {
		return
	}
	command.Output = ""
	p := &pass{Command: command, checks: news.Verdict, taken: make(chan struct{})}
	a.passes.mu.Lock()
	defer a.passes.mu.Unlock()
	recent := slices.DeleteFunc(a.passes.recent, func(old *pass) bool { return old.Repeats(command) })
	recent = append(recent, p)
	a.passes.recent = recent[max(0, len(recent)-maxPasses):]
	go panics.Recover(func() {
		defer close(p.taken)
		ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(gitTimeout))
		defer cancel()
		a.passes.taking.Lock()
		defer a.passes.taking.Unlock()
		p.baseline = changes.Take(ctx, command.Cwd, command.EndedAt)
	})
}

// Closed is part of analysis.Observer.
func (*Assistant) Closed(string) {}

// lastPass returns the newest run, before a failure, that had its line or would have found its first problem.
func (a *Assistant) lastPass(failure record.Command, problem record.Location) *pass {
	a.passes.mu.Lock()
	recent := slices.Clone(a.passes.recent)
	a.passes.mu.Unlock()
	var judge verdict.Judge
	covers := func(check record.Check) bool { return judge.Covers(check, problem) }
	for _, p := range slices.Backward(recent) {
		if p.EndedAt.Before(failure.StartedAt) && (p.Repeats(failure) || slices.ContainsFunc(p.checks, covers)) {
			return p
		}
	}
	return nil
}

// lockFiles are long, and say nothing that their manifests do not.
var lockFiles = []string{"package-lock.json", "pnpm-lock.yaml", "go.sum"}

var sourceFile = lazy.Regexp(`\.(?:[ch](?:pp|xx)?|cc|hh|go|rs|pyi?|[cm]?[jt]sx?|vue|svelte|` +
	`rb|java|kt|cs|swift|php|exs?|lua|zig)$`)

// isIgnored reports whether a file is kept out of the repository, as one with local secrets often is.
func isIgnored(path string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(gitTimeout))
	defer cancel()
	return changes.IsIgnored(ctx, path)
}

// changesBefore describes what has changed since a failure's check last passed. If that is not known, it takes the
// last commit. A command with no problems gets none, since its failure is hardly the source's.
func (a *Assistant) changesBefore(failure record.Command, found []record.Location) []prompt.Section {
	if len(found) == 0 || failure.Host != "" || failure.IsLog() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(gitTimeout))
	defer cancel()
	var baseline *changes.Baseline
	since := "since this check last passed"
	if p := a.lastPass(failure, found[0]); p != nil {
		<-p.taken
		baseline = p.baseline
	}
	if baseline == nil {
		baseline = changes.Committed(ctx, failure.Cwd)
		since = "since the last commit"
	}
	if baseline == nil {
		return nil
	}
	folders := a.Workspace.Folders()
	files := baseline.Since(ctx, func(path string) bool {
		isLockFile := filepath.Ext(path) == ".lock" || slices.Contains(lockFiles, filepath.Base(path))
		return !isLockFile && (len(folders) == 0 || folders.Holds(path)) && a.MaySend(path) == nil
	})
	// A new file may be anything that a command has written, so only source goes.
	isNewData := func(f changes.File) bool { return f.Before == "" && !sourceFile().MatchString(f.Path) }
	files = slices.DeleteFunc(files, isNewData)
	return prompt.Changes(files, since, failure.Cwd, a.Guard.Masker())
}
