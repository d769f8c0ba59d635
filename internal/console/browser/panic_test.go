package browser

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

func TestABrokenSourceMapLeavesThePositionAsItIs(t *testing.T) {
	for name, sourceMap := range map[string]string{
		"a source that is not listed": `{"version":3,"sources":["a.ts"],"mappings":"AKAA"}`,
		"a name that is not listed":   `{"version":3,"sources":[],"names":[],"mappings":"AAAAK"}`,
		"a section without a map":     `{"version":3,"sections":[{"offset":{"line":0,"column":0}}]}`,
	} {
		t.Run(name, func(t *testing.T) {
			const address = "http://localhost/app.js"
			var known scripts
			known.add(&session{}, &debugger.EventScriptParsed{URL: address, SourceMapURL: "data:," + sourceMap})
			stack := []record.Frame{{Path: address, Line: 1, Column: 1}}
			got, _ := known.mapStack(t.Context(), stack, func(string) bool { return true })
			if want := (record.Frame{Path: "/app.js", Line: 1, Column: 1}); len(got) != 1 || got[0] != want {
				t.Errorf("got %+v", got)
			}
		})
	}
}

// newUnconnectedTab returns a tab whose log is kept, with no browser behind it.
func newUnconnectedTab(t *testing.T, newLog func() (Log, error)) *tab {
	home := t.TempDir()
	t.Setenv("HOME", home)
	settings := config.NewStore(filepath.Join(home, "config.toml"), func(config.Problem) {})
	b := New(Options{
		Settings: func() config.Browser { return settings.For(home).Browser },
		NewLog:   newLog,
		Privacy:  privacy.New(new(privacy.Secrets), settings, func() string { return home }),
	})
	t.Cleanup(b.Close)
	tab := b.adopt(&connection{ctx: t.Context()}, &target.Info{TargetID: "tab", URL: blank}, true)
	tab.main.Store(&session{})
	return tab
}

func TestAPanicInTheLogHoldsUpNoAction(t *testing.T) {
	tab := newUnconnectedTab(t, func() (Log, error) { panic("a bug") })
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	for range 2 {
		tab.messages.add(entry{page: "http://localhost/"})
		if err := tab.flushLog(ctx); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAPanicInAListenerLosesOnlyItsEvent(t *testing.T) {
	tab := newUnconnectedTab(t, nil)
	tab.onEvent(tab.session(), &page.EventFrameNavigated{}) // It lacks its frame.
	tab.onEvent(tab.session(), &page.EventNavigatedWithinDocument{FrameID: "tab", URL: "about:blank#next"})
	if address, _ := tab.addressAndTitle(); address != "about:blank#next" {
		t.Errorf("the tab shows %q", address)
	}
}
