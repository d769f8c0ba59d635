package policy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// pathKind is the set of things that a path may be. The file tables/paths.txt says which paths are which.
type pathKind uint16

const (
	system         pathKind = 1 << iota // a file of the operating system
	topLevel                            // the root, a home or a directory of like weight
	device                              // a disk
	secretFile                          // a file with a secret
	startupFile                         // a start-up, SSH or hook file
	termlspFile                         // termlsp's settings, state or sockets
	terminal                            // another terminal, or a connection
	holdsProtected                      // a directory with private, start-up or termlsp's files in it
	anyPath                             // a computed path, which could be anywhere
	sink                                // a file such as /dev/null, where writing changes nothing
)

func isPattern(word string) bool { return strings.ContainsAny(word, "*?[") }

// globMatches reports whether a shell pattern matches one part of a path.
func globMatches(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}

// partMatches compares a part of a path on the line with one in the table. Either may be a pattern.
// anchored says that the directory is known, and patterns that the path has a wildcard somewhere.
func partMatches(part, entry string, anchored, patterns bool) bool {
	if part == entry {
		return true
	}
	before, after, wild := strings.Cut(entry, "*")
	if wild && strings.HasPrefix(part, before) && strings.HasSuffix(part[len(before):], after) {
		return true
	}
	if !patterns || !isPattern(part) {
		return false
	}
	// In some directory or other, * or *.json matches a secret's name. It counts only in a known one.
	return (anchored || part[0] != '*') && globMatches(part, strings.ReplaceAll(entry, "*", ""))
}

// pathEntry is an entry of the table of paths. It covers all that is below it, unless it is exact.
type pathEntry struct {
	kind     pathKind
	parts    []string
	anchored bool // It starts at the root.
	exact    bool
	except   bool // It takes the kind away again.
}

// covers reports whether the entry applies to a path, given as its parts.
func (p pathEntry) covers(parts []string, patterns bool) bool {
	for start := 0; start+len(p.parts) <= len(parts) && (start == 0 || !p.anchored); start++ {
		if p.exact && start+len(p.parts) != len(parts) {
			continue
		}
		if p.isPrefixOf(parts[start:], patterns) {
			return true
		}
	}
	return false
}

func (p pathEntry) isPrefixOf(parts []string, patterns bool) bool {
	for i, entry := range p.parts {
		part := parts[i]
		var same bool
		if p.except { // An exception must hold for all that a pattern on the line matches.
			same = part == entry || strings.Contains(entry, "*") && globMatches(entry, strings.TrimPrefix(part, "."))
		} else {
			inKnownDir := p.anchored || i > 0 && p.parts[0] != "bin" // Any project may have a bin.
			same = partMatches(part, entry, inKnownDir, patterns)
		}
		if !same {
			return false
		}
	}
	return true
}

// HoldsSecrets reports whether a file is one of those that are known to, such as .env or a private key.
func HoldsSecrets(file string) bool {
	d := newDisk("")
	return d.classify(filepath.ToSlash(file))&secretFile != 0
}

// classify judges an absolute path, both as it is written and as its links resolve.
func (d *disk) classify(name string) pathKind {
	k, seen := d.kinds[name]
	if !seen {
		written := path.Clean(name)
		resolved := d.resolve(name)
		k = d.lookUpPath(resolved)
		if written != resolved {
			k |= d.lookUpPath(written) &^ sink
		}
		d.kinds[name] = k
	}
	return k
}

// dataVolume is a second name, and no symbolic link, for the part of macOS's root that can be written.
const dataVolume = "/system/volumes/data"

// lookUpPath finds the kinds of a clean, absolute path in the table.
func (d *disk) lookUpPath(name string) (k pathKind) {
	if name == "/" {
		return system | topLevel | holdsProtected
	}
	folded := strings.ToLower(name)
	if within(folded, dataVolume) {
		return d.lookUpPath(path.Join("/", folded[len(dataVolume):]))
	}
	if len(folded) > 1 && folded[1] == ':' {
		folded = "/c:" + folded[2:]
	}
	for _, home := range []string{d.home, d.realHome} {
		if within(home, name) {
			k |= topLevel | holdsProtected
		}
		// A service's home may be under /var, but a home of / or /bin excuses nothing.
		if within(name, home) && (strings.Count(home, "/") > 1 || home == "/root") {
			folded = "/home/~" + strings.ToLower(name[len(home):])
		}
	}
	for _, dir := range d.termlspDirs {
		if within(name, dir) {
			k |= termlspFile
		}
	}
	parts := strings.Split(folded[1:], "/")
	patterns := isPattern(folded)
	for _, p := range tables().places {
		if p.except && k&p.kind != 0 && p.covers(parts, patterns) {
			k &^= p.kind
		} else if !p.except && k&p.kind == 0 && p.covers(parts, patterns) {
			k |= p.kind
		}
	}
	return k
}

func (d *disk) isSystemDir(dir string) bool { return known(dir) && d.classify(dir)&system != 0 }

// kindOf judges a path on the line, from each directory that the shell may be in.
func (j *judge) kindOf(word string) (k pathKind) {
	if word == "" {
		return 0
	}
	if strings.HasPrefix(word, pipeName) && len(word) <= len(pipeName+download) {
		return sink
	}
	dirs := j.dirs
	j.steps += len(dirs)
	if j.steps > maxSteps {
		j.note(opaque, "too complex")
		return anyPath
	}
	if isAbs(word) || !startsKnown(word) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		name := word
		if dir != "" {
			name = dir + "/" + word
		}
		if !known(name) {
			if !startsKnown(name) {
				k |= anyPath
				name = someProject + "/" + name
			}
			parent, last := path.Split(name)
			if !startsKnown(last) && known(parent) && j.classify(parent)&holdsProtected != 0 {
				k |= anyPath
			}
			name = strings.NewReplacer(unknown, "*", download, "*").Replace(name)
		}
		k |= j.classify(name)
	}
	return k
}

// protectedKinds gives the rule for touching each kind of path that needs care.
var protectedKinds = []struct {
	kind pathKind
	rule rule
}{
	{kind: termlspFile, rule: self},
	{kind: startupFile, rule: startup},
	{kind: secretFile, rule: secret},
	{kind: device, rule: administers},
	{kind: terminal, rule: opaque},
}

// noteProtected notes the protected kinds among k.
func (j *judge) noteProtected(k pathKind, word string) {
	for _, protected := range protectedKinds {
		if k&protected.kind != 0 {
			j.note(protected.rule, word)
		}
	}
}

// read judges reading a file.
func (j *judge) read(word string) {
	k := j.kindOf(word)
	j.noteProtected(k&(secretFile|device|terminal), word)
	if k&anyPath != 0 || !known(word) && k != sink {
		j.note(unresolved, "")
	}
	// The user's settings, unlike a project's, may hold a key.
	if k&termlspFile != 0 && baseName(word) != ".termlsp.toml" {
		j.note(self, word)
	}
}

// readTree judges reading all that is below a path.
func (j *judge) readTree(word string) {
	j.read(word)
	if j.kindOf(trimWildcards(word))&holdsProtected != 0 {
		j.note(secret, word)
	}
}

// write judges writing a file.
func (j *judge) write(word string) {
	k := j.kindOf(word)
	switch {
	case k == sink || word == "":
		return
	case k&device != 0:
		j.note(wipes, word)
	case k&system != 0:
		j.note(systemWrite, word)
	case k&anyPath != 0:
		j.note(opaque, "it writes to a computed path")
	}
	j.noteProtected(k&(termlspFile|startupFile|terminal), word)
	j.note(writes, word)
	j.traceWrite(word, false)
}

func (j *judge) writeAll(words []string) {
	for _, word := range words {
		j.write(word)
	}
}

// writeTree judges a change to a path and to all that is below it.
func (j *judge) writeTree(word string) {
	j.write(word)
	if j.kindOf(trimWildcards(word))&(holdsProtected|topLevel) != 0 {
		j.note(startup, word)
	}
}

// trimWildcards turns a pattern for all that is in a directory, such as src/*, into the directory.
func trimWildcards(word string) string {
	for {
		dir, last := path.Split(strings.TrimRight(word, "/"))
		if !oneOf(last, "* ** .* *.* .[!.]* .??*") {
			return word
		}
		word = dir
		if word == "" {
			return "."
		}
	}
}

// remove judges deleting a path.
func (j *judge) remove(word string, recursive bool) {
	whole := trimWildcards(word)
	k := j.kindOf(whole)
	if k&topLevel != 0 && known(word) && (recursive || whole != word) {
		j.note(wipes, word)
	}
	k |= j.kindOf(word)
	if k&(system|device) != 0 && k&anyPath == 0 {
		j.note(systemWrite, word)
	}
	if k&anyPath != 0 {
		j.note(opaque, "it deletes a computed path")
	}
	if k&holdsProtected != 0 && recursive {
		k |= termlspFile
	}
	j.noteProtected(k&(termlspFile|startupFile), word)
}

// maxDir bounds the length of a directory that is followed.
const maxDir = 1024

// moveTo follows a change of directory.
func (j *judge) moveTo(word string) {
	var dirs []string
	for _, dir := range j.dirs {
		target := word
		if !isAbs(word) && startsKnown(word) {
			target = dir + "/" + word
		}
		j.steps += len(target) / bytesPerStep
		if len(target) > maxDir {
			target = unknown
		}
		if !known(target) || !j.lstat(j.resolve(target)).exists {
			j.dirsIfCdFails = union(j.dirsIfCdFails, []string{dir}, maxDirs)
		}
		// A cd takes .. off the path as written, but a program's -C follows the link first.
		dirs = append(dirs, path.Clean(target))
		if known(target) && slices.Contains(strings.Split(word, "/"), "..") {
			dirs = append(dirs, j.resolve(target))
		}
		if !known(target) && !isAbs(target) {
			dirs[len(dirs)-1] = unknown + "/" + strings.TrimLeft(path.Clean(target), unknown+"./")
		}
	}
	j.dirs = union(nil, dirs, maxDirs)
}
