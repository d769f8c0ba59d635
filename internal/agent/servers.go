package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/ports"
)

// This file keeps an agent from starting a server that runs already, and from ending the user's for its own.

// AlreadyRunning says where a server runs that a line would start again, or is "". Many would take the next port
// without failing, so it is asked before the line runs.
func (v View) AlreadyRunning(line, dir string) string {
	steps := cmdline.Steps(record.Command{Line: line, Cwd: dir, Shell: "bash"})
	stopsSomething := func(step cmdline.Step) bool { return strings.Contains(step.Program(), "kill") }
	if slices.ContainsFunc(steps, stopsSomething) {
		return ""
	}
	for _, d := range v.Terminals() {
		if len(d.Addresses) == 0 || d.Owner == "browser" {
			continue
		}
		server, found := lastingStep(d.Command)
		if !found || !slices.ContainsFunc(steps, func(step cmdline.Step) bool { return startsTheSame(step, server) }) {
			continue
		}
		for _, address := range d.Addresses {
			if v.mayServe(d, serving.Port(address)) {
				return d.runsAt(address)
			}
		}
	}
	return ""
}

// lastingStep returns the program of a line that goes on running: the first of its last pipeline.
func lastingStep(command record.Command) (_ cmdline.Step, found bool) {
	steps := cmdline.Steps(command)
	for i, step := range slices.Backward(steps) {
		if i == 0 || steps[i-1].Then != "|" {
			return step, true
		}
	}
	return cmdline.Step{}, false
}

func startsTheSame(a, b cmdline.Step) bool {
	return isSameDir(a.Dir, b.Dir) && slices.Equal(whatRuns(a), whatRuns(b))
}

func isSameDir(a, b string) bool {
	realA, _ := filepath.EvalSymlinks(a) // One that is gone is the same only by its name.
	realB, _ := filepath.EvalSymlinks(b)
	return cmp.Or(realA, a) == cmp.Or(realB, b)
}

// whatRuns returns the words that decide which server a step starts. For a script of package.json they are those of
// the script, so that `npm run dev`, `pnpm dev` and `npx vite` are the same.
func whatRuns(step cmdline.Step) []string {
	words := slices.Concat(step.Assignments, []string{step.Program()}, step.Args[1:])
	args := slices.DeleteFunc(slices.Clone(step.Args[1:]), func(arg string) bool { return arg == "run" || arg == "--" })
	if len(args) == 0 || !cmdline.OneOf(step.Program(), "npm pnpm yarn bun") {
		return words
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(files.Text(filepath.Join(step.Dir, "package.json"))), &manifest) // Then it has no scripts.
	script, found := lastingStep(record.Command{Line: manifest.Scripts[args[0]], Cwd: step.Dir, Shell: "bash"})
	if !found {
		return words
	}
	return slices.Concat(step.Assignments, script.Assignments, []string{script.Program()}, script.Args[1:], args[1:])
}

func (d Description) runsAt(place string) string {
	const maxLineChars = 80
	where := "the user's terminal (terminalId " + d.ID + ")"
	if d.RequestID != "" {
		where = "your own terminal (requestId " + d.RequestID + ")"
	}
	return fmt.Sprintf("`%.*s` is already running at %s, in %s", maxLineChars, d.Command.Line, place, where)
}

var (
	portIsTaken = lazy.Regexp(`(?im)^.*(?:in use|EADDRINUSE|already allocated|already running|another \w+ dev (?:process|server)).*$`)
	portNumber  = lazy.Regexp(`\b\d{2,5}\b`)
)

// PortTaken says which other terminal has a port that a command's output says is in use, or is "".
func (v View) PortTaken(command record.Command) string {
	const maxOutputBytes, maxComplaints, maxPorts = 64 << 10, 3, 12
	output := command.Output[max(0, len(command.Output)-maxOutputBytes):]
	if command.Succeeded() {
		return ""
	}
	complaints := portIsTaken().FindAllString(output, maxComplaints)
	if len(complaints) == 0 {
		return ""
	}
	others := slices.DeleteFunc(v.Terminals(), func(d Description) bool {
		return d.ID == command.TerminalID || d.Command.ID == "" || d.Owner == "browser"
	})
	// Some programs do not say which port they wanted, and then the line may.
	for _, number := range portNumber().FindAllString(strings.Join(append(complaints, command.Line), " "), maxPorts) {
		port, _ := strconv.Atoi(number) // The pattern takes only digits.
		if said := v.holderAmong(others, port); said != "" {
			return said
		}
	}
	return ""
}

// holderAmong prefers the terminal whose command is seen to hold a port to one that has only announced it.
func (v View) holderAmong(terminals []Description, port int) string {
	holder, found := ports.Holder(port)
	for _, d := range terminals {
		if found && jobs.InForeground(d.PID, holder.PID) {
			return d.runsAt(cmp.Or(d.addressWith(port), "localhost:"+strconv.Itoa(port)))
		}
	}
	for _, d := range terminals {
		if address := d.addressWith(port); address != "" && v.mayServe(d, port) {
			return d.runsAt(address)
		}
	}
	return ""
}

// addressWith returns the address with a port that the terminal's command has printed, or "".
func (d Description) addressWith(port int) string {
	if at := slices.IndexFunc(d.Addresses, func(address string) bool { return serving.Port(address) == port }); at >= 0 {
		return d.Addresses[at]
	}
	return ""
}

// mayServe reports whether a terminal's command listens on a port that it has printed. A client prints addresses too,
// so the command is taken at its word only where the holder cannot be traced.
func (v View) mayServe(d Description, port int) bool {
	if d.Command.Host != "" {
		return true
	}
	holder, found := ports.Holder(port)
	switch {
	case !found:
		return !ports.IsFree(port)
	case jobs.InForeground(d.PID, holder.PID) || holder.Forwards():
		return true
	case v.isInATerminal(holder):
		return false
	}
	// An editor may not know its terminal's shell, and a command on pipes runs under this process instead.
	return d.PID <= 1 || d.Owner == "agent" && slices.Contains(holder.Ancestors, os.Getpid())
}

func (v View) isInATerminal(process ports.Process) bool {
	return slices.ContainsFunc(v.Core.Terminals(), func(t *core.Terminal) bool {
		shell := t.Info().PID
		// All that an agent runs is under the terminal in which the user has started the agent.
		return !jobs.IsAncestor(shell) && (process.PID == shell || jobs.StartedUnder(shell, process.PID))
	})
}

// OwnAddresses returns those that a terminal's command has printed, less the ones that another command is seen to
// serve. The rest stay, since a server may print its address before it listens, or leave that to a daemon.
func (v View) OwnAddresses(d Description) []string {
	return slices.DeleteFunc(slices.Clone(d.Addresses), func(address string) bool {
		if d.Owner == "browser" || d.Command.Host != "" {
			return false
		}
		holder, found := ports.Holder(serving.Port(address))
		return found && !jobs.InForeground(d.PID, holder.PID) && !holder.Forwards() && v.isInATerminal(holder)
	})
}
