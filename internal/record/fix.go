package record

import "encoding/json"

// FixKind says what applying a fix does.
type FixKind string

// The kinds of fix.
const (
	TerminalCommand FixKind = "terminalCommand"
	Opener          FixKind = "opener"
	EditorCommand   FixKind = "editorCommand"
)

// Relevance orders fixes: the higher, the likelier to be right.
type Relevance int

// The grades of relevance.
const (
	Low Relevance = iota
	Medium
	High
)

var relevanceNames = [...]string{"low", "medium", "high"}

func (r Relevance) String() string { return relevanceNames[r] }

// ParseRelevance reads a grade's name. Any other word is Medium.
func ParseRelevance(name string) Relevance {
	for grade, known := range relevanceNames {
		if name == known {
			return Relevance(grade)
		}
	}
	return Medium
}

// FixSource says who thought of a fix.
type FixSource string

// The sources of fixes.
const (
	FromRule     FixSource = "rule"
	FromAI       FixSource = "ai"
	FromProvider FixSource = "provider"
)

// Fix is a suggestion for a command. It is text until a person applies it.
type Fix struct {
	ID            string
	CommandID     string
	Kind          FixKind
	Title         string
	Description   string
	Relevance     Relevance
	Source        FixSource
	Line          string // what a TerminalCommand types
	Dir           string // the directory that Line was made for
	ShouldExecute bool
	NeedsReview   bool            // Its source says that it needs a second look, as when the output chose it.
	URI           string          // what an Opener opens
	Action        json.RawMessage // an EditorCommand's command, as its provider gave it
}
