package shellint

import (
	"maps"
	"slices"
	"strings"
)

// posix is any shell of the Bourne family that has no script, and stands in for unknown shells.
// It also holds what bash and zsh have in common.
var posix = Shell{
	Name:         "sh",
	otherNames:   []string{"dash", "ash", "ksh", "mksh"},
	CommandFlag:  "-c",
	StartUpFiles: []string{"~/.profile"},

	Syntax:   posixSyntax,
	keywords: "if elif while until for case",
	NotFound: "not found",

	outliveInterrupt: []string{"sh", "ksh", "ksh93", "mksh"}, // dash does not go on.

	History: History{
		ListPattern: `history|fc\s+-\w*l\w*`,
		FilePattern: `\$\{?HISTFILE\b`,
		PrivateModes: []PrivateMode{
			{Begin: `unset\s.*\bHISTFILE\b[\w ]*|` + noHistoryFile, End: `HISTFILE=\S+`},
			{Begin: `(?:HISTSIZE|SAVEHIST)=0`, End: `(?:HISTSIZE|SAVEHIST)=\S+`},
		},
		PrivateLaunchPattern: `\b` + noHistoryFile + `\s+(?:\S+\s+)*?(?:\S*/)?(?:bash|zsh|sh|\$SHELL)(?:$|\s)`,
		Clues:                []string{"hist"},
	},

	dialect: dialect{
		load:          `builtin eval "$(<%s)"`,
		listVariables: "command awk 'BEGIN { for (name in ENVIRON) print name }' >%s",
		export:        "builtin export %s=%s",
		unset:         "builtin eval 'builtin unset %[1]s' 2>/dev/null",
		script:        posixScript,
	},
}

// noHistoryFile matches an assignment that leaves the history nowhere to go.
const noHistoryFile = `HISTFILE=(?:''|""|/dev/null)?`

var posixSyntax = Syntax{
	isPlain:        isPlainInPOSIX,
	quote:          quotePOSIX,
	and:            " && ",
	Source:         "source",
	ActivateScript: "activate",
}

func isPlainInPOSIX(word string) bool { return isPlainWord(word, "_-./:=+,@%") }

func quotePOSIX(word string) string {
	if suitsDoubleQuotes(word) {
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// suitsDoubleQuotes reports whether a word has an apostrophe, and nothing that double quotes would expand.
// A person writes "it's" that way.
func suitsDoubleQuotes(word string) bool {
	return strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!")
}

// posixScript puts the line in an eval, so that the cd and the assignments hold for all of its commands.
func posixScript(d Dialect, line, dir string, env map[string]string) string {
	if dir == "" && len(env) == 0 {
		return line + "\n"
	}
	var prefix strings.Builder
	if dir != "" {
		prefix.WriteString("builtin cd " + d.value(dir) + d.syntax.and)
	}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		prefix.WriteString(name + "=" + d.value(env[name]) + " ")
	}
	return prefix.String() + "eval " + d.value(" "+line) + "\n"
}
