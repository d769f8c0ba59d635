package agentsetup

import (
	"errors"
	"path/filepath"

	"github.com/termlsp/termlsp/shellint"
)

const claudeVariable = "CLAUDE_CONFIG_DIR"

type claudeServer struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// claudeChanges is for all of the user's projects. Claude Code reads servers only from .claude.json, and hooks only
// from settings.json.
func claudeChanges(program string, read reader) ([]Change, error) {
	stateDir, err := settingsDir(claudeVariable, "")
	if err != nil {
		return nil, err
	}
	dir, err := settingsDir(claudeVariable, ".claude")
	if err != nil {
		return nil, err
	}
	server, serverErr := read.change(filepath.Join(stateDir, ".claude.json"), func(text string) (string, error) {
		return addClaudeServer(text, program)
	})
	hooks, hooksErr := read.change(filepath.Join(dir, "settings.json"), func(text string) (string, error) {
		return addClaudeHooks(text, program)
	})
	return []Change{server, hooks}, errors.Join(serverErr, hooksErr)
}

func addClaudeServer(text, program string) (string, error) {
	settings, err := decodeJSON(text)
	if err != nil || findServer(settings["mcpServers"]) != nil {
		return text, err
	}
	server := claudeServer{Type: "stdio", Command: program, Args: []string{"mcp"}}
	return addJSON(text, []string{"mcpServers", serverName}, server)
}

func addClaudeHooks(text, program string) (string, error) {
	const shellTools = "Bash|PowerShell"
	hook := newHook(shellTools, program+" hook")
	if shellint.Join("sh", []string{program}) != program {
		// With args, no shell reads the path. Which one would is not known on Windows.
		hook = newHook(shellTools, program, "hook")
	}
	text, err := addHook(text, "PostToolUse", hook)
	if err != nil {
		return "", err
	}
	return addHook(text, "PostToolUseFailure", hook)
}
