-- Joins the server's messages and Neovim's events to the modules that act on them.
local anchors = require('termlsp.anchors')
local assist = require('termlsp.assist')
local checks = require('termlsp.checks')
local client = require('termlsp.client')
local config = require('termlsp.config')
local confirm = require('termlsp.confirm')
local marks = require('termlsp.marks')
local pages = require('termlsp.pages')
local problems = require('termlsp.problems')
local providers = require('termlsp.providers')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')
local watch = require('termlsp.watch')
local workspace = require('termlsp.workspace')

local M = {}

---@param event string
---@param data? table
local function emit(event, data)
  vim.api.nvim_exec_autocmds('User', { pattern = 'Termlsp' .. event, data = data, modeline = false })
end

--- Returns a handler that tells the plugin's own modules, and then the user's autocommands.
---@param event string
---@param ... fun(params: any)
---@return fun(params: any)
local function relay(event, ...)
  local listeners = { ... }
  return function(params)
    for _, listener in ipairs(listeners) do
      listener(params)
    end
    emit(event, params)
  end
end

client.handlers = {
  ['terminal/didOpen'] = relay('TerminalOpen', terminals.update),
  ['terminal/didChange'] = relay('TerminalChange', terminals.update),
  ['terminal/didClose'] = relay('TerminalClose', terminals.closed, watch.closed),
  ['terminal/didStartCommand'] = relay('CommandStart', terminals.command_started, watch.started),
  ['terminal/didExecuteCommand'] = relay('CommandEnd', marks.finished),
  ['quickFix/didFind'] = relay('Fixes'),
  ['check/didChange'] = relay('Check', checks.changed),
  ['page/didChange'] = relay('Pages', pages.changed),
  ['textDocument/publishDiagnostics'] = problems.published,
  ['window/showDocument'] = checks.leave_terminal,
  ['window/showMessageRequest'] = function()
    vim.cmd.redraw() -- The question is about a patch that has only just been opened.
  end,
  ['terminal/didWriteData'] = watch.received,
  ['quickFix/resolve'] = providers.resolve,
  ['command/confirm'] = confirm.ask,
  ['$/cancelRequest'] = confirm.withdrawn,
  ['$/progress'] = assist.progress,
  ['window/showMessage'] = function(params)
    text.notify(params.message, params.type <= 2 and vim.log.levels.WARN or nil)
  end,
  ---@param started vim.lsp.Client
  started = function(started)
    vim.env.TERMLSP_EDITOR = vim.tbl_get(started, 'server_info', 'editorId')
    for _, buf in ipairs(vim.api.nvim_list_bufs()) do
      workspace.attach(started, buf)
      terminals.claim(buf)
    end
    providers.announce()
    emit('Ready')
  end,
  stopped = function()
    vim.tbl_map(watch.closed, terminals.known)
    terminals.forget()
    problems.forget()
    if #pages.list() > 0 then
      client.handlers['page/didChange']({ pages = {} })
    end
    checks.changed(nil)
    assist.interrupted()
    confirm.refuse_all()
  end,
}

local group = vim.api.nvim_create_augroup('termlsp', {})

---@param events string|string[]
---@param callback fun(event: vim.api.keyset.create_autocmd.callback_args)
local function on(events, callback)
  vim.api.nvim_create_autocmd(events, {
    group = group,
    callback = function(event)
      callback(event) -- Its result is dropped, since a true one would delete the autocommand.
    end,
  })
end

on({ 'BufReadPost', 'BufNewFile', 'BufWritePost' }, function(event)
  local running = client.get()
  if running then
    workspace.attach(running, event.buf)
  elseif config.get().autostart then
    client.retry()
  end
end)
on('BufReadPost', function(event)
  anchors.place(event.buf, vim.diagnostic.get(event.buf))
  problems.restore_soon(event.buf)
end)
on('BufUnload', function(event)
  problems.restore_soon(event.buf)
end)
on('DiagnosticChanged', function(event)
  anchors.place(event.buf, vim.tbl_get(event, 'data', 'diagnostics') or {})
  problems.refresh_soon(event.buf)
end)
-- No event tells that a namespace has been enabled or disabled, but Neovim then asks every handler to hide it.
vim.diagnostic.handlers['termlsp/doubles'] = {
  hide = function(_, buf)
    problems.refresh_soon(buf)
  end,
}
on('DirChanged', function()
  local running = client.get()
  if running then
    workspace.add(running, workspace.root())
  end
end)
on('TermOpen', function(event)
  terminals.launched(event.buf)
end)
on('TermRequest', function(event)
  local id = event.data.sequence:match('^\27%]633;P;TermlspWrapped=([%w_-]+)')
  if id and vim.b[event.buf].terminal_job_pid then -- The view of an agent's terminal has no job, and is skipped.
    terminals.associate(event.buf, id)
    marks.follow(event.buf)
  elseif event.data.sequence:find('^\27%]133;C') then
    marks.started(event.buf, event.data.cursor)
  end
end)
on({ 'TermClose', 'BufWipeout' }, function(event)
  terminals.release(event.buf)
end)
on({ 'BufEnter', 'TermEnter' }, function(event)
  terminals.focused(event.buf)
end)
on('BufWinEnter', function(event)
  marks.add_sign_column(event.buf)
end)
on('ColorScheme', marks.define_highlights)
marks.define_highlights()

function M.autostart()
  if config.get().autostart and vim.v.exiting == vim.NIL then
    client.start()
  end
end

return M
