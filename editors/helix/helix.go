// Package helix adds termlsp to Helix's languages.toml, and takes it out again.
//
// Helix has no setting for all languages, and a language's list of servers replaces the built-in
// one, so each list has to repeat what Helix would have used.
//
// Start at [Setup.Merge]. It inserts text at places that document.go finds, so that the user's comments and
// layout stay as they are.
package helix

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/acarl005/stripansi"
)

// Usual lists the languages whose tools' errors termlsp understands.
func Usual() []string {
	return strings.Fields("bash c cmake cpp fish go java javascript jsx kotlin lua make perl php " +
		"powershell python ruby rust tsx typescript")
}

// ErrUnknownLanguage is for a name that Helix does not have built in.
var ErrUnknownLanguage = errors.New("no such language in Helix")

// Builtin returns the servers that Helix uses for a language when it has no settings.
type Builtin func(language string) ([]string, error)

// filtered lists the languages that limit their servers' features, which `hx --health` does not show.
var filtered = []string{"gjs", "gts", "pkgbuild"}

// healthTimeout only guards against a Helix that hangs, so it is generous.
const healthTimeout = 30 * time.Second

// Installed is the Builtin that asks the Helix on PATH.
func Installed(language string) ([]string, error) {
	if slices.Contains(filtered, language) {
		return nil, fmt.Errorf("the built-in servers of %s have feature filters that cannot be read; "+
			"copy its language-servers to your file first", language)
	}
	report, err := health(language, false)
	if err != nil {
		return nil, err
	}
	return readHealth(language, report)
}

// Verify asks Helix whether it would start termlsp, for the first language to which the user's file gives it.
func Verify(file string) error {
	languages := Served(file)
	if len(languages) == 0 {
		return errors.New("no language has termlsp")
	}
	report, err := health(languages[0], true)
	if err == nil && !strings.Contains(report, "✓ "+serverName+": ") {
		err = fmt.Errorf("termlsp cannot be started from there; see `hx --health %s`", languages[0])
	}
	return err
}

// health returns what `hx --health` says of a language, outside any project.
func health(language string, withUsersSettings bool) (string, error) {
	program, err := exec.LookPath("hx")
	if err != nil {
		program, err = exec.LookPath("helix")
	}
	if err != nil {
		return "", errors.New("neither hx nor helix is on PATH, and only Helix knows each language's present servers")
	}
	empty, err := os.MkdirTemp("", "termlsp-helix")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empty)
	ctx, cancel := context.WithTimeout(context.Background(), healthTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--health", language)
	cmd.Dir = empty
	if !withUsersSettings {
		cmd.Env = append(os.Environ(), "XDG_CONFIG_HOME="+empty)
	}
	report, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s --health %s: %w", program, language, err)
	}
	return stripansi.Strip(string(report)), nil
}

var serverLine = regexp.MustCompile(`^\s+[✓✘] ([^\s:']+): `)

// readHealth returns the servers in a report of `hx --health`. It fails on a form that it does not know,
// since taking that for an empty list would turn the user's servers off.
func readHealth(language, report string) (servers []string, err error) {
	if strings.HasPrefix(report, "Language '") {
		return nil, fmt.Errorf("%q: %w; `hx --health languages` lists them", language, ErrUnknownLanguage)
	}
	_, section, _ := strings.Cut(report, "Configured language servers:")
	section, _, _ = strings.Cut(section, "\nConfigured ")
	if strings.TrimSpace(section) == "None" {
		return nil, nil
	}
	for line := range strings.SplitSeq(strings.Trim(section, "\r\n"), "\n") {
		match := serverLine.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("cannot read the servers of %s from `hx --health %[1]s`; "+
				"Helix 25.07 is known to work", language)
		}
		servers = append(servers, match[1])
	}
	return servers, nil
}
