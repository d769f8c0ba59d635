package core

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/quickfix"
)

// glance is the least time between two looks at a command that is still printing.
const glance = 250 * time.Millisecond

// reading follows one command's output for locations. Its fields are guarded by the terminal's lock.
type reading struct {
	*locate.Scanner
	terminal *Terminal
	settings config.Settings
	timer    *time.Timer // set while a look is due
	pause    time.Duration
	// What the last look saw.
	looked  bool
	version uint64
	rest    string
}

func (t *Terminal) read(command record.Command) terminal.Reader {
	settings := t.core.settingsFor(command)
	var patterns []locate.Pattern
	for _, p := range settings.Diagnostics.Patterns {
		severity := slices.Index([]string{"", "error", "warning", "information", "hint"}, p.Severity)
		patterns = append(patterns, locate.Pattern{Regexp: t.core.pattern(p.Pattern), Severity: record.Severity(severity)})
	}
	return &reading{Scanner: locate.NewScanner(patterns), terminal: t, settings: settings, pause: glance}
}

// pattern compiles a pattern of the settings, which have checked it. "" gives nil.
func (c *Core) pattern(source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	compiled, found := c.patterns.Load(source)
	if !found {
		compiled, _ = c.patterns.LoadOrStore(source, regexp.MustCompile(source))
	}
	return compiled.(*regexp.Regexp)
}

func (c *Core) settingsFor(command record.Command) config.Settings {
	if command.Host != "" {
		return c.settings.For(c.Root())
	}
	return c.settings.For(command.Cwd)
}

func (r *reading) Printed() {
	if r.timer == nil {
		r.timer = time.AfterFunc(r.pause, func() { r.terminal.queue.add(r.look) })
	}
}

// look publishes what a running command has complained about so far.
func (r *reading) look() {
	var analysis record.Analysis
	var findings locate.Findings
	r.terminal.Peek(r, func(command record.Command, rest string) {
		if r.timer = nil; !r.looked || r.version != r.Version() || r.rest != rest {
			r.looked, r.version, r.rest = true, r.Version(), rest
			analysis.Command, findings = command, r.Snapshot(rest)
		}
	})
	if analysis.Command.ID == "" {
		return
	}
	began := time.Now()
	r.locate(&analysis, findings)
	r.terminal.publish(analysis)
	const share = 20 // so that looking takes a twentieth of a flood's time at most
	pause := max(glance, share*time.Since(began))
	r.terminal.Peek(r, func(record.Command, string) { r.pause = pause })
}

func (r *reading) Ended(command record.Command, rest string, names record.Names) {
	if r.timer != nil {
		r.timer.Stop()
	}
	t, findings := r.terminal, r.Snapshot(rest)
	result := t.expect(command)
	t.queue.add(func() {
		defer close(result.done)
		analysis := record.Analysis{Command: command}
		panics.Recover(func() {
			fixes := t.offlineFixes(command, names, r.settings.Fixes)
			result.isSlip = t.judge(command, len(fixes) > 0)
			t.addFixes(result, fixes)
		})
		close(result.fixed)
		analysis.Command = result.judged()
		t.askProviders(result)
		r.locate(&analysis, findings)
		t.core.mu.Lock()
		result.locations, analysis.Fixes = analysis.Locations, result.fixes
		t.core.mu.Unlock()
		t.publish(analysis)
		t.remember(analysis.Command, r.settings.History)
	})
}

func (r *reading) locate(analysis *record.Analysis, findings locate.Findings) {
	settings, command := r.settings.Diagnostics, analysis.Command
	if !settings.Enabled || findings.Empty() || r.terminal.superseded() {
		return
	}
	analysis.Build = findings.Build()
	analysis.Locations = wanted(command, findings.Locate(r.terminal.whereRan(command, settings)), settings)
}

func (t *Terminal) whereRan(command record.Command, settings config.Diagnostics) locate.Context {
	context := locate.Context{Command: command, Roots: t.rootsFor(command)}
	for _, m := range settings.PathMaps {
		context.PathMaps = append(context.PathMaps, locate.PathMap(m))
	}
	return context
}

// wanted leaves out the locations that the settings do.
func wanted(command record.Command, locations []record.Location, settings config.Diagnostics) []record.Location {
	ignored := func(program string) bool {
		return slices.ContainsFunc(settings.Ignore, func(name string) bool { return strings.EqualFold(name, program) })
	}
	if !settings.Enabled || len(settings.Ignore) > 0 && len(locations) > 0 && slices.ContainsFunc(quickfix.Programs(command), ignored) {
		return nil
	}
	return slices.DeleteFunc(locations, func(l record.Location) bool { return ignored(l.Tool) })
}

// rootsFor is the workspace, or without one the project in which a command ran.
func (t *Terminal) rootsFor(command record.Command) []string {
	c := t.core
	c.mu.Lock()
	roots := c.roots
	c.mu.Unlock()
	dir := command.Cwd
	if command.Host != "" {
		dir = c.Root()
	}
	if len(roots) > 0 {
		return roots
	} else if t.follower != nil {
		roots = t.follower.Workspaces(dir)
	}
	return append(roots, cmp.Or(gitdir.Find(dir).Top, dir))
}

func (t *Terminal) publish(analysis record.Analysis) {
	if t.core.board != nil {
		t.core.board.Set(analysis)
	}
	if t.follower != nil {
		t.follower.Analysed(analysis)
	}
}
