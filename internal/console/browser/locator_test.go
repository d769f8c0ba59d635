package browser

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/console/value"
)

func (l locator) outline() string {
	var parts []string
	for _, s := range l.Steps {
		part := s.Kind + "<" + s.Value + ">"
		if s.Wording != nil {
			part += s.Wording.How + "<" + s.Wording.Text + ">" + s.Wording.Flags
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestLocators(t *testing.T) {
	for source, want := range map[string]string{
		`a[title='x >> y'], b > c`:          `css<a[title='x >> y'], b > c>`,
		`text=Don't save >> nth=-1`:         `text<>whole<Don't save> nth<-1>`,
		`text="a >> \"b\""`:                 `text<>equal<a >> "b">`,
		`text=Next >>`:                      `text<>whole<Next >>>`,
		`label=/^e-?mail/i`:                 `label<>regex<^e-?mail>i`,
		`role=button`:                       `role<button>`,
		`role=button[name=Settings]`:        `role<button>whole<Settings>`,
		`role=button[name="a]" s]`:          `role<button>equal<a]>`,
		`role=link[ name *= 'doc' i ]`:      `role<link>part<doc>`,
		`frame=2 >> css=form >> text=Go`:    `css<form> text<>whole<Go>`,
		`li:has-text("Milk") button.remove`: `css<li>part<Milk> css<button.remove>`,
		`ul :has-text('a')`:                 `css<ul *>part<a>`,
		`text=`:                             "is empty",
		`role=button[checked]`:              "write a role as in",
		`nth=1`:                             "write nth after",
		`a >> frame=1`:                      "write frame first",
		`frame=1`:                           "names no element",
		`xpath=//a`:                         "there is no xpath=",
	} {
		l, err := parseLocator(source)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && l.outline() != want {
			t.Errorf("%s gives %s, %v; want %s", source, l.outline(), err, want)
		}
	}
}

func TestAnyQuotedTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{" >> ", `"`, "'", `\`, "]", "/", "\n", "text=", "a", "é", ":has-text("})
	rapid.Check(t, func(t *rapid.T) {
		text := "x" + strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		if l, err := parseLocator(text); err == nil && len(l.Steps) == 0 {
			t.Fatalf("%q has no steps and no error", text)
		}
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
		l, err := parseLocator(fmt.Sprintf("role=row[name=%s] >> text=%[1]s", quoted))
		if want := fmt.Sprintf("role<row>whole<%s> text<>equal<%[1]s>", text); err != nil || l.outline() != want {
			t.Fatalf("got %s, %v; want %s", l.outline(), err, want)
		}
	})
}

const controls = `<!doctype html><script>onclick = (event) => document.title = event.composedPath().find((node) => node.id).id</script>
	<button id=save><b>Save</b></button><button id=all>Save all</button><button id=cart>🛒 Cart</button><button hidden>Cart</button>
	<button id=never>Don't publish</button><a id=help href=#>Help</a><h2>Help</h2><input id=go type=button value=Go>
	<button id=gear aria-label=Settings>⚙</button><button id=photo><img alt=Photo></button><div id=tab role=tab>First</div>
	<span id=caption>Dark mode</span><div id=dark role=switch aria-labelledby=caption>·</div>
	<ul><li>Milk <button id=milk>Remove</button><li>Eggs <button id=eggs>Remove</button></ul>
	<div><template shadowrootmode=open><button id=slotted><slot></slot></button></template>Shadow</div>
	<button id=open onclick="ask.showModal()">Open</button><dialog id=ask><button id=confirm>Remove</button></dialog>
	<button>Twin</button><iframe srcdoc="<button>Twin</button><button onclick='top.document.title = 1'>Framed</button>"></iframe>
	<form onsubmit="event.preventDefault(); document.title = 'sent'"><label for=mail>Email *</label><input id=mail>
	<label>PIN <input id=pin type=password></label><input id=find placeholder=Search><button><span>Send</span></button></form>`

func TestActingByTextAndRole(t *testing.T) {
	tab := newRealTab(t, "")
	t.Setenv("TERMLSP_PATIENCE", "") // A missing element is waited for that long.
	tab.show(t, controls)
	title := func() string { return value.Cell(must(tab.Title(t.Context()))(t)) }
	clicks := func(selector, want string) {
		t.Helper()
		if err := tab.Click(t.Context(), selector); err != nil || title() != want {
			t.Errorf("%s has clicked %q, %v; want %q", selector, title(), err, want)
		}
	}
	for _, c := range [][2]string{
		{"text=Save", "save"}, {"text=save ALL", "all"}, {`text="Save"`, "save"}, {"text=Cart", "cart"}, {"text=/publish/", "never"},
		{"text=Go", "go"}, {"role=link[name=Help]", "help"}, {"role=button[name='settings']", "gear"}, {"role=button[name=Photo]", "photo"},
		{"role=tab", "tab"}, {"role=switch[name*=dark]", "dark"}, {"li:has-text('Eggs') >> text=Remove", "eggs"},
		{"text=Remove >> nth=0", "milk"}, {"text=Shadow", "slotted"}, {"text=Framed", "1"}, {"role=button[name=Shadow]", "slotted"},
		{"li button", "milk"},
	} {
		clicks(c[0], c[1])
	}

	for selector, want := range map[string]string{
		"text=Remove":            "matches 2 elements; use one of:\n#milk (button) Remove\n#eggs (button) Remove",
		"text=Help":              "#help (a) Help\nh2 (h2) Help",
		"role=button[name=Twin]": "\nframe=1 >> button",
		"text=publish":           "the nearest are:\n#never (button) Don't publish",
	} {
		err := tab.Click(t.Context(), selector)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNoElement) != (selector == "text=publish") {
			t.Errorf("%s gives %v; want %s", selector, err, want)
		}
	}
	if title() != "milk" {
		t.Errorf("a click that was refused has reached %q", title())
	}
	if got := value.JSON(must(tab.Texts(t.Context(), "text=publish"))(t)); got != `["Don't publish"]` {
		t.Errorf("reading by a part of the text gives %s", got)
	}

	for selector, text := range map[string]string{"label=Email": "a@b.c", "text=PIN": "hunter2-Xyz9", "placeholder=Search": "lamp"} {
		if err := tab.Type(t.Context(), selector, text, false); err != nil {
			t.Error(err)
		}
	}
	typed := value.JSON(must(tab.Texts(t.Context(), "role=textbox"))(t))
	if masked := tab.browser.options.Privacy.Mask("hunter2-Xyz9 lamp"); typed != `["a@b.c","","lamp"]` || masked != "[REDACTED] lamp" {
		t.Errorf("the fields hold %s, and masking gives %s", typed, masked)
	}
	if found := must(tab.Query(t.Context(), "text=/hunter/"))(t); len(found) > 0 {
		t.Errorf("a password can be searched for: %v", found)
	}

	for _, err := range []error{
		tab.Click(t.Context(), "text=Send"), tab.Click(t.Context(), "role=button[name=Send]"),
		tab.Type(t.Context(), "role=textbox[name=Email]", "a", true),
	} {
		if err == nil || title() != "milk" {
			t.Errorf("a form has been touched without a yes: %v, %q", err, title())
		}
	}
	if got := strings.Join(tab.asked, "; "); got != "submits a form; submits a form; submits a form" {
		t.Errorf("the questions were: %s", got)
	}

	clicks("text=Open", "open")
	clicks("text=Remove", "confirm")
}
