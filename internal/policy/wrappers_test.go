package policy

import (
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// The command inside is one that unlistedWrapper does not look for, so only the table can reveal it.
func TestEveryWrapperIsLookedThrough(t *testing.T) {
	request := somewhere(t)
	for _, wrapper := range cmdline.Wrappers() {
		words := slices.Concat([]string{wrapper.Program}, wrapper.Verbs, slices.Repeat([]string{"5"}, wrapper.Operands))
		// The backslash makes time a program, where the parser would see a keyword.
		request.Line = `\` + strings.Join(words, " ") + " touch /etc/hosts"
		if got := Assess(request); got.Risk != record.Blocked {
			t.Errorf("%s: %v", request.Line, got)
		}
	}
}
