package wrapper

import (
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/footprint"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// drainTimeout is how long the last command has to be analysed once the shell has ended.
const drainTimeout = 500 * time.Millisecond

// owner is the core's listener for the one terminal that it has.
type owner struct {
	core.NopListener
	*app.App
	id                       string
	source                   *link.Source
	terminal                 *core.Terminal
	shell                    config.Shell // the settings as they were when the shell started
	fixWaiter, problemWaiter waiter
	noteActivity             func() // puts off the shrinking of an idle process

	mu     sync.Mutex
	prompt promptState
	dir    string
	signs  signs
}

// promptState is what the help at the prompt remembers. It is guarded by the owner's lock.
type promptState struct {
	due
	warned    map[string]bool
	lastEnded string       // the id of the command that has ended last, until another starts
	keyAction func() error // what the fix key does now
	accepted  func() error // what the user has said yes to, which is done once the prompt is up

	// These say what the fix key is bound to in the terminal's own shell, and in a nested one. Each is nil until
	// that shell has told.
	ownBinding, nestedBinding *string
}

// due is what is to be shown before the next prompt.
type due struct {
	failure  *record.Command // the command that has just failed
	warnings []string
	// beforeModel, when set, is called before a model is asked. It returns once a key can end that.
	beforeModel func()
}

func (d due) isEmpty() bool { return d.failure == nil && d.warnings == nil }

// cursorTimeout is that of the shell in which the command has failed. Warnings alone never hold a prompt for long.
func (d due) cursorTimeout() time.Duration {
	if d.failure == nil {
		return 0
	}
	return shellint.Find(d.failure.Shell).CursorTimeout
}

// init builds the program for a terminal that starts in dir. listener is the wrapper or the follower that the owner is
// part of, and session is as in core.Identity.
func (o *owner) init(listener core.Listener, dir string, session int) {
	o.id = terminal.NewID()
	o.dir = dir
	o.prompt.warned = map[string]bool{}
	settings := config.NewUserStore(func(problem config.Problem) { o.warn(problem.String()) })
	o.App = app.New(app.Options{Role: app.Owner, Settings: settings, Warn: o.warn, Listener: listener, Explains: true})
	o.source = link.NewSource(o.Guard, o.id, session)
	o.Core.Follow(func(*terminal.Local) analysis.Follower { return o.source })
	o.noteActivity = footprint.ShrinkWhenIdle()
	o.shell = o.Settings.For(dir).Shell
}

// close lets the last command be analysed, and closes the links.
func (o *owner) close() {
	o.terminal.Analysis.Drain(timeouts.Limit(drainTimeout))
	o.source.Close(o.terminal.Info().ExitCode)
	o.Close()
}

// environment returns the variables that tell the shell's script about the owner.
func (o *owner) environment(socket string) map[string]string {
	env := map[string]string{shellint.SocketVariable: socket, shellint.PIDVariable: strconv.Itoa(os.Getpid())}
	if o.shell.FixKeyBytes() != "" {
		env[shellint.KeyVariable] = o.shell.FixKey
	}
	switch { // This says which lines the script should have checked for being questions.
	case o.shell.NaturalLanguage == "off":
	case len(o.shell.Classifiers) > 0:
		env[shellint.AskVariable] = "all"
	default:
		env[shellint.AskVariable] = "unknown"
	}
	return env
}

// watcher relays the output between the marks to the editors, as text too if one wants that.
func (o *owner) watcher(asText bool) terminal.Watcher {
	watcher := terminal.Watcher{Raw: func(data []byte) { o.source.Data(o.directory(), data, nil) }}
	if asText {
		watcher.Text = func(text []byte) { o.source.Data(o.directory(), nil, text) }
	}
	return watcher
}

// noteMark relays a mark, and acts on it. It is called with the terminal locked.
func (o *owner) noteMark(mark terminal.Marked) {
	o.source.Data(o.directory(), mark.Raw, nil)
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case !mark.Signed:
	case mark.Kind == shellint.Key && mark.Outermost:
		o.prompt.ownBinding = &mark.Text
	case mark.Kind == shellint.Key:
		o.prompt.nestedBinding = &mark.Text
	case mark.Kind == shellint.CommandEnd && mark.Outermost:
		o.prompt.nestedBinding = nil
	case mark.Kind == shellint.InputStart && o.prompt.accepted != nil:
		typeFix := o.prompt.accepted
		o.prompt.accepted = nil
		go func() {
			if err := typeFix(); err != nil {
				o.warn("the fix was not typed: " + err.Error())
			}
		}()
	}
}

// binding returns what the fix key is bound to where the user types. It is called with the owner locked. A nested
// shell that cannot tell, as over ssh, is taken to be like the terminal's own.
func (o *owner) binding() (binding string, isKnown bool) {
	for _, told := range []*string{o.prompt.nestedBinding, o.prompt.ownBinding} {
		if told != nil {
			return *told, true
		}
	}
	return "", false
}

// mayTakeKey judges the fix key's binding. The default key may replace only what a shell does out of the box.
// A key that the user has chosen may replace anything but a binding of the user's own.
func (o *owner) mayTakeKey() bool {
	stock := []string{"", "abort", "self-insert", "send-break", "list-expand", "undefined-key", "preset"}
	binding, isKnown := o.binding()
	isChosen := o.shell.FixKey != "ctrl-g"
	return isKnown && (slices.Contains(stock, binding) || isChosen && binding != "user")
}

// warn keeps a message for the next prompt, where it spoils no program's screen. Each is shown once.
func (o *owner) warn(message string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.prompt.warned[message] {
		return
	}
	o.prompt.warned[message] = true
	o.prompt.warnings = append(o.prompt.warnings, message)
	o.signs.show(shellint.DueFile, true)
}

// takeDue is called with the owner locked.
func (o *owner) takeDue() due {
	taken := o.prompt.due
	o.prompt.due = due{}
	o.signs.show(shellint.DueFile, false)
	return taken
}

func (o *owner) directory() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.dir
}

// Changed follows the shell into its directory, since terminals look at that of this process.
func (o *owner) Changed(info record.Terminal) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if info.Cwd != o.dir {
		o.dir = info.Cwd
		_ = os.Chdir(info.Cwd) // The directory may have been deleted.
	}
}

// Started withdraws the help for the command before.
func (o *owner) Started(record.Command) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.prompt.lastEnded = ""
	o.prompt.keyAction = nil
	o.prompt.accepted = nil
	o.prompt.failure = nil
}

// Executed notes a failure for the next prompt. That of a nested shell's last command has had its help there.
func (o *owner) Executed(command record.Command) {
	o.noteActivity()
	go o.updateQuestionSign() // The settings may be on a slow disk.
	o.mu.Lock()
	defer o.mu.Unlock()
	o.prompt.lastEnded = command.ID
	o.prompt.failure = nil
	if !command.HasNested && (command.Failed() || cmdline.MayHideFailure(command)) {
		o.prompt.failure = &command
	}
}
