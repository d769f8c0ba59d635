package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/files"
)

// formatVersion is written into checkpoints and the memory. A file with a higher one is refused.
const formatVersion = 1

const (
	// maxStoredResult is in bytes. It is small because the whole checkpoint is written at each change.
	maxStoredResult = 256 << 10
	// maxCheckpoints is how many of the newest plans are always kept.
	maxCheckpoints = 200
	// pruneThreshold is higher, since pruning reads every checkpoint and so should be rare.
	pruneThreshold = maxCheckpoints + maxCheckpoints/4
)

// Store is the directory that holds the checkpoints and the memory.
type Store string

func (s Store) path(id string) string { return filepath.Join(string(s), id+".json") }

func (s Store) lockPath(id string) string { return filepath.Join(string(s), id+".lock") }

func (s Store) ensureDir() error {
	if !filepath.IsAbs(string(s)) {
		return errors.New("there is no home directory to keep a plan in; set XDG_STATE_HOME")
	}
	return os.MkdirAll(string(s), 0o700)
}

// lock keeps two processes from running one plan. The lock ends with its process.
func (s Store) lock(id string) (unlock func(), err error) {
	if err := s.ensureDir(); err != nil {
		return nil, err
	}
	lock := flock.New(s.lockPath(id))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("the plan %s is running already", id)
	}
	return func() { lock.Close() }, nil
}

// save writes a checkpoint, with no secret in it.
func (s Store) save(state State, redact func(string) string) error {
	state = masked(state, redact)
	for i := range state.Steps {
		if step := &state.Steps[i]; len(value.JSON(step.Result)) > maxStoredResult {
			step.Result = Result{}
			step.Partial = true
		}
	}
	err := s.ensureDir()
	if err == nil {
		err = files.Write(s.path(state.ID), []byte(value.Indented(state)+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a checkpoint: %w", err)
	}
	return nil
}

// Load reads a checkpoint, and checks its graph as if it were a new plan.
func (s Store) Load(id string) (*State, error) {
	data, err := os.ReadFile(s.path(id))
	if !validID().MatchString(id) || id == memoryName || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no plan %.40q; `termlsp plan list` shows those that there are", id)
	}
	if err != nil {
		return nil, err
	}
	state := &State{}
	if err := decode(s.path(id), data, state); err != nil {
		return nil, err
	}
	graph := Plan{}
	for _, step := range state.Steps {
		graph.Steps = append(graph.Steps, step.Step)
	}
	if err := graph.link(); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", s.path(id), err)
	}
	for i, step := range graph.Steps {
		state.Steps[i].Step = step
	}
	state.ID = id
	return state, nil
}

// decode reads the version first, so that a later format is not reported as damage.
func decode(path string, data []byte, into any) error {
	var header struct {
		Version int `json:"version"`
	}
	err := json.Unmarshal(data, &header)
	if err == nil && header.Version > formatVersion {
		return fmt.Errorf("%s was written by a later termlsp, in format %d", path, header.Version)
	}
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// Entry is a plan in a list.
type Entry struct {
	*State
	SavedAt time.Time
}

// List returns the plans that can be read, the newest first. One whose process has died counts as
// cancelled.
func (s Store) List() (entries []Entry) {
	files, _ := os.ReadDir(string(s)) // The directory does not exist before the first plan.
	for _, file := range files {
		id, isPlan := strings.CutSuffix(file.Name(), ".json")
		info, err := file.Info()
		if err != nil || !isPlan {
			continue
		}
		state, err := s.Load(id)
		if err != nil {
			continue
		}
		if state.Status == Running {
			if unlock, err := s.lock(id); err == nil {
				state.Status = Cancelled
				unlock()
			}
		}
		entries = append(entries, Entry{State: state, SavedAt: info.ModTime()})
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.SavedAt.Compare(a.SavedAt) })
	return entries
}

// prune removes old plans that have succeeded or never ran. It keeps any that stopped half way.
func (s Store) prune() {
	if paths, _ := filepath.Glob(s.path("*")); len(paths) < pruneThreshold {
		return
	}
	entries := s.List()
	for _, entry := range entries[min(len(entries), maxCheckpoints):] {
		if entry.Status == Succeeded || entry.Status == Declined || entry.Status == Pending {
			os.Remove(s.path(entry.ID))
			os.Remove(s.lockPath(entry.ID))
		}
	}
}
