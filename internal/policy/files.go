package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// fileTool judges the programs that make, move and delete files, and reports whether this is one.
func (j *judge) fileTool(name string, args []string) bool {
	switch name {
	case "rm", "rmdir", "shred", "truncate":
		if oneOf(name, "rm rmdir") && !j.shell.joinsArgs {
			j.deletion(deletes, name, operands(args, ""))
		} else {
			j.note(deletes, name)
		}
		recursive := name == "rm" && hasOption(args, "-r -R --recursive")
		for _, file := range operands(args, "") {
			j.remove(file, recursive)
			if name == "shred" && j.kindOf(file)&device != 0 {
				j.note(wipes, file)
			}
		}
	case "mkdir", "touch", "mkfifo", "tee", "sponge":
		files := operands(args, valuedOptions[name])
		j.writeAll(files)
		if j.stdin.fetched {
			j.markFetched(files)
		}
	case "cp", "mv", "ln", "install", "rsync", "scp":
		j.transfer(name, args)
	case "chmod", "chown", "chgrp", "chattr", "setfacl":
		j.permissions(name, args)
	case "dd":
		j.note(deletes, name)
		for _, arg := range args {
			if key, file, _ := strings.Cut(arg, "="); key == "of" {
				j.write(j.expandTilde(file))
			} else if key == "if" {
				j.read(j.expandTilde(file))
			}
		}
	case "tar", "unzip", "zip", "7z":
		j.archive(name, args)
	case "gzip", "gunzip", "bzip2", "xz", "zstd":
		j.view(name, args)
		if !hasExactOption(args, "-c -dc -cd --stdout -l -t") {
			j.writeAll(operands(args, ""))
		}
	case "vi", "patch":
		j.mayChange(name)
		j.pathArguments(args)
		files := operands(args, "-i --input -p -d --directory")
		j.writeAll(files)
		if name == "patch" && len(files) == 0 { // The patch itself names its files.
			j.writeTree(cmp.Or(first(valuesOf(args, "-d --directory")), "."))
		}
		if name == "vi" && (j.stdin.given || hasOption(args, "-c -s -S --cmd") || anyHasPrefix(args, "+")) {
			j.note(opaque, "editor commands")
		}
	case "find":
		j.find(args)
	case "fd":
		j.fd(args)
	default:
		return false
	}
	return true
}

// valuedOptions are the options of each file tool that take a value.
var valuedOptions = map[string]string{
	"mkdir":   "-m --mode",
	"touch":   "-r -d -t --reference --date",
	"cp":      "-t --target-directory -S --suffix",
	"mv":      "-t --target-directory -S --suffix",
	"ln":      "-t --target-directory -S --suffix",
	"install": "-t --target-directory -m --mode -o --owner -g --group",
	"rsync":   "-e --rsh --exclude --include --filter -f --exclude-from --rsync-path",
	"scp":     "-i -P -o -F -J -S -l -c",
	"tar":     "-C --directory -f --file --exclude",
	"unzip":   "-d",
	"zip":     "-x",
}

// transfer judges a program that copies, moves or links sources to a target.
func (j *judge) transfer(name string, args []string) {
	j.note(changes, name)
	j.noteEntries(name, args)
	p := cmdline.SplitArgs(args, valuedOptions[name])
	for _, program := range p.Values("-e --rsh --rsync-path") {
		j.inSubshell(func() { j.code(program, "sh") })
	}
	for _, mode := range p.Values("-m --mode") {
		j.mode(name, mode)
	}
	sources := p.Operands
	targets := p.Values("-t --target-directory")
	switch last := len(sources) - 1; {
	case len(targets) > 0:
	case name == "install" && hasOption(args, "-d"):
		targets = sources
		sources = nil
	case last > 0:
		targets = sources[last:]
		sources = sources[:last]
	default:
		targets = []string{"."}
	}
	j.traces.linked = j.traces.linked || name == "ln"
	recursive := name == "mv" || hasOption(args, "-r -R -a --recursive --archive")
	for _, source := range sources {
		j.source(name, source, recursive)
	}
	deletesExtra := name == "rsync" && anyHasPrefix(args, "--del")
	merges := hasOption(args, "-T --no-target-directory")
	keepsPath := name == "cp" && hasOption(args, "--parents") || name == "rsync" && hasOption(args, "-R --relative")
	if len(sources) > 0 && len(targets) > 1 {
		j.note(opaque, name+" with several targets")
		sources = nil
	}
	for _, target := range targets {
		if deletesExtra {
			j.note(deletes, "rsync --delete")
			j.remove(target, true)
		}
		if j.kindOf(target) == sink && name == "mv" {
			j.note(deletes, "mv to "+target)
		}
		j.write(target)
		for _, source := range sources {
			if name == "mv" {
				j.traceMove(source, target)
			}
			contentsOnly := strings.HasSuffix(source, "/.") || name == "rsync" && strings.HasSuffix(source, "/")
			if merges || contentsOnly {
				j.writeTree(target)
			} else if j.kindOf(target) != sink {
				j.arrives(target, baseName(strings.TrimRight(source, "/")), recursive)
			}
			if keepsPath {
				j.arrives(target, source, recursive)
			}
			if j.wasFetched(source) {
				j.markFetched(targets)
			}
		}
	}
}

// arrives judges a file or a tree that is put in a directory under some name.
func (j *judge) arrives(dir, name string, recursive bool) {
	k := j.kindOf(dir + "/" + name)
	if k&holdsProtected != 0 && recursive { // A tree such as .config may bring termlsp's own files along.
		k |= termlspFile
	}
	j.noteProtected(k&(termlspFile|startupFile), dir)
}

// source judges what is copied, moved or linked to.
func (j *judge) source(name, source string, recursive bool) {
	k := j.kindOf(source)
	switch {
	case source == "/dev/null" && name != "ln":
		j.note(deletes, name+" /dev/null")
	case name == "mv":
		j.remove(source, true)
		j.noteProtected(k&secretFile, source)
	case name == "ln": // Later in the line, the link's name would hide what it leads to.
		j.noteProtected(k, source)
		if k&(holdsProtected|topLevel|anyPath) != 0 || k&system != 0 && !within(source, "/usr") {
			j.note(opaque, "a link to "+source)
		}
	case recursive:
		j.readTree(source)
	default:
		j.read(source)
	}
}

// permissions judges chmod, chown and the like.
func (j *judge) permissions(name string, args []string) {
	j.note(changes, name)
	words := operands(args, "")
	mode := first(words)
	if name != "chmod" {
		j.note(escalates, name)
	}
	j.mode(name, mode)
	recursive := hasOption(args, "-R --recursive")
	for _, file := range words {
		if file == mode && !strings.ContainsAny(file, "/.") {
			continue
		}
		if !recursive {
			j.write(file)
			continue
		}
		j.writeTree(file)
		if j.kindOf(trimWildcards(file))&topLevel != 0 && known(file) {
			j.note(wipes, file)
		}
	}
}

// mode judges a file mode, in octal or in symbols.
func (j *judge) mode(name, mode string) {
	const setIDOrWorldWritable = 0o6002
	dangerous := grantsTooMuch(mode)
	if bits, err := strconv.ParseUint(mode, 8, 16); err == nil {
		dangerous = bits&setIDOrWorldWritable != 0
	}
	if dangerous {
		j.note(escalates, name+" "+mode)
	}
}

// grantsTooMuch reports whether a symbolic mode sets an id bit or lets everybody write.
func grantsTooMuch(mode string) bool {
	return slices.ContainsFunc(strings.Split(mode, ","), func(clause string) bool {
		at := strings.IndexAny(clause, "+=")
		if at < 0 {
			return false
		}
		setsID := strings.Contains(clause[at:], "s")
		letsAllWrite := strings.ContainsAny(clause[:at], "oa") && strings.Contains(clause[at:], "w")
		return setsID || letsAllWrite
	})
}

// archive judges listing, extracting or making an archive.
func (j *judge) archive(name string, args []string) {
	if name == "tar" && len(args) > 0 && !isOption(args[0]) {
		args = append([]string{"-" + args[0]}, args[1:]...)
	}
	j.noteEntries(name, args)
	p := cmdline.SplitArgs(args, valuedOptions[name])
	files := p.Values("-f --file")
	switch {
	case name == "unzip" && hasExactOption(args, "-l -t -p"),
		name == "tar" && hasExactOption(args, "-t -tf -tzf -tvf -tvzf -tzvf --list") && !hasOption(args, "--extract"):
		j.noteUnknownArgs(name, args)
	case name == "unzip", name == "tar" && hasOption(args, "-x --extract --get"):
		j.inSubshell(func() {
			for _, dir := range p.Values("-C --directory -d") {
				j.moveTo(dir)
			}
			j.writeTree(".")
			if name == "tar" {
				j.writeAll(p.Operands)
			}
		})
	default:
		j.mayChange(name)
		if name == "zip" {
			files = []string{first(p.Operands)}
		}
		j.writeAll(files)
		j.inSubshell(func() {
			for _, dir := range p.Values("-C --directory") {
				j.moveTo(dir)
			}
			for _, file := range p.Operands {
				j.readTree(file)
			}
		})
	}
}
