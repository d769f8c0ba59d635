package problems

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// The journal tells an editor that starts late which of a terminal's problems are over: the user has cleared
// them, or a terminal that has since closed has checked them. It is a file in the runtime directory, with one
// verdict a line. Of a command it holds only paths, the names of tests, and the options that select them.

// Verdict is what one command has checked, or what the user has cleared.
type Verdict struct {
	CommandID string `json:",omitempty"`
	Checks    []record.Check
}

const (
	journalName = "verdicts.jsonl"
	// olderSuffix names the file that the journal was, before it grew past maxJournalBytes.
	olderSuffix     = ".old"
	maxJournalBytes = 1 << 20
	maxVerdictBytes = maxJournalBytes / 8
)

// WriteJournal adds a verdict, less any check that mask would change. Of a very long one it keeps only the checks
// that name no tests.
func WriteJournal(verdict Verdict, mask func(string) string) error {
	verdict.Checks = slices.DeleteFunc(slices.Clone(verdict.Checks), func(check record.Check) bool {
		text, err := json.Marshal(check)
		return err != nil || mask(string(text)) != string(text)
	})
	line, err := json.Marshal(verdict)
	if len(line) > maxVerdictBytes {
		verdict.Checks = slices.DeleteFunc(verdict.Checks, func(check record.Check) bool { return check.Named })
		line, err = json.Marshal(verdict)
	}
	if err != nil || len(line) > maxVerdictBytes || len(verdict.Checks) == 0 {
		return err
	}
	dir, err := rundir.Ensure()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, journalName)
	if info, err := os.Stat(path); err == nil && info.Size() > maxJournalBytes {
		_ = os.Rename(path, path+olderSuffix) // Another process may just have done it.
	}
	journal, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer journal.Close()
	// One write keeps the lines of two processes apart, and the first line end closes any that a full disk has cut.
	_, err = journal.Write(append([]byte("\n"), line...))
	return err
}

// ReadJournal returns the verdicts that can be read.
func ReadJournal() (verdicts []Verdict) {
	dir, err := rundir.Ensure()
	if err != nil {
		return nil
	}
	for _, name := range []string{journalName + olderSuffix, journalName} {
		data, _ := os.ReadFile(filepath.Join(dir, name)) // With no journal, the problems only stay longer.
		for line := range bytes.Lines(data) {
			var verdict Verdict
			if json.Unmarshal(line, &verdict) == nil {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	return verdicts
}

// RemoveJournal is for a user who wants commands forgotten.
func RemoveJournal() error {
	dir, err := rundir.Ensure()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, journalName)
	return errors.Join(os.RemoveAll(path), os.RemoveAll(path+olderSuffix))
}
