//go:build unix

package tty

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// The test runs itself again on a terminal of its own, since it is /dev/tty that macOS cannot poll.
func TestWaitingForKeysOnDevTTY(t *testing.T) {
	const marker = "TERMLSP_TEST_ON_OWN_TERMINAL"
	if os.Getenv(marker) != "" {
		const inheritedMaster = 3
		waitForKeysOnDevTTY(t, os.NewFile(inheritedMaster, "master"))
		return
	}
	master, slave, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer master.Close()
	defer slave.Close()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.timeout=1m", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	child.Stdin = slave
	child.ExtraFiles = []*os.File{master}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func waitForKeysOnDevTTY(t *testing.T, keyboard *os.File) {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	defer HoldKeys(terminal)() // An echo that nobody reads would keep the process from ending on macOS.
	if KeysWaiting(terminal) {
		t.Error("keys are waiting before any has been typed")
	}
	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if line, err := ReadLine(brief, terminal); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read that nothing was typed for gave %q, %v", line, err)
	}
	if _, err := keyboard.WriteString("yes\nls"); err != nil {
		t.Fatal(err)
	}
	if line, err := ReadLine(t.Context(), terminal); line != "yes" || err != nil {
		t.Errorf("read %q, %v", line, err)
	}
	if err := waitReadable(t.Context(), terminal); err != nil || !KeysWaiting(terminal) {
		t.Errorf("the keys after the line are not waiting: %v", err)
	}
}
