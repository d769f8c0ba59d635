-- Neovim's plugin managers take the repository's root for the plugin, which is in editors/nvim.
local root = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
local plugin = root .. '/editors/nvim'
vim.opt.runtimepath:append(plugin)
dofile(plugin .. '/plugin/termlsp.lua')
