package browser

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/console/syntax"
)

const knownSecret = "s3cret-Value-77"

// awkwardPage makes elements that are hard to tell apart. Each shows its own mark, and has it in an attribute that
// no selector uses.
type awkwardPage struct {
	*rapid.T
	tab   *realTab
	marks int
}

func (p *awkwardPage) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(p.T, "") }

func (p *awkwardPage) attributes() string {
	var text strings.Builder
	for _, name := range []string{"id", "class", "name", "data-testid"} {
		content := p.pick("", "", "", "", "a", "a", "A", "a b", "1st", "x:y.z", `it's`, `"q"`, `end\`, "a >> b", ":r1:", "é😀",
			"two\nlines", "children", "id", "api_token", knownSecret, strings.Repeat("long", 50))
		if content != "" {
			fmt.Fprintf(&text, ` %s="%s"`, name, html.EscapeString(content))
		}
	}
	return text.String()
}

func (p *awkwardPage) elements(depth int) string {
	var text strings.Builder
	for range rapid.IntRange(2, 3).Draw(p.T, "") {
		p.marks++
		mark := fmt.Sprint("mark", p.marks)
		kind := p.pick("button", "button", "input", "h2", "p", "o:p", "hidden")
		if depth > 0 {
			kind = p.pick("div", "div", "form", "shadow", "shadow", "frame", "site", kind)
		}
		own := fmt.Sprintf("%s x-mark=%s", p.attributes(), mark)
		switch kind {
		case "input":
			fmt.Fprintf(&text, "<input%s title=%s>", own, mark)
		case "hidden":
			fmt.Fprintf(&text, "<button%s hidden></button>", own)
		case "div", "form":
			fmt.Fprintf(&text, "<%s%s>%s</%[1]s>", kind, own, p.elements(depth-1))
		case "shadow":
			const format = "<div%s><template shadowrootmode=open>%s<slot></slot></template>%s</div>"
			fmt.Fprintf(&text, format, own, p.elements(depth-1), p.elements(0))
		case "frame":
			fmt.Fprintf(&text, `<iframe srcdoc="%s"></iframe>`, html.EscapeString(p.elements(depth-1)))
		case "site":
			p.tab.pages.Store("/"+mark, p.elements(0))
			fmt.Fprintf(&text, `<iframe src="%s/%s"></iframe>`, p.tab.otherSite, mark)
		default:
			fmt.Fprintf(&text, "<%s%s>%s</%[1]s>", kind, own, mark)
		}
	}
	return text.String()
}

var markedLine = regexp.MustCompile(`(?m)^(.+?)(?: \(\w+\)|:)? (mark\d+)$`)

func TestEverySelectorOfASummaryMatchesOnlyItsElement(t *testing.T) {
	tab := newRealTab(t, "")
	tab.browser.AddSecret(knownSecret)
	pages := rapid.Custom(func(r *rapid.T) string {
		p := awkwardPage{T: r, tab: tab}
		return p.pick("", "<!doctype html>") + p.elements(2) // Without a doctype, the case of an id does not count.
	})
	const seeds = 8 // Each takes a real browser a second or so.
	checked := 0
	for seed := range seeds {
		page := pages.Example(seed)
		tab.show(t, page)
		summary := must(tab.Summary(t.Context()))(t)
		for _, line := range markedLine.FindAllStringSubmatch(summary, -1) {
			selector, mark := line[1], line[2]
			pasted := syntax.Scan(`"` + selector + `"`)[0].Text
			found := must(tab.Query(t.Context(), pasted))(t)
			if len(found) != 1 || field(found[0], "attributes.x-mark") != mark || strings.Contains(selector, knownSecret) {
				t.Fatalf("%s is given for %s, and matches %v, in:\n%s", selector, mark, found, page)
			}
			checked++
		}
	}
	if checked < 5*seeds {
		t.Errorf("only %d selectors were given", checked)
	}
}

func TestSelectorsAreShortAndSteady(t *testing.T) {
	tab := newRealTab(t, "")
	tab.show(t, `<!doctype html><h1>Shop</h1><button id=buy class=a>Buy</button><button id="a:b">Odd</button>
		<input id=":r1:" name=email placeholder=Mail><input type=radio name=size value=s checked><input type=radio name=size value=l>
		<ul><li data-id=7><button class="md:flex like">Like</button><li data-id=9><button class="md:flex like">Like</button></ul>
		<ol><li><i><button>Up</button></i><li><i><button>Up</button></i></ol>
		<div id=card><template shadowrootmode=open><button aria-label=Close></button><u>in</u></template></div><u>out</u>
		<iframe srcdoc="<button id=buy>Buy</button><button id=pay>Pay</button>"></iframe>`)
	summary := must(tab.Summary(t.Context()))(t)
	for _, want := range []string{
		"h1 Shop", "frame=0 >> #buy (button) Buy", "frame=1 >> #buy (button) Buy", "#pay (button) Pay", "[id='a:b'] (button) Odd",
		"input[name='email'] (text) Mail", "input[value='s'] (radio, checked)", "li[data-id='9'] button (button) Like",
		"ol li:nth-child(2) button (button) Up", "button[aria-label='Close'] (button) Close", "body u: out",
	} {
		if !strings.Contains(summary+"\n", "\n"+want+"\n") {
			t.Errorf("%s is missing from:\n%s", want, summary)
		}
	}
}
