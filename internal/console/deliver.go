package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// deliveryTimeout is how long another program or a server has to take a value.
	deliveryTimeout = 15 * time.Second
	// pipeTimeout is how long a program's pipe may stay open after it, as when xclip leaves a child behind.
	pipeTimeout = time.Second
)

func export(args arguments) (transform, error) {
	formats := map[string]func(any) string{"json": value.Indented, "csv": value.CSV, "txt": value.Text}
	format := formats[strings.ToLower(args[0].text)]
	if format == nil {
		return nil, fmt.Errorf("%q is not json, csv or txt", args[0].text)
	}
	return func(e *evaluation, v any) (any, error) {
		text := strings.TrimSuffix(format(v), "\n")
		if len(args) == 1 {
			return text, nil
		}
		if text != "" {
			text += "\n"
		}
		return delivered{}, e.writeFile(args[1].text, []byte(text))
	}, nil
}

// pathIn resolves a file's name as a shell in a directory would.
func pathIn(dir, name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		dir, _ = os.UserHomeDir() // The policy still judges the path if there is no home.
		name = rest
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

// relative shortens a path that is inside the script's directory.
func (e *evaluation) relative(path string) string {
	if relative, err := filepath.Rel(e.dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// assessWriting has the policy judge the writing of a file as it would a shell's.
func (c *Console) assessWriting(dir, name string) record.Assessment {
	line := "cat > " + shellint.Quote("bash", pathIn(dir, name))
	return c.options.Analyzer.Assess(policy.Request{Line: line, Shell: "bash", Cwd: dir})
}

// writeFile writes a file if the policy, and where it asks the person, agree.
func (e *evaluation) writeFile(name string, data []byte) error {
	path := pathIn(e.dir, name)
	verdict := e.assessWriting(e.dir, name)
	question := record.Confirmation{Line: "write " + path, Reason: "to write a file", Assessment: verdict}
	if !gate.Permits(e.ctx, e.confirm, question) {
		return fmt.Errorf("%s was not written: %s", name, strings.Join(verdict.Reasons, "; "))
	}
	if err := files.Write(path, data, 0o666); err != nil {
		return err
	}
	e.note("wrote %s", e.relative(path))
	return nil
}

// pipeTo tries programs in turn, with a text as their input, and reports whether one has succeeded.
func (e *evaluation) pipeTo(text string, programs ...[]string) bool {
	ctx, cancel := context.WithTimeout(e.ctx, deliveryTimeout)
	defer cancel()
	for _, argv := range programs {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(text)
		cmd.WaitDelay = pipeTimeout
		if cmd.Run() == nil {
			return true
		}
	}
	return false
}

func clipboardPrograms() [][]string {
	switch runtime.GOOS {
	case "darwin":
		return [][]string{{"pbcopy"}}
	case "windows":
		const script = "[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())"
		return [][]string{{"powershell", "-NoProfile", "-Command", script}}
	}
	return [][]string{{"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}}
}

func copyValue(e *evaluation, v any) (any, error) {
	text := value.Text(v)
	copied := e.pipeTo(text, clipboardPrograms()...) || e.caller.Copy != nil && e.caller.Copy(text)
	if !copied {
		return nil, errors.New("no clipboard can be reached; install wl-copy, xclip or xsel")
	}
	e.note("copied")
	return delivered{}, nil
}

func notifyProgram(title, body string) []string {
	if runtime.GOOS == "darwin" {
		const script = "display notification (item 2 of texts) with title (item 1 of texts)"
		return []string{"osascript", "-e", "on run texts", "-e", script, "-e", "end run", "--", title, body}
	}
	escapeMarkup := strings.NewReplacer("&", "&amp;", "<", "&lt;", `\`, `\\`)
	return []string{"notify-send", "--", title, escapeMarkup.Replace(body)}
}

// notify falls back on a note where there is no desktop.
func notify(args arguments) (transform, error) {
	return func(e *evaluation, v any) (any, error) {
		title := cmp.Or(args.at(0).text, "termlsp")
		body := fmt.Sprintf("%.300s", value.Text(value.Redact(v, e.Redactor())))
		if !e.pipeTo("", notifyProgram(title, body)) {
			e.note("%s: %s", title, body)
		}
		return delivered{}, nil
	}, nil
}

func (c *Console) findWebhook(name string) (config.Webhook, error) {
	for _, hook := range c.settings().Console.Webhooks {
		if strings.EqualFold(hook.Name, name) {
			return hook, nil
		}
	}
	return config.Webhook{}, fmt.Errorf(
		"there is no webhook %.60q; name its address under [[console.webhooks]] in your own settings file", name)
}

func webhook(args arguments) (transform, error) {
	return func(e *evaluation, v any) (any, error) {
		hook, err := e.findWebhook(args[0].text)
		if err != nil {
			return nil, err
		}
		v = value.Redact(v, e.Redactor())
		ctx, cancel := context.WithTimeout(e.ctx, deliveryTimeout)
		defer cancel()
		body := value.JSON(value.Object{{Name: "text", Value: value.Text(v)}, {Name: "value", Value: v}})
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, strings.NewReader(body))
		if err != nil {
			return nil, fmt.Errorf("the address of %s is not valid", hook.Name)
		}
		request.Header.Set("Content-Type", "application/json")
		noRedirect := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		client := http.Client{CheckRedirect: noRedirect}
		response, err := client.Do(request)
		if failure, ok := errors.AsType[*url.Error](err); ok { // Its message holds the address, which is a secret.
			return nil, fmt.Errorf("%s cannot be reached: %w", hook.Name, failure.Err)
		}
		defer response.Body.Close()
		if response.StatusCode >= http.StatusMultipleChoices {
			return nil, fmt.Errorf("%s answered %s", hook.Name, response.Status)
		}
		e.note("posted to %s", hook.Name)
		return delivered{}, nil
	}, nil
}
