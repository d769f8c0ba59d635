package quickfix

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// mayBeLocalFile reports whether a word of which the grammar knows nothing was meant as a file of
// this machine, and not as a pod, a database or a release that happens to be named like one.
func (q *inquiry) mayBeLocalFile(s slot, said complaint) bool {
	if s.Kind != grammar.Unknown || q.ranInside(s) {
		return false
	}
	if s.Operand && worksElsewhere(s) { // Its operands are local only where it says so, as for a chart or an upload.
		return said&noFile != 0 && q.output.says("path ")
	}
	rooted := s.AtHome || strings.HasPrefix(s.Text, "./") || strings.HasPrefix(s.Text, "../")
	return said&noFile != 0 || rooted || slices.Contains(words().FileTypes, path.Ext(s.Text))
}

// worksElsewhere reports whether a word's program is the client of a service, a container or another machine.
func worksElsewhere(s slot) bool { return isRemoteClient(s.Program.Text) }

func isRemoteClient(program string) bool {
	return slices.Contains(words().Remote, filepath.Base(program))
}

// ranInside reports whether the output is signed by a command that a slot's program was given to
// run, as in `box exec web cat x`. Nothing tells where such a command ran.
func (q *inquiry) ranInside(s slot) bool {
	return slices.ContainsFunc(q.slotsOf(s.Call), func(inner slot) bool {
		free := inner.Kind == grammar.Unknown || inner.Kind == grammar.Text
		if !free || inner.Program != s.Program || inner.Start >= s.Start || inner.Text == s.Program.Text {
			return false
		}
		return q.output.signedBy(inner.Text)
	})
}

// isSentElsewhere reports whether a word belongs to the command that its program runs in a container
// or on another machine, as rm and -f do in `docker exec db rm -f x`.
func (q *inquiry) isSentElsewhere(s slot) bool {
	if s.Index < 0 || !worksElsewhere(s) {
		return false
	}
	endsFlags := func(word cmdline.Word) bool { return word.Text == "--" && word.Start > s.Program.Start }
	if slices.ContainsFunc(s.Call.Words[:s.Index], endsFlags) {
		return true
	}
	slots := slices.DeleteFunc(q.slotsOf(s.Call), func(other slot) bool {
		return other.Start < s.Program.Start || other.Start > s.Start
	})
	entry := slices.IndexFunc(slots, func(other slot) bool { return slices.Contains(words().Entering, other.Text) })
	if entry < 0 {
		return false
	}
	operands := slices.DeleteFunc(slots[entry+1:], func(other slot) bool { return !other.Operand })
	return len(operands) > 1 // The first is the place.
}

// runsElsewhere reports whether a call's output is that of a command in a container or on another machine.
func (q *inquiry) runsElsewhere(call *cmdline.Call) bool {
	return slices.ContainsFunc(q.slotsOf(call), func(s slot) bool {
		enters := slices.Contains(words().Entering, s.Text) || slices.Contains(words().Relaying, s.Text)
		return enters && (worksElsewhere(s) || isRemoteClient(s.Text)) || q.ranInside(s)
	})
}

// hostPrefix matches a URL's scheme or the host: of scp and rsync, but not a drive letter or a test's a.py::name.
var hostPrefix = pattern(`^[\w.@-]{2,}:(?:[^:\d]|$)`)

func hasHost(text string) bool { return hostPrefix().MatchString(text) }
