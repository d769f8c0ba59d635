-- The server's diagnostics. All of them are kept here, and Neovim gets those that are not doubles.
local client = require('termlsp.client')
local config = require('termlsp.config')
local doubles = require('termlsp.doubles')

local M = {}

local method = 'textDocument/publishDiagnostics'
-- After an edit, another server may report its moved lines before ours has. Ours is given this long to catch up.
local catch_up_ms = 300

---@class termlsp.File
---@field uri string
---@field problems lsp.Diagnostic[]
---@field changedtick? integer its buffer's, when the problems came
---@field shown? lsp.Diagnostic[] those that Neovim is known to have

--- The files that have problems, by path.
---@type table<string, termlsp.File>
local files = {}
--- The buffers for which a refresh is on its way.
---@type table<integer, true>
local scheduled = {}
---@type integer?
local namespace

---@param file termlsp.File
---@param buf? integer
local function show(file, buf)
  local running = client.get()
  local shown = file.problems
  if buf and vim.api.nvim_buf_is_loaded(buf) and config.get().hide_doubles then
    shown = doubles.without(buf, shown)
  end
  -- Setting them calls for another refresh, which ends here.
  if not running or vim.deep_equal(shown, file.shown) then
    return
  end
  file.shown = shown
  namespace = vim.lsp.diagnostic.get_namespace(running.id)
  vim.lsp.handlers[method](nil, { uri = file.uri, diagnostics = shown }, { method = method, client_id = running.id })
end

---@param params lsp.PublishDiagnosticsParams
function M.published(params)
  local path = vim.uri_to_fname(params.uri)
  local file = { uri = params.uri, problems = params.diagnostics }
  if #file.problems == 0 then
    files[path] = nil
    show(file)
  else
    local buf = vim.fn.bufadd(path)
    file.changedtick = vim.api.nvim_buf_get_changedtick(buf)
    files[path] = file
    show(file, buf)
  end
end

---@param buf integer
---@return termlsp.File?
local function file_in(buf)
  return vim.api.nvim_buf_is_valid(buf) and files[vim.api.nvim_buf_get_name(buf)] or nil
end

--- Looks for a buffer's doubles again, once whoever is changing its diagnostics has finished.
---@param buf integer
function M.refresh_soon(buf)
  local file = file_in(buf)
  if scheduled[buf] or not file then
    return
  end
  local function refresh()
    scheduled[buf] = nil
    local newest = file_in(buf)
    if newest then
      show(newest, buf)
    end
  end
  scheduled[buf] = true
  if file.changedtick == vim.api.nvim_buf_get_changedtick(buf) then
    vim.schedule(refresh)
  else
    vim.defer_fn(refresh, catch_up_ms)
  end
end

--- Sets a buffer's diagnostics again. Neovim drops them when it unloads the buffer, and the server does not know that.
---@param buf integer
function M.restore_soon(buf)
  local file = file_in(buf)
  if file then
    file.shown = nil
    M.refresh_soon(buf)
  end
end

--- Drops what a server that has stopped had published. Neovim does that only in the buffers that were attached.
function M.forget()
  files = {}
  if namespace then
    vim.diagnostic.reset(namespace)
  end
end

--- Lists every problem, hidden or not. Neovim and the server have agreed to count columns in bytes.
---@return vim.Diagnostic[]
function M.all()
  local all = {}
  for path, file in vim.spairs(files) do
    local buf = vim.fn.bufadd(path)
    for _, problem in ipairs(file.problems) do
      table.insert(all, {
        bufnr = buf,
        lnum = problem.range.start.line,
        col = problem.range.start.character,
        end_lnum = problem.range['end'].line,
        end_col = problem.range['end'].character,
        severity = problem.severity,
        message = problem.message,
        source = problem.source,
        code = problem.code,
      })
    end
  end
  return all
end

return M
