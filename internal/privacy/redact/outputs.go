package redact

import (
	"maps"
	"slices"
	"strings"
)

const (
	// maxCommandLen bounds what is read as a command line for the sake of its output.
	maxCommandLen = 8 << 10
	// The table names these outputs, but they are read here.
	bareOutput      = "bare"
	generatedOutput = "generated"
	// filters pass a secret on, so that the output is still the secret and nothing else.
	filters = " base64 jq yq head tail tr cut cat tee awk sed grep xargs "
	// messageWords tell a program's complaint from a passphrase.
	messageWords = " error fatal warning usage failed failure denied invalid unable cannot can't could couldn't" +
		" not no please must unknown missing expired required enter login sign logged try copied "
)

// disclosure is what a command line says about its output.
type disclosure struct {
	outputs map[string]bool // by their names in the table
	alone   bool            // whether nothing else in the line prints
}

// disclosureOf matches a command line against the "prints" lines of the table.
func disclosureOf(line string) disclosure {
	d := disclosure{outputs: map[string]bool{}}
	if len(line) > maxCommandLen || strings.HasSuffix(line, " --help") {
		return d
	}
	searchTriggers(loadTable().printers, line, func(f *form, _, region span) int {
		if f.pattern().MatchString(region.of(line)) {
			for _, name := range f.outputs {
				d.outputs[name] = true
			}
		}
		return region.end
	})
	if SubstitutesSecret(line) {
		d.outputs[generatedOutput] = true
	}
	d.alone = len(d.outputs) > 0 && isOnePipeline(line)
	return d
}

// isOnePipeline reports whether a line is one command, with at most filters after it.
func isOnePipeline(line string) bool {
	line = strings.ReplaceAll(strings.TrimSpace(line), "\\\n", "")
	line = strings.TrimSpace(strings.TrimSuffix(line, "echo")) // People add it for a last line break.
	line = strings.TrimRight(line, ";& ")
	if strings.ContainsAny(line, ";\n`") || strings.Contains(line, "&&") || strings.Contains(line, "$(") {
		return false
	}
	for _, stage := range strings.Split(line, "|")[1:] {
		program, _, _ := strings.Cut(strings.TrimSpace(stage), " ")
		if !inList(program, filters) {
			return false
		}
	}
	return true
}

// SubstitutesSecret reports whether the line puts a command's output where a secret belongs. It puts a made-up
// password in the place of each substitution, innermost first, and sees whether a form finds it.
func SubstitutesSecret(line string) bool {
	const (
		standIn  = "x7Kq2m9Z"
		maxDepth = 3
	)
	for range maxDepth {
		replaced := replaceSubstitutions(line, standIn)
		if replaced == line {
			return false
		}
		line = replaced
		for _, secret := range findForms(line).secrets {
			if strings.Contains(secret.of(line), standIn) {
				return true
			}
		}
	}
	return false
}

// replaceSubstitutions replaces each $(…), `…` and fish's (…) that holds no other.
func replaceSubstitutions(line, replacement string) string {
	var out strings.Builder
	done := 0
	open := -1
	for at := range len(line) {
		c := line[at]
		switch {
		case open >= 0 && (c == ')' && line[open] != '`' || c == '`' && line[open] == '`'):
			out.WriteString(line[done:open])
			out.WriteString(replacement)
			done = at + 1
			open = -1
		case c == '(' && byteAt(line, at-1) == '$':
			open = at - 1
		case c == '`', c == '(' && (oneOf(byteAt(line, at-1), " =:\"") || strings.HasSuffix(line[:at], " -p")):
			open = at
		}
	}
	return out.String() + line[done:]
}

// findOutputs reads each text as a command line, and marks what it says about the others.
func findOutputs(scans []*scan) {
	if len(scans) < 2 {
		return
	}
	disclosures := make([]disclosure, len(scans))
	everyOutput := map[string]bool{}
	for i, s := range scans {
		// An output that shows a script says nothing about the other texts.
		if i == 0 || !strings.Contains(s.text, "\n") {
			disclosures[i] = disclosureOf(s.text)
			maps.Copy(everyOutput, disclosures[i].outputs)
		}
	}
	if everyOutput[bareOutput] {
		delete(everyOutput, bareOutput)
		everyOutput[generatedOutput] = true
	}
	for i, s := range scans {
		whole := span{0, len(s.text)}
		if i == 1 && len(disclosures[0].outputs) > 0 {
			s.markOutput(disclosures[0], whole)
		} else if len(disclosures[i].outputs) == 0 {
			s.markOutput(disclosure{outputs: everyOutput}, whole)
		}
	}
}

// findTranscripts marks the output below each `$ line` of a text.
func (s *scan) findTranscripts() {
	var prompts []span
	for _, sign := range []string{"$ ", "❯ "} {
		s.each(sign, func(at int) int {
			start := skipBack(s.text, at, func(c byte) bool { return !isLineEnd(c) })
			if start != at && !strings.Contains(s.text[start:at], "@") { // A prompt is bare, or like me@host:~$.
				return at
			}
			prompts = append(prompts, span{start, at + len(sign)})
			return lineEnd(s.text, at)
		})
	}
	slices.SortFunc(prompts, func(a, b span) int { return a.start - b.start })
	for i, prompt := range prompts {
		end := len(s.text)
		if i+1 < len(prompts) {
			end = prompts[i+1].start
		}
		if prompt.end < end {
			command := span{prompt.end, lineAround(s.text[:end], prompt.end).end}
			s.markOutput(disclosureOf(command.of(s.text)), span{command.end, end})
		}
	}
}

// markOutput marks the secrets in a command's output, by the table's "output" lines that d names.
func (s *scan) markOutput(d disclosure, output span) {
	for name := range d.outputs {
		if name == bareOutput {
			s.markBareLines(output, d.alone)
			name = generatedOutput
		}
		for _, f := range loadTable().outputs[name] {
			s.markMatches(f, f.pattern(), output)
		}
	}
}

// markBareLines marks the lines that are a secret and nothing else. If the command was alone in its line, that is
// its first line of output unless it is a message. Otherwise, a line must look like a password.
func (s *scan) markBareLines(output span, alone bool) {
	text := s.text[:output.end]
	isFirst := alone
	for at := skip(text, output.start, isSpace); at < len(text); at = skip(text, lineEnd(text, at), isSpace) {
		line := span{at, skipBack(text, lineEnd(text, at), isBlank)}
		unquoted := s.capturedValue(line, span{})
		value := unquoted.of(text)
		if isMessage(value) || isPlaceholder(value) {
			continue
		}
		if isFirst && !oneOf(value[0], "{[") {
			s.markValue(unquoted, shown)
		} else if looksLikePassword(value) && !strings.Contains(value, `":`) {
			s.markValue(unquoted, guessed)
		}
		isFirst = false
	}
}

func isMessage(line string) bool {
	words := strings.Fields(cutAfter(line, 0))
	isMessageWord := func(word string) bool { return inList(strings.Trim(word, ".,!"), messageWords) }
	hasLabel := strings.HasSuffix(line, ":") || strings.Contains(line, ": ")
	return hasLabel || len(words) > 1 && (strings.HasSuffix(line, "]") || slices.ContainsFunc(words, isMessageWord))
}
