package helix

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// Setup says what to add.
type Setup struct {
	Program   string   // how Helix is to start termlsp
	Languages []string // none means the usual ones that this Helix knows
	Builtin   Builtin
}

// Merge returns the text of a languages.toml with termlsp added. It only ever inserts. As a check, it makes each
// change to the decoded settings too, and fails unless the new text decodes to exactly those.
func (s Setup) Merge(file string) (string, error) {
	text := strings.TrimPrefix(file, userfile.ByteOrderMark)
	want, err := decode(text)
	if err != nil {
		return "", err
	}
	var insertions []insertion
	var appended []string
	if servers, _ := want["language-server"].(map[string]any); servers[serverName] == nil {
		if servers == nil {
			servers = map[string]any{}
		}
		servers[serverName] = map[string]any{"command": s.Program, "args": []any{"--stdio"}}
		want["language-server"] = servers
		appended = append(appended, s.serverTable())
	}
	tables, _ := want["language"].([]any)
	present := entries(text)
	if len(present) != len(tables) {
		return "", errShape
	}
	for i, e := range present {
		if table, _ := tables[i].(map[string]any); slices.Contains(s.languages(), e.name) {
			more, err := s.extend(text, e, table)
			if err != nil {
				return "", err
			}
			insertions = append(insertions, more...)
		}
	}
	for _, name := range s.languages() {
		if slices.ContainsFunc(present, func(e entry) bool { return e.name == name }) {
			continue
		}
		servers, err := s.Builtin(name)
		if errors.Is(err, ErrUnknownLanguage) && len(s.Languages) == 0 {
			continue
		}
		if err != nil {
			return "", err
		}
		servers = append(servers, serverName)
		tables = append(tables, map[string]any{"name": name, serversKey: values(servers)})
		want["language"] = tables
		appended = append(appended, languageTable(name, array(servers)))
	}
	if len(appended) > 0 {
		tail := userfile.Separator(text) + strings.Join(appended, "\n")
		insertions = append(insertions, insertion{at: len(text), text: tail})
	}
	merged := applyInsertions(text, insertions)
	if got, err := decode(merged); err != nil || !reflect.DeepEqual(got, want) {
		return "", errShape
	}
	return strings.TrimSuffix(file, text) + merged, nil
}

var errShape = errors.New("termlsp cannot be added safely: write the languages as [[language]] tables, " +
	"their servers as lists, and each server as [language-server.NAME]")

// extend adds termlsp to a language that the file has, and to its decoded table.
func (s Setup) extend(text string, e entry, table map[string]any) ([]insertion, error) {
	if e.list == nil {
		servers, err := s.Builtin(e.name)
		if err != nil && !errors.Is(err, ErrUnknownLanguage) { // The user may have defined the language.
			return nil, err
		}
		servers = append(servers, serverName)
		table[serversKey] = values(servers)
		return []insertion{e.addList(text, servers)}, nil
	}
	servers, _ := table[serversKey].([]any)
	if slices.ContainsFunc(servers, isTermlsp) {
		return nil, nil
	}
	table[serversKey] = append(servers, serverName)
	return e.list.addServer(text), nil
}

// Entries returns just the tables that concern termlsp, as they would be after Merge.
func (s Setup) Entries(file string) (string, error) {
	merged, err := s.Merge(file)
	if err != nil {
		return "", err
	}
	text := strings.ReplaceAll(strings.TrimPrefix(merged, userfile.ByteOrderMark), "\r\n", "\n")
	tables := []string{s.serverTable()}
	for _, e := range entries(text) {
		if slices.Contains(s.languages(), e.name) {
			tables = append(tables, languageTable(e.name, text[e.list.open:e.list.close+1]))
		}
	}
	return strings.Join(tables, "\n"), nil
}

// Served lists the languages to which a languages.toml gives termlsp. A broken one gives it to none.
func Served(file string) (languages []string) {
	settings, _ := decode(strings.TrimPrefix(file, userfile.ByteOrderMark))
	tables, _ := settings["language"].([]any)
	for _, each := range tables {
		table, _ := each.(map[string]any)
		if servers, _ := table[serversKey].([]any); slices.ContainsFunc(servers, isTermlsp) {
			languages = append(languages, fmt.Sprint(table["name"]))
		}
	}
	return languages
}

func (s Setup) languages() []string {
	if len(s.Languages) == 0 {
		return Usual()
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Languages)))
}

func (s Setup) serverTable() string {
	return fmt.Sprintf("[language-server.%s]\ncommand = %s\nargs = [\"--stdio\"]\n", serverName, quote(s.Program))
}

func languageTable(name, servers string) string {
	return fmt.Sprintf("[[language]]\nname = %s\n%s = %s\n", quote(name), serversKey, servers)
}

func isTermlsp(server any) bool {
	if table, filtered := server.(map[string]any); filtered {
		server = table["name"]
	}
	return server == serverName
}

func values(names []string) (all []any) {
	for _, name := range names {
		all = append(all, name)
	}
	return all
}
