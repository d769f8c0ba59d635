-- An init file may require the plugin before Neovim has run plugin/termlsp.lua, which says where the rest is.
local root = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h')
dofile(root .. '/plugin/termlsp.lua')
return dofile(vim.api.nvim_get_runtime_file('lua/termlsp/init.lua', false)[1])
