package shellint

// cmd is the Windows command prompt. termlsp only hands it whole lines, and has no quoting of its own for it.
var cmd = Shell{
	Name:        "cmd",
	CommandFlag: "/c",
	Syntax:      posixSyntax,
	NotFound:    "not recognized",
}
