// Package setup finds the user's shells, editors and coding agents, and works out how to add termlsp to each, or to
// take it out again.
//
// Start at [Plan], which changes nothing. It returns a [Part] for each program, whose steps do the work. shells.go,
// neovim.go, vscode.go and others.go know the programs, and check.go tries the result.
package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Part is what there is to do for one program.
type Part struct {
	Name  string // on the command line
	Steps []Step
	// Lacks says why the steps, if there are any, will not be enough. The user has to act on it.
	Lacks error
	Notes []string
	// NextStep is what the user has to do once the steps have been taken.
	NextStep string
	// Verify, if set, asks the program itself whether it has termlsp.
	Verify func(context.Context) error
}

// IsDone reports whether the program is as the plan would have it.
func (p Part) IsDone() bool { return len(p.Steps) == 0 && p.Lacks == nil }

// Step is one change.
type Step struct {
	Title string // such as "change ~/.bashrc"
	Diff  string // the lines that a file gains and loses, each after a + or a -
	// Do returns the path of a backup, if it has made one.
	Do func(context.Context) (backup string, err error)
}

// Request says what is wanted.
type Request struct {
	Undo bool
	Only []string // the names of the programs; none means all
}

// planner has what every part needs.
type planner struct {
	Request
	ctx  context.Context
	home string
	self string // this program's whole path, since a new terminal or a desktop may have another PATH
	vsix vsixBuild
}

// target is a program that can be set up.
type target struct {
	name string
	// plan reports false for a program that the user does not have.
	plan func(p *planner) (Part, bool)
}

func targets() []target {
	editors := []target{{"nvim", planNeovim}, {"helix", planHelix}, {"emacs", planEmacs}}
	return slices.Concat(shellTargets(), editors, vscodeTargets(), agentTargets())
}

// Names lists the programs that can be set up.
func Names() (names []string) {
	for _, t := range targets() {
		names = append(names, t.name)
	}
	return names
}

// Plan looks at the programs that the user has.
func Plan(ctx context.Context, request Request) ([]Part, error) {
	for _, name := range request.Only {
		if !slices.Contains(Names(), name) {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(Names(), ", "))
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	self, err := lastingPath()
	if err != nil && !request.Undo {
		return nil, err
	}
	p := &planner{Request: request, ctx: ctx, home: home, self: self}
	all := targets()
	parts := make([]Part, len(all))
	var looking sync.WaitGroup // Several editors take a second to answer.
	for i, t := range all {
		if len(request.Only) == 0 || p.isNamed(t.name) {
			looking.Go(func() { parts[i] = p.partFor(t) })
		}
	}
	looking.Wait()
	return slices.DeleteFunc(parts, func(part Part) bool { return part.Name == "" }), ctx.Err()
}

// partFor returns the zero Part for a program that is of no concern.
func (p *planner) partFor(t target) Part {
	part, isThere := t.plan(p)
	switch {
	case !isThere && p.isNamed(t.name) && !p.Undo:
		part = Part{Lacks: errors.New("it is not installed")}
	case !isThere:
		return Part{}
	}
	part.Name = t.name
	return part
}

func (p *planner) isNamed(name string) bool { return slices.Contains(p.Only, name) }

// lastingPath prefers the name on PATH, since a package manager's link there outlasts an upgrade.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if strings.Contains(filepath.ToSlash(self), "/go-build") {
		return "", errors.New("this termlsp is a temporary build; run `go install ./cmd/termlsp`, and then that program")
	}
	if onPath, err := exec.LookPath("termlsp"); err == nil && filepath.IsAbs(onPath) && isSameFile(onPath, self) {
		return onPath, nil
	}
	return self, nil
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// Short writes a path in the home directory with a ~.
func Short(path string) string {
	home, _ := os.UserHomeDir() // Without one, the path stays as it is.
	if relative, err := filepath.Rel(home, path); err == nil && filepath.IsLocal(relative) {
		return filepath.Join("~", relative)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isInstalled(programs ...string) bool {
	return slices.ContainsFunc(programs, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	})
}

// askTimeout only guards against a program that hangs, so it is generous.
const askTimeout = time.Minute

// ask runs a program that answers quickly, and returns what it prints.
func ask(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return run(exec.CommandContext(ctx, program, args...))
}

// run returns a command's standard output. Its error has the end of all that the command has said.
func run(cmd *exec.Cmd) (string, error) {
	const maxLines = 8
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // An editor may leave a child behind that holds the pipes.
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said := strings.Split(strings.TrimSpace(stdout.String()+stderr.String()), "\n")
		last := strings.Join(said[max(0, len(said)-maxLines):], "\n")
		return "", errors.New(strings.TrimSpace(fmt.Sprintf("%s has failed (%v)\n%s", cmd.Args[0], err, last)))
	}
	return stdout.String(), nil
}

// lastLine is a program's answer, after whatever its start-up files have printed.
func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}
