//go:build soak

package e2e

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

var soakTerminals = flag.Int("terminals", 100, "how many shells the soak test types into")

// tally is an editor that keeps only which commands it has heard of, since it hears of very many.
type tally struct {
	process *os.Process
	mu      sync.Mutex
	heard   map[string]int
	opened  atomic.Int64
}

func newTally(t *testing.T, home *testenv.Home) *tally {
	cmd := home.Command(binary, "--stdio")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for _, body := range []string{
		`"id":1,"method":"initialize","params":{"rootUri":"file://` + home.Work + `","capabilities":{"experimental":{"termlsp":{}}}}`,
		`"method":"initialized"`,
	} {
		body = `{"jsonrpc":"2.0",` + body + `}`
		fmt.Fprintf(in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	e := &tally{process: cmd.Process, heard: map[string]int{}}
	go e.read(bufio.NewReader(out))
	return e
}

func (e *tally) read(out *bufio.Reader) {
	for {
		var length int
		if _, err := fmt.Fscanf(out, "Content-Length: %d\r\n\r\n", &length); err != nil {
			return
		}
		var event struct {
			Method string
			Params struct{ CommandLine string }
		}
		body := make([]byte, length)
		if _, err := io.ReadFull(out, body); err != nil || json.Unmarshal(body, &event) != nil {
			return
		}
		e.mu.Lock()
		switch event.Method {
		case wire.TerminalDidExecuteCommand:
			e.heard[event.Params.CommandLine]++
		case wire.TerminalDidOpen:
			e.opened.Add(1)
		}
		e.mu.Unlock()
	}
}

func (e *tally) count() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.heard)
}

// usage is a process's own memory in MiB, and its open descriptors.
func usage(pid int) (memory, descriptors int) {
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return int(mebibytes(pid, "RssAnon")), len(open)
}

// TestSoak types 100,000 commands into 100 wrapped shells, among floods and resizes. One editor
// is stopped now and then, others are killed, and half of the shells cannot write their history.
func TestSoak(t *testing.T) {
	const rounds, each = 10, 100
	terminals := *soakTerminals
	home := promptHome(t, nil, "")
	steady := newTally(t, home)
	pids, enters := make([]int, terminals), make([]func(string), terminals)
	for i := range terminals {
		limit := map[bool]string{true: "64", false: "unlimited"}[i%2 == 1] // a file that cannot grow is a full disk
		keys, upTo := bare(t, home, "bash", "-c", "trap '' XFSZ; ulimit -f "+limit+"; echo $$; exec termlsp shell")
		if pids[i], _ = strconv.Atoi(strings.TrimSpace(upTo("\n"))); pids[i] <= 1 {
			t.Fatal("the shell did not tell its process id")
		}
		upTo(ready)
		enters[i] = func(line string) {
			fmt.Fprint(keys, line+"\r")
			upTo("\x1b]133;D")
			upTo(ready)
		}
	}
	until(t, "every link", func() bool { return steady.opened.Load() == int64(terminals) })
	// Each shell has a session, which Linux gives a share of its own: all at once would starve the rest of the machine.
	turns := make(chan struct{}, 2*runtime.NumCPU())
	var early [4]int
	for round := range rounds {
		doomed := newTally(t, home)
		var typing sync.WaitGroup
		for i, enter := range enters {
			typing.Go(func() {
				for n := range each {
					work := []string{"true", "echo text", "false", "ehco typo"}[n%4]
					switch {
					case n == i:
						work = "seq 100000"
					case n == 50:
						_ = syscall.Kill(pids[i], syscall.SIGWINCH)
						work = "stty cols " + strconv.Itoa(80+round)
					case i == 0 && n == 20:
						_ = steady.process.Signal(syscall.SIGSTOP)
					case i == 0 && n == 30:
						_ = steady.process.Signal(syscall.SIGCONT)
						_ = doomed.process.Kill()
					}
					turns <- struct{}{}
					enter(fmt.Sprintf(": %d.%d.%d; %s", round, i, n, work))
					<-turns
				}
			})
		}
		typing.Wait()
		until(t, "every event", func() bool { return steady.count() == (round+1)*terminals*each })
		var now [4]int
		now[0], now[1] = usage(steady.process.Pid)
		now[2], now[3] = usage(pids[0])
		t.Logf("%s round %d: the editor has %d MiB and %d descriptors, a wrapper %d and %d", time.Now().Format(time.TimeOnly), round, now[0], now[1], now[2], now[3])
		if round == 2 {
			early = now
		}
		for i := range now {
			if round > 2 && now[i] > early[i]*3/2+5 {
				t.Errorf("grown from %v to %v", early, now)
			}
		}
	}
	for line, times := range steady.heard {
		same(t, "events for "+line, times, 1)
	}
}
