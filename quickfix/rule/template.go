package rule

import (
	"net/url"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Rule is a user's own fix: a template for a command or for a URL.
type Rule struct {
	Matcher
	Command, URL, Description string
}

// Expander fills a template with the values of the names in it.
type Expander func(template string, value func(name string) string) (text string, closed bool)

// Fix fills in the rule for a command that it matches. What was typed stays as typed; what was
// printed is anybody's text, so it becomes one quoted word.
func (r Rule) Fix(command record.Command, expand Expander) (fix record.Fix, found bool) {
	match, found := r.Match(command)
	if !found {
		return fix, false
	}
	fill := func(template string, escape func(text string, printed bool) string) string {
		text, _ := expand(template, func(name string) string { // The settings have checked the template.
			if name == "command" {
				return escape(strings.TrimSpace(command.Line), false)
			}
			return escape(match.Group(name))
		})
		return text
	}
	fix = record.Fix{Kind: record.TerminalCommand, Source: record.FromRule, Relevance: record.High}
	fix.Description = fill(r.Description, func(text string, _ bool) string {
		return strings.Join(strings.Fields(text), " ")
	})
	if r.URL != "" {
		fix.Kind = record.Opener
		fix.URI = fill(r.URL, func(text string, _ bool) string { return escapeForURL(text, r.URL) })
		fix.Title = "Open " + fix.URI
		return fix, Openable(fix.URI)
	}
	fix.Line = fill(r.Command, func(text string, printed bool) string {
		if !printed {
			return text
		}
		// Printed text needs review if it is more than a plain word, or may be a flag or the program.
		quoted := shellint.Quote(command.Shell, text)
		if quoted != text || strings.HasPrefix(text, "-") || strings.HasPrefix(r.Command, "${") {
			fix.NeedsReview = true
		}
		return quoted
	})
	fix.Title = fix.Line
	return fix, true
}

// escapeForURL escapes text for a URL, unless the template takes the whole URL from it.
func escapeForURL(text, template string) string {
	if strings.HasPrefix(template, "${") && strings.Index(template, "}") == len(template)-1 {
		return text
	}
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(text))
}

// Openable reports whether an address is a web page's, and not one that would start a program.
func Openable(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "https" || parsed.Scheme == "http") && parsed.Host != ""
}
