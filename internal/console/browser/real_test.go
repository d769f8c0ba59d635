package browser

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// realTab is a tab of a real browser, with a server for its pages. It says no to every question.
type realTab struct {
	Page
	address   string
	otherSite string // the same server, under a name that the browser gives another process
	pages     sync.Map
	asked     []string
}

type noLog struct{}

func (noLog) Load(string)                                       {}
func (noLog) Rename(string)                                     {}
func (noLog) Print(string)                                      {}
func (noLog) Complain(record.Complaint) (record.Location, bool) { return record.Location{}, false }
func (noLog) Withdraw(record.Location)                          {}
func (noLog) Close()                                            {}

func newRealTab(t *testing.T, settings string) *realTab {
	t.Helper()
	testenv.Need(t, "chromium")
	home := testenv.NewHome(t)
	home.Enter()
	tab := &realTab{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := tab.pages.LoadOrStore(r.URL.Path, "")
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, text)
	}))
	t.Cleanup(server.Close)
	tab.address = server.URL
	tab.otherSite = strings.Replace(server.URL, "127.0.0.1", "localhost", 1)
	path := home.Put("~/config.toml", "[browser]\nmaxPerMinute = 1000000\n"+settings)
	store := config.NewStore(path, func(problem config.Problem) { t.Error(problem) })
	b := New(Options{
		Settings: func() config.Browser { return store.For(home.Work).Browser },
		NewLog:   func() (Log, error) { return noLog{}, nil },
		Privacy:  privacy.New(new(privacy.Secrets), store, func() string { return home.Work }),
		Headless: true,
	})
	t.Cleanup(b.Close)
	decline := func(_ context.Context, question record.Confirmation) record.Answer {
		tab.asked = append(tab.asked, question.Assessment.Reasons...)
		return record.No
	}
	var err error
	if tab.Page, err = b.Open(t.Context(), decline, server.URL); err != nil {
		t.Fatal(err)
	}
	return tab
}

// show loads a page.
func (tab *realTab) show(t *testing.T, html string) {
	t.Helper()
	tab.pages.Store("/", html)
	if err := tab.Navigate(t.Context(), "/"); err != nil {
		t.Fatal(err)
	}
}

func must[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}
