package redact

import "strings"

// findElements marks the text of XML elements such as <password>.
func (s *scan) findElements() {
	s.each("<", func(at int) int {
		view := cutAfter(s.text, at)
		tag := view[at+1 : skip(view, at+1, func(c byte) bool { return isDotted(c) || c == ':' })]
		level := secrecyOf(tag[strings.LastIndexByte(tag, ':')+1:])
		if level == plain {
			return at
		}
		start := skip(view, at, func(c byte) bool { return c != '>' }) + 1
		value, rest := elementText(s.text, start)
		text := s.text[value.start:value.end]
		// A parser's <token> is no secret, and a usage text's <password> is never closed.
		isClosed := strings.HasPrefix(rest, "</"+tag)
		if !isClosed || level == likely && !looksChosen(text) {
			return at
		}
		if !isPlaceholder(text) && level.allows(text) {
			s.mark(value.start, value.end)
		}
		return at
	})
}

// elementText returns the text that starts at from, without the space around it, and what follows.
func elementText(text string, from int) (value span, rest string) {
	const maxLen = 4096 // This keeps the time linear when no element is closed.
	text = text[:min(len(text), from+maxLen)]
	start := skip(text, min(from, len(text)), isSpace)
	closer := "<"
	if strings.HasPrefix(text[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		closer = "]]>"
	}
	length := strings.Index(text[start:], closer)
	if length < 0 {
		return span{}, ""
	}
	value = span{start, max(start, skipBack(text, start+length, isSpace))}
	return value, strings.TrimPrefix(text[start+length:], "]]>")
}

// findNamedValues marks a value whose name is the field before it, as in a Kubernetes `env` list
// or .NET's <add key="…" value="…"/>.
func (s *scan) findNamedValues() {
	for _, field := range []string{"value", "Value"} {
		s.each(field, func(at int) int {
			sign := skip(cutAfter(s.text, at), at+len(field), func(c byte) bool { return isQuote(c) || isBlank(c) })
			if !oneOf(byteAt(s.text, sign), ":=>") || isWord(byteAt(s.text, at-1)) {
				return at
			}
			level := secrecyOf(nameBefore(s.text, at))
			if level == plain {
				return at
			}
			start := skip(s.text, sign+1, isBlank)
			value, quoted := quotedValue(s.text, start)
			if s.text[sign] == '>' {
				value, _ = elementText(s.text, start)
			} else if !quoted {
				value = span{start, bareValueEnd(s.text, start)}
			}
			if text := s.text[value.start:value.end]; !isPlaceholder(text) && level.allows(text) {
				s.mark(value.start, value.end)
			}
			return value.end
		})
	}
}

// nameBefore returns the value of the `name` or `key` field that ends just before at, or "".
func nameBefore(text string, at int) string {
	isFiller := func(c byte) bool { return isSpace(c) || isQuote(c) || oneOf(c, ",<>") }
	end := skipBack(text, at, isFiller)
	if strings.HasSuffix(text[:end], "</name") {
		end -= len("</name")
	}
	start := skipBack(text, end, isDotted)
	labelEnd := skipBack(text, start, func(c byte) bool { return isFiller(c) || oneOf(c, ":=") })
	label := text[skipBack(text, labelEnd, isWord):labelEnd]
	if !inList(label, " name key ") || !strings.ContainsAny(text[labelEnd:start], ":=>") {
		return ""
	}
	return text[start:end]
}
