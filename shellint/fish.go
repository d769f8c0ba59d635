package shellint

import (
	"path/filepath"
	"slices"
	"strings"
)

var fish = Shell{
	Name:         "fish",
	CommandFlag:  "-c",
	NoRCArgs:     []string{"--no-config"},
	StartUpFiles: []string{"~/.config/fish/config.fish"},

	Integration: &Integration{
		script:     scriptFile{source: "termlsp.fish", target: "termlsp.fish"},
		extras:     atTop("pane.fish"),
		inject:     injectFish,
		RCFile:     "config.fish",
		evalOutput: "%s | source",
		guarded:    "if status is-interactive; and test -x %s; %s; end",
		autostart:  scriptFile{source: "autostart.fish"},
	},

	Syntax: Syntax{
		isPlain:        isPlainInPOSIX,
		quote:          quoteFish,
		and:            " && ",
		RunsParens:     true,
		Source:         "source",
		ActivateScript: "activate.fish",
	},
	builtins: `abbr and argparse begin bind complete contains count disown functions math not or path random
		status string`,
	keywords:     "if while for switch case function",
	NotFound:     "unknown command",
	ErrorPattern: `^-?(?:\S*/)?fish[-.\d]*:`,

	outliveInterrupt: []string{"fish"},
	interruptHandler: `--on-signal[ =](?:SIG)?INT\b`,

	History: History{
		FilePattern: `fish_history\b`,
		PrivateModes: []PrivateMode{
			{Begin: `set\s+(?:-[gxU]+\s+)*fish_private_mode\s+\w+`, End: `set\s+-\w*e\w*\s+fish_private_mode`},
		},
		PrivateLaunchPattern: `\bfish(?:\s+-\S+)*\s+(?:--private|-[a-zA-Z]*P)`,
		Clues:                []string{"fish"},
	},

	dialect: dialect{
		foreign: true,
		load:    "eval (string collect <%s)",
		export:  "set -gx %s %s",
		unset:   "set -gu %[1]s 2>/dev/null", // This also hides a universal variable, without erasing it.
	},
}

func quoteFish(word string) string {
	if suitsDoubleQuotes(word) {
		return `"` + word + `"`
	}
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word) + "'"
}

// injectFish loads the script with --init-command, which fish runs after the user's files.
func injectFish(in Injection, env map[string]string) (args []string, ok bool) {
	for rest := in.Args; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		isScript := !strings.HasPrefix(arg, "-")
		isCommand := strings.HasPrefix(arg, "--command") || !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c")
		switch {
		case slices.Contains([]string{"-C", "--init-command", "-f", "--features"}, arg) && len(rest) > 1:
			rest = rest[1:]
		case isScript || isCommand:
			return nil, false
		}
	}
	env["TERMLSP_SCRIPT"] = filepath.Join(in.Scripts, "termlsp.fish")
	load := "source $TERMLSP_SCRIPT"
	if in.Line != "" {
		load += "; __termlsp_once"
	}
	return slices.Concat(in.Args, []string{"--init-command", load}, in.lineArgs("")), true
}
