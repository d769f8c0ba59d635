-- :Termlsp and its completion.
local pages = require('termlsp.pages')
local termlsp = require('termlsp')
local text = require('termlsp.text')

local M = {}

---@class termlsp.Call
---@field rest string what follows the subcommand
---@field range? [integer, integer]
---@field mods string

--- For each subcommand, the parts of a call that its function in the API takes.
---@type table<string, string[]>
local subcommands = {
  ask = { 'rest', 'range' },
  browse = { 'rest' },
  closepage = { 'rest' },
  context = {},
  explain = { 'range' },
  fix = {},
  history = { 'rest' },
  open = { 'mods' },
  quickfix = {},
  restart = {},
  run = { 'rest', 'mods' },
  watch = { 'mods' },
}

local names = vim.tbl_keys(subcommands)
table.sort(names)

---@param command vim.api.keyset.create_user_command.command_args
function M.dispatch(command)
  local name, rest = command.args:match('^(%S*)%s*(.*)$')
  name = name == '' and 'open' or name
  local takes = subcommands[name]
  if not takes then
    return text.warn(('`%s` is none of %s'):format(name, table.concat(names, ', ')))
  elseif rest ~= '' and takes[1] ~= 'rest' then
    return text.warn(('`%s` takes no argument'):format(name))
  end
  ---@type termlsp.Call
  local call = {
    rest = rest,
    range = command.range > 0 and { command.line1, command.line2 } or nil,
    mods = vim.trim((command.mods:gsub('%a*silent!?', ''))),
  }
  termlsp[name](call[takes[1]], call[takes[2]])
end

---@param lead string
---@param line string up to the cursor
---@return string[]
function M.complete(lead, line)
  local name, rest = line:match('Ter%a*%s+(%S+)%s+(.*)$')
  if name == 'run' then
    return vim.fn.getcompletion(lead, rest:find('%s') and 'file' or 'shellcmd')
  elseif (name == 'browse' or name == 'closepage') and not rest:find('%s') then
    return vim.tbl_filter(function(url)
      return url:find(lead, 1, true) ~= nil -- The port is what tells them apart, so any part will do.
    end, pages.addresses(name == 'closepage'))
  end
  return vim.tbl_filter(function(candidate)
    return not name and vim.startswith(candidate, lead)
  end, names)
end

return M
