package agentsetup

import (
	"cmp"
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

// claudeEvents follow a command that has succeeded, and one that has failed.
var claudeEvents = []string{"PostToolUse", "PostToolUseFailure"}

// claudeFiles are for all of the user's projects. Claude Code reads servers only from the one, and hooks only from the
// other.
func claudeFiles() (servers, hooks string, err error) {
	stateDir, stateErr := settingsDir(claudeVariable, "")
	dir, err := settingsDir(claudeVariable, ".claude")
	return filepath.Join(stateDir, ".claude.json"), filepath.Join(dir, "settings.json"), cmp.Or(stateErr, err)
}

func claudeChanges(program string, read reader) ([]Change, error) {
	serverFile, hooksFile, err := claudeFiles()
	if err != nil {
		return nil, err
	}
	server, serverErr := read.change(serverFile, func(text string) (string, error) {
		return addClaudeServer(text, program)
	})
	hooks, hooksErr := read.change(hooksFile, func(text string) (string, error) {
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

func addClaudeHooks(text, program string) (_ string, err error) {
	const shellTools = "Bash|PowerShell"
	hook := newHook(shellTools, program+" hook")
	if shellint.Join("sh", []string{program}) != program {
		// With args, no shell reads the path. Which one would is not known on Windows.
		hook = newHook(shellTools, program, "hook")
	}
	for _, event := range claudeEvents {
		if text, err = addHook(text, event, hook); err != nil {
			return "", err
		}
	}
	return text, nil
}
