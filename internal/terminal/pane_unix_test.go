//go:build unix

package terminal

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/tty"
)

// stranger is a host whose shell knows no command.
type stranger struct{ tally }

func (*stranger) IsUnknown(record.Command, record.Names) bool { return true }
func (*stranger) JobVariables([]string)                       {}
func (*stranger) ShellPath(string)                            {}

func TestATypedLineIsFoundThoughOlderOutputComesBeforeItsEcho(t *testing.T) {
	t.Setenv("TERMLSP_PATIENCE", "1m")
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	master, device, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer master.Close()
	defer device.Close()
	opened, err := Follow(Options{Cwd: "/"}, Pane{Output: strings.NewReader(""), Keys: io.Discard, TTY: device.Name()}, &stranger{})
	if err != nil {
		t.Fatal(err)
	}
	pane := opened.Local.port.(*panePort)
	opened.Local.Feed([]byte("\x1b]633;E;make\a\x1b]633;C\a"))
	if _, err := master.WriteString("Tr0ub4dorHorse\r"); err != nil {
		t.Fatal(err)
	}
	for tty.Unread(pane.device) == 0 {
		time.Sleep(time.Millisecond)
	}

	for _, piece := range []string{"working\r\n", "a line that is longer than the password\r\n", "Tr0ub4dor", "Horse\r\n", "fourteen bytes\r\n"} {
		opened.Local.Feed([]byte(piece))
		pane.findTypedLine([]byte(piece))
	}
	if got := opened.Local.own().run.command.TypedAhead; got != "Tr0ub4dorHorse\n" {
		t.Errorf("got %q", got)
	}
}
