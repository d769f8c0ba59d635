package shellint

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// nu is Nushell.
var nu = Shell{
	Name:         "nu",
	CommandFlag:  "-c",
	NoRCArgs:     []string{"--no-config-file"},
	StartUpFiles: []string{"~/.config/nushell/env.nu", "~/.config/nushell/config.nu"},

	Integration: &Integration{
		script:      scriptFile{source: "termlsp.nu", target: "termlsp.nu"},
		scriptNames: []string{"nushell"},
		inject:      injectNu,
		RCFile:      "config.nu, at its end",
		// Nushell has no eval, but it runs a hook that is text. A hook on a variable that never changes runs just once,
		// before the first prompt, and never in a script. An error would end config.nu, hence the try.
		evalOutput:      "try { $env.config.hooks.env_change.NU_VERSION = [(%s)] }",
		autostart:       scriptFile{source: "autostart.nu"},
		isRepeatable:    isRepeatableInNu,
		defersAutostart: true,
	},

	Syntax: Syntax{
		isPlain:          isPlainInNu,
		quote:            quoteNu,
		and:              "; ", // A line ends at its first failure.
		CallOperator:     "^",
		LiteralBackslash: true,
		RunsParens:       true,
		Source:           "overlay use",
		ActivateScript:   "activate.nu",
		Block:            "do { %s }",
	},
	builtins: `alias all ansi any append ast attr bits break bytes cal cd char chunk-by chunks clear collect columns
		commandline compact complete config const continue cp date debug decode def default describe detect do drop du
		each echo encode enumerate error every exec exit explain explore export export-env extern false fill filter
		find first flatten for format from generate get glob grid group-by hash headers help hide hide-env histogram
		history http if ignore input insert inspect interleave into is-admin is-empty is-not-empty is-terminal items
		job join keybindings kill last length let lines load-env loop ls match math merge metadata mkdir mktemp module
		move mut mv nu-check nu-highlight open overlay panic par-each parse path plugin port prepend print ps query
		random reduce reject rename return reverse rm roll rotate run-external save schema scope select seq shuffle
		skip sleep slice sort sort-by source source-env split start stor str sys table take tee term timeit to touch
		transpose true try tutor ulimit umask uname uniq uniq-by unlet update upsert url use values version view watch
		where which while whoami window with-env wrap zip`,
	Departures: &Departures{
		misread: lazy.Regexp(`\|\||[&<>\\\x60]|\$[A-Z({?]`),
		SharedFlags: map[string]string{
			"cp": "-r -f -i -n -u -v --recursive", "mv": "-f -i -n -u -v", "rm": "-r -f -rf -i -v --recursive --force",
			"ls": "-a -l -la -al -d --all", "mkdir": "-v", "touch": "-a -c -m", "which": "-a", "echo": "", "kill": "",
		},
		NeedlessFlags:  map[string]string{"mkdir": "-p"},
		ParseError:     "nu::parser::",
		RefusalPattern: "The `(\\S+)` command doesn't have flag|help: Usage: (\\S+)",
	},
	CursorTimeout: 2 * time.Second,
	keywords:      "if while for",
	NotFound:      "external command failed",
	ErrorPattern:  `^Error: nu::(?:parser::|shell::external_command)`,

	History: History{
		FilePattern:          `nushell/history\.(?:txt|sqlite3)\b`,
		PrivateLaunchPattern: `\bnu(?:\s+-\S+)*\s+--no-history`,
		Clues:                []string{"hist"},
	},

	dialect: dialect{
		foreign:       true,
		quotesAlways:  true,
		extension:     ".nu",
		load:          "source %s",
		listVariables: "$env | columns | save --force %s",
		export:        "$env.%s = %s",
		unset:         "hide-env --ignore-errors %[1]s",
		script:        nuScript,
	},
}

func isPlainInNu(word string) bool {
	isExpanded := strings.Contains(strings.TrimPrefix(word, "./"), "...") // It would pass a/... as a/../.. instead.
	return !isExpanded && isPlainWord(word, "_-./=+:@,%")
}

// quoteNu uses single quotes if it can. Nothing is special within those, so there is no way to write one there.
func quoteNu(word string) string {
	if !strings.Contains(word, "'") {
		return "'" + word + "'"
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(word) + `"`
}

// nuScript has with-env for the variables, so that a line which has any also leaves the directory as it was.
func nuScript(d Dialect, line, dir string, env map[string]string) string {
	var script strings.Builder
	if dir != "" {
		fmt.Fprintf(&script, "cd %s\n", d.value(dir))
	}
	if len(env) == 0 {
		return script.String() + line + "\n"
	}
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		fields = append(fields, name+": "+d.value(env[name]))
	}
	fmt.Fprintf(&script, "with-env {%s} {\n%s\n}\n", strings.Join(fields, ", "), line)
	return script.String()
}

// injectNu loads the script with --execute, which Nushell runs after the user's files.
func injectNu(in Injection, env map[string]string) (args []string, ok bool) {
	const valued = `--config --env-config --plugin-config --plugins -I --include-path -m --table-mode --error-style
		--log-level --log-target --experimental-options`
	const harmless = "--interactive --login --no-config-file --no-history --no-std-lib"
	// The script comes before any line of the user's, which may fail.
	lines := []string{"source " + quoteNu(filepath.Join(in.Scripts, "termlsp.nu"))}
	for rest := in.Args; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		name, _, hasValue := strings.Cut(arg, "=")
		switch isValued := slices.Contains(strings.Fields(valued), name); {
		case isExecuteFlag(arg) && len(rest) > 1:
			lines = append(lines, rest[1])
			rest = rest[1:]
		case isValued && !hasValue && len(rest) > 1:
			args = append(args, arg, rest[1])
			rest = rest[1:]
		case isValued, slices.Contains(strings.Fields(harmless), arg),
			isShortFlags(arg) && strings.Trim(arg, "-iln") == "":
			args = append(args, arg)
		default:
			return nil, false
		}
	}
	load := strings.Join(lines, "\n")
	if in.Line == "" {
		return append(args, "--execute", load), true
	}
	env["TERMLSP_ONCE"] = "1"
	// An error quotes the line before its own, so that one is empty.
	return slices.Concat(nuConfigArgs(in), args, in.lineArgs(load+"\n\n")), true
}

// onlyLoads matches a line that loads one file, as a terminal's own integration does.
var onlyLoads = lazy.Regexp(`^(?:use|source|overlay use) [^;|\n]*$`)

// isRepeatableInNu fails for most lines of --execute, since the first shell has run that before its first prompt.
func isRepeatableInNu(args []string) bool {
	at := slices.IndexFunc(args, isExecuteFlag)
	return at < 0 || at+1 < len(args) && onlyLoads().MatchString(args[at+1])
}

func isExecuteFlag(arg string) bool { return arg == "-e" || arg == "--execute" }

// nuConfigArgs names the user's files, which Nushell does not read by itself when it is given a line.
func nuConfigArgs(in Injection) (args []string) {
	dir, _ := in.Lookup("XDG_CONFIG_HOME")
	if !filepath.IsAbs(dir) {
		dir, _ = os.UserConfigDir() // Without one, no file is found.
	}
	for _, file := range []struct{ flag, name string }{{"--env-config", "env.nu"}, {"--config", "config.nu"}} {
		path := filepath.Join(dir, "nushell", file.name)
		if _, err := os.Stat(path); err == nil && filepath.IsAbs(path) {
			args = append(args, file.flag, path)
		}
	}
	return args
}
