package verdict

import "strings"

// Tells is what one line of a runner's output says, when it is read alone.
type Tells uint8

// What a line may tell.
const (
	TellsNothing  Tells = iota // No runner prints such a line.
	TellsProgress              // A tool is at work, or has skipped a test.
	TellsPass                  // A test has passed, or all those of a file or a package.
	TellsFailure               // A test has failed.
	TellsTotal                 // It sums up a run.
)

// ReadLine returns what a line tells, and the test that it names, if any. The line has its indentation, and no tabs.
func ReadLine(line string) (tells Tells, test string) {
	text := strings.TrimSpace(line)
	if text == "" {
		return TellsNothing, ""
	}
	hasShape := HasSignShape([]byte(text))
	for i := range signs {
		if !signs[i].mayMatch(text, hasShape) {
			continue
		}
		pattern := compiledSigns()[i]()
		m := pattern.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		if at := pattern.SubexpIndex("test"); at >= 0 {
			test = m[at]
		}
		switch means := signs[i].means; {
		case means&failed != 0:
			return TellsFailure, test
		case means&(ends|finished) != 0 || pattern.SubexpIndex("counts") >= 0:
			return TellsTotal, ""
		case means&passed != 0:
			return TellsPass, test
		case means&stops != 0: // It is an error like any other.
			return TellsNothing, ""
		}
		return TellsProgress, test
	}
	return TellsNothing, ""
}
