package agentsetup

import (
	"errors"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/tomltext"
	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// This file takes out the entries that Merge has written. One of another shape is the user's own, and stays.

const emptyJSON = "{}\n"

// removal passes a file's text through remove, and notes what is left of termlsp in it.
func (read reader) removal(path string, remove func(text string) (string, error)) (Change, error) {
	change, err := read.change(path, remove)
	change.IsEmptied = change.New != change.Old && (change.New == "" || change.New == emptyJSON)
	if termlspEntry().MatchString(change.New) {
		change.Note = path + " has an entry of your own for termlsp, which stays."
	}
	return change, err
}

func claudeRemovals(read reader) ([]Change, error) {
	serverFile, hooksFile, err := claudeFiles()
	if err != nil {
		return nil, err
	}
	server, serverErr := read.removal(serverFile, func(text string) (string, error) {
		return removeJSON(text, []string{"mcpServers"}, isOurClaudeServer)
	})
	hooks, hooksErr := read.removal(hooksFile, removeHooks)
	return []Change{server, hooks}, errors.Join(serverErr, hooksErr)
}

func isOurClaudeServer(name string, entry any) bool {
	const ourKeys = 3
	members, _ := entry.(map[string]any)
	return name == serverName && len(members) == ourKeys && slices.Equal(listAt(entry, "args"), []any{"mcp"})
}

func removeHooks(text string) (_ string, err error) {
	for _, event := range claudeEvents { // Codex's one event is among them.
		if text, err = removeJSON(text, []string{"hooks", event}, isOurHook); err != nil {
			return "", err
		}
	}
	return text, nil
}

func isOurHook(_ string, group any) bool {
	handlers := listAt(group, "hooks")
	return len(handlers) == 1 && subcommandOf(handlers[0]) == "hook" &&
		isNumber(at(handlers[0], "timeout"), hookTimeoutSeconds)
}

// isNumber compares a value that JSON or TOML has decoded.
func isNumber(value any, number int) bool { return value == float64(number) || value == int64(number) }

func codexRemovals(read reader) ([]Change, error) {
	configFile, hooksFile, err := codexFiles()
	if err != nil {
		return nil, err
	}
	config, configErr := read.removal(configFile, removeCodexTables)
	hooks, hooksErr := read.removal(hooksFile, removeHooks)
	return []Change{config, hooks}, errors.Join(configErr, hooksErr)
}

func removeCodexTables(text string) (string, error) {
	if _, err := tomltext.Decode(text); err != nil {
		return "", err
	}
	text = removeTables(text, "hooks."+codexEvent, func(settings map[string]any) bool {
		groups := listAt(settings["hooks"], codexEvent)
		return len(groups) == 1 && isOurHook("", groups[0])
	})
	return removeTables(text, "mcp_servers."+serverName, func(settings map[string]any) bool {
		return isNumber(at(findServer(settings["mcp_servers"]), "tool_timeout_sec"), codexToolSeconds)
	}), nil
}

// removeTables cuts each table with a key, if isOurs says so of a text with only that table.
func removeTables(text, key string, isOurs func(settings map[string]any) bool) string {
	for _, table := range slices.Backward(tomltext.Find(text, key)) {
		if settings, err := tomltext.Decode(text[table.Start:table.End]); err == nil && isOurs(settings) {
			text = userfile.CutParagraph(text, table.Start, table.End)
		}
	}
	return text
}

// removeJSON takes the chosen members out of the object or array at a path, and then each container that this leaves
// empty.
func removeJSON(text string, path []string, isChosen func(name string, value any) bool) (string, error) {
	if _, err := decodeJSON(text); err != nil || strings.Trim(text, blanks) == "" {
		return text, err
	}
	parents := []node{rootOf(text)}
	for _, key := range path {
		child, found := lastNamed(parents[len(parents)-1].children(text), key)
		if !found {
			return text, nil
		}
		parents = append(parents, child)
	}
	members := parents[len(parents)-1].children(text)
	chosen := slices.IndexFunc(members, func(member node) bool { return isChosen(member.name, member.value(text)) })
	if chosen < 0 {
		return text, nil
	}
	doomed := members[chosen]
	for _, parent := range slices.Backward(parents) {
		if siblings := parent.children(text); len(siblings) > 1 {
			return removeJSON(withoutMember(text, siblings, slices.Index(siblings, doomed)), path, isChosen)
		}
		doomed = parent
	}
	return emptyJSON, nil
}

// withoutMember cuts one of several members, with the comma before it, or else the one after it.
func withoutMember(text string, members []node, index int) string {
	if index == 0 {
		return text[:members[0].first] + text[members[1].first:]
	}
	return text[:members[index-1].end] + text[members[index].end:]
}
