package terminal

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/charmbracelet/x/conpty"
	"golang.org/x/sys/windows"

	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// process is a shell on a pseudoconsole.
type process struct {
	id            int
	handle        windows.Handle
	input, output *os.File
	keys          keyQueue
	hungUp        atomic.Bool
	over          chan struct{} // closed when it has ended, or is no longer waited for
	letGo         func()        // closes over, once

	mu      sync.Mutex
	console *conpty.ConPty // nil once closed
}

func startProcess(launch Launch, options Options, env map[string]string, _ Spawn) (_ *process, err error) {
	p := &process{over: make(chan struct{})}
	p.letGo = sync.OnceFunc(func() { close(p.over) })
	p.console, err = conpty.New(options.Cols, options.Rows, 0)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			p.closeConsole()
			p.release()
		}
	}()
	// Closing the console closes its own ends of the pipes. Ours outlast that, for the last output.
	p.output, err = duplicate(p.console.OutPipeReadFd())
	if err != nil {
		return nil, err
	}
	p.input, err = duplicate(p.console.InPipeWriteFd())
	if err != nil {
		return nil, err
	}
	p.keys.pty = p.input
	attributes := &syscall.ProcAttr{Dir: options.Cwd}
	for name, value := range env {
		attributes.Env = append(attributes.Env, name+"="+value)
	}
	id, handle, err := p.console.Spawn(launch.Program, append([]string{launch.Program}, launch.Args...), attributes)
	if err != nil {
		return nil, err
	}
	p.id = id
	p.handle = windows.Handle(handle)
	return p, nil
}

func duplicate(handle uintptr) (*os.File, error) {
	var copied windows.Handle
	self := windows.CurrentProcess()
	err := windows.DuplicateHandle(self, windows.Handle(handle), self, &copied, 0, false, windows.DUPLICATE_SAME_ACCESS)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(copied), "console"), nil
}

func (p *process) pid() int { return p.id }

func (p *process) resize(cols, rows int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.console == nil {
		return errors.New("the console has closed")
	}
	return p.console.Resize(cols, rows)
}

// closeConsole blocks until the console's last output has been read.
func (p *process) closeConsole() {
	p.mu.Lock()
	console := p.console
	p.console = nil
	p.mu.Unlock()
	if console != nil {
		console.Close()
	}
}

func (p *process) release() {
	p.output.Close()
	p.input.Close()
}

// follow passes on all the output, and returns the exit code, or nil if we hung up.
func (p *process) follow(consume func([]byte)) *int {
	exitCode := make(chan *int, 1)
	go func() {
		exitCode <- p.wait()
		p.closeConsole() // Only this ends the output.
	}()
	go func() {
		p.read(consume)
		p.release()
		p.letGo()
	}()
	<-p.over
	if p.hungUp.Load() {
		return nil
	}
	return <-exitCode
}

func (p *process) wait() (exitCode *int) {
	defer windows.CloseHandle(p.handle)                            //nolint:errcheck // nothing more is done with it
	_, _ = windows.WaitForSingleObject(p.handle, windows.INFINITE) // The handle is ours, and stays open.
	var code uint32
	if windows.GetExitCodeProcess(p.handle, &code) != nil {
		return nil
	}
	return new(int(int32(code)))
}

func (p *process) read(consume func([]byte)) {
	chunk := make([]byte, 16<<10)
	for {
		n, err := p.output.Read(chunk)
		if n > 0 {
			consume(chunk[:n])
		}
		if err != nil {
			return
		}
	}
}

// hangUp closes the console, as closing a window would. Windows ends the programs that are attached to
// it, and what has been detached stays.
func (p *process) hangUp() {
	if p.hungUp.Swap(true) {
		return
	}
	go p.closeConsole()
	time.AfterFunc(timeouts.Limit(hangUpTimeout), p.letGo)
}
