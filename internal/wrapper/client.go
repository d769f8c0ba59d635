package wrapper

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"time"

	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/shellint"
)

// ErrNotWrapped says that this process does not run in a shell of `termlsp shell`.
var ErrNotWrapped = errors.New("this is not a shell of `termlsp shell`, so its commands are not known")

// Client connects a command that runs in a wrapped shell to its wrapper.
type Client struct {
	socket net.Conn
	conn   *rpc.Conn
	served chan struct{} // is closed once no more messages will be handled
}

// Connect finds this terminal's wrapper. onText gets the pieces of any answer.
func Connect(onText func(string)) (*Client, error) {
	path := os.Getenv(shellint.SocketVariable)
	if path == "" || onAnotherTerminal() { // A tmux that was started from a wrapped shell inherits the variable.
		return nil, ErrNotWrapped
	}
	socket, err := dialWrapper(path)
	if err != nil {
		return nil, ErrNotWrapped
	}
	c := &Client{socket: socket, conn: rpc.New(context.Background(), socket, socket), served: make(chan struct{})}
	methods := rpc.Methods{methodPiece: rpc.Method(func(piece textParams) (any, error) {
		onText(piece.Text)
		return nil, nil
	})}
	go func() {
		defer close(c.served)
		c.conn.Serve(methods.Handle)
	}()
	return c, nil
}

// dialWrapper gives a wrapper that still runs the time to make its socket again, if that was just removed.
func dialWrapper(path string) (net.Conn, error) {
	const restoreTimeout, retryInterval = 2 * time.Second, 20 * time.Millisecond
	deadline := time.Now().Add(timeouts.Limit(restoreTimeout))
	for {
		socket, err := link.Dial(path)
		if err == nil || !Tried() || time.Now().After(deadline) {
			return socket, err
		}
		time.Sleep(retryInterval)
	}
}

// Stop ends any request. No piece of an answer comes after it returns.
func (c *Client) Stop() {
	c.socket.Close()
	<-c.served
}

func (c *Client) call(ctx context.Context, method string, params, result any) error {
	return rpc.Received(c.conn.Call(method, params)(ctx, result))
}

// Fixes lists the fixes for the last command, and with askModel the model's too.
func (c *Client) Fixes(ctx context.Context, askModel bool) (fixes Fixes, err error) {
	err = c.call(ctx, methodFixes, fixesParams{AI: askModel}, &fixes)
	return fixes, err
}

// IsQuestion decides whether a line at the prompt goes to the model.
func (c *Client) IsQuestion(ctx context.Context, line string) (is bool, err error) {
	err = c.call(ctx, methodClassify, textParams{Text: line}, &is)
	return is, err
}

// Ask streams an answer, and returns the commands that it suggests.
func (c *Client) Ask(ctx context.Context, request Request) (fixes []record.Fix, err error) {
	err = c.call(ctx, methodAsk, request, &fixes)
	return fixes, err
}

// Preview returns what Ask would send.
func (c *Client) Preview(ctx context.Context, request Request) (unsent prompt.Prompt, err error) {
	err = c.call(ctx, methodPreview, request, &unsent)
	return unsent, err
}

// Accept has a fix typed at the next prompt.
func (c *Client) Accept(ctx context.Context, fix record.Fix, execute bool) error {
	return c.call(ctx, methodAccept, acceptParams{FixID: fix.ID, Execute: execute}, nil)
}

// Nest returns the nonce for a shell that starts inside this terminal's.
func (c *Client) Nest(ctx context.Context) (nonce string, err error) {
	err = c.call(ctx, methodNest, struct{}{}, &nonce)
	return nonce, err
}

// ProgramName returns the name by which another program can start this one.
func ProgramName() string {
	if _, err := exec.LookPath("termlsp"); err != nil {
		if self, err := os.Executable(); err == nil {
			return self
		}
	}
	return "termlsp"
}
