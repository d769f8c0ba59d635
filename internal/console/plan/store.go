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

// formatVersion is that of checkpoints and of the memory.
const formatVersion = 1

const (
	maxStoredResult = 256 << 10
	maxCheckpoints  = 200 // beyond which those of plans that succeeded or never ran go, oldest first
)

// Store is the directory that holds the checkpoints and the memory.
type Store string

func (s Store) path(id string) string { return filepath.Join(string(s), id+".json") }

func (s Store) ensure() error {
	if !filepath.IsAbs(string(s)) {
		return errors.New("there is no home directory to keep a plan in; set XDG_STATE_HOME")
	}
	return os.MkdirAll(string(s), 0o700)
}

// lock keeps two processes from running one plan. The lock ends with its process.
func (s Store) lock(id string) (unlock func(), err error) {
	if err := s.ensure(); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(string(s), id+".lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("the plan %s is running already", id)
	}
	return func() { lock.Close() }, nil
}

// save writes a checkpoint, with no secret in it.
func (s Store) save(state State, redact func(string) string) error {
	state = masked(state, redact)
	for i := range state.Steps {
		if step := &state.Steps[i]; len(value.JSON(step.Result)) > maxStoredResult {
			step.Result, step.Partial = Result{}, true
		}
	}
	err := s.ensure()
	if err == nil {
		err = files.Write(s.path(state.ID), []byte(value.Indented(state)+"\n"), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot keep a checkpoint: %w", err)
	}
	return nil
}

func (a *Action) masked(redact func(string) string) *Action {
	if a == nil {
		return nil
	}
	return &Action{redact(a.Run), redact(a.Console)}
}

func masked(original State, redact func(string) string) State {
	state := original.clone()
	state.Request = redact(state.Request)
	r := state.Reason
	state.Reason = Reason{redact(r.Intent), redact(r.Targets), redact(r.Access), redact(r.Risk)}
	for i, was := range original.Steps {
		step := &state.Steps[i]
		step.Action, step.Rollback, step.Repair = *was.masked(redact), was.Rollback.masked(redact), was.Repair.masked(redact)
		step.Description, step.Error, step.Result.Value = redact(was.Description), redact(was.Error), value.Redact(was.Result.Value, redact)
		step.Fixes = slices.DeleteFunc(slices.Clone(was.Fixes), func(fix string) bool { return redact(fix) != fix })
		if step.Places = slices.Clone(was.Places); was.Private {
			step.Result, step.Fixes = Result{}, nil
		}
		for at, place := range was.Places {
			step.Places[at].URL = redact(place.URL)
		}
		step.Partial = was.Partial || value.JSON(step.Result) != value.JSON(was.Result)
		state.Masked = state.Masked || step.current() != was.current() || step.Action != was.Action || was.Rollback != nil && *step.Rollback != *was.Rollback
	}
	return state
}

// Load reads a checkpoint.
func (s Store) Load(id string) (*State, error) {
	data, err := os.ReadFile(s.path(id))
	if !stepID().MatchString(id) || id == memoryName || errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no plan %.40q; `termlsp plan list` shows those that there are", id)
	} else if err != nil {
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

func decode(path string, data []byte, into any) error {
	var header struct {
		Version int `json:"version"`
	}
	err := json.Unmarshal(data, &header)
	if err == nil && header.Version > formatVersion {
		return fmt.Errorf("%s was written by a later termlsp, in format %d", path, header.Version)
	} else if err == nil {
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

// List gives the plans that can be read, the newest first. One whose process has died counts as cancelled.
func (s Store) List() (entries []Entry) {
	files, _ := os.ReadDir(string(s)) // there may be none yet
	for _, file := range files {
		id, isPlan := strings.CutSuffix(file.Name(), ".json")
		if info, err := file.Info(); err == nil && isPlan {
			if state, err := s.Load(id); err == nil {
				entries = append(entries, Entry{state, info.ModTime()})
			}
		}
	}
	for _, entry := range entries {
		if entry.Status != Running {
			continue
		} else if unlock, err := s.lock(entry.ID); err == nil {
			entry.Status = Cancelled
			unlock()
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return b.SavedAt.Compare(a.SavedAt) })
	return entries
}

// prune never takes a plan that may still be resumed from where it stopped.
func (s Store) prune() {
	if files, _ := filepath.Glob(filepath.Join(string(s), "*.json")); len(files) < maxCheckpoints+maxCheckpoints/4 {
		return
	}
	entries := s.List()
	for _, entry := range entries[min(len(entries), maxCheckpoints):] {
		if entry.Status == Succeeded || entry.Status == Declined || entry.Status == Pending {
			os.Remove(s.path(entry.ID))
			os.Remove(filepath.Join(string(s), entry.ID+".lock"))
		}
	}
}
