package xdg

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/jobs"
)

// Some clients pass on only a few variables, and one that is started from a desktop may never have had
// the user's. This file finds what the variables would have said.

// HiddenConfigFiles lists the settings files, other than [ConfigFile], that may be the user's: the one in the
// default place, those of this process's ancestors, and those that [NoteConfigFile] has recorded. Anybody may have
// set the variable that led to one, so the caller must only let them make settings stricter.
//
// The list is empty if XDG_CONFIG_HOME leads to a file. It is not enough for the variable to be set, since
// Flatpak sets its own.
func HiddenConfigFiles() []string {
	if dirVariable(os.Getenv, configVariable) != "" && exists(ConfigFile()) {
		return nil
	}
	files := []string{ConfigFileIn(inHome(".config"))}
	for _, ancestor := range ancestorsAtHome() {
		base := cmp.Or(dirVariable(ancestor.get, configVariable), join(ancestor.get("HOME"), ".config"))
		files = append(files, ConfigFileIn(base))
	}
	for _, note := range notes() {
		files = append(files, readNote(note))
	}
	slices.Sort(files)
	own := ConfigFile()
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" || file == own })
}

// NoteConfigFile records the path of a settings file that XDG_CONFIG_HOME has moved, in a place that a process
// with only HOME can find. It skips a project's file and a temporary one, which were meant for one use.
func NoteConfigFile(file string) {
	dir := NotesDir()
	isDefault := file == ConfigFileIn(inHome(".config"))
	if dir == "" || isDefault || isProjectEnvironment(os.Getenv) || !exists(file) {
		return
	}
	if base := filepath.Dir(filepath.Dir(file)); isInProject(base) || isTemporary(base) {
		return
	}
	sum := sha256.Sum256([]byte(file))
	note := filepath.Join(dir, hex.EncodeToString(sum[:8]))
	if readNote(note) == file {
		return
	}
	for _, old := range notes() {
		if !exists(readNote(old)) {
			os.Remove(old)
		}
	}
	if os.MkdirAll(dir, 0o700) == nil {
		_ = files.Write(note, []byte(file+"\n"), 0o600) // The next process tries again.
	}
}

// isInProject reports whether a directory of settings belongs to the repository that is being worked in. A
// repository elsewhere, at the home or at that directory itself holds the user's dotfiles, and is no project.
func isInProject(base string) bool {
	top := gitdir.Find(base).Top
	here, _ := os.Getwd() // Without one, no project is being worked in.
	holdsDotfiles := top == base || isWithin(inHome(), top)
	return top != "" && !holdsDotfiles && isWithin(here, top)
}

func isTemporary(base string) bool {
	places := []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var"}
	isBelow := func(place string) bool { return isWithin(base, place) }
	return !isBelow(inHome()) && slices.ContainsFunc(places, isBelow)
}

func isWithin(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// NotesDir holds a note for each settings file that NoteConfigFile has met. No variable but HOME moves it.
func NotesDir() string { return join(defaultStateHome(), "termlsp", "settings-files") }

func notes() (paths []string) {
	dir := NotesDir()
	entries, _ := os.ReadDir(dir) // Most users have none.
	for _, entry := range entries {
		// A name with a dot is a temporary file of files.Write.
		if entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func readNote(path string) (file string) {
	text, _ := os.ReadFile(path) // It may have just been removed.
	return strings.TrimSuffix(string(text), "\n")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// inheritedStateHome returns the XDG_STATE_HOME of the nearest ancestor that has one. No note is kept of that
// variable, or whoever set it once could have the history of later processes sent to a place of theirs.
func inheritedStateHome() string {
	if inHome() == "" {
		return ""
	}
	for _, ancestor := range ancestorsAtHome() {
		if base := dirVariable(ancestor.get, stateVariable); base != "" && !isProjectEnvironment(ancestor.get) {
			return base
		}
	}
	return ""
}

// isProjectEnvironment reports whether a project or an agent, and not the user, may have made an environment.
func isProjectEnvironment(getenv func(string) string) bool {
	return getenv("DIRENV_DIR") != "" || getenv("TERMLSP_AGENT") != ""
}

// environment holds the few variables of another process that matter here.
type environment map[string]string

func (e environment) get(name string) string { return e[name] }

// ancestors returns the environments of this process's ancestors, nearest first.
var ancestors = sync.OnceValue(func() (all []environment) {
	wanted := []string{"HOME", configVariable, stateVariable, "DIRENV_DIR", "TERMLSP_AGENT"}
	for _, entries := range jobs.AncestorEnvironments() {
		kept := environment{}
		for _, entry := range entries {
			if name, value, _ := strings.Cut(entry, "="); slices.Contains(wanted, name) {
				kept[name] = value
			}
		}
		all = append(all, kept)
	}
	return all
})

// ancestorsAtHome lists, nearest first, the ancestors that have this process's home, so that a test with a
// home of its own stays apart from whoever runs it. A process with no home has that of the nearest.
func ancestorsAtHome() (found []environment) {
	home := inHome()
	for _, ancestor := range ancestors() {
		theirs := join(ancestor.get("HOME"))
		home = cmp.Or(home, theirs)
		if theirs != "" && theirs == home {
			found = append(found, ancestor)
		}
	}
	return found
}
