package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

// maxSavedBytes bounds the whole outputs of one client's finished runs. The oldest go first.
const maxSavedBytes = 64 << 20

// savedOutputs holds the whole outputs that were too long for their runs' records, redacted. Each is a file that only
// the user can read, unless the settings keep its command off the disk. It is safe for concurrent use.
type savedOutputs struct {
	mu    sync.Mutex
	all   []savedOutput // oldest first
	bytes int
}

type savedOutput struct {
	token      string // of its run
	file, text string // Only one is set.
	bytes      int
	omitted    int64 // Even this has lost so many bytes of its middle.
	// unreadLines has, for each cursor that a client was given, how many of the text's last lines are new after it.
	// A cursor counts bytes before they are redacted, so it has no place of its own in the text.
	unreadLines map[int64]int
}

// saveOutput keeps the whole output of the run's command, if its record has not.
func (e *execution) saveOutput(command record.Command) {
	if command.OmittedBytes == 0 {
		return
	}
	whole, found := e.uncut(record.Run{Command: &command})
	if !found {
		return
	}
	r := e.runner
	command = *whole.Command
	forDisk, err := r.options.Guard.Release(command, privacy.History)
	saved := savedOutput{token: e.token, text: forDisk.Output, omitted: command.OmittedBytes}
	saved.unreadLines = e.countUnread(whole)
	if err != nil || forDisk.Output == "" {
		saved.text = r.options.Guard.Masked(command).Output
	}
	saved.bytes = len(saved.text)
	if scratch, err := r.scratch.Path(); err == nil && forDisk.Output != "" {
		file := filepath.Join(scratch, e.token+".output")
		if os.WriteFile(file, []byte(saved.text), 0o600) == nil {
			saved.file = file
			saved.text = ""
		} else { // The disk may be full, and the shells need room there too.
			os.Remove(file)
		}
	}
	r.saved.add(saved)
}

func (e *execution) countUnread(whole record.Run) map[int64]int {
	e.mu.Lock()
	defer e.mu.Unlock()
	counts := map[int64]int{}
	for _, position := range e.positions {
		unread, _ := outputAfter(whole, position.firstChanged(whole))
		counts[position.cursor] = 1 + strings.Count(strings.TrimPrefix(unread, "\n"), "\n")
	}
	return counts
}

// firstUnread returns the offset of the lines that are new after a cursor, or 0 if that is not known.
func (s savedOutput) firstUnread(cursor int64) int64 {
	lines, isKnown := s.unreadLines[cursor]
	if !isKnown {
		return 0
	}
	index := len(s.text)
	for range lines {
		index = max(0, strings.LastIndexByte(s.text[:index], '\n'))
	}
	return buffer.Offset(s.text, s.omitted, index)
}

func (s *savedOutputs) add(output savedOutput) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.all = append(s.all, output)
	s.bytes += output.bytes
	for s.bytes > maxSavedBytes {
		os.Remove(s.all[0].file)
		s.bytes -= s.all[0].bytes
		s.all[0] = savedOutput{}
		s.all = s.all[1:]
	}
}

// read returns a run's output, with its text.
func (s *savedOutputs) read(token string) (_ savedOutput, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.all, func(output savedOutput) bool { return output.token == token })
	if at < 0 {
		return savedOutput{}, false
	}
	output := s.all[at]
	if output.file == "" {
		return output, true
	}
	data, err := os.ReadFile(output.file)
	output.text = string(data)
	return output, err == nil
}

// uncut returns a snapshot of a run whose command is still in its terminal, with the whole output.
func (e *execution) uncut(run record.Run) (_ record.Run, found bool) {
	e.mu.Lock()
	printout := e.printout
	e.mu.Unlock()
	if printout == nil || run.Command == nil {
		return run, false
	}
	command := *run.Command
	command.Output, command.OmittedBytes = printout.Whole()
	run.Command = &command
	run.Cursor = outputLength(command)
	return run, true
}

// inFull is the result of a wait with [Wait.Whole], from a snapshot and the usual result. It saves the position.
func (e *execution) inFull(run, result record.Run, from readPosition, wait Wait) record.Run {
	if run.Command == nil || run.Command.OmittedBytes == 0 || run.Screen != "" {
		return result
	}
	if whole, found := e.uncut(run); found {
		e.savePosition(whole)
		return forClient(whole, from.firstUnread(whole), wait.Redact)
	}
	saved, found := e.runner.saved.read(e.token)
	if !found {
		return result
	}
	if result.Command.OmittedBytes == 0 {
		result.FirstLine = 1 + strings.Count(saved.text, "\n") - strings.Count(result.Command.Output, "\n")
		return result
	}
	command := *run.Command
	command.Output = saved.text
	command.OmittedBytes = saved.omitted
	run.Command = &command
	return forClient(run, from.pastCleared(run, saved.firstUnread(from.cursor)), wait.Redact)
}
