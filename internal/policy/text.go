package policy

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// textTool judges the filters that have a pattern, a script or a way to write, and reports whether
// this is one.
func (j *judge) textTool(name string, args []string) bool {
	switch name {
	case "grep", "rg":
		j.search(name, args)
	case "sed":
		j.sed(args)
	case "awk":
		j.awk(args)
	case "jq", "yq":
		j.query(name, args)
	case "sort", "shuf", "tree", "iconv", "base64":
		j.noteUnknownArgs(name, args)
		if name != "tree" {
			j.view(name, args)
		}
		j.writeAll(valuesOf(args, "-o --output --outpu --outp --out --ou --o"))
		j.noteEntries(name, args)
	case "uniq", "xxd":
		files := operands(args, "-f -s -w -l -c -g")
		j.view(name, files)
		j.writeAll(rest(files))
	default:
		return false
	}
	return true
}

// search judges grep or rg.
func (j *judge) search(name string, args []string) {
	valued := "-e --regexp -f --file -m --max-count -A -B -C --context --include --exclude --exclude-dir"
	if name == "rg" {
		valued += " -g --glob -t --type -T --type-not"
		j.noteUnknownArgs(name, args)
		j.noteEntries(name, args)
	}
	p := cmdline.SplitArgs(args, valued)
	files := p.Operands
	if len(p.Values("-e --regexp -f --file")) == 0 {
		files = rest(files)
	}
	recursive := name == "rg" || hasOption(args, "-r -R --recursive --dereference-recursive -d --directories")
	if recursive && len(files) == 0 && !j.stdin.given {
		files = []string{"."}
	}
	for _, file := range slices.Concat(files, p.Values("-f --file --include -g --glob")) {
		j.read(file)
		if recursive {
			j.readTree(file)
		}
	}
}

func (j *judge) sed(args []string) {
	j.noteUnknownArgs("sed", args)
	p := cmdline.SplitArgs(args, "-e --expression -f --file -l")
	scripts := p.Values("-e --expression")
	files := slices.DeleteFunc(p.Operands, func(word string) bool { return word == "" })
	if hasOption(args, "--file") || len(p.Values("-f")) > 0 {
		j.mayChange("sed -f")
	} else if len(scripts) == 0 {
		scripts = []string{first(files)}
		files = rest(files)
	}
	if len(scripts) > 0 {
		j.sedScript(strings.Join(scripts, "\n"))
	}
	j.view("sed", files)
	editsInPlace := func(arg string) bool {
		return !strings.HasPrefix(arg, "-e") && hasOption([]string{arg}, "-i -I --in-place")
	}
	if slices.ContainsFunc(args, editsInPlace) {
		j.note(changes, "sed -i")
		j.writeAll(files)
	}
	for _, arg := range args {
		if suffix, keepsCopy := strings.CutPrefix(arg, "-i."); keepsCopy {
			for _, file := range files {
				j.traceWrite(file+"."+suffix, false)
			}
		}
	}
}

// sedScript looks for the commands that run a program, or read or write a file.
func (j *judge) sedScript(script string) {
	for script != "" {
		command := script[0]
		script = script[1:]
		var line string
		switch {
		case command == '/':
			script = strings.TrimLeft(pastDelimiter(script, '/'), "IM")
		case command == '\\' && script != "":
			script = pastDelimiter(script[1:], script[0])
		case (command == 's' || command == 'y') && script != "":
			delimiter := script[0]
			replacement := pastDelimiter(script[1:], delimiter)
			script = strings.TrimLeft(pastDelimiter(replacement, delimiter), "gpiImM0123456789")
		case strings.IndexByte("aic#", command) >= 0: // Text or a comment takes the rest of the line.
			line, script, _ = strings.Cut(script, "\n")
			for command != '#' && strings.HasSuffix(line, `\`) {
				line, script, _ = strings.Cut(script, "\n")
			}
		case strings.IndexByte(":btT", command) >= 0: // A label follows.
			script = strings.TrimLeftFunc(script, func(r rune) bool { return r != ';' && r != '\n' })
		case command == 'w' || command == 'W':
			line, script, _ = strings.Cut(script, "\n")
			j.write(strings.TrimSpace(line))
		case command == 'r' || command == 'R':
			line, script, _ = strings.Cut(script, "\n")
			j.read(strings.TrimSpace(line))
		case strings.IndexByte("0123456789$,~+!{}; \t\n=dDgGhHlnNpPqQxzF"+unknown, command) < 0:
			j.note(opaque, "a sed script that may run commands")
			return
		}
	}
}

// pastDelimiter returns what follows the first delimiter that is not escaped.
func pastDelimiter(text string, delimiter byte) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[i+1:]
		case '\\':
			i++
		}
	}
	return ""
}

var (
	awkString         = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"`)
	awkRuns           = lazy.Regexp(`\bsystem\s*\(|\|&?\s*getline|getline[^;}]*<|ENVIRON|ARGV|@[a-z]`)
	awkWrites         = lazy.Regexp(`\bprintf?\b[^;}]*[>|]`)
	awkQuoteInPattern = lazy.Regexp(`/[^/\n]*"[^/\n]*/`)
	jqEnv             = lazy.Regexp(`(?:^|[^.\w"])(?:env\b|\$ENV\b)`)
)

// awkRedirects reports whether an awk program may print to a file or a command.
func awkRedirects(program string) bool {
	if awkQuoteInPattern().MatchString(program) { // Then it is not clear where strings start.
		_, after, _ := strings.Cut(program, "print")
		return strings.ContainsAny(after, ">|")
	}
	return awkWrites().MatchString(awkString().ReplaceAllString(program, `""`))
}

func (j *judge) awk(args []string) {
	j.noteUnknownArgs("awk", args)
	p := cmdline.SplitArgs(args, "-F -v -f --file -e --source -i --include -l --load -E")
	programs := p.Values("-e --source")
	files := p.Operands
	if len(p.Values("-f --file -E -l --load")) > 0 {
		j.mayChange("awk -f")
	} else if len(programs) == 0 {
		programs = []string{first(files)}
		files = rest(files)
	}
	for _, program := range programs {
		if awkRuns().MatchString(program) || awkRedirects(program) || program == unknown {
			j.note(opaque, "an awk program that may run commands or open files")
		}
	}
	j.view("awk", files)
	if len(p.Values("-i --include")) > 0 {
		j.writeAll(files)
	}
}

// query judges jq or yq.
func (j *judge) query(name string, args []string) {
	words := operands(args, "")
	if slices.ContainsFunc(words, jqEnv().MatchString) {
		j.note(environment, name)
	}
	if !hasOption(args, "-f --from-file") && (len(words) > 1 || name == "jq") { // The first operand is the filter.
		words = rest(words)
	}
	j.view(name, words)
	if name == "yq" && hasOption(args, "-i --inplace --in-place -s") {
		j.note(changes, "yq -i")
		j.writeAll(words)
	}
}
