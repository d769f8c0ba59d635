package verdict

import (
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// counts are the numbers in a runner's summary.
type counts struct {
	passed, failed, skipped, filtered, total int
	failedSubtests                           int // pytest counts each as one more test.
	given                                    bool
}

var (
	// countFirst is "3 passed" or vitest's total "(5)", and wordFirst "failures=3", "Errors: 3" or "pass 3".
	countFirst = lazy.Regexp(`(?P<count>\d+) (?P<word>[a-z]+)|\((?P<total>\d+)\)$`)
	wordFirst  = lazy.Regexp(`(?P<word>[A-Za-z][a-z ]*?)(?:=|: | )(?P<count>\d+)`)
)

// add reads one line of a summary.
func (c *counts) add(text string) {
	c.given = true
	if text[0] >= '0' && text[0] <= '9' {
		for _, m := range countFirst().FindAllStringSubmatch(text, -1) {
			c.addOne(m[2], m[1]+m[3])
		}
		return
	}
	for _, m := range wordFirst().FindAllStringSubmatch(text, -1) {
		c.addOne(strings.ToLower(m[1]), m[2])
	}
}

func (c *counts) addOne(word, digits string) {
	count, _ := strconv.Atoi(digits) // A number past the range counts as the largest.
	switch {
	case cmdline.OneOf(word, "passed passing pass xpassed"):
		c.passed += count
	case cmdline.OneOf(word, "failed failing fail failure failures error errors cancelled timed"):
		c.failed += count
	case cmdline.OneOf(word, "skipped pending ignored todo xfailed") || word == "expected failures":
		c.skipped += count
	case cmdline.OneOf(word, "deselected filtered"):
		c.filtered += count
	case cmdline.OneOf(word, "total test tests example examples run") || word == "":
		c.total += count
	}
}

// ran is how many tests have run.
func (c counts) ran() int { return max(c.passed+c.failed-c.failedSubtests, c.total-c.skipped) }
