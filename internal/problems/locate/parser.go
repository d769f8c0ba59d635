package locate

import (
	"cmp"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// maxDetailLines bounds the lines that continue a message.
const maxDetailLines = 8

// parser turns kept lines into findings. It does no I/O.
type parser struct {
	lines      []string // without decoration or tabs
	labels     []string // the decoration that each had
	at         int      // the index of the line being read, which a reader moves past the lines that it uses
	command    record.Command
	invocation invocation
	findings   []*finding

	// The readers keep here what they must remember from one line to the next.
	directories directoryState
	compiler    compilerState
	goTest      goTestState
	goCrash     *finding
	pytest      pytestState
	listedFile  string
}

// parse calls the reader of each line's format. It skips what came before the last restart.
func parse(lines []string, patterns []Pattern, command record.Command, invocation invocation) []*finding {
	p := &parser{command: command, invocation: invocation}
	var formatOf []*format
	raw := lines
	for i, line := range lines {
		text := []byte(line)
		f := indexedStarts().classify(text).format
		if f == &restart {
			p.lines = nil
			p.labels = nil
			formatOf = nil
			raw = lines[i+1:]
			continue
		}
		width := decorationWidth(text)
		p.lines = append(p.lines, strings.TrimRight(expandTabs(line[width:]), " \r"))
		p.labels = append(p.labels, strings.Trim(line[:width], "[] "))
		formatOf = append(formatOf, f)
	}
	for ; p.at < len(p.lines); p.at++ {
		if p.readCustom(patterns, raw[p.at]) {
			continue
		}
		if f := formatOf[p.at]; f != nil {
			f.read(p)
		}
	}
	return p.findings
}

// line returns the line at an offset from the one being read. It is gap if that line was not kept.
func (p *parser) line(offset int) string {
	if i := p.at + offset; i >= 0 && i < len(p.lines) {
		return p.lines[i]
	}
	return gap
}

func (p *parser) trimmed(offset int) string { return strings.TrimSpace(p.line(offset)) }

// report adds a finding, and returns it. A finding with no severity is an error.
func (p *parser) report(f *finding) *finding {
	f.severity = cmp.Or(f.severity, record.Error)
	f.directories = p.directories.current
	p.findings = append(p.findings, f)
	return f
}

// details returns the rest of a message: the lines from an offset on that are indented by more than margin,
// each after a \n. It stops at a line that has a position of its own.
func (p *parser) details(offset, margin int) string {
	var text strings.Builder
	for i := offset; i < offset+maxDetailLines && indentation(p.line(i)) > margin; i++ {
		if new(position).find([]byte(p.trimmed(i))) {
			break
		}
		text.WriteString("\n" + strings.Join(strings.Fields(p.line(i)), " "))
	}
	return text.String()
}

// nextText is the first line with text among the few from an offset on.
func (p *parser) nextText(offset int) string {
	const maxLines = 4
	for i := offset; i < offset+maxLines && p.line(i) != gap; i++ {
		if text := p.trimmed(i); text != "" {
			return text
		}
	}
	return ""
}

func (p *parser) succeeded() bool { return p.command.ExitCode != nil && *p.command.ExitCode == 0 }
