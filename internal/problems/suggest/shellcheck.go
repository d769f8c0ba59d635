package suggest

import (
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

// shellcheckFix reads the line under "Did you mean:", which mends all that can be mended of the remarks above it.
func shellcheckFix(report Report) []record.Edit {
	blank := slices.Index(report.Lines, "")
	if blank < 0 || blank+1 == len(report.Lines) || report.Lines[blank+1] != "Did you mean:" {
		return nil
	}
	shown := report.Lines[blank+2:]
	end := slices.Index(shown, "")
	source := report.Open("")
	if end <= 0 || source == nil {
		return nil
	}
	shown = shown[:end]
	place := report.Place
	// Only the first line is quoted, and a blank one may have cut the others short.
	old := source.Lines[min(place.Line-1, len(source.Lines)):min(place.Line-1+len(shown), len(source.Lines))]
	if balance(old) != balance(shown) {
		return nil
	}
	changes := source.rewrite(place.Line, len(shown), shown)
	if len(changes) == 0 || changes[0].Line != place.Line || changes[0].Start > place.End || changes[0].End < place.Start {
		return nil
	}
	return editOf("Apply shellcheck's suggestion", changes...)
}
