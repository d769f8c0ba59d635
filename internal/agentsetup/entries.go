package agentsetup

import (
	"fmt"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file has the entries that the two agents share, and recognises those that the user has written.

// hookTimeoutSeconds is only a safeguard, since termlsp hook has a shorter limit of its own.
const hookTimeoutSeconds = 10

// hookGroup is an element of an event's list of hooks.
type hookGroup struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	Timeout int      `json:"timeout"`
}

func newHook(matcher, command string, args ...string) hookGroup {
	run := handler{Type: "command", Command: command, Args: args, Timeout: hookTimeoutSeconds}
	return hookGroup{Matcher: matcher, Hooks: []handler{run}}
}

// addHook adds a hook to an event in a JSON file, unless that event runs termlsp's already.
func addHook(text, event string, hook hookGroup) (string, error) {
	settings, err := decodeJSON(text)
	if err != nil || hasHook(settings, event, hook) {
		return text, err
	}
	return addJSON(text, []string{"hooks", event, nextElement}, hook)
}

func hasHook(settings map[string]any, event string, hook hookGroup) bool {
	for _, group := range listAt(at(settings, "hooks"), event) {
		for _, entry := range listAt(group, "hooks") {
			if at(entry, "command") == hook.Hooks[0].Command || subcommandOf(entry) == "hook" {
				return true
			}
		}
	}
	return false
}

// findServer returns the entry that starts termlsp's MCP server, under whichever name, or nil.
func findServer(servers any) any {
	all, _ := servers.(map[string]any)
	if named := all[serverName]; named != nil {
		return named
	}
	for _, entry := range all {
		if subcommandOf(entry) == "mcp" {
			return entry
		}
	}
	return nil
}

var termlspCall = lazy.Regexp(`(?:^|[\s/\\'"])termlsp(?:\.exe)?['"]?\s+(\w+)`)

// termlspEntry matches a command that starts termlsp, in JSON or in TOML.
var termlspEntry = lazy.Regexp(`command"?\s*[:=]\s*["'](?:[^"\n]|\\")*\btermlsp(?:\.exe)?(?:\\?["']| hook| mcp)`)

// subcommandOf returns what an entry has termlsp do, be it through a shell or a wrapper, or "".
func subcommandOf(entry any) string {
	words := slices.Concat([]any{at(entry, "command")}, listAt(entry, "args"))
	if m := termlspCall().FindStringSubmatch(fmt.Sprintln(words...)); m != nil {
		return m[1]
	}
	return ""
}

// at returns a member of a decoded table, or nil.
func at(table any, key string) any {
	members, _ := table.(map[string]any)
	return members[key]
}

func listAt(table any, key string) []any {
	list, _ := at(table, key).([]any)
	return list
}
