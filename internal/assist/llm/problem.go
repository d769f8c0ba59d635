package llm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// maxProblemBytes is how much of an error's body is read. Any provider's JSON error fits in it.
	maxProblemBytes = 16 << 10
	// maxMessageRunes keeps the server's message short enough for a notification.
	maxMessageRunes = 300
)

// problem is a server's own account of a failure.
type problem struct {
	message string
	codes   []string // types and codes, which each server puts in a different field
}

// parseProblem reads the error shapes of all the providers, and plain text.
func parseProblem(body []byte) *problem {
	var value any
	if json.Unmarshal(body, &value) != nil {
		if text := bytes.TrimSpace(body); !bytes.HasPrefix(text, []byte("<")) {
			return &problem{message: string(text)}
		}
		return &problem{} // An HTML page says nothing that fits on a line.
	}
	p := &problem{}
	p.collect(value)
	return p
}

func (p *problem) collect(value any) {
	switch value := value.(type) {
	case string:
		if p.message == "" {
			p.message = value
		}
	case []any:
		for _, item := range value {
			p.collect(item)
		}
	case map[string]any:
		for _, name := range []string{"type", "code", "error_code"} {
			if code := value[name]; code != nil {
				p.codes = append(p.codes, fmt.Sprint(code))
			}
		}
		for _, name := range []string{"message", "error", "detail", "details"} {
			p.collect(value[name])
		}
		// OpenRouter's own message only says that its provider has failed. That provider's comes as text.
		metadata, _ := value["metadata"].(map[string]any)
		if raw, isText := metadata["raw"].(string); isText {
			inner := parseProblem([]byte(raw))
			p.message = strings.Trim(p.message+": "+inner.message, ": ")
			p.codes = append(p.codes, inner.codes...)
		}
	}
}

// outOfCredit reports a 429 that no wait will cure.
func (p *problem) outOfCredit() bool {
	return slices.ContainsFunc(p.codes, func(code string) bool {
		return strings.Contains(code, "insufficient_quota") || strings.Contains(code, "spend_limit") ||
			strings.Contains(code, "billing")
	})
}

// streamError is the error for a failure that follows a 200.
func (p *problem) streamError(key string) error {
	err := fmt.Errorf("the reply failed%s", p.quoted(key))
	if !p.outOfCredit() && slices.ContainsFunc(p.codes, transientCode) {
		return &transientError{error: err}
	}
	return err
}

func transientCode(code string) bool {
	switch code {
	case "overloaded_error", "rate_limit_error", "api_error", "server_error":
		return true
	}
	status, _ := strconv.Atoi(code)
	return transientStatus(status)
}

// advice says what the user can do about an HTTP status.
func (p *problem) advice(status int) string {
	switch {
	case p.outOfCredit() || status == http.StatusPaymentRequired:
		return "; check the account's credit and spend limit"
	case status/100 == 3:
		return "; redirects are not followed, so set ai.baseUrl to the final address"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "; check ai.apiKey"
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return "; check ai.model and ai.baseUrl"
	case transientStatus(status):
		return "; try again later"
	case strings.Contains(p.message, "temperature") || strings.Contains(p.message, "top_p"):
		return "; unset ai.temperature and ai.topP"
	case strings.Contains(p.message, "context") || status == http.StatusRequestEntityTooLarge:
		return "; set ai.contextTokens to the model's window"
	}
	return ""
}

// quoted returns the message ready to append to a sentence, or "" if there is none.
func (p *problem) quoted(key string) string {
	if message := printable(p.message, key); message != "" {
		return ": " + strings.TrimSuffix(message, ".")
	}
	return ""
}

// printable makes a stranger's text one short line, with no key and no escapes.
func printable(text, key string) string {
	words := strings.FieldsFunc(withoutKey(text, key), func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
	runes := []rune(strings.Join(words, " "))
	if len(runes) > maxMessageRunes {
		return string(runes[:maxMessageRunes]) + "…"
	}
	return string(runes)
}

func withoutKey(text, key string) string {
	const mask = "[key]"
	const shortKey = 8 // A key of this length will not turn up in a message by chance.
	switch {
	case key == "":
		return text
	case len(key) >= shortKey:
		return strings.ReplaceAll(text, key, mask)
	}
	// Local servers are often given a key such as "x", which is in many words.
	alone := regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(key) + `($|\W)`)
	return alone.ReplaceAllString(text, "${1}"+mask+"${2}")
}
