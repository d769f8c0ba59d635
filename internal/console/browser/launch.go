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

// connection leads to one run of a browser.
type connection struct {
	ctx      context.Context // chromedp's context, which ends with the connection
	browser  *chromedp.Browser
	launched bool // whether termlsp has started it, and not only attached to it
	headless bool
	spare    target.ID // the blank tab that it started with, until that is used
	release  func()    // frees the process and the profile
}

// startTimeout is long, because a browser starts slowly on a cold disk or with a new profile.
const startTimeout = time.Minute

// connect launches a browser, or attaches to the one at browser.address.
func connect(ctx context.Context, settings config.Browser, headless bool, onEvent func(any)) (*connection, error) {
	c := &connection{launched: settings.Address == ""}
	base, failure, err := c.allocate(settings, headless)
	if err != nil {
		return nil, err
	}
	// chromedp would write to standard error, which may be the person's terminal.
	quiet := func(format string, args ...any) { slog.Debug("browser", "message", fmt.Sprintf(format, args...)) }
	var cancel context.CancelFunc
	c.ctx, cancel = chromedp.NewContext(base, chromedp.WithLogf(quiet), chromedp.WithErrorf(quiet))
	ctx, done := context.WithTimeout(ctx, startTimeout)
	defer done()
	defer context.AfterFunc(ctx, cancel)()
	err = chromedp.ListenBrowser(c.ctx, onEvent)
	if err == nil {
		c.browser = chromedp.FromContext(c.ctx).Browser
		_, err = cdp.Call(ctx, c.browser, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true})
	}
	if err == nil && c.launched {
		c.spare, err = c.firstTab(ctx)
	}
	if err != nil {
		c.release()
		return nil, fmt.Errorf("%s: %.600s", failure, strings.TrimSpace(err.Error()))
	}
	return c, nil
}

// allocate returns chromedp's allocator, and the start of the message for a failure to connect.
func (c *connection) allocate(
	settings config.Browser, headless bool,
) (base context.Context, failure string, err error) {
	if !c.launched {
		base, c.release = remote.NewAllocator(context.Background(), "http://"+settings.Address)
		failure = "no browser answers at browser.address (" + settings.Address + "); " +
			"start it with --remote-debugging-port and a --user-data-dir of its own, without which Chrome ignores the port"
		return base, failure, nil
	}
	program, err := findProgram(settings.Path)
	if err != nil {
		return nil, "", err
	}
	noDisplay := runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" && os.Getenv("WAYLAND_DISPLAY") == ""
	c.headless = headless || settings.Headless || noDisplay
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(program),
		chromedp.ModifyCmdFunc(isolateProcess),
		chromedp.WindowSize(1280, 900),
		chromedp.Flag("headless", c.headless),
		chromedp.Flag("disable-gpu", c.headless),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to run as root with its sandbox.
		chromedp.Flag("password-store", "basic"),
		chromedp.Flag("disable-features", disabledFeatures),
	}
	for flag := range strings.FieldsSeq(flags) {
		options = append(options, chromedp.Flag(flag, true))
	}
	profile, unlock := lockProfile()
	if profile != "" {
		options = append(options, chromedp.UserDataDir(profile))
	}
	base, kill := chromedp.NewExecAllocator(context.Background(), options...)
	c.release = func() {
		kill()
		unlock()
	}
	return base, "the browser (" + program + ") did not start", nil
}

// flags switch off what a browser does unasked, and keep tabs in the background at work.
const flags = `
	disable-background-networking disable-component-update disable-sync disable-domain-reliability
	disable-breakpad disable-client-side-phishing-detection disable-default-apps disable-extensions
	disable-quic no-pings metrics-recording-only no-first-run no-default-browser-check
	hide-crash-restore-bubble use-mock-keychain disable-dev-shm-usage
	disable-background-timer-throttling disable-backgrounding-occluded-windows disable-renderer-backgrounding`

// disabledFeatures would each use the network unasked.
const disabledFeatures = "Translate,OptimizationHints,MediaRouter," +
	"AutofillServerCommunication,NetworkTimeServiceQuerying"

// lockProfile returns termlsp's own profile, which keeps logins. While another termlsp has that, it
// returns "", and the browser gets a temporary one.
func lockProfile() (dir string, unlock func()) {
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

// findProgram returns the program that browser.path names, or else the first browser that is installed.
func findProgram(path string) (string, error) {
	if path != "" {
		program, err := exec.LookPath(path)
		if err != nil {
			err = fmt.Errorf("browser.path names no program: %w", err)
		}
		return program, err
	}
	for _, name := range []string{
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome",
		"/Applications/Chromium.app/Contents/MacOS/Chromium",
		"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		os.Getenv("ProgramFiles") + `\Google\Chrome\Application\chrome.exe`,
		os.Getenv("LOCALAPPDATA") + `\Google\Chrome\Application\chrome.exe`,
	} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("no browser is installed: put Chromium or Chrome on PATH, or name it in browser.path")
}

func (c *connection) firstTab(ctx context.Context) (id target.ID, err error) {
	err = poll(ctx, func() (bool, error) {
		found, err := cdp.Call(ctx, c.browser, target.GetTargets, target.GetTargetsParams{})
		isPage := func(info *target.Info) bool { return info.Type == "page" }
		if at := slices.IndexFunc(found.TargetInfos, isPage); at >= 0 {
			id = found.TargetInfos[at].TargetID
		}
		return id != "", err
	})
	return id, err
}

func (c *connection) closeTab(id target.ID) {
	ctx, cancel := context.WithTimeout(c.ctx, timeouts.Limit(bestEffortTimeout))
	defer cancel()
	// This fails only if the tab has gone already.
	_, _ = cdp.Call(ctx, c.browser, target.CloseTarget, target.CloseTargetParams{TargetID: id})
	// Wait until the browser no longer knows the tab, or discover would adopt it again.
	_ = poll(ctx, func() (bool, error) {
		_, err := cdp.Call(ctx, c.browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
		return false, err
	})
}

func (c *connection) close() {
	if c.launched {
		ctx, cancel := context.WithTimeout(c.ctx, timeouts.Limit(bestEffortTimeout))
		defer cancel()
		_ = chromedp.Cancel(ctx) // Whatever has not ended by then is killed below.
		killGroup(c.browser.Process())
	}
	c.release()
}

// poll calls try until that is done or fails, or ctx ends. The pauses grow, so that a short wait is
// quick and a long one cheap.
func poll(ctx context.Context, try func() (done bool, err error)) error {
	const firstPause, maxPause = 10 * time.Millisecond, 200 * time.Millisecond
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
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
