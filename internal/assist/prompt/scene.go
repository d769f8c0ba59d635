// Package prompt writes the prompts for explanations, answers and fixes, and reads the replies.
// It calls no model, and expects text that is already redacted.
//
// Start at [Scene], which is what the model is told of a terminal. prompts.go adds a task to it,
// and reply.go reads what comes back.
package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/record"
)

// Scene is what a model may know of a terminal. Any part may be empty.
type Scene struct {
	Shell, OS, Cwd, Branch string
	Recent                 []record.Command // oldest first, without Focus
	Focus                  *record.Command  // the command that is asked about
	Pages                  []record.Command // what the browser's tabs have logged
	Selection              string
	Screen                 string    // the newest text of a terminal that has no commands
	Facts                  string    // what was checked on disk, as Markdown
	Files                  string    // the names in the directory
	Conversation           string    // earlier questions and answers, as Markdown
	Sources                string    // the lines that Focus complains about, as Markdown
	Changes                []Section // the diffs of what has changed in the project before Focus failed
}

// The parts of a scene take their room in this order. Each may take this share of what is left by then,
// so that a long one cannot crowd out those after it.
const (
	earlierShare   = 0.4
	selectionShare = 0.5 // or all, if there are no commands
	factsShare     = 0.25
	filesShare     = 0.15
	sourcesShare   = 0.35
	changesShare   = 0.4
	focusShare     = 0.8 // or all, if there are no other commands
	pagesShare     = 0.4 // divided among the pages
)

// Markdown describes the scene within a budget. The selection and the focus are written last, where
// small models heed them best, but get their room before the recent commands.
func (s Scene) Markdown(budget clip.Budget) string {
	header := s.header()
	left := budget.Less(header)
	take := func(text string) string {
		left = left.Less(text)
		return text
	}
	share := func(alone bool, otherwise float64) clip.Budget {
		if alone {
			return left
		}
		return left.Part(otherwise)
	}
	noRecent := len(s.Recent) == 0
	earlier := take(wholeSections(s.Conversation, left.Part(earlierShare)))
	selection := take(section("Selected text", s.Selection, share(s.Focus == nil && noRecent, selectionShare)))
	facts := take(left.Part(factsShare).Clip(s.Facts))
	files := take(section("Files in the directory", s.Files, left.Part(filesShare)))
	sources := take(wholeSections(s.Sources, left.Part(sourcesShare)))
	changes := take(quoted(s.Changes, left.Part(changesShare)))
	focus := take(s.focus(share(noRecent, focusShare)))
	var pages strings.Builder
	for _, page := range s.Pages {
		room := left.Part(pagesShare / float64(len(s.Pages)))
		pages.WriteString(take(section("A browser tab's console", page.Line+"\n"+page.Output, room)))
	}
	screen := take(section("End of the terminal's text", s.Screen, left))
	before := header + s.recent(left) + screen + pages.String() + earlier
	return budget.Clip(before + files + changes + focus + sources + facts + selection)
}

func (s Scene) focus(budget clip.Budget) string {
	const title = "\n## The command in question\n"
	if s.Focus == nil {
		return ""
	}
	if text := describe(*s.Focus, s.Cwd, budget.Less(title)); text != "" {
		return title + text
	}
	return ""
}

func (s Scene) header() string {
	var text strings.Builder
	text.WriteString("## Terminal\n")
	for _, fact := range [][2]string{{"Shell", s.Shell}, {"OS", s.OS}, {"Directory", s.Cwd}, {"Git branch", s.Branch}} {
		if fact[1] != "" {
			fmt.Fprintf(&text, "- %s: %s\n", fact[0], strings.ReplaceAll(fact[1], "\n", " "))
		}
	}
	return text.String()
}

// recent gives each command, newest first, up to half of what is left.
func (s Scene) recent(budget clip.Budget) string {
	const title = "\n## Recent commands, oldest first\n"
	budget = budget.Less(title)
	var texts []string
	for i, command := range slices.Backward(s.Recent) {
		share := budget
		if i > 0 {
			share = budget.Part(0.5)
		}
		text := describe(command, s.Cwd, share)
		if text == "" { // Half is too little, so this command gets all that is left, and is the last.
			texts = append(texts, describe(command, s.Cwd, budget))
			break
		}
		texts = append(texts, text)
		budget = budget.Less(text)
	}
	slices.Reverse(texts)
	if all := strings.Join(texts, ""); all != "" {
		return title + all
	}
	return ""
}

// describe shows a command as a transcript, or returns "" if not even its line fits.
func describe(command record.Command, cwd string, budget clip.Budget) string {
	status := "Exit code unknown"
	if command.ExitCode != nil {
		status = fmt.Sprintf("Exit code %d", *command.ExitCode)
	} else if command.EndedAt.IsZero() {
		status = "Still running"
	}
	if command.Cwd != cwd && command.Cwd != "" {
		status += ", in " + command.Cwd
	}
	if command.Host != "" {
		status += ", on " + command.Host
	}
	fence := fenceFor(command.Line + "\n" + command.Output)
	start := "\n" + status + ":\n" + fence + "\n$ "
	end := "\n" + fence + "\n"
	budget = budget.Less(start, end, "\n")
	line := budget.Part(0.5).Clip(command.Line) // At least half is left for the output.
	lineIsLost := line == "" && command.Line != ""
	if lineIsLost || !budget.Fits("") {
		return ""
	}
	return start + strings.TrimSuffix(line+"\n"+budget.Less(line).Clip(command.Output), "\n") + end
}

// section quotes a text under a heading, or returns "" if none of it fits.
func section(title, text string, budget clip.Budget) string {
	fence := fenceFor(text)
	start := "\n## " + title + "\n" + fence + "\n"
	end := "\n" + fence + "\n"
	text = budget.Less(start, end).Clip(text)
	if text == "" {
		return ""
	}
	return start + text + end
}

// fenceFor returns a code fence that is longer than any run of backticks in the text, which so cannot close it.
func fenceFor(text string) string {
	longest := 2
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '`' }) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}
