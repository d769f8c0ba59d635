-- The server's process: starting it, talking to it, and bringing it back.
local config = require('termlsp.config')
local program = require('termlsp.program')
local text = require('termlsp.text')

local M = {}

--- The handlers of the server's messages, by method. 'started' and 'stopped' are called for the process itself.
---@type table<string, fun(params: any): any>
M.handlers = {}

---@type vim.lsp.Client?
local client
---@type fun(client: vim.lsp.Client)[]
local waiting = {}
local starting = false
local restarting = false
local gave_up = false
---@type integer[]
local crashes = {}
-- A server that crashes this often is not started again, since it would only go on crashing.
local max_crashes = 3
local crash_window_ms = 60000

---@return vim.lsp.Client?
function M.get()
  return client
end

---@return boolean whether the server runs, or is starting
function M.is_up()
  return client ~= nil or starting
end

---@return boolean whether to try again
local function record_crash()
  local now = vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < crash_window_ms
  end, crashes)
  table.insert(crashes, now)
  return #crashes < max_crashes
end

---@param code integer
---@param signal integer
local function exited(code, signal)
  local was_ready = client ~= nil
  local was_restarting = restarting
  client = nil
  starting = false
  restarting = false
  if vim.v.exiting ~= vim.NIL then
    return
  end
  M.handlers.stopped()
  local how = signal ~= 0 and 'signal ' .. signal or 'exit code ' .. code
  if was_restarting then
    M.start()
  elseif was_ready and code == 0 and signal == 0 then -- The user stopped it through vim.lsp.
    gave_up = true
    waiting = {}
  elseif not was_ready or not record_crash() then
    gave_up = true
    waiting = {}
    text.warn(('the server fails (%s); see :checkhealth termlsp'):format(how))
  elseif M.start() then
    text.warn(('the server stopped (%s), and was restarted'):format(how))
  end
end

---@param path string
---@return fun(dispatchers: vim.lsp.rpc.Dispatchers): vim.lsp.rpc.PublicClient
local function launcher(path)
  return function(dispatchers)
    return vim.lsp.rpc.start(
      { path, '--stdio' },
      vim.tbl_extend('force', dispatchers, {
        on_exit = function(code, signal)
          dispatchers.on_exit(0, 0) -- With the real status, Neovim would add a message of its own.
          vim.schedule(function()
            exited(code, signal)
          end)
        end,
      })
    )
  end
end

--- Neovim's own handlers get these too, unless ours has returned something.
local shared = { ['$/progress'] = true, ['window/showDocument'] = true, ['window/showMessageRequest'] = true }

---@return table<string, lsp.Handler>
local function lsp_handlers()
  local handlers = {}
  for method, handle in pairs(M.handlers) do
    handlers[method] = function(err, params, context)
      local result = handle(params)
      if shared[method] and not result then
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
  local path = program.find()
  local settings = config.get().settings or {}
  if not path then
    waiting = {}
    text.warn(('`%s` is not installed; see :help termlsp-install'):format(config.get().program))
    return false
  end
  gave_up = false
  local id = vim.lsp.start({
    name = 'termlsp',
    cmd = launcher(path),
    root_dir = require('termlsp.workspace').root(),
    init_options = next(settings) and settings or nil,
    capabilities = { experimental = { termlsp = { checkStatus = true } } },
    handlers = lsp_handlers(),
    on_init = function(started)
      local callbacks = waiting
      client = started
      starting = false
      waiting = {}
      M.handlers.started(started)
      for _, callback in ipairs(callbacks) do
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
  if not client and not gave_up and program.find() then
    M.start()
  end
end

function M.restart()
  crashes = {}
  if client then
    restarting = true
    client:stop()
    client = nil
    starting = true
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
  local finished = false
  local cancel
  M.ready(function(ready)
    if finished then
      return
    end
    local _, id = ready:request(method, next(params) and params or vim.empty_dict(), function(err, result)
      if finished then
        return
      end
      finished = true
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
    if not finished and cancel then
      cancel()
    end
    finished = true
  end
end

return M
