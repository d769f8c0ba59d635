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
	"slices"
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

// deliveryPatience is how long another program or a server has to take a value.
const deliveryPatience = 15 * time.Second

func export(args []argument) (transform, error) {
	format := map[string]func(any) string{"json": value.Indented, "csv": value.CSV, "txt": value.Text}[strings.ToLower(args[0].text)]
	if format == nil {
		return nil, fmt.Errorf("%q is not json, csv or txt", args[0].text)
	}
	return func(e *evaluation, v any) (any, error) {
		text := strings.TrimSuffix(format(v), "\n")
		if len(args) == 1 {
			return text, nil
		} else if text != "" {
			text += "\n"
		}
		return delivered{}, e.writeFile(args[1].text, []byte(text))
	}, nil
}

func pathIn(dir, name string) string {
	if rest, inHome := strings.CutPrefix(name, "~/"); inHome {
		dir, _ = os.UserHomeDir() // without one, the write fails
		name = rest
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func (e *evaluation) path(name string) string { return pathIn(e.dir, name) }

func (e *evaluation) relative(path string) string {
	if relative, err := filepath.Rel(e.dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// assessWriting has the policy judge the writing of a file as it would a shell's.
func (c *Console) assessWriting(dir, name string) record.Assessment {
	return c.options.Analyzer.Assess(policy.Request{Line: "cat > " + shellint.Quote("bash", pathIn(dir, name)), Shell: "bash", Cwd: dir})
}

func (e *evaluation) writeFile(name string, data []byte) error {
	verdict := e.assessWriting(e.dir, name)
	question := record.Confirmation{Line: "write " + e.path(name), Reason: "to write a file", Assessment: verdict}
	if !gate.Permits(e.ctx, e.confirm, question) {
		return fmt.Errorf("%s was not written: %s", name, strings.Join(verdict.Reasons, "; "))
	} else if err := files.Write(e.path(name), data, 0o666); err != nil {
		return err
	}
	e.note("wrote %s", e.relative(e.path(name)))
	return nil
}

// hand gives a text to the first of some programs that is installed and takes it.
func (e *evaluation) hand(text string, programs ...[]string) bool {
	ctx, cancel := context.WithTimeout(e.ctx, deliveryPatience)
	defer cancel()
	return slices.ContainsFunc(programs, func(argv []string) bool {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Stdin, cmd.WaitDelay = strings.NewReader(text), time.Second
		return cmd.Run() == nil
	})
}

func copyValue(e *evaluation, v any) (any, error) {
	programs := map[string][][]string{
		"darwin":  {{"pbcopy"}},
		"windows": {{"powershell", "-NoProfile", "-Command", "[Console]::InputEncoding = [Text.Encoding]::UTF8; Set-Clipboard ([Console]::In.ReadToEnd())"}},
	}[runtime.GOOS]
	if programs == nil {
		programs = [][]string{{"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}}
	}
	if text := value.Text(v); !e.hand(text, programs...) && (e.caller.Copy == nil || !e.caller.Copy(text)) {
		return nil, errors.New("no clipboard can be reached; install wl-copy, xclip or xsel")
	}
	e.note("copied")
	return delivered{}, nil
}

// notify falls back on a note, as where there is no desktop.
func notify(args []argument) (transform, error) {
	return func(e *evaluation, v any) (any, error) {
		title, redact := cmp.Or(call{args: args}.arg(0).text, "termlsp"), e.Redactor()
		body := fmt.Sprintf("%.300s", value.Text(value.Redact(v, redact)))
		program := []string{"notify-send", "--", title, strings.NewReplacer("&", "&amp;", "<", "&lt;", `\`, `\\`).Replace(body)}
		if runtime.GOOS == "darwin" {
			program = []string{"osascript", "-e", "on run texts", "-e", "display notification (item 2 of texts) with title (item 1 of texts)", "-e", "end run", "--", title, body}
		}
		if !e.hand("", program) {
			e.note("%s: %s", title, body)
		}
		return delivered{}, nil
	}, nil
}

func (c *Console) webhookNamed(name string) (config.Webhook, error) {
	hooks := c.settings().Console.Webhooks
	if at := slices.IndexFunc(hooks, func(hook config.Webhook) bool { return strings.EqualFold(hook.Name, name) }); at >= 0 {
		return hooks[at], nil
	}
	return config.Webhook{}, fmt.Errorf("there is no webhook %.60q; name its address under [[console.webhooks]] in your own settings file", name)
}

func webhook(args []argument) (transform, error) {
	return func(e *evaluation, v any) (any, error) {
		hook, err := e.webhookNamed(args[0].text)
		if err != nil {
			return nil, err
		}
		v = value.Redact(v, e.Redactor())
		ctx, cancel := context.WithTimeout(e.ctx, deliveryPatience)
		defer cancel()
		body := value.JSON(value.Object{{Name: "text", Value: value.Text(v)}, {Name: "value", Value: v}})
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, strings.NewReader(body))
		if err != nil {
			return nil, fmt.Errorf("the address of %s is not valid", hook.Name)
		}
		request.Header.Set("Content-Type", "application/json")
		client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		response, err := client.Do(request)
		if failure, ok := errors.AsType[*url.Error](err); ok { // without the address, which is a secret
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
