package wire

import (
	"unicode/utf16"

	"go.lsp.dev/uri"

	"github.com/termlsp/termlsp/internal/record"
)

// The commands of workspace/executeCommand.
const (
	CommandFix     = "termlsp.fix"
	CommandRerun   = "termlsp.rerun"
	CommandExplain = "termlsp.explain"
	CommandOutput  = "termlsp.output"
	CommandClear   = "termlsp.clear"

	CommandRerunTest   = "termlsp.rerunTest"
	CommandRerunFailed = "termlsp.rerunFailed"
	CommandAutofix     = "termlsp.autofix"
	CommandMend        = "termlsp.mend"
	CommandApplyPatch  = "termlsp.applyPatch"
	CommandApplyEdit   = "termlsp.applyEdit"

	CommandWatchPage = "termlsp.watchPage"
	CommandClosePage = "termlsp.closePage"
)

// EditorCommands lists the commands of workspace/executeCommand.
func EditorCommands() []string {
	return []string{
		CommandFix, CommandRerun, CommandExplain, CommandOutput, CommandClear,
		CommandRerunTest, CommandRerunFailed, CommandAutofix, CommandMend, CommandApplyPatch, CommandApplyEdit,
		CommandWatchPage, CommandClosePage,
	}
}

// Encoding is the unit in which an editor counts columns.
type Encoding string

// The encodings of LSP.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

func (e Encoding) units(r rune) int {
	if e == UTF16 {
		return utf16.RuneLen(r)
	}
	return 1
}

// Column is the length of a text in the encoding's units.
func (e Encoding) Column(text string) (column int) {
	if e == UTF8 {
		return len(text)
	}
	for _, r := range text {
		column += e.units(r)
	}
	return column
}

// Offset is the byte at which a column of a line starts, or the line's end.
func (e Encoding) Offset(line string, column int) int {
	if e == UTF8 {
		return max(0, min(column, len(line)))
	}
	for offset, r := range line {
		if column <= 0 {
			return offset
		}
		column -= e.units(r)
	}
	return len(line)
}

// Position is LSP's.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is LSP's.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Location is LSP's.
type Location struct {
	URI   string `json:"uri"`
	Range Range  `json:"range"`
}

// RelatedInformation is LSP's.
type RelatedInformation struct {
	Location Location `json:"location"`
	Message  string   `json:"message"`
}

// Diagnostic is LSP's.
type Diagnostic struct {
	Range    Range                `json:"range"`
	Severity int                  `json:"severity"`
	Code     string               `json:"code,omitzero"`
	Source   string               `json:"source"`
	Message  string               `json:"message"`
	Related  []RelatedInformation `json:"relatedInformation,omitzero"`
	Data     *DiagnosticData      `json:"data,omitzero"`
}

// DiagnosticData names the command that a diagnostic came from, and says what it is.
type DiagnosticData struct {
	CommandID   string `json:"commandId"`
	CommandLine string `json:"commandLine"`
	Tool        string `json:"tool,omitzero"`
	Kind        string `json:"kind"`
	Test        string `json:"test,omitzero"`
}

// Diagnostic converts a location. address gives the URI of a file.
func (e Encoding) Diagnostic(l record.Location, address func(path string) string) Diagnostic {
	d := Diagnostic{
		Range: e.span(l.Place), Severity: int(l.Severity), Code: l.Code, Source: "termlsp", Message: l.Message,
	}
	for _, related := range l.Related {
		location := Location{URI: address(related.Path), Range: e.span(related.Place)}
		d.Related = append(d.Related, RelatedInformation{Location: location, Message: related.Message})
	}
	return d
}

func (e Encoding) span(p record.Place) Range {
	return Range{Position{p.Line - 1, e.Column(p.Text[:p.Start])}, Position{p.Line - 1, e.Column(p.Text[:p.End])}}
}

// TextEdit is LSP's.
type TextEdit struct {
	Range   Range  `json:"range"`
	NewText string `json:"newText"`
}

// TextEdit converts a change.
func (e Encoding) TextEdit(change record.Change) TextEdit {
	edit := TextEdit{Range: e.span(change.Place), NewText: change.NewText}
	if change.TakesLineEnd {
		edit.Range.End = Position{Line: change.Line}
	}
	return edit
}

// FileURI is the usual URI of a file.
func FileURI(path string) string { return string(uri.File(path)) }

// FileDiagnostic is a diagnostic with its file, where no notification names that.
type FileDiagnostic struct {
	URI  string `json:"uri"`
	Path string `json:"path"`
	Tool string `json:"tool,omitzero"`
	Kind string `json:"kind"`
	Diagnostic
}

// FromLocation converts a location, with columns in UTF-16.
func FromLocation(l record.Location) FileDiagnostic {
	return FileDiagnostic{
		URI: FileURI(l.Path), Path: l.Path, Tool: l.Tool, Kind: string(l.Kind), Diagnostic: UTF16.Diagnostic(l, FileURI),
	}
}
