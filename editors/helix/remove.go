package helix

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/tomltext"
	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// Remove returns the text of a languages.toml without termlsp. A list that then only repeats Helix's own goes too,
// so that the language follows Helix's defaults again. As Merge does, it checks the text against the decoded settings.
func (s Setup) Remove(file string) (string, error) {
	text := strings.TrimPrefix(file, userfile.ByteOrderMark)
	mark := strings.TrimSuffix(file, text)
	want, err := decode(text)
	if err != nil {
		return "", err
	}
	tables, _ := want["language"].([]any)
	present := entries(text)
	if len(present) != len(tables) {
		return "", errByHand
	}
	spans := tomltext.Find(text, "language")
	for i, e := range slices.Backward(present) { // From the end, so that the earlier offsets hold.
		table, _ := tables[i].(map[string]any)
		servers, _ := table[serversKey].([]any)
		at := slices.Index(servers, any(serverName))
		if at < 0 {
			continue
		}
		servers = slices.Delete(servers, at, at+1)
		builtin, err := s.Builtin(e.name)
		switch {
		case err != nil || !reflect.DeepEqual(values(builtin), append([]any(nil), servers...)):
			table[serversKey] = servers
			text = e.list.removeServer(text)
		case len(table) == 2 && !e.inline && !strings.Contains(text[spans[i].Start:spans[i].End], "#"):
			tables = slices.Delete(tables, i, i+1)
			text = userfile.CutParagraph(text, spans[i].Start, spans[i].End)
		default:
			delete(table, serversKey)
			text = e.removeList(text)
		}
	}
	want["language"] = tables
	servers, _ := want["language-server"].(map[string]any)
	for _, table := range tomltext.Find(text, "language-server."+serverName) {
		delete(servers, serverName)
		text = userfile.CutParagraph(text, table.Start, table.End)
	}
	if got, err := decode(text); err != nil || !reflect.DeepEqual(withoutEmpty(got), withoutEmpty(want)) {
		return "", errByHand
	}
	return mark + text, nil
}

var errByHand = errors.New("termlsp cannot be taken out safely; delete it from the lists of servers yourself")

// withoutEmpty drops the sections that hold nothing, which a text may have or lack alike.
func withoutEmpty(settings map[string]any) map[string]any {
	if tables, _ := settings["language"].([]any); len(tables) == 0 {
		delete(settings, "language")
	}
	if servers, _ := settings["language-server"].(map[string]any); len(servers) == 0 {
		delete(settings, "language-server")
	}
	return settings
}

// removeServer cuts termlsp from the list, with its line if it has that to itself, and else with one comma.
func (l *list) removeServer(text string) string {
	start := l.ours
	end := start + len(quote(serverName))
	rest, _, _ := strings.Cut(text[end:], "\n")
	before := strings.TrimRight(text[:start], " \t")
	after := strings.TrimLeft(text[end:], " \t")
	switch {
	case strings.HasSuffix(before, "\n") && strings.Trim(rest, ", \t\r") == "":
		return before + text[end+len(rest)+1:]
	case strings.HasSuffix(before, ","):
		return strings.TrimSuffix(before, ",") + text[end:]
	case strings.HasPrefix(after, ","):
		return text[:start] + strings.TrimLeft(after[1:], " ")
	}
	return text[:start] + text[end:]
}

// removeList cuts the pair that addList has written.
func (e entry) removeList(text string) string {
	before := strings.TrimRight(text[:e.list.pair], " \t")
	if e.inline {
		return strings.TrimSuffix(before, ",") + text[e.list.close+1:]
	}
	after := text[e.list.close+1:]
	if rest, _, _ := strings.Cut(after, "\n"); strings.TrimSpace(rest) != "" { // A comment keeps its line.
		return text[:e.list.pair] + strings.TrimLeft(after, " \t")
	}
	return strings.TrimSuffix(strings.TrimSuffix(before, "\n"), "\r") + after
}
