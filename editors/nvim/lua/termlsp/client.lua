-- The server's process: starting it, talking to it, and bringing it back.
local config = require('termlsp.config')
local text = require('termlsp.text')

local M = {}

--- What the server's messages go to, by method. 'started' and 'stopped' tell of the process itself.
---@type table<string, fun(params: any): any>
M.handlers = {}

---@type vim.lsp.Client?
local client
---@type fun(client: vim.lsp.Client)[]
local waiting = {}
local starting, restarting, gave_up = false, false, false
---@type integer[]
local crashes = {}
local most_crashes, crash_window_ms = 3, 60000

---@return vim.lsp.Client?
function M.get()
  return client
end

---@return boolean whether the server runs, or is starting
function M.is_up()
  return client ~= nil or starting
end

---@return boolean whether to try again
local function note_crash()
  local now = vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < crash_window_ms
  end, crashes)
  table.insert(crashes, now)
  return #crashes < most_crashes
end

---@param code integer
---@param signal integer
local function exited(code, signal)
  local served, asked = client ~= nil, restarting
  client, starting, restarting = nil, false, false
  if vim.v.exiting ~= vim.NIL then
    return
  end
  M.handlers.stopped()
  local how = signal ~= 0 and 'signal ' .. signal or 'exit code ' .. code
  if asked then
    M.start()
  elseif served and code == 0 and signal == 0 then -- the user stopped it through vim.lsp
    gave_up, waiting = true, {}
  elseif not served or not note_crash() then
    gave_up, waiting = true, {}
    text.warn(('the server fails (%s); see :checkhealth termlsp'):format(how))
  elseif M.start() then
    text.warn(('the server stopped (%s), and was restarted'):format(how))
  end
end

---@param program string
---@return fun(dispatchers: vim.lsp.rpc.Dispatchers): vim.lsp.rpc.PublicClient
local function launcher(program)
  return function(dispatchers)
    return vim.lsp.rpc.start(
      { program, '--stdio' },
      vim.tbl_extend('force', dispatchers, {
        on_exit = function(code, signal)
          dispatchers.on_exit(0, 0) -- or Neovim adds a message of its own
          vim.schedule(function()
            exited(code, signal)
          end)
        end,
      })
    )
  end
end

---@return table<string, lsp.Handler>
local function lsp_handlers()
  local handlers = {}
  for method, handle in pairs(M.handlers) do
    handlers[method] = function(err, params, context)
      local result = handle(params)
      if method == '$/progress' and not result then
        return vim.lsp.handlers[method](err, params, context)
      end
      return result
    end
  end
  return handlers
end

--- Starts the server unless it runs.
---@return boolean whether it runs, or is about to
function M.start()
  if M.is_up() then
    return true
  end
  local program, settings = config.program(), config.get().settings or {}
  if not program then
    waiting = {}
    text.warn(('`%s` is not installed; see :help termlsp-install'):format(config.get().program))
    return false
  end
  gave_up = false
  local id = vim.lsp.start({
    name = 'termlsp',
    cmd = launcher(program),
    root_dir = require('termlsp.workspace').root(),
    init_options = next(settings) and settings or nil,
    capabilities = { experimental = { termlsp = vim.empty_dict() } },
    handlers = lsp_handlers(),
    on_init = function(started)
      local due = waiting
      client, starting, waiting = started, false, {}
      M.handlers.started(started)
      for _, callback in ipairs(due) do
        callback(started)
      end
    end,
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  starting = id ~= nil
  return starting
end

--- Starts the server if its binary has turned up since, and says nothing if it has not.
function M.retry()
  if not client and not gave_up and config.program() then
    M.start()
  end
end

function M.restart()
  crashes = {}
  if client then
    restarting = true
    client:stop()
    client, starting = nil, true
  else
    M.start()
  end
end

--- Calls back once the server is ready, starting it if need be.
---@param callback fun(client: vim.lsp.Client)
function M.ready(callback)
  if client then
    callback(client)
  elseif M.start() then
    table.insert(waiting, callback)
  end
end

---@param method string
---@param params table
function M.notify(method, params)
  if client then
    client:notify(method, params)
  end
end

---@param method string
---@param params table
---@param on_result? fun(result: any)
---@param on_error? fun(message: string) by default it is shown
---@return fun() cancel
function M.request(method, params, on_result, on_error)
  local over, cancel = false, nil
  M.ready(function(ready)
    if over then
      return
    end
    local _, id = ready:request(method, next(params) and params or vim.empty_dict(), function(err, result)
      if over then
        return
      end
      over = true
      if err then
        (on_error or text.warn)(err.message)
      elseif on_result then
        on_result(result)
      end
    end)
    cancel = id and function()
      ready:cancel_request(id)
    end
  end)
  return function()
    if not over and cancel then
      cancel()
    end
    over = true
  end
end

return M
