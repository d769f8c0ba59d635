// Package locate finds the source lines that a command's output complains about.
package locate

import (
	"regexp"

	"github.com/termlsp/termlsp/internal/record"
)

// Pattern is a user's own format.
type Pattern struct {
	Regexp   *regexp.Regexp
	Severity record.Severity
}

// PathMap turns a remote prefix into a local one.
type PathMap struct{ From, To string }

// Context is where a command ran.
type Context struct {
	Command  record.Command
	Roots    []string
	PathMaps []PathMap
}

// Scanner keeps the lines of one command that may name a location.
type Scanner struct{}

// NewScanner makes a Scanner.
func NewScanner([]Pattern) *Scanner { return &Scanner{} }

// Line takes a finished line.
func (s *Scanner) Line([]byte) {}

// Clear forgets all lines so far.
func (s *Scanner) Clear() {}

// Snapshot returns what was kept so far.
func (s *Scanner) Snapshot(string) Findings { return Findings{} }

// Findings is output that may name locations.
type Findings struct{}

// Empty reports whether Locate would surely find nothing.
func (f Findings) Empty() bool { return true }

// Locate resolves the findings against the disk.
func (f Findings) Locate(Context) []record.Location { return nil }
