-- The plugin's options, from vim.g.termlsp and setup().
local M = {}

---@class termlsp.Options
---@field program? string the binary: a name on PATH or in Go's directories, or a path
---@field shell? string what new terminals run; by default $SHELL
---@field autostart? boolean false waits for the first :Termlsp
---@field marks? boolean whether terminals show each command's status and duration
---@field hide_doubles? boolean whether a problem is hidden while another source shows it
---@field offer_pages? boolean whether to offer to watch a local address that a command prints
---@field height? integer the rows of a new terminal window
---@field settings? table the server's settings

---@type termlsp.Options
local defaults = {
  program = 'termlsp',
  autostart = true,
  marks = true,
  hide_doubles = true,
  offer_pages = true,
  height = 14,
  settings = {},
}

---@type termlsp.Options
M.given = {}

---@return termlsp.Options
function M.get()
  return vim.tbl_extend('force', defaults, vim.g.termlsp or {}, M.given)
end

--- Lists the given options that the plugin does not have.
---@return string[]
function M.unknown()
  return vim.tbl_filter(function(key)
    return defaults[key] == nil and key ~= 'shell'
  end, vim.tbl_keys(M.get()))
end

return M
