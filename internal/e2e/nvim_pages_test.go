package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestNeovimOffersAndWatchesAPage(t *testing.T) {
	home := editorHome(t, "nvim", nil, "browser.path = '"+testenv.Need(t, "chromium")+"'")
	home.Put("public/shop.html", throwingPage)
	address, _ := site(t, home)
	address += "/shop.html"
	long := "http://localhost:1/" + strings.Repeat("long/", 20)
	home.Put("serve", "echo \"Local: $1\"; read")
	n := startNeovim(t, home, `require('termlsp').setup({ height = 6 })
		vim.api.nvim_create_autocmd('User', { pattern = 'TermlspPages', callback = function(event)
			local describe = function(page) return page.url .. (page.watched and ' watched' or '') end
			vim.fn.writefile({ 'pages:', unpack(vim.tbl_map(describe, event.data.pages)) }, 'pages')
		end })`)
	tells := func(pages string) {
		t.Helper()
		until(t, "event with "+pages, func() bool { return home.Read("pages") == "pages:\n"+pages })
	}
	n.ex("Termlsp browse")
	n.shows("no running command has printed a local address")

	n.ex("Termlsp run bash serve " + long) // The cursor stays in the file, and the message is cut to one line.
	n.matches(`^:Termlsp browse opens and watches http://localhost:1/long.*… *\z`)
	n.ex("wincmd b | startinsert")
	n.shows("-- TERMINAL")
	n.keys("\r")
	tells("")

	n.keys("clear; bash serve '" + address + "?a=1'\r")
	n.matches(`(?s)Local: ` + regexp.QuoteMeta(address) + `\?a=1 :Termlsp browse.*-- TERMINAL`)
	n.look("hint")
	n.keys(toNormalMode)
	n.shows(":Termlsp browse opens and watches " + address)
	n.ex("1wincmd w | edit public/shop.html")
	n.keys(":Termlsp browse shop\t")
	n.shows(":Termlsp browse " + address)
	n.keys("\r")
	n.shows("no window")
	n.keys("\r") // The message may be too long for one line.
	n.matches(`^E +cart.total\(\);`)
	tells(address + " watched\n")
	n.hides(":Termlsp browse")
	n.look("watched")

	n.ex("echo getcompletion('Termlsp closepage ', 'cmdline')")
	n.shows("['" + address + "']")
	n.ex("lua require('termlsp').closepage()")
	tells(address + "\n")
	n.matches(`^ *cart.total\(\);`)
	n.shows("?a=1 :Termlsp browse")
}
