package e2e

import (
	"reflect"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const throwingPage = "<title>Shop</title>\n<script>\nconst cart = undefined;\ncart.total();\n</script>\n"

func (e *editor) offersPages(want ...wire.Page) {
	e.t.Helper()
	e.await("the list of pages", func() bool {
		all := seen[wire.PagesParams](e, wire.PageDidChange)
		return len(all) > 0 && reflect.DeepEqual(all[len(all)-1].Pages, append([]wire.Page{}, want...))
	})
}

func TestAPrintedAddressIsOpenedAndWatched(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("public/shop.html", throwingPage)
	_, address := site(t, home)
	address += "/shop.html"
	home.Put("serve", "echo 'Network: http://10.0.0.7:1/'; echo 'Local: "+strings.Replace(address, "localhost", "0.0.0.0", 1)+"?token=1'; read")
	s := newEditor(t, home, nil).open(nil)
	watch := object{"command": wire.CommandWatchPage}
	holds(t, s.refused("workspace/executeCommand", watch).Message, "no running command has printed a local address")
	same(t, "a file", s.refused("workspace/executeCommand", object{"command": wire.CommandWatchPage, "arguments": []string{"file:///"}}).Data.Reason, "browserError")

	s.write("bash serve\r")
	offer := wire.Page{URL: address, CommandLine: "bash serve", TerminalID: s.id}
	s.offersPages(offer)
	same(t, "browsers so far", len(browserProcesses(home)), 0)
	top := object{"line": 0, "character": 0}
	unasked := object{"textDocument": s.document("serve"), "range": object{"start": top, "end": top}, "context": object{"triggerKind": 2}}
	same(t, "light bulbs", len(call[[]action](s.editor, "textDocument/codeAction", unasked)), 0)

	s.choose("serve", 1, "Open and watch "+address)
	holds(t, s.marked("public/shop.html", 4)[0].Message, "TypeError")
	offer.Watched = true
	s.offersPages(offer)
	home.Put("public/shop.html", "\n"+throwingPage)
	s.do("workspace/executeCommand", watch)
	s.marked("public/shop.html", 5)
	same(t, "tabs", s.gives("list | filter kind = tab | count"), "1")

	s.write("\r")
	s.offersPages(wire.Page{URL: address, Watched: true})
	s.choose("serve", 1, "Close the tab at "+address)
	s.offersPages()
	s.marked("public/shop.html")
}

func TestHelixOpensAndWatches(t *testing.T) {
	home := editorHome(t, "hx", nil, "browser.path = '"+testenv.Need(t, "chromium")+"'")
	home.Put("public/shop.html", throwingPage)
	address, _ := site(t, home)
	hx, sh := startHelix(t, home), wrapped(t, home)
	sh.keys("echo Listening on " + address + "/shop.html; read\r")
	hx.waitFor("the offer", func(screen string) bool {
		if !strings.Contains(screen, "Open and watch") {
			hx.keys(" a")
			hx.matches("Open and watch|No code actions")
		}
		return strings.Contains(screen, "Open and watch "+address)
	})
	hx.keys("\r")
	hx.shows("in a browser with no window")
	until(t, "the error in Helix's list", func() bool { // That list does not follow changes.
		hx.keys(" D")
		hx.shows("severity")
		isListed := strings.Contains(hx.tmux("capture-pane", "-p"), "Uncaught")
		hx.keys("\x03")
		hx.hides("severity")
		return isListed
	})
}
