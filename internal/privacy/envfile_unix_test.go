//go:build unix

package privacy

import (
	"syscall"
	"testing"
)

func TestAPasswordManagersPipeIsLeftAlone(t *testing.T) {
	guard, home := newGuard(t, "")
	if err := syscall.Mkfifo(home.Path(".env"), 0o600); err != nil {
		t.Fatal(err)
	}
	home.Put(".env.local", "API_TOKEN="+secret)
	guard.Visit(home.Work)
	if got := guard.Mask(secret); got != mask { // Opening the pipe would hang here.
		t.Errorf("got %q", got)
	}
}
