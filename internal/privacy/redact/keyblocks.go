package redact

import "strings"

const (
	// minKeyLineLen tells a line of a key from a word. Only a key's last line is shorter.
	minKeyLineLen = 16
	// maxKeyBlockLen is well over a 16384-bit RSA key, with a log's prefix on each line.
	maxKeyBlockLen = 32 << 10
)

// findKeyBlocks marks the bodies of PEM, OpenSSH, PGP and PuTTY private keys,
// also where truncation took the BEGIN or the END line.
func (s *scan) findKeyBlocks() {
	open := -1 // The body after the last BEGIN starts here.
	done := 0  // Nothing before this needs reading again.
	s.each("PRIVATE KEY", func(at int) int {
		label := skipBack(s.text, at, func(c byte) bool { return isUpperID(c) || c == ' ' })
		start := skipBack(s.text, label, isDash)
		end := skip(s.text, skip(cutAfter(s.text, at), at, func(c byte) bool { return isUpper(c) || c == ' ' }), isDash)
		switch kind := strings.TrimLeft(s.text[label:at], " "); {
		case start == label: // With no dashes, it is only prose.
		case strings.HasPrefix(kind, "BEGIN"):
			open = end
			done = end
			s.markTrimmed(end, keyLinesAfter(s.text, end))
		case strings.HasPrefix(kind, "END"):
			hasBegin := open >= 0 && open < start && start-open < maxKeyBlockLen
			if hasBegin && holdsKeyLine(s.text[open:start]) {
				s.markTrimmed(open, start)
			} else if done < start {
				body := keyLinesBefore(s.text[done:start])
				s.mark(done+body.start, done+body.end)
			}
			open = -1
			done = end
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

// skipBreaks skips white space and escaped line breaks.
func skipBreaks(text string, at int) int {
	for {
		at = skip(text, at, func(c byte) bool { return c <= ' ' })
		escape := skip(text, at, isBackslash)
		if escape == at || escape == len(text) || !oneOf(text[escape], "nr") {
			return at
		}
		at = escape + 1
	}
}

// trimBreaks takes white space and escaped line breaks off the end.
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
		if end-at >= minKeyLineLen && looksRandom(body[at:end]) {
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
		if at-start >= minKeyLineLen {
			end = at
			continue
		}
		stop := skip(cutAfter(text, start), start, inLine)
		line := text[start:stop]
		name, _, _ := strings.Cut(line, ": ")
		switch {
		case strings.Contains(line, "PRIVATE KEY"):
			return end
		case inList(name, " proc-type dek-info version comment "):
			at = stop
		case line != "" && at == stop: // The last line, or a cut one, is short.
			return at
		case isOpaque(line[skipBack(line, len(line), isBase64):]): // A log's or a diff's prefix comes first.
			at = stop
			end = stop
		default:
			return end
		}
	}
}

// keyLinesBefore returns the lines of base64 above an END line. text stops at that line's dashes.
func keyLinesBefore(text string) (body span) {
	const shortLines = 2 // These are the key's last line, and PGP's checksum.
	rest := text
	// The END line holds some of the key itself if the line breaks were turned into blanks.
	if start := lineStart(text); !holdsKeyLine(text[start:]) {
		rest = text[:start]
	}
	prefix := text[len(rest):] // The prefix of a log or a diff is as wide on every line.
	prefixed := !all(prefix, isBlank)
	for line := 0; ; line++ {
		rest = trimBreaks(rest)
		first := lineStart(rest)
		at := len(rest)
		for at > first && isBase64(rest[at-1]) {
			at--
		}
		run := rest[at:]
		long := len(run) >= minKeyLineLen && !isHash(run)
		alone := all(rest[first:at], isBlank)
		isLast := line == 0 && len(run)%4 == 0 && (at-first == len(prefix) || holdsKeyLine(rest[first:at]))
		if run == "" || !long && !alone && !isLast {
			return body
		}
		body = span{at, max(body.end, len(rest))}
		if !long && line >= shortLines { // This is the line that was cut.
			return body
		}
		rest = rest[:at]
		if prefixed {
			rest = rest[:first]
		}
	}
}

// inLine is false at a line break, which may be an escaped one.
func inLine(c byte) bool { return !isLineEnd(c) && c != '\\' }

// lineStart finds where the last line starts, within maxLookahead.
func lineStart(text string) int {
	at := skipBack(text, len(text), inLine)
	if byteAt(text, at-1) == '\\' && at < len(text) {
		return at + 1
	}
	return at
}
