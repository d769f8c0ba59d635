package redact

import (
	"strings"
	"sync"
)

// shape is a kind of token that gives itself away by how it starts.
type shape struct {
	prefixes string // split at blanks
	body     class
	shortest int // of the body
	// vague marks a prefix that words and identifiers have too. It must start
	// a word, and the body must look random.
	vague bool
}

var shapes = [...]shape{
	{"ghp_ gho_ ghu_ ghs_ ghr_", isAlnum, 20, false},                                            // GitHub
	{"github_pat_", isWord, 22, false},                                                          // GitHub
	{"glpat- gldt- glrt- glptt- glcbt- gloas- glsoat- glft- glimt-", isDotted, 20, false},       // GitLab
	{"AKIA ASIA ABIA ACCA", isUpperID, 16, false},                                               // AWS
	{"sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", isURLSafe, 20, false},                  // Anthropic, OpenAI, OpenRouter
	{"sk-", isURLSafe, 20, true},                                                                // OpenAI and its imitators
	{"xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxd- xoxe- xapp-1-", isURLSafe, 10, false},           // Slack
	{"hooks.slack.com/services/ discord.com/api/webhooks/", isTokenChar, 20, false},             // webhooks
	{"sk_live_ sk_test_ rk_live_ rk_test_ whsec_", isAlnum, 16, false},                          // Stripe
	{"AIza GOCSPX-", isURLSafe, 28, false},                                                      // Google
	{"ya29.", isDotted, 20, false},                                                              // Google
	{"npm_", isAlnum, 36, false},                                                                // npm
	{"pypi-AgE", isURLSafe, 30, false},                                                          // PyPI
	{"hf_ gsk_ xai- r8_ pplx-", isAlnum, 30, true},                                              // Hugging Face, Groq, xAI, Replicate, Perplexity
	{"dop_v1_ doo_v1_ dor_v1_ shpat_ shpss_ shpca_ rubygems_ sbp_ dapi", isHex, 32, false},      // DigitalOcean, Shopify, RubyGems, Supabase, Databricks
	{"dckr_pat_ lin_api_ tskey- sntrys_ sntryu_ glsa_ PMAK- nvapi- figd_", isURLSafe, 24, true}, // Docker, Linear, Tailscale, Sentry, Grafana, Postman, NVIDIA, Figma
	{"SG. hvs. hvb. dp.pt. dp.st. ATATT3", isTokenChar, 24, true},                               // SendGrid, Vault, Doppler, Atlassian
	{"AGE-SECRET-KEY-", isUpperID, 40, false},                                                   // age
}

type prefixedShape struct {
	prefix string
	*shape
}

// shapeIndex finds shapes by their first two bytes, so that one pass serves them all.
type shapeIndex struct {
	slot  [1 << 16]uint8 // 0: no shape starts so
	lists [][]prefixedShape
}

func pairOfBytes(text string) uint16 { return uint16(text[0])<<8 | uint16(text[1]) }

var shapesByStart = sync.OnceValue(func() *shapeIndex {
	index := &shapeIndex{lists: make([][]prefixedShape, 1)}
	for i := range shapes {
		for prefix := range strings.FieldsSeq(shapes[i].prefixes) {
			slot := &index.slot[pairOfBytes(prefix)]
			if *slot == 0 {
				*slot = uint8(len(index.lists))
				index.lists = append(index.lists, nil)
			}
			index.lists[*slot] = append(index.lists[*slot], prefixedShape{prefix, &shapes[i]})
		}
	}
	return index
})

// findTokens marks the tokens of known services, and JSON web tokens.
func (s *scan) findTokens() {
	index, text := shapesByStart(), s.text
	for at := 0; at+1 < len(text); at++ {
		slot := index.slot[pairOfBytes(text[at:])]
		if slot == 0 {
			continue
		}
		for _, candidate := range index.lists[slot] {
			if candidate.startsAt(text, at) {
				start := at + len(candidate.prefix)
				end := skip(text, start, candidate.body)
				s.mark(start, end)
				at = end - 1
				break
			}
		}
	}
	s.each("eyJ", s.markWebToken)
}

func (c prefixedShape) startsAt(text string, at int) bool {
	if !strings.HasPrefix(text[at:], c.prefix) {
		return false
	}
	start := at + len(c.prefix)
	body := text[start:skip(nearby(text, start), start, c.body)]
	switch {
	case len(body) < c.shortest:
		return false
	case c.vague:
		return startsWord(text, at) && (looksRandom(body) || all(body, isAlnum) && some(body, isDigit))
	case len(c.prefix) == 4 && isUpper(c.prefix[3]): // AWS ids have one length, unlike words in capitals
		return len(body) == c.shortest && !isUpperID(byteAt(text, at-1))
	}
	return !all(body, func(c byte) bool { return isLower(c) || c == '-' || c == '_' }) || all(body, isAlnum)
}

// markWebToken marks a JWT: base64 JSON, and at least one more part after a dot.
func (s *scan) markWebToken(at int) int {
	header := skip(s.text, at, isURLSafe)
	if header-at < 12 || byteAt(s.text, header) != '.' {
		return header
	}
	end := skip(s.text, header, isDotted)
	end = skipBack(s.text, end, func(c byte) bool { return c == '.' })
	if end-header > 10 {
		s.mark(at, end)
	}
	return end
}
