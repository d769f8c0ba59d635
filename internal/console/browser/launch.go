package browser

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/remote"
	"github.com/gofrs/flock"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// link is the connection to one run of a browser.
type link struct {
	ctx      context.Context // chromedp's; it ends with the connection
	browser  *chromedp.Browser
	launched bool
	hidden   bool
	spare    target.ID // the blank tab that it started with, until that is used
	release  func()
}

// connect launches a browser, or attaches to the one at browser.address.
func connect(ctx context.Context, settings config.Browser, headless bool, heard func(any)) (*link, error) {
	l := &link{launched: settings.Address == ""}
	base, what, err := l.allocate(settings, headless)
	if err != nil {
		return nil, err
	}
	// chromedp would write to standard error, which may be the person's terminal.
	quiet := func(format string, args ...any) { slog.Debug("browser", "message", fmt.Sprintf(format, args...)) }
	var cancel context.CancelFunc
	l.ctx, cancel = chromedp.NewContext(base, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	ctx, done := context.WithTimeout(ctx, 2*patience)
	defer done()
	defer context.AfterFunc(ctx, cancel)()
	if err = chromedp.ListenBrowser(l.ctx, heard); err == nil {
		l.browser = chromedp.FromContext(l.ctx).Browser
		_, err = cdp.Call(ctx, l.browser, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true})
	}
	if err == nil && l.launched {
		l.spare, err = l.firstTab(ctx)
	}
	if err != nil {
		l.release()
		return nil, fmt.Errorf("%s: %.600s", what, strings.TrimSpace(err.Error()))
	}
	return l, nil
}

// allocate also returns how to speak of a failure to connect.
func (l *link) allocate(settings config.Browser, headless bool) (base context.Context, what string, err error) {
	if !l.launched {
		base, l.release = remote.NewAllocator(context.Background(), "http://"+settings.Address)
		return base, "no browser answers at browser.address (" + settings.Address + "); start it with --remote-debugging-port", nil
	}
	program, err := Find(settings.Path)
	if err != nil {
		return nil, "", err
	}
	l.hidden = headless || settings.Headless || runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == ""
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program), chromedp.ModifyCmdFunc(tether),
		chromedp.Flag("headless", l.hidden), chromedp.Flag("disable-gpu", l.hidden), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("password-store", "basic"), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-features", "Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,NetworkTimeServiceQuerying"),
	}
	for flag := range strings.FieldsSeq(flags) {
		options = append(options, chromedp.Flag(flag, true))
	}
	profile, unlock := ownProfile()
	if profile != "" {
		options = append(options, chromedp.UserDataDir(profile))
	}
	base, kill := chromedp.NewExecAllocator(context.Background(), options...)
	l.release = func() {
		kill()
		unlock()
	}
	return base, "the browser (" + program + ") did not start", nil
}

// flags switch off what a browser does unasked, and keep tabs in the background at work.
const flags = `disable-background-networking disable-component-update disable-sync disable-domain-reliability disable-breakpad
	disable-client-side-phishing-detection disable-default-apps disable-extensions disable-quic no-pings metrics-recording-only
	no-first-run no-default-browser-check hide-crash-restore-bubble use-mock-keychain disable-dev-shm-usage
	disable-background-timer-throttling disable-backgrounding-occluded-windows disable-renderer-backgrounding`

// ownProfile returns the profile that keeps logins, or "" for a temporary one while another termlsp has that.
func ownProfile() (dir string, unlock func()) {
	dir = filepath.Join(xdg.StateDir(), "browser")
	if !filepath.IsAbs(dir) || os.MkdirAll(dir, 0o700) != nil {
		return "", func() {}
	}
	lock := flock.New(dir + ".lock")
	if locked, _ := lock.TryLock(); !locked {
		return "", func() {}
	}
	return dir, func() { lock.Close() }
}

// Find returns the program that browser.path names, or else the first browser that is installed.
func Find(path string) (string, error) {
	if path != "" {
		program, err := exec.LookPath(path)
		if err != nil {
			err = fmt.Errorf("browser.path names no program: %w", err)
		}
		return program, err
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium", "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		os.Getenv("ProgramFiles") + `\Google\Chrome\Application\chrome.exe`, os.Getenv("LOCALAPPDATA") + `\Google\Chrome\Application\chrome.exe`,
	} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("no browser is installed: put Chromium or Chrome on PATH, or name it in browser.path")
}

func (l *link) firstTab(ctx context.Context) (id target.ID, err error) {
	err = poll(ctx, func() (bool, error) {
		found, err := cdp.Call(ctx, l.browser, target.GetTargets, target.GetTargetsParams{})
		if at := slices.IndexFunc(found.TargetInfos, func(info *target.Info) bool { return info.Type == "page" }); at >= 0 {
			id = found.TargetInfos[at].TargetID
		}
		return id != "", err
	})
	return id, err
}

// lastWords is how long a browser has to close a tab, or to save its profile and end.
const lastWords = 3 * time.Second

func (l *link) closeTab(id target.ID) {
	ctx, cancel := context.WithTimeout(l.ctx, timeouts.Limit(lastWords))
	defer cancel()
	_, _ = cdp.Call(ctx, l.browser, target.CloseTarget, target.CloseTargetParams{TargetID: id}) // it may have gone already
	_ = poll(ctx, func() (bool, error) {                                                        // else it would be found again
		_, err := cdp.Call(ctx, l.browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
		return false, err
	})
}

func (l *link) close() {
	if l.launched {
		ctx, cancel := context.WithTimeout(l.ctx, timeouts.Limit(lastWords))
		defer cancel()
		_ = chromedp.Cancel(ctx) // what has not ended is killed
		endGroup(l.browser.Process())
	}
	l.release()
}

// poll tries until done, an error, or the end of ctx.
func poll(ctx context.Context, try func() (done bool, err error)) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		if done, err := try(); done || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
