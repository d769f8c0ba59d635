package e2e

import "testing"

// otherSource stands for a linter. Other(line, severity, fields) sets its one diagnostic, and Other() clears it.
// The tab line lists the diagnostics of all buffers, and ends with the number of the linter's changes that are done.
const otherSource = `
	Linter = vim.api.nvim_create_namespace('linter')
	local changes = 0
	function Other(line, severity, fields)
		local diagnostic = { lnum = (line or 1) - 1, col = 0, severity = severity, message = 'wrong', source = 'linter' }
		vim.diagnostic.set(Linter, 0, { line and vim.tbl_extend('force', diagnostic, fields or {}) })
		vim.schedule(function() changes = changes + 1; vim.cmd.redrawtabline() end)
	end
	function Listed()
		local all = vim.tbl_map(function(d) return d.source .. ':' .. d.lnum + 1 end, vim.diagnostic.get())
		table.sort(all)
		return ('[%s] #%d'):format(table.concat(all, ' '), changes)
	end
	vim.o.showtabline = 2
	vim.o.tabline = '%{v:lua.Listed()}'
	vim.api.nvim_create_autocmd('DiagnosticChanged', { command = 'redrawtabline' })
	require('termlsp').setup({ height = 5 })`

func TestNeovimHidesDoubles(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	n := startNeovim(t, home, otherSource)
	n.ex("Termlsp run gcc main.c")
	n.shows("[termlsp:3]")
	n.ex("lua Other(3, 'WARN')")
	n.shows("[linter:3 termlsp:3] #1")
	n.ex("lua Other(2, 'ERROR')")
	n.shows("[linter:2 termlsp:3] #2")
	n.ex("lua Other(3, 'ERROR', { source = 'termlsp' })") // This is a copy that some plugin has made.
	n.shows("[termlsp:3 termlsp:3] #3")
	n.ex("lua Other(3, 'ERROR')")
	n.shows("[linter:3] #4")

	n.ex("Termlsp quickfix")
	n.shows("main.c|3 col 10-14 error|")
	n.ex("cclose | 1wincmd w")
	n.keys("3Ggra")
	n.shows("1: Change `totl` to `total`")
	n.keys("q")

	n.ex("lua vim.diagnostic.enable(false, { ns_id = Linter })")
	n.shows("[linter:3 termlsp:3]")
	n.ex("lua vim.diagnostic.enable(true, { ns_id = Linter })")
	n.shows("[linter:3]")
	n.ex("lua require('termlsp').setup({ hide_doubles = false })")
	n.shows("[linter:3 termlsp:3]")
	n.ex("lua require('termlsp').setup()")
	n.shows("[linter:3]")

	n.keys("ggO\x1b") // The linter's line number is out of date now, and the server's is not.
	until(t, "moved problem", func() bool {
		n.ex("call writefile([luaeval(\"require'termlsp.problems'.all()[1].lnum\") + 1], 'line')")
		return home.Read("line") == "4\n"
	})
	n.shows("[linter:3]")
	n.ex("lua Other()")
	n.shows("[termlsp:4]")

	n.keys("u")
	n.ex("lua Other(3, 'ERROR')")
	n.shows("[linter:3] #6")
	n.ex("enew | bunload main.c")
	n.shows("[linter:3 termlsp:3]")
	n.ex("edit main.c")
	n.shows("[linter:3]")
}

func TestNeovimKeepsOtherProblemsOfTheLine(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	putPrices(t, home)
	home.Put("crash.py", "print(totl)\n")
	home.Put("~/bin/flake8", "#!/bin/sh\necho \"lint.py:1:8: F401 'os' imported but unused\"; exit 1\n")
	home.Put("lint.py", "import os, sys\n")
	n := startNeovim(t, home, otherSource)

	n.ex("edit crash.py | Termlsp run python3 crash.py")
	n.shows("[termlsp:1]")
	n.ex(`lua Other(1, 'ERROR', { col = 6, message = "name 'totl' is not defined" })`)
	n.shows("[linter:1 termlsp:1] #1")
	n.ex("lua Other(); require('termlsp').request('workspace/executeCommand', { command = 'termlsp.clear' })")
	n.shows("[] #2")

	n.whenIdle("edit lint.py | Termlsp run flake8")
	n.shows("[termlsp:1]")
	n.ex("lua Other(1, 'ERROR', { col = 11, end_col = 14, code = 'E401' })")
	n.shows("[linter:1 termlsp:1] #3")
	n.ex("lua Other(1, 'ERROR', { code = 'F401' })")
	n.shows("[linter:1] #4")
	n.ex("lua Other(1, 'ERROR', { col = 7, end_col = 9, code = 'unused' })")
	n.shows("[linter:1] #5")
	n.ex("lua Other(); require('termlsp').request('workspace/executeCommand', { command = 'termlsp.clear' })")
	n.shows("[] #6")

	n.whenIdle("edit test_prices.py | Termlsp run " + runTests + " -k test_tax")
	n.shows("[termlsp:7]")
	n.ex("lua Other(7, 'ERROR', { end_col = 50 })")
	n.shows("[linter:7 termlsp:7] #7")
	n.ex("lua Other(7, 'ERROR', { message = 'AssertionError: 19 != 20' })") // A plugin that runs tests says this.
	n.shows("[linter:7] #8")
}
