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
	Index   int          // of the word in its call; -1 for the target of a redirection
	Program cmdline.Word // the program that reads it
	Tool    *Tool        // the part of that program that reads it; nil for a program that is not known
	Operand bool         // it belongs to no flag
	Dir     string       // what a relative path in it starts from
	Call    *cmdline.Call
}

// reader holds what the words so far have said.
type reader struct {
	line     *cmdline.Line
	at       Slot // the next slot, but for its word and kind
	slots    []Slot
	operands int  // how many the tool has had
	noFlags  bool // after --
	guessing bool // the last word was a flag that may or may not take a value
}

// Read tells what each word of a call stands for, through wrappers such as sudo and env.
func Read(line *cmdline.Line, call *cmdline.Call) []Slot {
	r := reader{line: line, at: Slot{Call: call, Dir: call.Dir}}
	next := Program // what the word before has said that this one is
	for i, word := range call.Words {
		r.at.Index = i
		switch {
		case next == File && r.inTar() && slices.ContainsFunc(r.slots, createsArchive):
			r.add(word, New, false)
			next = Flag
		case next != Flag:
			r.add(word, next, false)
			next = Flag
		case word.Text == "--" && !r.noFlags:
			r.noFlags = true
		case len(word.Text) > 1 && word.Text[0] == '-' && !r.noFlags:
			next = r.flag(word)
		case r.inTar() && r.slots[len(r.slots)-1].Kind == Program: // its first cluster needs no dash
			if r.add(word, Text, false); strings.Contains(word.Text, "f") {
				next = File
			}
		default:
			r.operand(word)
		}
	}
	r.markLast()
	for _, redirect := range call.Redirects {
		slot := Slot{Word: redirect.Target, Kind: New, Index: -1, Dir: call.Dir, Call: call}
		if redirect.Op == "<" {
			slot.Kind = File
		}
		r.slots = append(r.slots, slot)
	}
	return r.slots
}

func (r *reader) inTar() bool { return r.at.Tool != nil && r.at.Tool.Name == "tar" }

func createsArchive(s Slot) bool {
	return s.Text == "--create" || (s.Kind == Flag || s.Kind == Text) && !strings.HasPrefix(s.Text, "--") && strings.Contains(s.Text, "c")
}

func (r *reader) add(word cmdline.Word, kind Kind, operand bool) {
	slot := r.at
	slot.Word, slot.Kind, slot.Operand = word, kind, operand
	r.slots, r.guessing = append(r.slots, slot), false
	switch kind {
	case Program, Packaged, Module:
		r.at.Program, r.at.Tool, r.operands, r.noFlags = word, Find(word.Text), 0, false
	case Source: // what follows is the script's own
		r.at.Program, r.at.Tool, r.operands = word, nil, 0
	case Workdir:
		r.at.Dir = r.line.Path(word, r.at.Dir)
	case Subcommand:
		if !r.at.Tool.Chains {
			r.at.Tool, r.operands = r.at.Tool.Sub(word.Text), 0
		}
	}
}

// flag returns the kind of the flag's value if that is the next word, and else Flag.
func (r *reader) flag(word cmdline.Word) Kind {
	name, value, joined := word.Cut()
	kind, valued := r.at.Tool.value(name.Text)
	r.add(name, Flag, false)
	switch {
	case joined && valued:
		r.add(value, kind, false)
	case joined:
		r.add(value, Unknown, false)
	case valued:
		return kind
	default:
		r.guessing = kind == Unknown && strings.HasPrefix(name.Text, "--")
	}
	return Flag
}

func (r *reader) operand(word cmdline.Word) {
	tool, kind := r.at.Tool, Unknown
	switch {
	case tool == nil:
	case strings.HasPrefix(word.Text, "+") && len(tool.Commands) > 0: // cargo +nightly
		kind = Text
	case len(tool.Commands) > 0 && (r.operands == 0 || tool.Chains):
		if kind = Subcommand; r.guessing && !slices.Contains(tool.Commands, word.Text) && r.laterCommand() {
			r.add(word, Unknown, false)
			return
		}
	case len(tool.operands) > 0:
		kind = tool.operands[min(r.operands, len(tool.operands)-1)]
		if _, _, assigns := word.Cut(); assigns && (kind == Program || kind == Target) {
			r.add(word, Text, false)
			return
		}
		if r.noFlags && kind == RefOrPath {
			kind = Path
		} else if r.noFlags && kind == Script {
			kind = Unknown
		}
	}
	r.operands++
	r.add(word, kind, true)
}

func (r *reader) laterCommand() bool {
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
