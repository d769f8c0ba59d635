package wrapper

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/shellint"
)

// In a pane nothing can hold a prompt back but the shell itself. So after a failure its script runs `termlsp prompt
// help`, which is Help here, and that prints what the follower sends. A shell that can wait for a few milliseconds
// first asks by a mark, and answerShell then spares it that process if the help is ready in time.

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
			return f.helpCaller(untilKey, pieces{conn}, params.Cols), nil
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

// helpCaller shows a caller the help that the shell has asked for already, or else that which is due.
func (f *follower) helpCaller(untilKey context.Context, screen io.Writer, cols int) KeyOffer {
	f.mu.Lock()
	if f.helping == nil {
		f.beginHelp(cols, f.lastSync.AtLineStart)
	}
	h := f.helping
	f.mu.Unlock()
	context.AfterFunc(untilKey, h.makeWay)
	h.showOn(screen)
	<-h.done
	return h.offer
}

// beginHelp is called with the owner locked.
func (f *follower) beginHelp(cols int, atLineStart bool) {
	f.endHelp()
	h, untilKey := newHelping()
	f.helping = h
	due := f.takeDue()
	due.beforeModel = func() { h.awaitCaller(untilKey) }
	screen := render.New(h, cols, false)
	screen.MidLine = !atLineStart
	go panics.Recover(func() {
		defer close(h.done)
		f.helpTurn.Lock()
		defer f.helpTurn.Unlock()
		f.help(untilKey, screen, due)
		f.mu.Lock()
		defer f.mu.Unlock()
		binding, _ := f.binding()
		h.offer = KeyOffer{IsMade: f.prompt.keyAction != nil, Binding: binding}
	})
}

// endHelp is called with the owner locked, when the shell has gone on.
func (f *follower) endHelp() {
	if f.helping != nil {
		f.helping.makeWay()
		f.helping = nil
	}
}

// answerShell writes the line that shellint.AnswerFile describes, to the pipe at a path.
func answerShell(path, request string, h *helping) {
	const maxBytes = 512 // Every system writes this much to a pipe whole or not at all.
	line := "\n"
	select {
	case <-h.needsCaller:
	case <-h.done:
		if whole := shellint.Answer(request, h.offer.IsMade, h.offer.Binding, h.kept()); len(whole) <= maxBytes {
			line = whole
		}
	}
	// This fails if the shell no longer waits. It then runs Help, which gets the same text.
	if pipe, err := os.OpenFile(path, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
		_, _ = pipe.WriteString(line)
		pipe.Close()
	}
}

// pieces writes to the screen of a caller.
type pieces struct{ conn *rpc.Conn }

func (p pieces) Write(text []byte) (int, error) {
	p.conn.Notify(methodPiece, textParams{Text: string(text)})
	return len(text), nil
}
