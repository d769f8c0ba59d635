package wrapper

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"time"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// In a pane nothing can hold a prompt back but the shell itself. So after a failure its script runs `termlsp prompt
// help`, which is Help here, and that prints what the follower sends. The shell never waits for the follower itself.

const (
	methodSync    = "prompt/sync"
	methodHelp    = "prompt/help"
	methodMakeWay = "prompt/makeWay"
)

const (
	// syncTimeout is how long a follower has to show that it lives, and has read the failed command's end.
	syncTimeout = time.Second
	// makeWayTimeout is how long it has to finish once the user has gone on.
	makeWayTimeout = 2 * briefFixTimeout
)

type helpParams struct{ Cols int }

// KeyOffer says whether the shell is to lend the fix key until its next command, and what the key does otherwise.
type KeyOffer struct {
	IsMade  bool
	Binding string
}

// Help shows the help that is due in this pane. It gives way to any key, and leaves that key for the shell.
func Help(keyboard, screen *os.File) (offer KeyOffer, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), tty.KeySignals()...)
	defer stop()
	continueOwner()
	client, err := Connect(func(text string) { fmt.Fprint(screen, text) })
	if err != nil {
		return offer, err
	}
	defer client.Stop()
	token := terminal.NewID()
	fmt.Fprintf(screen, "\x1b]633;P;TermlspSync=%s\a", token)
	brief, cancel := context.WithTimeout(ctx, timeouts.Limit(syncTimeout))
	defer cancel()
	if err := client.call(brief, methodSync, textParams{Text: token}, nil); err != nil {
		return offer, err
	}

	releaseKeys := tty.HoldKeys(keyboard)
	defer releaseKeys()
	cols, _, _ := term.GetSize(int(screen.Fd())) // Without it, the narrowest width is used.
	wait := client.conn.Call(methodHelp, helpParams{Cols: cols})
	patience, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	go func() {
		tty.AwaitKey(ctx, keyboard)
		client.conn.Notify(methodMakeWay, struct{}{})
		time.AfterFunc(timeouts.Limit(makeWayTimeout), giveUp)
	}()
	err = rpc.Received(wait(patience, &offer))
	return offer, err
}

// methods adds to the owner's those that Help calls. Each caller makes one request for help.
func (f *follower) methods(conn *rpc.Conn) rpc.Methods {
	untilKey, makeWay := context.WithCancel(context.Background())
	go func() {
		<-conn.Done()
		makeWay()
	}()
	methods := rpc.Methods{
		methodSync: slowMethod(f.sync),
		methodHelp: slowMethod(func(_ context.Context, params helpParams) (KeyOffer, error) {
			return f.helpThrough(untilKey, render.New(pieces{conn}, params.Cols, false)), nil
		}),
		methodMakeWay: rpc.Method(func(struct{}) (any, error) {
			makeWay()
			return nil, nil
		}),
	}
	maps.Copy(methods, f.owner.methods(conn))
	return methods
}

// sync waits until the mark with a token has come through the pipe, and so has all that was printed before it.
func (f *follower) sync(ctx context.Context, token textParams) (any, error) {
	for {
		f.mu.Lock()
		last, next := f.lastSync.Text, f.synced
		f.mu.Unlock()
		if last == token.Text {
			return nil, nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (f *follower) helpThrough(untilKey context.Context, screen *render.Screen) KeyOffer {
	f.mu.Lock()
	due := f.takeDue()
	screen.MidLine = !f.lastSync.AtLineStart
	f.mu.Unlock()
	f.help(untilKey, screen, due)
	f.mu.Lock()
	defer f.mu.Unlock()
	binding, _ := f.binding()
	return KeyOffer{IsMade: f.prompt.keyAction != nil, Binding: binding}
}

// pieces writes to the screen of a caller.
type pieces struct{ conn *rpc.Conn }

func (p pieces) Write(text []byte) (int, error) {
	p.conn.Notify(methodPiece, textParams{Text: string(text)})
	return len(text), nil
}
