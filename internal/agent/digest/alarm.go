package digest

import (
	"strings"
	"sync"
)

// An alarm is how much a line looks like an error, whichever tool has printed it.
type alarm uint8

const (
	calm  alarm = iota
	faint       // It has a word of failure, as a log's line or a test's name may.
	sure
)

// alarmPhrases are in lower case. A faint one is sure where [isStressed] says so.
var alarmPhrases = map[alarm]string{
	faint: "error,errors,err,fail,failed,failure,failures,failing,fatal,panic,exception,critical,cannot,can't,couldn't," +
		"could not,unable to,invalid,missing,timed out,killed,aborted,terminated,unexpected,unresolved,crashed," +
		"undefined,goroutine",
	sure: "panicked,traceback,segmentation fault,core dumped,bus error,undefined reference,undefined symbol," +
		"multiple definition,not found,no such,permission denied,connection refused,out of memory,no space left," +
		"not ok,cannot find,no rule to make,data race,stack overflow,already in use,no module named,assertion",
}

// failureMarks are what runners draw before a failure.
var failureMarks = []string{"✖", "×", "✗", "✘", "✕", "●", "E  "}

type phrase struct {
	text  string
	alarm alarm
}

// phrasesByStart has the phrases by their first two letters, which turns most words away at once.
var phrasesByStart = sync.OnceValue(func() *[1 << 10][]phrase {
	index := new([1 << 10][]phrase)
	for a, texts := range alarmPhrases {
		for text := range strings.SplitSeq(texts, ",") {
			index[startOf(text)] = append(index[startOf(text)], phrase{text, a})
		}
	}
	return index
})

func startOf(word string) int { return int(word[0]&31)<<5 | int(word[1]&31) }

// alarmOf runs for every line of a flood, so it uses no pattern.
func alarmOf(raw string) alarm {
	text := strings.TrimLeft(raw, " \t")
	for _, mark := range failureMarks {
		if strings.HasPrefix(text, mark) {
			return sure
		}
	}
	worst := calm
	for start := 0; start < len(text) && worst != sure; start++ {
		end := start
		for end < len(text) && isInWord(text[end]) {
			end++
		}
		if end-start > 1 {
			worst = max(worst, alarmAt(text, start, end))
		}
		start = end
	}
	return worst
}

func isInWord(c byte) bool { return (c|0x20)-'a' < 26 || isDigit(c) || c == '_' }

// alarmAt judges the word between two offsets.
func alarmAt(text string, start, end int) alarm {
	word := text[start:end]
	isClass := len(word) > len("Error") && strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception")
	if isClass && (strings.HasPrefix(text[end:], ":") || !strings.Contains(text[:end], " ")) {
		return sure
	}
	if start > 0 && strings.IndexByte("/.-", text[start-1]) >= 0 { // It is a part of a path, a name or an option.
		return calm
	}
	worst := calm
	for _, p := range phrasesByStart()[startOf(word)] {
		found := text[start:min(len(text), start+len(p.text))]
		after := text[start+len(found):]
		if !strings.EqualFold(found, p.text) || continuesName(after) {
			continue
		}
		switch {
		case isZero(text[:start], after):
		case isStressed(text[:start], found, after):
			return sure
		default:
			worst = max(worst, p.alarm)
		}
	}
	return worst
}

// isStressed reports whether a phrase stands as tools put a severity or a result, and not as in a sentence.
func isStressed(before, phrase, after string) bool {
	const maxLeadBytes, maxLeadWords = 200, 2 // A place or a program's name may come first.
	switch {
	case before == "" || phrase == strings.ToUpper(phrase) || strings.HasPrefix(after, ":") || strings.HasPrefix(after, "["):
		return true
	case strings.EqualFold(phrase, "error"):
		return after != "" && len(before) <= maxLeadBytes && len(strings.Fields(before)) <= maxLeadWords
	}
	return (after == "" || after == "." || after == "\r") && (phrase == "failed" || phrase == "Failure")
}

// continuesName reports whether a text goes on with the name before it, as in "errors.go" or "error(".
func continuesName(after string) bool {
	return after != "" && (isInWord(after[0]) || after[0] == '/' || after[0] == '(') || strings.HasPrefix(after, "::") ||
		len(after) > 1 && (after[0] == '.' || after[0] == '-') && isInWord(after[1])
}

// isZero reports whether the word between two texts is counted as none, as in "0 failed" or "Errors: 0".
func isZero(before, after string) bool {
	return before == "0 " || strings.HasSuffix(before, " 0 ") || after == ": 0" || strings.HasPrefix(after, ": 0,")
}
