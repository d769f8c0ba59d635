package quickfix

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A row is compiled only when its phrase turns up, so no case may ever reach a broken one.
func TestEveryKnownErrorIsWellFormed(t *testing.T) {
	facts := " command program head rest branch trunk remote directory activate "
	for _, s := range knownErrors() {
		groups := regexp.MustCompile(s.Line).NumSubexp() + regexp.MustCompile(s.Output).NumSubexp()
		for _, match := range placeholder().FindAllStringSubmatch(strings.Join(slices.Concat(s.Before, s.Instead, s.Needs), " "), -1) {
			if number, err := strconv.Atoi(match[1]); number > groups || err != nil && !strings.Contains(facts, " "+match[1]+" ") {
				t.Errorf("%q: %s names nothing", s.Why, match[0])
			}
		}
		known := slices.Contains([]support{unsupported, byTool, byDisk, byGrammar}, s.By)
		if !known || s.By == byDisk && s.Needs == nil {
			t.Errorf("%q cannot be supported by %q", s.Why, s.By)
		}
		phrases := strings.Join(s.Says, "")
		if (s.Before == nil) == (s.Instead == nil) || s.Cost == 0 || phrases == "" || phrases != strings.ToLower(phrases) {
			t.Errorf("%q needs a cost, phrases in lower case, and one of before and instead", s.Why)
		}
	}
}
