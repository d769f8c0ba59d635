// Package prompt writes the prompts for explanations, answers and fixes, and reads the replies.
// It calls no model, and expects text that is already redacted.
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
	Screen                 string // the newest text of a terminal that has no commands
	Facts                  string // what was checked on disk, as Markdown
	Talk                   string // earlier questions and answers, as Markdown
	Sources                string // the lines that Focus complains about, as Markdown
}

// Markdown describes the scene within a budget. The selection and the focus come last, where
// small models heed them best, but get their share first.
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
	talk := take(wholeSections(s.Talk, left.Part(0.4)))
	selection := take(section("Selected text", s.Selection, share(s.Focus == nil && len(s.Recent) == 0, 0.5)))
	facts, focus := take(left.Part(0.25).Clip(s.Facts)), ""
	facts = take(wholeSections(s.Sources, left.Part(0.35))) + facts
	if s.Focus != nil {
		const title = "\n## The command in question\n"
		if focus = describe(*s.Focus, s.Cwd, share(len(s.Recent) == 0, 0.8).Less(title)); focus != "" {
			focus = take(title + focus)
		}
	}
	var pages strings.Builder
	for _, page := range s.Pages {
		pages.WriteString(take(section("A browser tab's console", page.Line+"\n"+page.Output, left.Part(0.4/float64(len(s.Pages))))))
	}
	screen := take(section("End of the terminal's text", s.Screen, left))
	return budget.Clip(header + s.recent(left) + screen + pages.String() + talk + focus + facts + selection)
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
		if text == "" {
			text, i = describe(command, s.Cwd, budget), 0
		}
		if texts, budget = append(texts, text), budget.Less(text); i == 0 {
			break
		}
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
	start, end := "\n"+status+":\n"+fence+"\n$ ", "\n"+fence+"\n"
	budget = budget.Less(start, end, "\n")
	line := budget.Part(0.5).Clip(command.Line)
	if line == "" && command.Line != "" || !budget.Fits("") {
		return ""
	}
	return start + strings.TrimSuffix(line+"\n"+budget.Less(line).Clip(command.Output), "\n") + end
}

func section(title, text string, budget clip.Budget) string {
	fence := fenceFor(text)
	start, end := "\n## "+title+"\n"+fence+"\n", "\n"+fence+"\n"
	if text = budget.Less(start, end).Clip(text); text == "" {
		return ""
	}
	return start + text + end
}

// fenceFor returns a fence that the text cannot close.
func fenceFor(text string) string {
	longest, run := 2, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
