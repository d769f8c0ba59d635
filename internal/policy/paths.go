package policy

import (
	"path"
	"slices"
	"strings"
)

// kind is the set of things that a path may be.
type kind uint16

const (
	system    kind = 1 << iota // the operating system's
	top                        // the root, a home or a directory of like weight
	device                     // a disk
	private                    // holds a secret
	runsLater                  // a start-up, SSH or hook file
	own                        // termlsp's settings, state or sockets
	terminal                   // another terminal, or a connection
	holder                     // a directory with private, start-up or termlsp's files in it
	vague                      // it could be anywhere
	sink                       // writing to it changes nothing
)

func isPattern(word string) bool { return strings.ContainsAny(word, "*?[") }

// matches reports whether a shell pattern matches one part of a path.
func matches(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok
}

// partIs compares a part of a path on the line with one in the table. Either may be a pattern.
func partIs(part, entry string, anchored, patterns bool) bool {
	if part == entry {
		return true
	}
	if before, after, wild := strings.Cut(entry, "*"); wild && strings.HasPrefix(part, before) && strings.HasSuffix(part[len(before):], after) {
		return true
	}
	// Somewhere, * or *.json matches a secret's name. It counts only where the place is known.
	return patterns && isPattern(part) && (anchored || part[0] != '*') && matches(part, strings.ReplaceAll(entry, "*", ""))
}

// place is an entry of the table of paths. It covers all that is below it, unless it is exact.
type place struct {
	kind            kind
	parts           []string
	anchored, exact bool
	except          bool // it takes the kind away again
}

func (p place) covers(parts []string, patterns bool) bool {
	for start := 0; start+len(p.parts) <= len(parts) && (start == 0 || !p.anchored); start++ {
		if p.exact && start+len(p.parts) != len(parts) {
			continue
		}
		same := true
		for i := 0; same && i < len(p.parts); i++ {
			if p.except { // an exception must hold for all that a pattern matches
				same = parts[start+i] == p.parts[i] || strings.Contains(p.parts[i], "*") && matches(p.parts[i], strings.TrimPrefix(parts[start+i], "."))
			} else {
				same = partIs(parts[start+i], p.parts[i], p.anchored || i > 0 && p.parts[0] != "bin", patterns)
			}
		}
		if same {
			return true
		}
	}
	return false
}

// classify judges an absolute path, both as it is written and as its links resolve.
func (d *disk) classify(name string) kind {
	k, seen := d.kinds[name]
	if !seen {
		written, resolved := path.Clean(name), d.resolve(name)
		if k = d.lookUpPath(resolved); written != resolved {
			k |= d.lookUpPath(written) &^ sink
		}
		d.kinds[name] = k
	}
	return k
}

func (d *disk) lookUpPath(name string) (k kind) {
	if name == "/" {
		return system | top | holder
	}
	folded := strings.ToLower(name)
	if len(folded) > 1 && folded[1] == ':' {
		folded = "/c:" + folded[2:]
	}
	for _, home := range []string{d.home, d.realHome} {
		if within(home, name) {
			k |= top | holder
		}
		// A service's home may be under /var, but a home of / or /bin excuses nothing.
		if within(name, home) && (strings.Count(home, "/") > 1 || home == "/root") {
			folded = "/home/~" + strings.ToLower(name[len(home):])
		}
	}
	for _, dir := range d.ours {
		if within(name, dir) {
			k |= own
		}
	}
	parts, patterns := strings.Split(folded[1:], "/"), isPattern(folded)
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
func (j *judge) kindOf(word string) (k kind) {
	if word == "" {
		return 0
	}
	if strings.HasPrefix(word, pipeName) && len(word) <= len(pipeName+download) {
		return sink
	}
	dirs := j.dirs
	if j.steps += len(dirs); j.steps > maxSteps {
		j.note(opaque, "too complex")
		return vague
	}
	if isAbs(word) || !known(word[:1]) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		name := word
		if dir != "" {
			name = dir + "/" + word
		}
		if !known(name) {
			if !known(name[:1]) {
				k, name = k|vague, someProject+"/"+name
			}
			if parent, last := path.Split(name); !known(last[:min(1, len(last))]) && known(parent) && j.classify(parent)&holder != 0 {
				k |= vague
			}
			name = strings.NewReplacer(unknown, "*", download, "*").Replace(name)
		}
		k |= j.classify(name)
	}
	return k
}

// guard notes the protected kinds among k.
func (j *judge) guard(k kind, word string) {
	for _, g := range []struct {
		kind kind
		rule rule
	}{{own, self}, {runsLater, startup}, {private, secret}, {device, administers}, {terminal, opaque}} {
		if k&g.kind != 0 {
			j.note(g.rule, word)
		}
	}
}

func (j *judge) read(word string) {
	k := j.kindOf(word)
	if j.guard(k&(private|device|terminal), word); k&vague != 0 || !known(word) && k != sink {
		j.note(unresolved, "")
	}
	if k&own != 0 && baseName(word) != ".termlsp.toml" { // the user's file may hold a key
		j.note(self, word)
	}
}

// readTree judges reading all that is below a path.
func (j *judge) readTree(word string) {
	if j.read(word); j.kindOf(everything(word))&holder != 0 {
		j.note(secret, word)
	}
}

func (j *judge) write(word string) {
	k := j.kindOf(word)
	switch {
	case k == sink || word == "":
		return
	case k&device != 0:
		j.note(wipes, word)
	case k&system != 0:
		j.note(systemWrite, word)
	case k&vague != 0:
		j.note(opaque, "it writes to a computed path")
	}
	j.guard(k&(own|runsLater|terminal), word)
	j.note(writes, word)
}

func (j *judge) writeAll(words []string) {
	for _, word := range words {
		j.write(word)
	}
}

// writeTree judges a change to a path and to all that is below it.
func (j *judge) writeTree(word string) {
	if j.write(word); j.kindOf(everything(word))&(holder|top) != 0 {
		j.note(startup, word)
	}
}

// everything turns a pattern for all that is in a directory into the directory.
func everything(word string) string {
	for {
		dir, last := path.Split(strings.TrimRight(word, "/"))
		if !oneOf(last, "* ** .* *.* .[!.]* .??*") {
			return word
		}
		if word = dir; word == "" {
			return "."
		}
	}
}

func (j *judge) remove(word string, recursive bool) {
	whole := everything(word)
	k := j.kindOf(whole)
	if k&top != 0 && known(word) && (recursive || whole != word) {
		j.note(wipes, word)
	}
	if k |= j.kindOf(word); k&(system|device) != 0 && k&vague == 0 {
		j.note(systemWrite, word)
	}
	if k&vague != 0 {
		j.note(opaque, "it deletes a computed path")
	}
	if k&holder != 0 && recursive {
		k |= own
	}
	j.guard(k&(own|runsLater), word)
}

// maxDir bounds the length of a directory that is followed.
const maxDir = 1024

// moveTo follows a change of directory.
func (j *judge) moveTo(word string) {
	var dirs []string
	for _, dir := range j.dirs {
		target := word
		if !isAbs(word) && known(word[:min(1, len(word))]) {
			target = dir + "/" + word
		}
		if j.steps += len(target) / 8; len(target) > maxDir {
			target = unknown
		}
		if !known(target) || !j.lookAt(j.resolve(target)).exists {
			j.stayed = union(j.stayed, []string{dir}, maxDirs)
		}
		// cd takes .. off the path as written, but a program's -C follows the link first.
		if dirs = append(dirs, path.Clean(target)); known(target) && slices.Contains(strings.Split(word, "/"), "..") {
			dirs = append(dirs, j.resolve(target))
		}
		if !known(target) && !isAbs(target) {
			dirs[len(dirs)-1] = unknown + "/" + strings.TrimLeft(path.Clean(target), unknown+"./")
		}
	}
	j.dirs = union(nil, dirs, maxDirs)
}
