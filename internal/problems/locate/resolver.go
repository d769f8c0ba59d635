package locate

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// resolver finds the files that findings name, for one call of Locate.
type resolver struct {
	*workspace
	invocation         invocation
	pathMaps           []PathMap // longest From first, each To absolute
	remote             bool      // whether the command ran on another host
	isLog              bool
	isElsewhere        bool  // The output is a log's, or may be a container's.
	mayBeStale         bool  // The files may have changed since it was printed, as while a command runs.
	index              index // nil until names is called
	candidates         map[candidateKey]*candidates
	packageDirectories map[string]string
}

func newResolver(context Context, invocation invocation) *resolver {
	r := &resolver{
		workspace:          newWorkspace(context.Roots),
		invocation:         invocation,
		remote:             context.Command.Host != "",
		isLog:              context.Command.IsLog(),
		isElsewhere:        context.Command.IsLog() || invocation.usesContainers(),
		mayBeStale:         context.Command.ExitCode == nil || context.Command.IsLog(),
		candidates:         map[candidateKey]*candidates{},
		packageDirectories: map[string]string{},
	}
	for _, m := range context.PathMaps {
		for _, root := range context.Roots {
			r.pathMaps = append(r.pathMaps, PathMap{From: m.From, To: within(root, m.To)})
		}
	}
	slices.SortStableFunc(r.pathMaps, func(a, b PathMap) int { return len(b.From) - len(a.From) })
	r.invocation = r.inSelectedPackages(invocation)
	return r
}

var (
	logCall  = &expression{source: `\b[tb]\.(?:Log|Skip)f?\(|\b(?i:s?log|logger|logging|console)\.\w+\(`}
	failCall = &expression{source: `\b[tb]\.(?:Error|Fatal|Fail)`}
)

// onlyLogs reports whether a source line prints its own position without failing.
func onlyLogs(source string) bool { return logCall.matches(source) && !failCall.matches(source) }

// found is a site whose file has been found.
type found struct {
	record.Related
	file *file
	// isAsQuoted is false if the tool has quoted another text for the line.
	isAsQuoted bool
}

// maxHeadingBytes is enough to tell one line of an output from the others.
const maxHeadingBytes = 160

// locate marks the first of a finding's sites that is in the workspace, and relates the others to it.
func (r *resolver) locate(f *finding, reading *verdict.Reading) (*problem, bool) {
	places := r.places(f, f.sites)
	if len(places) > 0 && f.disprovedBy(places[0].Text) {
		return nil, false
	}
	var subject *file
	onStack := places
	if f.kind == record.TestProblem {
		places, subject = r.inTest(f, places, reading)
	}
	if len(places) == 0 {
		return nil, false
	}
	marked := places[0]
	if f.tool == "gcc" || f.tool == "clang" { // A header is checked by compiling the file that includes it.
		subject = r.outermost(f, places)
	}
	p := &problem{finding: f, file: cmp.Or(subject, marked.file).real, Location: record.Location{
		Place: marked.Place, Severity: f.severity, Message: cloneValid(f.text(r.linesRound(marked))),
		Tool: f.tool, Code: cloneValid(f.code), Kind: f.guessKind(), Test: cloneValid(f.test),
	}}
	p.Heading = cloneValid(clip(strings.TrimSpace(f.heading), maxHeadingBytes))
	p.Fixable = f.isFixable
	if len(onStack) > 0 {
		p.Edits = r.edits(f, onStack[0], p.Message)
	}
	if f.checker == "pytest" && f.test != "" && subject == nil {
		p.file = ""
	}
	p.Unplaced = f.test != "" && f.confidence == lastResort
	for _, other := range slices.Concat(places[1:], r.places(f, f.notes)) {
		sameFrame := f.stack && other.Path == marked.Path && other.Line == marked.Line
		if !sameFrame && len(p.Related) < maxRelated && !slices.Contains(p.Related, other.Related) {
			p.Related = append(p.Related, other.Related)
		}
	}
	return p, true
}

// linesRound returns the lines that a tool may quote with a place.
func (r *resolver) linesRound(place found) (lines []string) {
	const distance = 3
	for number := place.Line - distance; number <= place.Line+distance; number++ {
		if text, ok := r.line(place.file, number); ok {
			lines = append(lines, text)
		}
	}
	return lines
}

// places keeps the sites that are in the workspace.
func (r *resolver) places(f *finding, sites []site) (places []found) {
	for _, s := range sites {
		if place, ok := r.place(f, s); ok && (len(places) == 0 || place.Related != places[len(places)-1].Related) {
			places = append(places, place)
		}
	}
	return places
}

// outermost returns the file that a C compiler was given.
func (r *resolver) outermost(f *finding, places []found) *file {
	if f.compiled != "" {
		if compiled := r.find(f, site{path: f.compiled, line: 1}); compiled != nil && compiled.path != "" {
			return compiled
		}
	}
	return places[0].file
}

// guessKind goes by the form of the report. Package verdict knows better if it knows the tool.
func (f *finding) guessKind() record.ProblemKind {
	switch {
	case f.kind != "":
		return f.kind
	case f.stack:
		return record.RuntimeProblem
	case f.code != "" && !f.said:
		return record.LintProblem
	case f.said && f.confidence == certain:
		return record.CompileProblem
	}
	return record.OtherProblem
}

// maxWordBytes is the length up to which a text may be in a source line by chance.
const maxWordBytes = 8

// disprovedBy reports whether the source line shows the finding to be a search result or a log's line.
func (f *finding) disprovedBy(source string) bool {
	isSearchResult := f.echo != "" && withoutSpace(f.echo) == withoutSpace(source)
	isPartOfLine := f.confidence == guessed && len(f.echo) > maxWordBytes && strings.Contains(source, f.echo)
	mayBeLog := f.confidence == doubtful || f.confidence == guessed || f.severity == record.Information && f.code == ""
	return isSearchResult || isPartOfLine || mayBeLog && onlyLogs(source)
}

// place finds a site's file, and the span to mark in its line.
func (r *resolver) place(f *finding, s site) (found, bool) {
	file := r.find(f, s)
	s.line = r.lineOf(file, s)
	text, ok := r.line(file, s.line)
	if !ok || (f.stack || f.confidence == guessed) && r.isLibrary(file) {
		return found{}, false
	}
	start, end := s.span(text)
	place := record.Place{Path: file.path, Line: s.line, Start: start, End: end, Text: strings.Clone(text)}
	related := record.Related{Place: place, Message: cloneValid(s.label)}
	return found{Related: related, file: file, isAsQuoted: s.quote.fits(text)}, true
}

// candidateKey is all that the candidates for a site depend on.
type candidateKey struct{ path, tool, goPackage, directories string }

// candidates are the files that a path may mean.
type candidates struct {
	bases  []string
	direct []*file // relative to where a tool is known to have run, likeliest first

	// These are filled in by guess, and only when direct has no answer.
	guessed bool
	above   []*file // relative to the parents of those directories
	others  []*file // anywhere else in the workspace
}

// jestDetour is what jest makes of the slash after a directory such as "(shop)".
var jestDetour = &expression{source: `\)(?:\.\./)+`}

// find returns the file that a site means, or nil. The disk decides where a path with spaces starts.
func (r *resolver) find(f *finding, s site) *file {
	const maxReadings = 12
	var readings []string
	if strings.HasSuffix(f.testFile, "/"+s.path) { // A frame's path may start at its package, and the title's above that.
		readings = append(readings, f.testFile)
	}
	for rest, more := s.path, true; more && len(readings) < maxReadings; _, rest, more = strings.Cut(rest, " ") {
		readings = append(readings, rest)
		if !s.mayFollowWords {
			break
		}
	}
	if strings.Contains(s.path, ")../") {
		readings = append(readings, jestDetour.regexp().ReplaceAllString(s.path, ")/"))
	}
	for _, reading := range append(readings, s.others...) {
		s.path = reading
		if file := r.findPath(f, s); file != nil {
			return file
		}
	}
	return nil
}

// findPath prefers a file whose line is the one that the tool quoted.
// Without a quote it guesses only if the path means nothing where the tool ran, and only one file fits.
func (r *resolver) findPath(f *finding, s site) *file {
	if s.path == "" {
		return nil
	}
	path := fromURL(s.path)
	if r.isLog { // It may be from Windows.
		path = strings.ReplaceAll(path, `\`, "/")
	}
	c := r.candidatesFor(f, path)
	if s.inPackage {
		return r.findInPackage(s, c.bases)
	}
	isHere := len(c.direct) > 0 && (!r.isElsewhere || isRooted(path) && c.direct[0].path != "")
	if !isHere {
		if found := r.findForeign(f, s, path); found != nil {
			return found
		}
	}
	if len(c.direct) > 0 && c.direct[0].path == "" {
		return nil // The tool meant a file outside the workspace.
	}
	if fitting := r.fitting(c.direct, s); len(fitting) > 0 {
		return fitting[0]
	}
	if quoted := s.quote.text != ""; quoted || len(c.direct) == 0 {
		r.guess(c, f, path)
		if fitting := r.fitting(c.above, s); len(fitting) > 0 {
			return fitting[0]
		}
		if fitting := r.fitting(c.others, s); len(fitting) == 1 || len(fitting) > 1 && quoted {
			return fitting[0]
		}
	}
	if len(c.direct) > 0 && !r.mayBeStale {
		return c.direct[0]
	}
	return nil
}

// fits reports whether a file has the site's line, with any text that the tool quoted.
func (r *resolver) fits(f *file, s site) bool {
	text, ok := r.line(f, r.lineOf(f, s))
	return ok && (s.quote.text == "" || s.quote.fits(text))
}

func (r *resolver) fitting(files []*file, s site) []*file {
	return slices.DeleteFunc(slices.Clone(files), func(f *file) bool { return !r.fits(f, s) })
}

func (r *resolver) candidatesFor(f *finding, path string) *candidates {
	directories := strings.Join(f.directories, "\x00")
	key := candidateKey{path: path, tool: f.tool, goPackage: f.goPackage, directories: directories}
	if c := r.candidates[key]; c != nil {
		return c
	}
	c := &candidates{}
	r.candidates[key] = c
	if isRooted(path) {
		c.direct = r.existing(r.local(path))
		c.guessed = true
		return c
	}
	c.bases = r.bases(f, path)
	paths := under(c.bases, path)
	if f.tool == "go" && f.stack { // A program built with -trimpath prints import paths.
		if inModule, ok := r.goPath(path, c.bases, false); ok {
			paths = append(paths, inModule)
		}
	}
	c.direct = r.existing(paths)
	return c
}

// bases lists the local directories that a relative path may start from, likeliest first.
func (r *resolver) bases(f *finding, path string) []string {
	ran := r.invocation.directories(path)
	var named []string
	directories := r.withPackagesFound(f.directories)
	for i, directory := range directories {
		for _, start := range slices.Concat(directories[i+1:], ran) {
			if whole := within(start, directory); isRooted(whole) {
				named = append(named, whole)
			}
		}
	}
	var bases []string
	for _, directory := range slices.Concat(named, ran) {
		for _, local := range r.local(directory) {
			if isRooted(local) && !slices.Contains(bases, local) {
				bases = append(bases, local)
			}
		}
	}
	if f.goPackage != "" {
		return r.goBases(f, path, bases)
	}
	if strings.HasSuffix(path, ".rs") && r.invocation.mentions("cargo") {
		return append(r.cargoRoots(bases), bases...)
	}
	return bases
}

// local lists what an absolute path in the output may be on this machine.
func (r *resolver) local(path string) []string {
	var paths []string
	for _, m := range r.pathMaps {
		if relative, ok := relativeTo(m.From, path); ok {
			paths = append(paths, filepath.Join(m.To, relative))
		}
	}
	if !r.remote {
		paths = append(paths, path)
	}
	return paths
}

// guess looks for the path above the directories where the tool ran, and then anywhere in the workspace.
func (r *resolver) guess(c *candidates, f *finding, path string) {
	if c.guessed || r.remote || len(r.files) >= probesForGuesses {
		return
	}
	// A name without an extension is more often a host or a program than a file elsewhere.
	if filepath.Ext(path) == "" || !slices.ContainsFunc(c.bases, r.contains) {
		return
	}
	c.guessed = true
	for _, base := range c.bases {
		c.above = append(c.above, r.existing(under(r.ancestors(base), path))...)
	}
	if f.confidence != doubtful || f.kind == record.TestProblem {
		path = filepath.ToSlash(filepath.Clean(path))
		for strings.HasPrefix(path, "../") {
			path = path[len("../"):]
		}
		c.others = r.existing(r.names().endingIn(filepath.FromSlash(path)))
	}
}

// names indexes the workspace on first use, starting where the command ran.
func (r *resolver) names() index {
	if r.index == nil {
		trees := slices.DeleteFunc(r.bases(&finding{}, ""), func(base string) bool { return !r.contains(base) })
		if len(trees) > 0 && !r.remote {
			for _, root := range r.roots {
				trees = append(trees, root.spelled)
			}
		}
		r.index = newIndex(trees)
	}
	return r.index
}

// existing returns the regular files among the paths, each once.
func (r *resolver) existing(paths []string) []*file {
	var files []*file
	for _, path := range paths {
		if f := r.file(path); f != nil && !slices.Contains(files, f) {
			files = append(files, f)
		}
	}
	return files
}

// under joins path to each directory. It does not clean the results, so that .. after a symlink means what it
// meant to the tool.
func under(directories []string, path string) []string {
	paths := make([]string, len(directories))
	for i, directory := range directories {
		paths[i] = directory + string(filepath.Separator) + path
	}
	return paths
}

// fromURL turns a file: URL, as Node prints for modules, into a path. It leaves any other text alone.
func fromURL(path string) string {
	if !strings.HasPrefix(path, "file://") {
		return path
	}
	parsed, err := url.Parse(path)
	if err != nil {
		return strings.TrimPrefix(path, "file://")
	}
	if drive := strings.TrimPrefix(parsed.Path, "/"); filepath.VolumeName(drive) != "" {
		return drive
	}
	return parsed.Path
}
