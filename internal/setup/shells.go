package setup

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/userfile"
	"github.com/termlsp/termlsp/internal/sys/xdg"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// startUp is the files of one shell.
type startUp struct {
	rc      string   // The user has this if they use the shell.
	targets []string // These get the line of autostart.
	others  []string // These may have it from before.
	place   func(text string) int
	err     error // why they cannot be found
}

// startUps finds them for each shell, given its program.
var startUps = map[string]func(p *planner, program string) startUp{
	"bash": bashStartUp, "zsh": zshStartUp, "fish": fishStartUp, "nu": nuStartUp,
}

func shellTargets() (all []target) {
	for _, name := range shellint.Shells() {
		all = append(all, target{name, func(p *planner) (Part, bool) { return planShell(p, shellint.Find(name)) }})
	}
	return all
}

// ShellProgram returns the user's own shell if that is of the named kind, and else the name.
func ShellProgram(name string) string {
	if own := shellint.DefaultProgram(); shellint.Name(own) == name {
		return own
	}
	return name
}

// planShell is for the login shell, and for any other that has an rc file.
func planShell(p *planner, shell *shellint.Shell) (part Part, isUsed bool) {
	program, err := terminal.FindShell(ShellProgram(shell.Name))
	if err != nil {
		return part, false
	}
	isWanted := shellint.Name(shellint.DefaultProgram()) == shell.Name || p.isNamed(shell.Name)
	if !shell.HasAutostart() {
		return Part{Lacks: errors.New("no line can start termlsp there; run `termlsp shell` yourself")}, isWanted && !p.Undo
	}
	files := startUps[shell.Name](p, program)
	if files.err != nil {
		return Part{Lacks: files.err}, isWanted
	}

	line := shell.AutostartLine(p.self, p.home)
	b := block{comment: "#", program: shell.Name, body: line, place: files.place, isForShell: true}
	all := slices.Concat(files.targets, files.others)
	startsTermlsp := regexp.MustCompile(`termlsp['"]? +autostart +` + shell.Name + `\b|\bexec +\S*termlsp['"]? +shell\b`)
	own := slices.IndexFunc(all, func(path string) bool { return startsTermlsp.MatchString(b.usersCode(path)) })
	switch {
	case p.Undo:
		for _, path := range all {
			part.putBlock(b, path, true)
		}
		if own >= 0 {
			part.Notes = []string{Short(all[own]) + " has a line of your own that starts termlsp, which stays."}
		}
	case own < 0:
		for _, path := range files.targets {
			part.putBlock(b, path, false)
		}
		part.Notes = b.lateVariables(files.rc, slices.Contains(files.targets, files.rc))
	}
	part.NextStep = "Open a new terminal."
	return part, isWanted || exists(files.rc)
}

// readsRCFirst matches a profile that does nothing before it reads .bashrc.
var readsRCFirst = lazy.Regexp(`\A(?:\s*if \[.*\n)*?\s*(?:.*(?:&&|then) +)?(?:\.|source) +\S*/\.bashrc\b`)

// bashStartUp also takes the file of a login shell, such as tmux and macOS start. Whatever that does before it reads
// .bashrc would run twice otherwise.
func bashStartUp(p *planner, _ string) startUp {
	rc := filepath.Join(p.home, ".bashrc")
	files := startUp{rc: rc, targets: []string{rc}, place: nearTop}
	for _, name := range []string{".bash_profile", ".bash_login", ".profile"} {
		files.others = append(files.others, filepath.Join(p.home, name))
	}
	login := slices.IndexFunc(files.others, exists)
	if login < 0 { // A new .bash_profile would hide a .profile that the user writes later.
		login = len(files.others) - 1
	}
	if path := files.others[login]; !readsRCFirst().MatchString(block{comment: "#", program: "bash"}.usersCode(path)) {
		files.targets = append(files.targets, path)
		files.others = slices.Delete(files.others, login, login+1)
	}
	return files
}

// zshStartUp asks zsh, since .zshenv may set ZDOTDIR without exporting it.
func zshStartUp(p *planner, program string) startUp {
	dir, err := ask(p.ctx, program, "-c", `print; print -r -- "${ZDOTDIR:-$HOME}"`)
	rc := filepath.Join(lastLine(dir), ".zshrc")
	if err == nil && !filepath.IsAbs(rc) {
		err = errors.New("zsh does not say where its .zshrc is")
	}
	return startUp{rc: rc, targets: []string{rc}, place: nearTop, err: err}
}

// fishStartUp has a file of its own, whose name sorts first, since whatever comes before the line runs twice.
func fishStartUp(*planner, string) startUp {
	dir := filepath.Join(xdg.ConfigHome(), "fish")
	rc := filepath.Join(dir, "config.fish")
	ours := filepath.Join(dir, "conf.d", "00-termlsp.fish")
	snippets, _ := filepath.Glob(filepath.Join(dir, "conf.d", "*.fish")) // Only a bad pattern fails.
	others := slices.DeleteFunc(append(snippets, rc), func(path string) bool { return path == ours })
	return startUp{rc: rc, targets: []string{ours}, others: others, place: nearTop}
}

func nuStartUp(*planner, string) startUp {
	usual, err := os.UserConfigDir()
	rc := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), usual), "nushell", "config.nu")
	return startUp{rc: rc, targets: []string{rc}, place: atEnd, err: err}
}

var (
	// firstLine matches one that means what it does only there.
	firstLine = lazy.Regexp(`\A(?:` + userfile.ByteOrderMark + `|#!|#.*-\*-).*\n?`)
	// plainStart matches the comments and the assignments of one line each that a file starts with. They may run twice,
	// and enclose nothing.
	plainStart = lazy.Regexp(`\A(?:(?:[ \t]*(?:#.*)?|(?:export +)?\w+=` + plainValue + `(?: +#.*)? *)\r?\n)*`)
	// ourVariable matches a line that tells termlsp where its files are, or how to behave.
	ourVariable = lazy.Regexp(`(?m)^[ \t]*(?:export|set +-\w*x\w*) +(XDG_(?:CONFIG|STATE)_HOME|TERMLSP_\w+)\b.*\n?`)
)

const plainValue = `(?:[\w$~/.:@%+,={}-]|"[\w$~/.:@%+,={} -]*"|'[^'\n]*')*`

// nearTop is as high as can be, since whatever stands above the line runs twice. It is below the variables that termlsp
// needs, if only the like of them come before.
func nearTop(text string) int {
	at := len(firstLine().FindString(text))
	for _, statement := range ourVariable().FindAllStringIndex(plainStart().FindString(text), -1) {
		at = max(at, statement[1])
	}
	return at
}

// lateVariables warns of each of termlsp's variables that a file sets after the line of autostart has run. The line is
// in that file, or is to be, or else in an earlier one.
func (b block) lateVariables(path string, getsLine bool) (notes []string) {
	text, _ := userfile.Read(path) // Whoever changes the file reports that it cannot be read.
	start, end, _ := b.find(text)
	if start == end && getsLine {
		start = b.place(text)
	}
	for _, statement := range ourVariable().FindAllStringSubmatch(text[start:], -1) {
		const advice = " after termlsp has started; move that above termlsp's lines."
		notes = append(notes, Short(path)+" sets "+statement[1]+advice)
	}
	return notes
}
