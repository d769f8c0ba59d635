package runner

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// exports are what an agent's commands have changed in their shells' environments. The terminals that share them
// behave as one shell, however many run at once and however often one is replaced. It is safe for concurrent use.
type exports struct {
	mu      sync.Mutex
	version int // It counts the times that anything has changed.
	changes map[string]change
}

// change is the last that has happened to one variable.
type change struct {
	value   string
	isSet   bool
	version int
	asked   time.Time // when the agent asked for the run that made it
}

// shellsOwn are the variables that describe one shell, and not the agent's work.
var shellsOwn = []string{
	"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "HISTFILE", "PS0", "PS1", "PS2", "PROMPT", "PROMPT_COMMAND",
}

// note takes a shell's environment before and after a command that was asked for at some time. It passes over a value
// for which isShared is false, and over a variable that a later command has changed, as in one shell that would win.
func (x *exports) note(before, after map[string]string, asked time.Time, isShared func(name, value string) bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.changes == nil {
		x.changes = map[string]change{}
	}
	x.version++
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		old, wasSet := before[name]
		value, isSet := after[name]
		isOurs := strings.HasPrefix(name, "TERMLSP_") || slices.Contains(shellsOwn, name)
		hasChanged := old != value || wasSet != isSet
		if hasChanged && !isOurs && !x.changes[name].asked.After(asked) && (!isSet || isShared(name, value)) {
			x.changes[name] = change{value: value, isSet: isSet, version: x.version, asked: asked}
		}
	}
}

// lacking returns the changes after a version that an environment does not have, and the version that it has with them.
func (x *exports) lacking(env map[string]string, since int) (set map[string]string, unset []string, version int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	set = map[string]string{}
	for name, c := range x.changes {
		switch value, isSet := env[name]; {
		case c.version <= since || c.isSet == isSet && c.value == value:
		case c.isSet:
			set[name] = c.value
		default:
			unset = append(unset, name)
		}
	}
	return set, unset, x.version
}

// has reports whether the agent has given a variable this value.
func (x *exports) has(name, value string) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.changes[name].isSet && x.changes[name].value == value
}

func (x *exports) clone() *exports {
	x.mu.Lock()
	defer x.mu.Unlock()
	return &exports{version: x.version, changes: maps.Clone(x.changes)}
}
