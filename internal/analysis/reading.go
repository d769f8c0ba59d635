package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/terminal"
)

const (
	// scanInterval is the least time between two scans of a command that is still printing.
	scanInterval = 250 * time.Millisecond
	// restPerScan is how many times its own duration a scan is followed by none, so that scans take about a
	// twentieth of a flood's time at most.
	restPerScan = 20
)

// outputReader follows one command's output for locations. Its fields are guarded by the terminal's lock, but
// only the tracker's queue uses run.
type outputReader struct {
	*locate.Scanner
	tracker  *Tracker
	settings config.Settings // as the command found them
	exports  cmdline.Exports // likewise
	timer    *time.Timer     // set while a scan is due
	interval time.Duration
	scanned  *scanMark // nil before the first scan
	run      locate.Run
	// addresses outlast the output that has announced them, which a watcher may clear. Only the queue uses them.
	addresses []string
}

// scanMark tells whether the output has changed since a scan.
type scanMark struct {
	version uint64
	rest    string
}

// severities are the names of a pattern's severity in the settings, each at the index of its value.
var severities = []string{"", "error", "warning", "information", "hint"}

// Read returns the reader for a command that starts in a local terminal. It is called with that locked.
func (t *Tracker) Read(command record.Command) terminal.Reader {
	if t.terminal.IsTab() {
		t.page = &pageReader{tracker: t}
		return t.page
	}
	settings := t.settings.For(t.analyzer.SettingsDir(command))
	scanner := locate.NewScanner(t.analyzer.patternsOf(settings.Diagnostics))
	return &outputReader{Scanner: scanner, tracker: t, settings: settings, exports: t.exports, interval: scanInterval}
}

func (a *Analyzer) patternsOf(settings config.Diagnostics) (patterns []locate.Pattern) {
	for _, p := range settings.Patterns {
		severity := record.Severity(slices.Index(severities, p.Severity))
		patterns = append(patterns, locate.NewPattern(a.Pattern(p.Pattern), severity))
	}
	return patterns
}

func (r *outputReader) Printed() {
	if r.timer == nil {
		r.timer = time.AfterFunc(r.interval, func() { r.tracker.queue.add(r.scan) })
	}
}

// scan publishes what a running command has complained about so far.
func (r *outputReader) scan() {
	local := r.tracker.terminal.Local
	var analysis record.Analysis
	var findings locate.Findings
	local.Peek(r, func(command record.Command, rest string) {
		r.timer = nil
		now := scanMark{version: r.Version(), rest: rest}
		if r.scanned == nil || *r.scanned != now {
			r.scanned = &now
			analysis.Command = command
			findings = r.Snapshot(rest)
		}
	})
	if analysis.Command.ID == "" { // It has ended, or has printed nothing new.
		return
	}
	began := time.Now()
	analysis.Locations, analysis.Verdict = r.locate(analysis.Command, findings)
	r.addresses = serving.Addresses(r.addresses, analysis.Command.Output)
	analysis.Addresses = r.addresses
	r.tracker.publish(analysis)
	interval := max(scanInterval, restPerScan*time.Since(began))
	local.Peek(r, func(record.Command, string) { r.interval = interval })
}

func (r *outputReader) Ended(command record.Command, rest string, names record.Names) {
	if r.timer != nil {
		r.timer.Stop()
	}
	t := r.tracker
	t.exports = r.exports.After(command, names) // This also forgets those of a shell that was nested in the command.
	finder := ownFinder{reader: r, findings: r.Snapshot(rest), names: names}
	result := t.expect(command, r.settings)
	t.queue.add(func() {
		analysis := t.complete(result, finder)
		t.analyzer.remember(command, r.settings.History)
		t.journal(analysis, r.settings.History)
	})
}

// ownFinder works out the facts about a command of a local terminal.
type ownFinder struct {
	reader   *outputReader
	findings locate.Findings
	names    record.Names
}

func (f ownFinder) fixes(command record.Command) (fixes []record.Fix, isSlip bool) {
	if command.HasNested { // Its exit code and its last words are those of another command.
		return nil, false
	}
	t := f.reader.tracker
	fixes = t.offlineFixes(command, f.names, f.reader.settings.Fixes)
	return fixes, command.Unknown && len(fixes) > 0 && !privacy.FollowsSecretPrompt(t.terminal.Commands(), command)
}

func (f ownFinder) locations(command record.Command) ([]record.Location, []record.Check) {
	return f.reader.locate(command, f.findings)
}

// environment has the PATH, which holds any virtual environment, and what typed lines have exported.
func (f ownFinder) environment() []string {
	variables := f.reader.exports.Known()
	if f.names.Path != "" {
		variables = append(variables, "PATH="+f.names.Path)
	}
	return variables
}

// locate looks on the disk for the files that the output names, and works out what the command has checked.
func (r *outputReader) locate(command record.Command, findings locate.Findings) ([]record.Location, []record.Check) {
	t := r.tracker
	settings := r.settings.Diagnostics
	// The commands of a nested shell or a wrapper have problems of their own, which would never be cleared here.
	if isIgnored(command, settings) || command.HasNested || t.terminal.Local.HasWrapper() {
		return nil, nil
	}
	context := t.locateContext(command, settings)
	context.Exports = r.exports
	locations, verdict := r.run.Read(findings, context)
	if command.Unsure {
		verdict = nil
	}
	shown := withoutIgnored(record.Analysis{Command: command, Locations: locations, Verdict: verdict}, settings)
	return shown.Locations, shown.Verdict
}

func (t *Tracker) locateContext(command record.Command, settings config.Diagnostics) locate.Context {
	context := locate.Context{Command: command, Roots: t.rootsFor(command)}
	for _, m := range settings.PathMaps {
		context.PathMaps = append(context.PathMaps, locate.PathMap(m))
	}
	return context
}

// rootsFor is the workspace. Without one, as in a wrapper, it is the workspaces of the linked editors, and the
// project in which the command ran.
func (t *Tracker) rootsFor(command record.Command) []string {
	if roots := t.analyzer.workspace.Roots(); len(roots) > 0 {
		return roots
	}
	dir := t.analyzer.SettingsDir(command)
	var roots []string
	if t.follower != nil {
		roots = t.follower.Workspaces(dir)
	}
	return append(roots, cmp.Or(gitdir.Find(dir).Top, dir))
}
