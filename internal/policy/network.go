package policy

import (
	"slices"
	"strings"
)

// networkTool judges the programs that download, and reports whether this is one.
func (j *judge) networkTool(name string, args []string) bool {
	if !oneOf(name, "curl wget http nc") {
		return false
	}
	j.fetches++
	j.changes(name)
	j.lookUp(name, args)
	j.saved(operands(args, ""))
	outputs := valuesOf(args, map[string]string{
		"curl": "-o --output --output-dir -D --dump-header -c --cookie-jar",
		"wget": "-O --output-document -P --directory-prefix -o -a",
		"http": "-o --output",
	}[name])
	outputs = slices.DeleteFunc(outputs, func(file string) bool { return file == "-" })
	j.writeAll(outputs)
	j.saved(outputs)
	for _, arg := range args {
		switch _, file, uploads := strings.Cut(arg, "@"); {
		case strings.HasPrefix(arg, "file://"):
			j.read(arg[len("file://"):])
		case strings.Contains(arg, "://"):
			if name == "wget" || has(args, "-O --remote-name") {
				j.guard(j.kindOf(baseName(arg))&(own|runsLater), arg)
			}
		case uploads:
			j.read(j.tilde(file))
		case !slices.Contains(outputs, arg):
			j.mentions([]string{arg})
		}
	}
	if name == "curl" && slices.ContainsFunc(valuesOf(args, "-X --request"), func(method string) bool { return strings.EqualFold(method, "delete") }) {
		j.note(deletes, "curl -X DELETE")
	}
	return true
}

// saved remembers files that may hold a download.
func (j *judge) saved(files []string) {
	for _, file := range files {
		file, _, _ = strings.Cut(file, "?")
		j.fetched[baseName(file)] = true
	}
}

func (j *judge) wasFetched(file string) bool { return j.fetched[baseName(file)] }

// runsFile judges running a script or a program by its path.
func (j *judge) runsFile(file string) {
	switch {
	case strings.Contains(file, download):
		j.note(runsFetched, "as a script")
	case j.wasFetched(file):
		j.note(opaque, "it runs the download "+file)
	case !known(file[:min(1, len(file))]), strings.HasPrefix(file, "/dev/"), strings.HasPrefix(file, "/proc/"):
		j.note(opaque, "a script that is built as the line runs")
	}
	j.changes(file)
}
