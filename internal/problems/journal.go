package problems

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// The journal tells a board of the commands that no link brings to it: those of a terminal that closed before
// the board began, or that belongs to another editor. It is a file in the runtime directory, with one entry a line.
// journal_write.go decides what goes in, and journal_follow.go what a board makes of it.

// Entry is what one command has found and checked, or what the user has cleared.
type Entry struct {
	Verdict
	// Command has no output. It is nil if there are no Problems.
	Command *record.Command `json:",omitempty"`
	// Dir decides which workspaces see the problems.
	Dir      string            `json:",omitempty"`
	Problems []record.Location `json:",omitempty"` // as WithoutSource gives them
}

const (
	journalName = "problems.jsonl"
	// olderSuffix names the file that the journal was, before it grew past maxJournalBytes. A problem is thus
	// forgotten before the verdict that has ended it.
	olderSuffix     = ".old"
	maxJournalBytes = 2 << 20
)

func journalPath() (string, error) {
	dir, err := rundir.Ensure()
	return filepath.Join(dir, journalName), err
}

func appendEntry(entry Entry) error {
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	path, err := journalPath()
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxJournalBytes {
		_ = os.Rename(path, path+olderSuffix) // Another process may just have done it.
	}
	journal, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer journal.Close()
	// One write keeps the lines of two processes apart, and the first line end closes any that a full disk has cut.
	_, err = journal.Write([]byte("\n" + string(line) + "\n"))
	return err
}

// journalReader goes on where it has stopped. The zero value starts at the oldest entry.
type journalReader struct {
	file   os.FileInfo // the last that it has read from
	offset int64
}

// next returns the entries that have been added. With no journal there are none, and problems only stay longer.
func (r *journalReader) next() (entries []Entry) {
	path, err := journalPath()
	if err != nil {
		return nil
	}
	if current, err := os.Stat(path); err != nil || !os.SameFile(current, r.file) {
		entries = r.read(path + olderSuffix)
	}
	return append(entries, r.read(path)...)
}

func (r *journalReader) read(path string) (entries []Entry) {
	journal, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer journal.Close()
	info, err := journal.Stat()
	if err != nil {
		return nil
	}
	if !os.SameFile(info, r.file) || info.Size() < r.offset {
		r.offset = 0
	}
	r.file = info
	data, _ := io.ReadAll(io.NewSectionReader(journal, r.offset, 2*maxJournalBytes)) // What was read is still of use.
	whole := data[:bytes.LastIndexByte(data, '\n')+1]
	r.offset += int64(len(whole))
	for line := range bytes.Lines(whole) {
		var entry Entry
		if len(line) > 1 && json.Unmarshal(line, &entry) == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// ReadJournal returns the entries that can be read, oldest first.
func ReadJournal() []Entry { return new(journalReader).next() }

// RemoveJournal is for a user who wants commands forgotten.
func RemoveJournal() error {
	path, err := journalPath()
	if err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+olderSuffix))
}
