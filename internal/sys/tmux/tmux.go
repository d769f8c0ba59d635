// Package tmux asks tmux for the pipe of the pane in which this process runs. Start at [Pane.Pipe].
package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// ErrTaken says that the pane has a pipe already. It can have only one.
var ErrTaken = errors.New("the pane is piped already")

// Pane is a pane of some tmux server.
type Pane struct {
	id, socket string
	server     int
}

// Own returns the pane that the environment names. That may be inherited from far above, which Pipe notices.
func Own() (pane Pane, ok bool) {
	// The variable has the socket, the server's process and the session. Only the first can hold a comma.
	fields := strings.Split(os.Getenv("TMUX"), ",")
	pane.id = os.Getenv("TMUX_PANE")
	if len(fields) < 3 || pane.id == "" {
		return pane, false
	}
	pane.socket = strings.Join(fields[:len(fields)-2], ",")
	pane.server, _ = strconv.Atoi(fields[len(fields)-2]) // Without it, the tmux on PATH is used.
	return pane, true
}

const (
	// commandOption holds our command for a moment. Passed that way, it needs no quoting for tmux.
	commandOption = "@termlsp-command"
	// pipedOption is set in a pane whose pipe is ours, to the id of the process that the pipe was made for.
	pipedOption = "@termlsp-piped"
	// hook has an index that no configuration is likely to use.
	hook = "after-pipe-pane[633]"
	// giveWay makes `pipe-pane -o` work as if our pipe were not there. That toggle would only close ours, so
	// it is run once more.
	giveWay = `if -F '#{` + pipedOption + `}' "set -pu ` + pipedOption + ` ; ` +
		`if -F '#{?pane_pipe,0,#{hook_flag_o}}' 'run -C \"pipe-pane #{hook_arguments}\"'"`
)

// Pipe has tmux run a command of sh that reads all the pane's output, and whose own output is typed into the pane.
// It returns the name of the pane's terminal, and fails unless that belongs to the session, which is a process's id.
// It never replaces another's pipe, since tmux tests and acts in one step.
func (p Pane) Pipe(ctx context.Context, session int, command string) (tty string, err error) {
	// Our own pipe-pane runs the hook too, so the option is set only after it.
	pipe := fmt.Sprintf(`set -pu -t %[1]s %[2]s ; pipe-pane -IO -t %[1]s '#{%[3]s}' ; set -p -t %[1]s %[2]s %[4]d`,
		p.id, pipedOption, commandOption, session)
	isOurs := fmt.Sprintf("#{==:#{pane_pid},%d}", session)
	// After respawn-pane, our pipe for the shell before may still be open.
	const isTaken = "#{?#{" + pipedOption + "},#{&&:#{pane_pipe},#{==:#{" + pipedOption + "},#{pane_pid}}},#{pane_pipe}}"
	mayPipe := "#{?" + isTaken + ",0," + isOurs + "}"
	answer, err := p.run(ctx,
		[]string{"display", "-p", "-t", p.id, isOurs + isTaken + " #{pane_tty}"},
		[]string{"set", "-p", "-t", p.id, commandOption, command},
		[]string{"if", "-F", "-t", p.id, mayPipe, pipe},
		[]string{"set", "-pu", "-t", p.id, commandOption},
		[]string{"set-hook", "-g", hook, giveWay},
	)
	line, _, _ := strings.Cut(answer, "\n")
	switch state, tty, _ := strings.Cut(line, " "); {
	case state == "11":
		return "", ErrTaken
	case err != nil:
		return "", err
	case state != "10":
		return "", errors.New("this terminal is not the pane's")
	default:
		return tty, nil
	}
}

// Leave takes away what Pipe has told tmux, unless another pane still needs it.
func (p Pane) Leave(ctx context.Context) {
	const isUnfollowed = "#{||:#{pane_dead},#{==:#{pane_pipe},0}}"
	// This fails if the server has gone, and with it what was to be removed.
	_, _ = p.run(ctx,
		[]string{"if", "-F", "-t", p.id, isUnfollowed, "set -pu -t " + p.id + " " + pipedOption},
		[]string{"if", "-F", "#{S:#{W:#{P:#{" + pipedOption + "}}}}", "", "set-hook -gu " + hook},
	)
}

// run runs commands one after the other, with no command of another client's between them.
func (p Pane) run(ctx context.Context, commands ...[]string) (string, error) {
	args := []string{"-S", p.socket}
	for _, command := range commands {
		args = append(append(args, command...), ";")
	}
	output, err := exec.CommandContext(ctx, p.program(), args...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("tmux: %w: %s", err, strings.TrimSpace(string(output)))
	}
	return string(output), err
}

// program prefers the server's own, since an rc file may not have put tmux on PATH yet.
func (p Pane) program() string {
	if program, err := exec.LookPath(proc.OriginOf(p.server).Program); err == nil {
		return program
	}
	return "tmux"
}
