package core

import (
	"strings"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Tab is a browser's tab as one more terminal, in which each page is a command. Its methods are called one
// at a time.
type Tab struct{ *Terminal }

// OpenTab opens a tab whose scripts' sources are looked for from a directory.
func (c *Core) OpenTab(dir string) (Tab, error) {
	open := func(options terminal.Options, host terminal.Host) (*terminal.Terminal, error) {
		return terminal.NewTab(options, host), nil
	}
	t, err := c.add(terminal.Options{Cwd: dir, Cols: 200, Rows: 24}, open)
	return Tab{t}, err
}

// Rename gives the tab its page's title.
func (t Tab) Rename(title string) { t.Local.Rename(title) }

// Load ends the page that was shown, and with it its diagnostics, and starts another.
func (t Tab) Load(address string) { t.Local.Begin(record.Command{Line: address}) }

// Print adds to what the page has logged.
func (t Tab) Print(text string) {
	t.Local.Feed([]byte(strings.ReplaceAll(buffer.Plain(text)+"\n", "\n", "\r\n")))
}

// Complain makes a diagnostic of an error in the page, if it comes from a file of the workspace.
func (t Tab) Complain(complaint record.Complaint) (record.Location, bool) {
	return t.Analysis.Complain(complaint)
}

// Withdraw takes the diagnostic of an error away.
func (t Tab) Withdraw(location record.Location) { t.Analysis.Withdraw(location) }
