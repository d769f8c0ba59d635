package policy

import (
	"slices"
	"strings"
)

// downloadOptions are the options with which each program names a file or directory to write.
var downloadOptions = map[string]string{
	"curl": "-o --output --output-dir -D --dump-header -c --cookie-jar",
	"wget": "-O --output-document -P --directory-prefix -o -a",
	"http": "-o --output",
}

// networkTool judges the programs that download, and reports whether this is one.
func (j *judge) networkTool(name string, args []string) bool {
	if !oneOf(name, "curl wget http nc") {
		return false
	}
	j.fetches++
	j.mayChange(name)
	j.noteEntries(name, args)
	j.markFetched(operands(args, ""))
	outputs := valuesOf(args, downloadOptions[name])
	outputs = slices.DeleteFunc(outputs, func(file string) bool { return file == "-" })
	j.writeAll(outputs)
	j.markFetched(outputs)
	keepsName := name == "wget" || hasOption(args, "-O --remote-name")
	for _, arg := range args {
		switch _, file, uploads := strings.Cut(arg, "@"); {
		case strings.HasPrefix(arg, "file://"):
			j.read(arg[len("file://"):])
		case strings.Contains(arg, "://"):
			if keepsName {
				j.noteProtected(j.kindOf(baseName(arg))&(termlspFile|startupFile), arg)
			}
		case uploads:
			j.read(j.expandTilde(file))
		case arg != first(outputs):
			j.pathArguments([]string{arg})
		}
	}
	isDelete := func(method string) bool { return strings.EqualFold(method, "delete") }
	if name == "curl" && slices.ContainsFunc(valuesOf(args, "-X --request"), isDelete) {
		j.note(deletes, "curl -X DELETE")
	}
	return true
}

// markFetched remembers files that may hold a download.
func (j *judge) markFetched(files []string) {
	for _, file := range files {
		file, _, _ = strings.Cut(file, "?")
		j.fetched[baseName(file)] = true
	}
}

func (j *judge) wasFetched(file string) bool { return j.fetched[baseName(file)] }
