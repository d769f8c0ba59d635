package wrapper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tmux"
	"github.com/termlsp/termlsp/shellint"
)

// attachTimeout is how long tmux and the follower have, while a shell waits for its prompt.
const attachTimeout = 3 * time.Second

// handover is what a follower is told of its pane. tmux starts it with the server's environment, so the shell's comes
// over a socket, where nobody else can see it.
type handover struct {
	Env                 [][]byte // It need not be UTF-8.
	Dir                 []byte
	Shell, TTY          string
	ShellPID, SessionID int
}

// attachment is the follower's answer: the variables for the shell's script, or why there are none.
type attachment struct {
	Variables map[string]string
	Error     string
}

// Attach has tmux start a follower for the pane of a shell, and returns the variables for that shell's script.
// It fails with tmux.ErrTaken if the pane has a pipe already.
func Attach(pane tmux.Pane, shell string, shellPID int) (variables map[string]string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(attachTimeout))
	defer cancel()
	var owned rundir.Owned
	defer owned.Remove()
	dir, err := owned.Path()
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "handover")
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	context.AfterFunc(ctx, func() { listener.Close() })
	command, err := followerCommand(path)
	if err != nil {
		return nil, err
	}
	tty, err := pane.Pipe(ctx, session(), command)
	if err != nil {
		return nil, err
	}
	follower, err := listener.Accept()
	if err != nil {
		return nil, fmt.Errorf("tmux has not started termlsp: %w", err)
	}
	defer follower.Close()
	context.AfterFunc(ctx, func() { follower.Close() })
	return handOver(follower, handover{Shell: shell, TTY: tty, ShellPID: shellPID, SessionID: session()})
}

func handOver(follower net.Conn, pane handover) (map[string]string, error) {
	dir, _ := os.Getwd() // The shell's first mark has it too.
	pane.Dir = []byte(dir)
	for _, entry := range os.Environ() {
		pane.Env = append(pane.Env, []byte(entry))
	}
	if err := json.MarshalWrite(follower, pane); err != nil {
		return nil, err
	}
	var answer attachment
	if err := json.UnmarshalDecode(jsontext.NewDecoder(follower), &answer); err != nil {
		return nil, fmt.Errorf("termlsp has not answered from the pane's pipe: %w", err)
	}
	if answer.Error != "" {
		return nil, errors.New(answer.Error)
	}
	return answer.Variables, nil
}

// followerCommand returns the line with which tmux starts a follower.
//
// tmux keeps output without limit for a reader that has stopped. So a bash waits beside the follower, and continues
// it whenever it is stopped. No other common shell has job control without a terminal.
func followerCommand(handoverPath string) (string, error) {
	const guard = `set -m; "$@" <&0 & exec <&- >&-; until wait $!; do bg %1 >/dev/null || exit; done`
	self, err := os.Executable()
	words := []string{self, "follow", handoverPath}
	if bash, missing := exec.LookPath("bash"); missing == nil {
		// With these options it reads no file of the user's.
		words = append([]string{bash, "--norc", "-pc", guard, "termlsp-guard"}, words...)
	}
	return "exec " + shellint.Join("sh", words), err
}
