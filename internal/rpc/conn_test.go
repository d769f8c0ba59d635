package rpc

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// peer is the other end of a connection that is being served.
type peer struct {
	*Conn
	t    *testing.T
	pipe net.Conn
	from *bufio.Reader
}

func newPeer(t *testing.T) *peer {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	ours, theirs := net.Pipe()
	p := &peer{Conn: New(t.Context(), theirs, theirs), t: t, pipe: ours, from: bufio.NewReader(ours)}
	if err := ours.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	go p.Serve(p.handle)
	t.Cleanup(func() { ours.Close(); p.Close(time.Minute) })
	return p
}

func (p *peer) handle(method string, _ []byte, _ bool) (any, error) {
	switch method {
	case "panic":
		panic("broken")
	case "refuse":
		return nil, fmt.Errorf("wrapped: %w", &record.Refusal{Reason: "busy"})
	case "slow":
		return Later(func(ctx context.Context) (any, error) { <-ctx.Done(); return nil, ctx.Err() }), nil
	case "then":
		return Then{Result: "first", Do: func() { p.Notify("second", nil) }}, nil
	}
	return method, nil
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func request(id int, method string) string {
	return frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method))
}

func (p *peer) send(text string) {
	p.t.Helper()
	if _, err := io.WriteString(p.pipe, text); err != nil {
		p.t.Fatal(err)
	}
}

// expect reads the next message, which must hold every part.
func (p *peer) expect(parts ...string) {
	p.t.Helper()
	got, err := readFrame(p.from)
	for _, part := range parts {
		if !strings.Contains(string(got), part) {
			p.t.Fatalf("got %s, error %v; want %s in it", got, err, part)
		}
	}
}

func TestTheConnectionOutlivesABadMessage(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"bad JSON":       {frame("{"), "-32700"},
		"no length":      {"hello\r\n\r\n", "-32700"},
		"bad length":     {"Content-Length: ten\r\n\r\n", "-32700"},
		"endless header": {strings.Repeat("a", 1<<20) + "\r\n\r\n", "-32700"},
		"short length":   {"Content-Length: 2\r\n\r\n{\"a\":1}", "-32700"},
		"oversized":      {frame(strings.Repeat(" ", maxFrame+1)), "over the limit"},
		"batch":          {frame("[]"), "-32600"},
		"no method":      {frame(`{"jsonrpc":"2.0","id":"a","method":1}`), `"id":"a"`},
		"panic":          {request(1, "panic"), "-32603"},
		"refusal":        {request(1, "refuse"), `"reason":"busy"`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPeer(t)
			p.send(c.text + request(2, "alive"))
			p.expect(c.want)
			p.expect(`"id":2`, "alive")
		})
	}
}

func TestASlowRequestHoldsUpNoOtherAndCanBeCancelled(t *testing.T) {
	p := newPeer(t)
	p.send(request(1, "slow") + request(2, "quick"))
	p.expect(`"id":2`)
	p.send(frame(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":1}}`))
	p.expect(`"id":1`, "-32800")
}

func TestMessagesLeaveInOrder(t *testing.T) {
	p := newPeer(t)
	p.NotifyLate("withdrawn", func() any { return nil })
	p.NotifyLate("late", func() any { return 7 })
	p.send(request(1, "then"))
	p.expect("late", `"params":7`)
	p.expect("first")
	p.expect("second")
}

func TestACallIsAnsweredOrWithdrawn(t *testing.T) {
	p := newPeer(t)
	wait := p.Call("ask", nil)
	p.expect(`"id":1`, "ask")
	p.send(frame(`{"jsonrpc":"2.0","id":9,"result":"stray"}`) + frame(`{"jsonrpc":"2.0","id":1,"result":"yes"}`))
	var answer string
	if err := wait(t.Context(), &answer); err != nil || answer != "yes" {
		t.Errorf("got %q, error %v", answer, err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Call("ask", nil)(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	p.expect(`"id":2`, "ask")
	p.expect(cancelMethod, `"id":2`)
}

func TestAnAnswerJustBeforeTheCloseIsNotLost(t *testing.T) {
	for range 100 { // A select picks at random among the cases that are ready.
		p := newPeer(t)
		wait := p.Call("ask", nil)
		p.expect("ask")
		p.send(frame(`{"jsonrpc":"2.0","id":1,"result":"yes"}`))
		p.pipe.Close()
		<-p.Done()
		var answer string
		if err := wait(t.Context(), &answer); err != nil || answer != "yes" {
			t.Fatalf("got %q, error %v", answer, err)
		}
	}
}

func TestAnAnswerThatIsUnreadWhenAWriteFailsIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		input, fromPeer := io.Pipe()
		defer fromPeer.Close()
		toPeer, output := io.Pipe()
		c := New(t.Context(), input, output)
		go c.Serve(Methods{}.Handle)
		wait := c.Call("ask", nil)
		if _, err := readFrame(bufio.NewReader(toPeer)); err != nil {
			t.Fatal(err)
		}
		toPeer.Close()
		c.Notify("too late", nil)
		synctest.Wait()

		news := frame(`{"jsonrpc":"2.0","method":"news"}`)
		go fmt.Fprint(fromPeer, news+frame(`{"jsonrpc":"2.0","id":1,"result":"yes"}`))
		var answer string
		if err := wait(t.Context(), &answer); err != nil || answer != "yes" {
			t.Errorf("got %q, error %v", answer, err)
		}
		<-c.Done() // The failed write ends the connection, although its input stays open.
	})
}

func TestAPeerThatNeverReadsBlocksNoSenderAndIsGivenUp(t *testing.T) {
	p := newPeer(t)
	body := make([]byte, 1<<20)
	for range giveUpAt/len(body) + 1 {
		p.out.add(outgoing{body: body})
	}
	select {
	case <-p.Done():
	default:
		t.Errorf("still open with a backlog of %d bytes", p.Backlog())
	}
}
