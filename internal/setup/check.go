package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// trialScript fails as a compiler does, and names itself.
const trialScript = `echo "$0:1:1: error: this is only a check"; exit 1`

// TryShell goes the whole way of an error. It starts a shell as a terminal would, so that only the user's own files can
// bring termlsp in. Then it is an editor, and waits for the error of a command that it types there.
func TryShell(ctx context.Context, program string) error {
	project, err := os.MkdirTemp("", "termlsp-check")
	if err != nil {
		return err
	}
	defer os.RemoveAll(project)
	script := filepath.Join(project, "check.sh")
	if err := os.WriteFile(script, []byte(trialScript+"\n"), 0o600); err != nil {
		return err
	}
	editor := app.New(app.Options{Role: app.EditorSidecar, Settings: config.NewUserStore(nil)})
	defer editor.Close()
	editor.Core.SetRoots([]string{project})
	if err := editor.Links.Listen(func(string) {}); err != nil {
		return err
	}
	emulator := app.New(app.Options{Settings: config.NewStore("", nil)})
	defer emulator.Close()
	window, err := openWindow(emulator.Core, program, project, editor.Core.ID())
	if err != nil {
		return err
	}

	// Only a shell that has linked itself is typed into. The window may show a session of tmux that it has attached to.
	var shell *core.Terminal
	isReady := func() bool {
		shell, _ = editor.Core.Terminal("")
		return shell != nil && shell.Info().State == record.Prompt
	}
	if err := poll(ctx, window, isReady); err != nil {
		return fmt.Errorf("a new shell does not come under termlsp: %w", err)
	}
	// The space makes the line private, so that it is neither stored nor sent to a model.
	line := " " + shellint.ForProgram(program).Join([]string{"/bin/sh", script}) + "\r"
	if err := shell.Write([]byte(line)).Err(ctx); err != nil {
		return err
	}
	if err := poll(ctx, window, func() bool { return len(editor.Board.In(script)) > 0 }); err != nil {
		return fmt.Errorf("a command's error does not reach an editor: %w", err)
	}
	return nil
}

// TrialSpawn is for a shell that is only being tried, and keeps its history in a scratch directory. The shell is told
// that it is inside each multiplexer, so that its rc file starts none. That would outlive the trial, with its variables.
func TrialSpawn(scratch string) terminal.Spawn {
	nowhere := filepath.Join(scratch, "no", "socket")
	return terminal.Spawn{
		Env:         map[string]string{"TMUX": nowhere + ",0,0", "TMUX_PANE": "", "ZELLIJ": "0", "STY": "0.trial"},
		HistoryFile: filepath.Join(scratch, "history"),
	}
}

// openWindow runs a shell through env, so that termlsp neither loads its script there nor is known to be there.
func openWindow(emulator *core.Core, program, dir, editorID string) (*core.Terminal, error) {
	options := terminal.Options{Shell: "env", Args: []string{"-u", "TERM_PROGRAM", program}, Cwd: dir, Cols: 100, Rows: 30}
	spawn := TrialSpawn(dir)
	spawn.Env[link.EditorVariable] = editorID
	spawn.Withheld = func(name string) bool { // They would tell of the terminal that this runs in.
		return strings.HasPrefix(name, "TERMLSP_") && !slices.Contains([]string{rundir.Variable, "TERMLSP_PATIENCE"}, name)
	}
	window, err := emulator.Create(options, spawn)
	if err == nil {
		window.Local.Start()
	}
	return window, err
}

// poll waits for a condition. Its error quotes the end of the window's text, which is likely to say why.
func poll(ctx context.Context, window *core.Terminal, isMet func() bool) error {
	const pollInterval, maxChars = 10 * time.Millisecond, 300
	for !isMet() {
		why := "it has ended"
		if ctx.Err() != nil {
			why = "the time is up"
		} else if window.Info().State != record.Exited {
			time.Sleep(pollInterval)
			continue
		}
		if text := strings.TrimSpace(window.Local.ScreenText(maxChars).Text); text != "" {
			why += ", and it last printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
		}
		return errors.New(why)
	}
	return nil
}
