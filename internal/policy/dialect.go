package policy

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// dialect is what the policy knows of one shell. The zero value is the most cautious, so a new shell
// needs no entry: only plain words are understood, and any other line is opaque.
type dialect struct {
	name string

	// grammar is the parser's name for the shell's syntax, or zero if the parser does not know it.
	grammar syntax.LangVariant
	// plain says which words can be understood when there is no grammar.
	plain *plainSyntax

	posixOnly     bool   // It may split bash's extensions into other commands than the parser does.
	zshExpansions bool   // A pattern's qualifier can run code, and =ls stands for the path of ls.
	setAssigns    bool   // Its set assigns a variable, and does not change options.
	joinsArgs     bool   // All the arguments after its -c or /c together are the script.
	scriptOptions string // These options take a script, besides -c and --command.
	steering      string // These variables change what commands do, beyond those in tables/names.txt.
}

// dialects has each shell by the name of its program. It is apart from package shellint, because an
// entry here lowers the risk of lines, which adding a shell there must never do by the way.
var dialects = map[string]dialect{
	"bash": {grammar: syntax.LangBash},
	"ksh":  {grammar: syntax.LangBash},
	"mksh": {grammar: syntax.LangBash},
	"sh":   {grammar: syntax.LangBash, posixOnly: true},
	"dash": {grammar: syntax.LangBash, posixOnly: true},
	"ash":  {grammar: syntax.LangBash, posixOnly: true},
	"zsh": {
		grammar:       syntax.LangZsh,
		zshExpansions: true,
		steering:      "path fpath cdpath prompt functions aliases commands",
	},

	"fish":       {plain: &fishSyntax, setAssigns: true},
	"nu":         {plain: &nuSyntax, scriptOptions: "--commands -e --execute"},
	"pwsh":       {plain: &powerShellSyntax, joinsArgs: true},
	"powershell": {plain: &powerShellSyntax, joinsArgs: true},
	"cmd":        {plain: &cmdSyntax, joinsArgs: true},

	// All that is known of these is that they are shells, and take a script with -c.
	"csh":  {},
	"tcsh": {},
}

// plainSyntax says which characters have a meaning beyond quoting and separating.
type plainSyntax struct {
	special        string // outside quotes
	inDoubleQuotes string
	inSingleQuotes string

	backslashEscapes bool // If it does not, it separates the parts of a path.
	noSingleQuotes   bool
	noComments       bool

	// programPrefix may stand before a command's name, to run the program in place of a builtin.
	programPrefix string
	// specialText has a meaning wherever it stands, even in quotes.
	specialText string
	// ownCommands are the builtins that read, write, send or run what their words need not name.
	ownCommands string
}

// PowerShell takes typographic quotes and dashes for plain ones, and cmd expands % and ^.
const (
	windowsSpecial        = "$()<>{}`&@,%^!‘’‚‛“”„–—―"
	windowsInDoubleQuotes = "$`“”„%"
)

var (
	fishSyntax = plainSyntax{special: "$()<>{}`\\&", inDoubleQuotes: `$\`, backslashEscapes: true}

	nuSyntax = plainSyntax{
		special:        "$()<>{}[]`\\&#",
		inDoubleQuotes: `\`,
		programPrefix:  "^",
		specialText:    "...", // As a part of a path, it goes up two directories.
		ownCommands: `alias config const def do each explore export export-env extern hide hide-env history http job let
			load-env module mut nu-check open overlay par-each plugin run run-external save source-env start stor tee
			use watch where with-env`,
	}

	powerShellSyntax = plainSyntax{
		special:        windowsSpecial,
		inDoubleQuotes: windowsInDoubleQuotes,
		inSingleQuotes: "‘’‚‛%",
	}
	cmdSyntax = plainSyntax{
		special:        windowsSpecial,
		inDoubleQuotes: windowsInDoubleQuotes,
		noSingleQuotes: true,
		noComments:     true,
	}
)

// dialectOf takes a shell's name or path, such as /bin/bash or BASH.EXE. No shell at all means bash.
func dialectOf(shell string) dialect {
	name := strings.ToLower(path.Base(strings.ReplaceAll(cmp.Or(shell, "bash"), `\`, "/")))
	name = strings.TrimSuffix(name, ".exe")
	d := dialects[name]
	d.name = name
	return d
}

// hasGrammar reports whether the parser knows the shell's syntax.
func (d dialect) hasGrammar() bool { return d.grammar != 0 }

// words returns the shell's plain syntax. If that is not known it returns PowerShell's, which has the
// most special characters.
func (d dialect) words() *plainSyntax { return cmp.Or(d.plain, &powerShellSyntax) }
