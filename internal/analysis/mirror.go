package analysis

import (
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Reflect gives the tracker's mirror a command, running or finished, with what its owner has worked out.
// Calls must come one at a time.
func (t *Tracker) Reflect(mirror *terminal.Mirror, sent record.Analysis) {
	command := sent.Command
	if !mirror.IsNews(command.ID) {
		return
	}
	settings := t.analyzer.settingsFor(command)
	sent = t.analyzer.admitted(sent, settings.Diagnostics)
	sent.Locations = keeping(sent.Locations, func(place *record.Place) bool { return place.HasSpan() })
	if !settings.Fixes.Enabled {
		sent.Fixes = nil
	}
	if !command.Ended() {
		mirror.Reflect(command)
		t.publish(sent)
		return
	}
	result := t.expect(command, settings)
	mirror.Reflect(command)
	t.complete(result, sentFinder(sent))
}

// admitted leaves another process's analysis with the problems and the verdict that count here.
func (a *Analyzer) admitted(sent record.Analysis, settings config.Diagnostics) record.Analysis {
	sent.Locations = inFolders(a.workspace.Roots(), sent.Locations)
	sent = withoutIgnored(sent, settings)
	if isIgnored(sent.Command, settings) {
		sent.Locations = nil
		sent.Verdict = nil
	}
	return sent
}

// sentFinder gives the facts that a terminal's owner has sent.
type sentFinder record.Analysis

// fixes takes no line for a slip. The owner, which alone has seen every command before it, has sent its slips as
// known lines.
func (f sentFinder) fixes(record.Command) (fixes []record.Fix, isSlip bool) { return f.Fixes, false }

func (f sentFinder) locations(record.Command) ([]record.Location, []record.Check) {
	return f.Locations, f.Verdict
}

func (f sentFinder) environment() []string { return f.Environment }

// inFolders keeps the locations that are in an editor's folders, under the names that the editor knows.
func inFolders(folders workspace.Folders, locations []record.Location) []record.Location {
	if len(folders) == 0 {
		return locations
	}
	spellings := map[string]string{} // Finding one takes a look at each directory of the path.
	return keeping(locations, func(place *record.Place) bool {
		if _, known := spellings[place.Path]; !known {
			spellings[place.Path], _ = folders.Respell(place.Path)
		}
		place.Path = spellings[place.Path]
		return place.Path != ""
	})
}

// keeping returns what is left of some locations, with only the places that admit keeps.
func keeping(locations []record.Location, admit func(*record.Place) bool) (kept []record.Location) {
	for _, location := range locations {
		if admitted, isKept := location.WithPlaces(admit); isKept {
			kept = append(kept, admitted)
		}
	}
	return kept
}
