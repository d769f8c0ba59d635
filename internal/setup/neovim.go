package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/editors/nvim"
)

// neovim is what Neovim says of itself.
type neovim struct {
	IsRecent     bool
	Data, Config string
}

const describeNeovim = `lua io.stdout:write("\n", vim.fn.json_encode({ isRecent = vim.fn.has("nvim-0.11") == 1,
data = vim.fn.stdpath("data"), config = vim.fn.stdpath("config") }))`

func askNeovim(ctx context.Context, answer any, args ...string) error {
	for i, argument := range args {
		args[i] = strings.ReplaceAll(argument, "\n", " ")
	}
	output, err := ask(ctx, "nvim", slices.Concat([]string{"--headless", "-i", "NONE"}, args, []string{"-c", "qall!"})...)
	if err == nil && json.Unmarshal([]byte(lastLine(output)), answer) != nil {
		err = errors.New("nvim does not answer")
	}
	return err
}

// planNeovim copies the plugin to where Neovim finds packages, unless the user has installed it in another way.
func planNeovim(p *planner) (part Part, isThere bool) {
	if !isInstalled("nvim") {
		return part, false
	}
	var editor neovim
	if part.Lacks = askNeovim(p.ctx, &editor, "--clean", "-c", describeNeovim); part.Lacks != nil {
		return part, true
	}
	dir := filepath.Join(editor.Data, "site", "pack", "termlsp", "start", "termlsp")
	isOurs := exists(filepath.Join(dir, programFile))
	loader := block{comment: "--", program: "Neovim", body: loadPastLazy, place: atEnd}
	loaderFile := filepath.Join(editor.Config, "plugin", "termlsp.lua")
	part.NextStep = "Restart Neovim."
	switch {
	case p.Undo:
		if isOurs {
			remove := func(context.Context) (string, error) { return "", removeCopy(dir) }
			part.Steps = []Step{{Title: "remove " + Short(dir), Do: remove}}
		}
		part.putBlock(loader, loaderFile, true)
		return part, true
	case !editor.IsRecent:
		return Part{Lacks: errors.New("the plugin needs Neovim 0.11 or later")}, true
	case isOurs || !editor.hasPlugin():
		part.copyPlugin(dir, p.self)
		if exists(filepath.Join(editor.Data, "lazy", "lazy.nvim")) {
			part.putBlock(loader, loaderFile, false)
		}
	}
	part.Verify = verifyNeovim
	return part, true
}

// hasPlugin looks where the plugin managers keep theirs.
func (n neovim) hasPlugin() bool {
	inData := os.DirFS(n.Data)
	for _, dir := range []fs.FS{inData, os.DirFS(n.Config)} {
		for _, pattern := range []string{"site/pack/*/*", "pack/*/*", "lazy", "plugged"} {
			if found, _ := fs.Glob(dir, pattern+"/termlsp*"); len(found) > 0 { // Only a bad pattern fails.
				return true
			}
		}
	}
	return false
}

const loadPastLazy = `-- lazy.nvim keeps Neovim from loading its packages.
local plugin = vim.fs.joinpath(vim.fn.stdpath('data'), 'site/pack/termlsp/start/termlsp')
if not vim.g.loaded_termlsp and vim.uv.fs_stat(plugin) then
  vim.opt.runtimepath:append(plugin)
  vim.cmd.source(plugin .. '/` + programFile + `')
  vim.cmd.source(plugin .. '/plugin/termlsp.lua')
end`

// programFile is the one file that only a copy has, and so tells it from a plugin that the user has put there.
const programFile = "plugin/termlsp-setup.lua"

const programText = `-- termlsp setup has made this copy of the plugin, and will replace it whole.
local program = %s
if vim.fn.executable('termlsp') == 0 and vim.fn.executable(program) == 1 then
  vim.g.termlsp = vim.tbl_extend('keep', vim.g.termlsp or {}, { program = program })
end
`

var luaEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`)

func (p *Part) copyPlugin(dir, self string) {
	wanted := textsOf(nvim.Files)
	wanted[programFile] = fmt.Sprintf(programText, "'"+luaEscapes.Replace(self)+"'")
	if maps.Equal(wanted, textsOf(os.DirFS(dir))) {
		return
	}
	p.Steps = append(p.Steps, Step{Title: "copy the plugin to " + Short(dir), Do: func(context.Context) (string, error) {
		err := os.RemoveAll(dir)
		if err == nil { // This file comes first, so that even half a copy is known to be ours.
			err = os.MkdirAll(filepath.Join(dir, "plugin"), 0o755)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, programFile), []byte(wanted[programFile]), 0o644)
		}
		if err == nil {
			err = os.CopyFS(dir, nvim.Files)
		}
		return "", err
	}})
}

// textsOf returns the files that can be read, by their paths.
func textsOf(dir fs.FS) map[string]string {
	texts := map[string]string{}
	_ = fs.WalkDir(dir, ".", func(path string, _ fs.DirEntry, _ error) error { // The function never fails.
		if text, err := fs.ReadFile(dir, path); err == nil {
			texts[path] = string(text)
		}
		return nil
	})
	return texts
}

func removeCopy(dir string) error {
	err := os.RemoveAll(dir)
	start := filepath.Dir(dir)
	_ = os.Remove(start) // These two stay if the user has put anything else there.
	_ = os.Remove(filepath.Dir(start))
	return err
}

// verifyNeovim starts Neovim with the user's own settings.
func verifyNeovim(ctx context.Context) error {
	var hasCommand bool
	const question = `lua io.stdout:write("\n", tostring(vim.fn.exists(":Termlsp") == 2))`
	err := askNeovim(ctx, &hasCommand, "-c", question)
	if err == nil && !hasCommand {
		err = errors.New("with your settings, Neovim does not load the plugin; add it with your plugin manager")
	}
	return err
}
