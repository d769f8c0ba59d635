package redact

import "strings"

const (
	// shortestKeyLine tells a line of a key from a word. Only a key's last line is shorter.
	shortestKeyLine = 16
	// longestKeyBlock is well over a 16384-bit RSA key, with a log's prefix on each line.
	longestKeyBlock = 32 << 10
)

// findKeyBlocks marks the bodies of PEM, OpenSSH, PGP and PuTTY private keys,
// also where truncation took the BEGIN or the END line.
func (s *scan) findKeyBlocks() {
	open := -1 // where the body after the last BEGIN starts
	done := 0  // nothing before this needs reading again
	s.each("PRIVATE KEY", func(at int) int {
		label := skipBack(s.text, at, func(c byte) bool { return isUpperID(c) || c == ' ' })
		start := skipBack(s.text, label, isDash)
		end := skip(s.text, skip(nearby(s.text, at), at, func(c byte) bool { return isUpper(c) || c == ' ' }), isDash)
		switch kind := strings.TrimLeft(s.text[label:at], " "); {
		case start == label:
		case strings.HasPrefix(kind, "BEGIN"):
			open, done = end, end
			s.markTrimmed(end, keyLinesAfter(s.text, end))
		case strings.HasPrefix(kind, "END"):
			if open >= 0 && open < start && start-open < longestKeyBlock && holdsKeyLine(s.text[open:start]) {
				s.markTrimmed(open, start)
			} else if done < start {
				s.markTrimmed(done+keyLinesBefore(s.text[done:start]), start)
			}
			open, done = -1, end
		}
		return at
	})
	s.each("Private-Lines: ", func(at int) int {
		start := skip(s.text, at+len("Private-Lines: "), isDigit)
		end := keyLinesAfter(s.text, start)
		s.markTrimmed(start, end)
		return end
	})
}

func isDash(c byte) bool { return c == '-' }

// markTrimmed marks a body without the line breaks, real or escaped, around it.
func (s *scan) markTrimmed(start, end int) {
	start = skipBreaks(s.text[:end], start)
	s.mark(start, start+len(trimBreaks(s.text[start:end])))
}

func skipBreaks(text string, at int) int {
	for {
		at = skip(text, at, func(c byte) bool { return c <= ' ' })
		escape := skip(text, at, isBackslash)
		if escape == at || escape == len(text) || !among(text[escape], "nr") {
			return at
		}
		at = escape + 1
	}
}

func trimBreaks(text string) string {
	for {
		text = strings.TrimRight(text, " \t\r\n")
		if !strings.HasSuffix(text, `\n`) && !strings.HasSuffix(text, `\r`) {
			return text
		}
		text = strings.TrimRight(text[:len(text)-1], `\`)
	}
}

func holdsKeyLine(body string) bool {
	for at := 0; at < len(body); at++ {
		end := skip(body, at, isBase64)
		if end-at >= shortestKeyLine && looksRandom(body[at:end]) {
			return true
		}
		at = end
	}
	return false
}

// keyLinesAfter returns the end of the lines of base64 that start at from.
func keyLinesAfter(text string, from int) int {
	end := from
	for at := from; ; {
		start := skipBreaks(text, at)
		at = skip(text, start, isBase64)
		view := nearby(text, start)
		if name, _, ok := strings.Cut(view[start:], ": "); ok && listed(name, " proc-type dek-info version comment ") {
			at = skip(view, start, func(c byte) bool { return !isLineEnd(c) && c != '\\' })
			continue
		}
		if at-start >= shortestKeyLine {
			end = at
			continue
		}
		// The last line, or a cut one, is short. It is alone on its line, unlike a word of a message.
		if at > start && (isLineEnd(byteAt(text, at)) || text[at] == '\\') {
			return at
		}
		return end
	}
}

// keyLinesBefore returns the start of the lines of base64 that text ends in.
func keyLinesBefore(text string) int {
	const shortLines = 2 // the last of the key, and PGP's checksum
	start := len(text)
	for line := 0; ; line++ {
		rest := trimBreaks(text[:start])
		at := len(rest)
		for at > 0 && isBase64(rest[at-1]) {
			at--
		}
		if byteAt(rest, at-1) == '\\' && at < len(rest) {
			at++ // the n of an escaped line break
		}
		long := len(rest)-at >= shortestKeyLine
		alone := at == 0 || len(trimBreaks(rest[:at])) < len(strings.TrimRight(rest[:at], " \t")) || all(rest[:at], isBlank)
		if at == len(rest) || !long && !alone {
			return start
		}
		start = at
		if !long && line >= shortLines {
			return start // the line that was cut
		}
	}
}
