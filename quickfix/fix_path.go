package quickfix

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// path mends a word that should name a file or a directory.
func (q *inquiry) path(s slot) []proposal {
	pathKinds := []grammar.Kind{grammar.Path, grammar.File, grammar.Dir, grammar.Workdir, grammar.Source, grammar.RefOrPath, grammar.Class}
	said, file := q.output.about(s), q.line.Path(s.Word, s.Dir)
	isPath := slices.Contains(pathKinds, s.Kind)
	switch {
	case s.Text == "" || s.Text == "-" || q.command.Host != "" || hasHost(s.Text):
		return nil
	case q.unrun && (!isPath || q.madeEarlier(s) || inventory.Exists(file) || q.sound(s)):
		return nil
	case inventory.Exists(file):
		return allBacked(byDisk, q.wrongType(s, file, said))
	case s.Kind == grammar.New || s.Kind == grammar.Into:
		if said&(missing|notDirectory) == 0 && (s.Index >= 0 || !q.output.says(words().Complaints.Missing...)) {
			return nil
		}
		return q.missingParent(s)
	case !isPath && !q.mayBeLocalFile(s, said):
		return nil
	case !q.unrun && said&missing == 0 && (said == 0 || !isPath):
		return nil
	}
	suits := inventory.Exists
	switch s.Kind {
	case grammar.Dir, grammar.Workdir:
		suits = inventory.IsDir
	case grammar.File, grammar.Class:
		suits = inventory.IsFile
	}
	var found []proposal
	for _, m := range q.nearPaths(s, suits) {
		if s.Kind == grammar.Source && inventory.IsDir(filepath.Join(s.Dir, m.text)) {
			m.cost += 0.2
		}
		p := q.guessPath(s, m)
		if !isPath && said&noFile == 0 {
			p.support = unsupported
		}
		if s.Glob { // only its directory was mended
			dir, _ := path.Split(strings.TrimSuffix(m.text, "/"))
			p.line = q.line.Replace(s.Span, q.line.Respell(s.Word, dir)+s.Raw[strings.LastIndex(strings.TrimSuffix(s.Raw, "/"), "/")+1:])
			p.guesses[0].text = dir + s.Text[strings.LastIndex(strings.TrimSuffix(s.Text, "/"), "/")+1:]
		}
		found = append(found, p)
	}
	for _, suffix := range []string{".example", ".sample", ".template", ".dist"} {
		if inventory.IsFile(file+suffix) && !q.unrun {
			start := "cp " + q.line.Respell(s.Word, s.Text+suffix) + " " + s.Raw
			found = append(found, q.before(s.Call, start, 1.2, "start from %s", s.Text+suffix).backed(byDisk))
		}
	}
	if s.Kind == grammar.Unknown && len(found) == 0 && q.output.says("create", "writ", "output") {
		return q.missingParent(s)
	}
	return found
}

// maxPlainPath is the cost of one slip or one extension. Beyond it, the typed path may be another file's.
const maxPlainPath = 0.95

// guessPath proposes a path that exists for one that does not.
func (q *inquiry) guessPath(s slot, m match) proposal {
	p := q.guessAt(s, m, byDisk)
	if m.cost <= maxPlainPath && !otherNumber(path.Base(s.Text), path.Base(m.text)) {
		p.guesses[0].loose = false
	}
	return p
}

// wrongType mends a directory given for a file, and a file for a directory.
func (q *inquiry) wrongType(s slot, file string, said complaint) []proposal {
	switch {
	case said&notDirectory != 0 && s.Call.Moves() && strings.Contains(strings.TrimPrefix(s.Text, "./"), "/"):
		return []proposal{q.respell(s, path.Dir(s.Text), 0.8)}
	case said&isDirectory == 0 || !inventory.IsDir(file) || s.Tool == nil:
		return nil
	case s.Kind == grammar.DeleteTarget && !q.isMeantWhole(s, file):
		return nil
	case s.Tool.Recursive != "" && !q.has(s.Call, s.Tool.Recursive):
		return []proposal{q.withFlag(s, s.Tool.Recursive, 0.5, "%s is a directory", s.Text)}
	case s.Kind == grammar.Source && inventory.IsFile(filepath.Join(file, "bin", "activate")):
		return []proposal{q.respell(s, path.Join(s.Text, "bin", "activate"), 0.5)}
	case slices.Contains([]string{"cat", "less", "more", "bat"}, s.Program.Text) && len(s.Call.Words) == 2:
		return []proposal{q.edit(s.Call, s.Program.Span, "ls", 0.6, "%s is a directory", s.Text)}
	}
	return nil
}

// isMeantWhole reports whether a call deletes only named directories, and this one holds neither a
// repository nor the shell. Among files it is likelier a stray space or a wildcard's doing.
func (q *inquiry) isMeantWhole(s slot, dir string) bool {
	alone := !slices.ContainsFunc(q.slotsOf(s.Call), func(other slot) bool {
		return other.Kind == grammar.DeleteTarget && (other.Glob || !inventory.IsDir(q.line.Path(other.Word, other.Dir)))
	})
	holdsShell := strings.HasPrefix(s.Dir+"/", strings.TrimSuffix(dir, "/")+"/")
	return alone && !holdsShell && filepath.Base(dir) != ".git" && !inventory.Exists(filepath.Join(dir, ".git"))
}

// missingParent mends a path to be made in a directory that is not there: by its spelling, or else by making it.
func (q *inquiry) missingParent(s slot) (found []proposal) {
	dir, name := path.Split(s.Text)
	if s.Kind == grammar.Into {
		dir, name = s.Text, ""
	} else if s.Tool != nil && s.Tool.Parents != "" {
		dir, name = path.Split(strings.TrimRight(s.Text, "/"))
	}
	parent := s
	parent.Text = strings.TrimRight(dir, "/")
	if parent.Text == "" || inventory.Exists(q.line.Path(parent.Word, s.Dir)) {
		return nil
	}
	for _, m := range q.respelled(parent, inventory.IsDir) {
		if m.cost <= 0.85 {
			found = append(found, q.guessAt(s, match{m.text + "/" + name, m.cost}, byDisk))
		}
	}
	if s.Tool != nil && s.Tool.Parents != "" {
		return append(found, q.withFlag(s, s.Tool.Parents, 0.9, "make the directories above it too").backed(byDisk))
	}
	makeParent := "mkdir -p " + q.line.Respell(s.Word, parent.Text)
	return append(found, q.before(s.Call, makeParent, 0.9, "%s does not exist", parent.Text).backed(byDisk))
}

const (
	costRooting   = 0.7 // a slash or a ~ too many or too few
	costExtension = 0.9
	costElsewhere = 1.1
)

// nearPaths lists the existing paths that a slot's may have been meant for, spelled as it would be.
func (q *inquiry) nearPaths(s slot, suits func(path string) bool) []match {
	found := q.respelled(s, suits)
	try := func(text string, cost float64) {
		if other := s.Word; text != s.Text {
			if other.Text, other.AtHome = text, strings.HasPrefix(text, "~/"); suits(q.line.Path(other, s.Dir)) {
				if other.AtHome && !s.AtHome {
					text = q.line.Path(other, s.Dir)
				}
				found = append(found, match{asOperand(text), cost})
			}
		}
	}
	if s.Glob {
		return favoured(found, nil)
	}
	try(strings.ReplaceAll(strings.Trim(s.Raw, `'"`), `\`, "/"), 0.3)
	if quoted, found := strings.CutPrefix(s.Text, "~"); found && !s.AtHome {
		try(filepath.Join(q.Home, quoted), 0.3)
	}
	if q.unrun {
		return favoured(found, nil)
	}
	clean := path.Clean(s.Text)
	if rest := strings.TrimLeft(clean, "/~"); rest != clean {
		try(rest, costRooting)
		try("~/"+rest, costRooting+0.1)
		return favoured(found, nil)
	}
	if strings.Contains(clean, "/") {
		try("/"+clean, costRooting+0.1)
	}
	if strings.Contains(s.Text, "/") || s.Kind != grammar.Program {
		for i, other := range q.elsewhere(s.Dir, clean) {
			try(other, costElsewhere+float64(i)/100)
		}
	}
	return favoured(found, nil)
}

const maxAscent = 3

// elsewhere lists where a relative path exists below dir or above it. Many places are no evidence for one.
func (q *inquiry) elsewhere(dir, relative string) (places []string) {
	top := inventory.Above(dir, ".git")
	for up, parent := 1, dir; up <= maxAscent && parent != top && parent != q.Home; up++ {
		if parent = filepath.Dir(parent); parent != filepath.Dir(parent) && inventory.Exists(filepath.Join(parent, relative)) {
			if place, err := filepath.Rel(dir, filepath.Join(parent, relative)); err == nil && place != "." {
				return []string{filepath.ToSlash(place)}
			}
		}
	}
	if places = inventory.Below(dir, relative); len(places) == 0 && strings.Contains(relative, "/") {
		if places = inventory.Below(dir, path.Base(relative)); inventory.Exists(filepath.Join(dir, path.Base(relative))) {
			places = []string{path.Base(relative)}
		}
	}
	if len(places) > maxMatches {
		return nil
	}
	return places
}

// respelled follows a path part by part, taking near names where a part is not there.
func (q *inquiry) respelled(s slot, suits func(path string) bool) []match {
	resolve := func(text string) string {
		word := s.Word
		word.Text = text
		return q.line.Path(word, s.Dir)
	}
	parts := strings.SplitAfter(s.Text, "/")
	ways := []match{{"", 0}}
	for i, part := range parts {
		name, last := strings.TrimSuffix(part, "/"), i == len(parts)-1 || i == len(parts)-2 && parts[i+1] == ""
		var further []match
		for _, way := range ways {
			if name == "" || last && s.Glob || inventory.Exists(resolve(way.text+name)) {
				further = append(further, match{way.text + part, way.cost})
				continue
			}
			for _, m := range nearNames(name, q.entries(resolve(way.text+"."))) {
				if text := way.text + m.text; last && suits(resolve(text)) || !last && inventory.IsDir(resolve(text)) {
					further = append(further, match{text + part[len(name):], way.cost + m.cost})
				}
			}
		}
		ways = favoured(further, nil)
	}
	ways = slices.DeleteFunc(ways, func(m match) bool { return m.text == s.Text || !s.Glob && !suits(resolve(m.text)) })
	for i := range ways {
		ways[i].text = asOperand(ways[i].text)
	}
	return ways
}

// asOperand spells a path so that no program takes it for a flag.
func asOperand(name string) string {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "+") {
		return "./" + name
	}
	return name
}

// nearNames compares file names. An extension that both share says nothing about how near they are.
func nearNames(typed string, names []string) []match {
	extension := path.Ext(typed)
	stem := strings.TrimSuffix(typed, extension)
	if stem == "" {
		stem, extension = typed, ""
	}
	found := slices.DeleteFunc(slips(typed, names, max(tolerance(stem), 1)), func(m match) bool {
		other := path.Ext(m.text)
		if other == extension {
			return m.cost > tolerance(stem)
		}
		// main.c is no slip for main.o, nor app.js for app.ts.
		return strings.TrimSuffix(m.text, other) == stem && len(other) == len(extension) && m.cost > 0.85 && len(other) <= 3
	})
	var begun []match
	for _, name := range names {
		switch rest, extends := strings.CutPrefix(name, stem); {
		case len(name) > len(typed) && strings.EqualFold(name[:len(typed)], typed) && name[len(typed)] == '.':
			if !slices.Contains(words().Leftovers, path.Ext(name)) {
				found = append(found, match{name, costExtension + float64(len(name))/1000})
			}
		case extends && slices.ContainsFunc(words().Extensions, func(group wordList) bool {
			return slices.Contains(group, extension) && slices.Contains(group, rest)
		}):
			found = append(found, match{name, costExtension})
		case strings.HasPrefix(name, typed) && len(typed) >= 3 && !slices.Contains(words().Leftovers, path.Ext(name)):
			begun = append(begun, match{name, costPart})
		}
	}
	for _, group := range words().FileSynonyms {
		for _, synonym := range group {
			if slices.Contains(group, typed) && slices.Contains(names, synonym) {
				found = append(found, match{synonym, costSynonym})
			}
		}
	}
	if len(begun) == 1 {
		found = append(found, begun...)
	}
	return ranked(found)
}
