package grammar

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// Slot is a word, or the value in a word such as --name=value, with what it stands for.
type Slot struct {
	cmdline.Word
	Kind    Kind
	Index   int          // the word's place in its call, or -1 for the target of a redirection
	Program cmdline.Word // the program that reads it
	Tool    *Tool        // the part of that program that reads it, or nil if the program is not known
	Operand bool         // It is neither a flag nor a flag's value.
	Dir     string       // the directory that a relative path in it starts from
	Call    *cmdline.Call
}

// Is reports whether the slot is of one of some kinds.
func (s Slot) Is(kinds ...Kind) bool { return slices.Contains(kinds, s.Kind) }

// IsRedirect reports whether the slot is the target of a redirection, and so not one of its call's words.
func (s Slot) IsRedirect() bool { return s.Index < 0 }

// reader holds what the words so far have said.
type reader struct {
	line             *cmdline.Line
	at               Slot // the next slot, without its word and kind
	slots            []Slot
	operands         int  // the number that the current tool has had
	flagsEnded       bool // A -- has been read.
	afterUnknownFlag bool // The last word was a long flag that may or may not take a value.
}

// Read tells what each word of a call stands for, through wrappers such as sudo and env.
func Read(line *cmdline.Line, call *cmdline.Call) []Slot {
	r := reader{line: line, at: Slot{Call: call, Dir: call.Dir}}
	// The word before may have settled the kind of the next one. If it has not, next is Flag.
	next := Program
	for i, word := range call.Words {
		r.at.Index = i
		switch {
		case next == File && r.inTar() && slices.ContainsFunc(r.slots, createsArchive):
			r.add(word, NewPath, false)
			next = Flag
		case next != Flag:
			r.add(word, next, false)
			next = Flag
		case word.Text == "--" && !r.flagsEnded:
			r.flagsEnded = true
		case len(word.Text) > 1 && word.Text[0] == '-' && !r.flagsEnded:
			next = r.addFlag(word)
		case r.inTar() && r.slots[len(r.slots)-1].Kind == Program: // Its first flags need no dash.
			r.add(word, FreeText, false)
			if strings.Contains(word.Text, "f") {
				next = File
			}
		default:
			r.addOperand(word)
		}
	}
	r.markLast()
	for _, redirect := range call.Redirects {
		slot := Slot{Word: redirect.Target, Kind: NewPath, Index: -1, Dir: call.Dir, Call: call}
		if redirect.Op == "<" {
			slot.Kind = File
		}
		r.slots = append(r.slots, slot)
	}
	return r.slots
}

func (r *reader) inTar() bool { return r.at.Tool != nil && r.at.Tool.Name == "tar" }

// createsArchive reports whether a word is the c of tar, after which its file is made and not read.
func createsArchive(s Slot) bool {
	isCluster := s.Is(Flag, FreeText) && !strings.HasPrefix(s.Text, "--")
	return s.Text == "--create" || isCluster && strings.Contains(s.Text, "c")
}

// add appends a slot, and notes what its word means for those that follow.
func (r *reader) add(word cmdline.Word, kind Kind, operand bool) {
	slot := r.at
	slot.Word = word
	slot.Kind = kind
	slot.Operand = operand
	r.slots = append(r.slots, slot)
	r.afterUnknownFlag = false
	switch kind {
	case Program, PackagedProgram, Module:
		r.at.Program = word
		r.flagsEnded = false
		r.enter(Find(word.Text))
	case Source: // What follows is the script's own.
		r.at.Program = word
		r.enter(nil)
	case Workdir:
		r.at.Dir = r.line.Path(word, r.at.Dir)
	case Subcommand:
		if !r.at.Tool.ChainsCommands {
			r.enter(r.at.Tool.Sub(word.Text))
		}
	}
}

// enter has a tool read the words that follow.
func (r *reader) enter(tool *Tool) {
	r.at.Tool = tool
	r.operands = 0
}

// addFlag returns the kind of the flag's value if that is the next word, and else Flag.
func (r *reader) addFlag(word cmdline.Word) Kind {
	name, value, joined := word.Cut()
	kind, takesValue := r.at.Tool.valueKind(name.Text)
	r.add(name, Flag, false)
	switch {
	case joined && takesValue:
		r.add(value, kind, false)
	case joined:
		r.add(value, Unknown, false)
	case takesValue:
		return kind
	default:
		r.afterUnknownFlag = kind == Unknown && strings.HasPrefix(name.Text, "--")
	}
	return Flag
}

func (r *reader) addOperand(word cmdline.Word) {
	tool := r.at.Tool
	kind := Unknown
	switch {
	case tool == nil:
	case strings.HasPrefix(word.Text, "+") && len(tool.Commands) > 0: // This is cargo +nightly.
		kind = FreeText
	case len(tool.Commands) > 0 && (r.operands == 0 || tool.ChainsCommands):
		if r.afterUnknownFlag && !slices.Contains(tool.Commands, word.Text) && r.hasLaterSubcommand() {
			r.add(word, Unknown, false) // It is that flag's value.
			return
		}
		kind = Subcommand
	case len(tool.operands) > 0:
		kind = tool.operands[min(r.operands, len(tool.operands)-1)]
		if _, _, assigns := word.Cut(); assigns && (kind == Program || kind == Target) {
			r.add(word, FreeText, false)
			return
		}
		if r.flagsEnded && kind == RefOrPath {
			kind = Path
		} else if r.flagsEnded && kind == Script {
			kind = Unknown
		}
	}
	r.operands++
	r.add(word, kind, true)
}

func (r *reader) hasLaterSubcommand() bool {
	return slices.ContainsFunc(r.at.Call.Words[r.at.Index+1:], func(word cmdline.Word) bool {
		return slices.Contains(r.at.Tool.Commands, word.Text)
	})
}

// markLast gives the last of several operands its own kind, as the target of cp has.
func (r *reader) markLast() {
	if r.at.Tool == nil || r.at.Tool.Last == Unknown || r.operands < 2 {
		return
	}
	for i, slot := range slices.Backward(r.slots) {
		if slot.Operand {
			r.slots[i].Kind = r.at.Tool.Last
			return
		}
	}
}
