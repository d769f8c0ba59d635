-- The public API. `:help termlsp-api` describes it.
require('termlsp.session')

local assist = require('termlsp.assist')
local checks = require('termlsp.checks')
local client = require('termlsp.client')
local config = require('termlsp.config')
local lists = require('termlsp.lists')
local pages = require('termlsp.pages')
local problems = require('termlsp.problems')
local selection = require('termlsp.selection')
local shell = require('termlsp.shell')

local M = {
  open = shell.open,
  fix = require('termlsp.fixes').pick,
  history = lists.history,
  quickfix = lists.quickfix,
  context = lists.context,
  watch = require('termlsp.watch').pick,
  browse = pages.watch,
  closepage = pages.close,
  pages = pages.list,
  status = checks.status,
  restart = client.restart,
  request = client.request,
  register_fix_provider = require('termlsp.providers').register,
}

--- Sets the options. Calling it is optional. A running server is restarted if its program or settings change.
---@param options? termlsp.Options
function M.setup(options)
  vim.validate('options', options, 'table', true)
  local before = config.get()
  config.given = options or {}
  local now = config.get()
  if client.is_up() and (now.program ~= before.program or not vim.deep_equal(now.settings, before.settings)) then
    client.ready(client.restart)
  end
  vim.tbl_map(problems.refresh_soon, vim.api.nvim_list_bufs())
end

---@param line? string without one, the last build, test or linter runs again
---@param mods? string
function M.run(line, mods)
  if line and line ~= '' then
    shell.type(line, true, mods)
  else
    checks.rerun()
  end
end

--- Explains the Visual selection, else some lines, else the last command.
---@param range? [integer, integer]
function M.explain(range)
  assist.explain(selection.take(range))
end

---@param question? string
---@param range? [integer, integer]
function M.ask(question, range)
  assist.ask(question, selection.take(range))
end

return M
