package agentsetup

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/tomltext"
	"github.com/termlsp/termlsp/internal/sys/userfile"
	"github.com/termlsp/termlsp/shellint"
)

// codexVariables are those that termlsp and its commands need beyond the ten or so that Codex gives a server.
var codexVariables = []string{
	"XDG_CONFIG_HOME XDG_STATE_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_RUNTIME_DIR",
	"TERMLSP_RUNTIME_DIR TERMLSP_PATIENCE ZDOTDIR VIRTUAL_ENV CONDA_PREFIX",
	"SSH_AUTH_SOCK DISPLAY WAYLAND_DISPLAY",
	"HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy",
	"ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL OLLAMA_HOST",
}

// codexToolSeconds leaves room for a command after the five minutes that a person has to say yes.
const codexToolSeconds = 600

// codexEvent follows failed commands too.
const codexEvent = "PostToolUse"

func codexFiles() (config, hooks string, err error) {
	dir, err := settingsDir("CODEX_HOME", ".codex")
	return filepath.Join(dir, "config.toml"), filepath.Join(dir, "hooks.json"), err
}

// codexChanges puts the hook into hooks.json, unless the user keeps hooks in config.toml. Codex warns of having both.
func codexChanges(program string, read reader) ([]Change, error) {
	configFile, hooksFile, err := codexFiles()
	if err != nil {
		return nil, err
	}
	hook := codexHook(program)
	hooks, hooksErr := read.change(hooksFile, func(text string) (string, error) { return addHook(text, codexEvent, hook) })
	var settings map[string]any
	isInline := false
	config, err := read.change(configFile, func(text string) (_ string, err error) {
		if settings, err = tomltext.Decode(text); err != nil {
			return "", err
		}
		isInline = hasHook(settings, codexEvent, hook) || hasInlineHooks(settings) && hooks.Old == ""
		var tables []string
		if findServer(settings["mcp_servers"]) == nil {
			tables = append(tables, codexServerTable(program))
		}
		if isInline && !hasHook(settings, codexEvent, hook) {
			tables = append(tables, codexHookTables(hook))
		}
		return appendTables(text, tables)
	})
	if own := findServer(settings["mcp_servers"]); own != nil && at(own, "env_vars") == nil {
		config.Note = "Your entry for termlsp has no env_vars, so Codex keeps most variables from it. " +
			"`termlsp setup codex` prints a list to copy."
	}
	if isInline {
		return []Change{config}, err
	}
	return []Change{config, hooks}, errors.Join(err, hooksErr)
}

// codexHook is a line for the user's shell.
func codexHook(program string) hookGroup {
	shell := "sh"
	if runtime.GOOS == "windows" {
		shell = "pwsh"
	}
	return newHook("Bash", shellint.Join(shell, []string{program, "hook"}))
}

// hasInlineHooks looks for an event's list, since Codex notes which hooks are trusted in the same table.
func hasInlineHooks(settings map[string]any) bool {
	hooks, _ := settings["hooks"].(map[string]any)
	for event := range hooks {
		if len(listAt(hooks, event)) > 0 {
			return true
		}
	}
	return false
}

func codexServerTable(program string) string {
	var rows strings.Builder
	for _, names := range codexVariables {
		rows.WriteString(`  "` + strings.ReplaceAll(names, " ", `", "`) + "\",\n")
	}
	return fmt.Sprintf("[mcp_servers.%s]\ncommand = %s\nargs = [\"mcp\"]\ntool_timeout_sec = %d\nenv_vars = [\n%s]\n",
		serverName, encodeJSON(program, "", ""), codexToolSeconds, rows.String())
}

func codexHookTables(hook hookGroup) string {
	run := hook.Hooks[0]
	return fmt.Sprintf("[[hooks.%s]]\nmatcher = %q\n\n", codexEvent, hook.Matcher) +
		fmt.Sprintf("[[hooks.%s.hooks]]\ntype = %q\ncommand = %s\ntimeout = %d\n",
			codexEvent, run.Type, encodeJSON(run.Command, "", ""), run.Timeout)
}

func appendTables(text string, tables []string) (string, error) {
	if len(tables) == 0 {
		return text, nil
	}
	merged := text + userfile.WithLineEnds(text, userfile.Separator(text)+strings.Join(tables, "\n"))
	if _, err := tomltext.Decode(merged); err != nil {
		return "", errors.New("a table cannot be added to one that is written inline: " +
			"write each server as [mcp_servers.NAME], and each hook as [[hooks.EVENT]]")
	}
	return merged, nil
}
