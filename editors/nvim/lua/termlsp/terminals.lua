-- The server's terminals, and the buffers that show them.
local client = require('termlsp.client')

local M = {}

---@type table<string, termlsp.Terminal>
M.known = {}

---@class termlsp.Host
---@field id? string the wrapped terminal in this buffer
---@field editor? string the server that sees all of it
---@field observed? string the id of the observed terminal that M.claim has made for it
---@field on_prompt? fun()

---@type table<integer, termlsp.Host>
local hosts = {}
---@type string?
local recent

---@param id? string
---@return integer? buf
function M.buffer(id)
  for buf, host in pairs(hosts) do
    if id and host.id == id then
      return buf
    end
  end
end

---@param buf integer
---@return string? id
function M.in_buffer(buf)
  local id = hosts[buf] and hosts[buf].id
  return M.known[id] and id or nil
end

--- Returns this buffer's terminal, or else the one that the user was last in or last ran something in.
---@return string? id
function M.current()
  local id = M.in_buffer(vim.api.nvim_get_current_buf()) or vim.b.termlsp_watching or recent
  if M.known[id] then
    return id
  end
  for _, terminal in pairs(M.known) do
    if not terminal.agent then
      return terminal.id
    end
  end
end

---@param buf integer
---@return boolean
function M.at_prompt(buf)
  local id = M.in_buffer(buf)
  return id ~= nil and M.known[id].state == 'prompt'
end

--- Calls the function that waits for a buffer's prompt, if the shell is now at one.
---@param buf? integer
local function flush(buf)
  local callback = buf and hosts[buf].on_prompt
  if buf and callback and M.at_prompt(buf) then
    hosts[buf].on_prompt = nil
    callback()
  end
end

---@param buf integer
---@param callback fun()
function M.when_at_prompt(buf, callback)
  hosts[buf] = hosts[buf] or {}
  hosts[buf].on_prompt = callback
  flush(buf)
end

---@param terminal termlsp.Terminal
function M.update(terminal)
  if terminal.kind ~= 'observed' then -- An observed terminal is only a stand-in that M.claim has made.
    M.known[terminal.id] = terminal
    flush(M.buffer(terminal.id))
  end
end

---@param terminal termlsp.Terminal
function M.closed(terminal)
  M.known[terminal.id] = nil
end

---@param command termlsp.Command
function M.command_started(command)
  local terminal = M.known[command.terminalId]
  if terminal and not terminal.agent then
    recent = terminal.id
  end
end

function M.forget()
  M.known = {}
  for _, host in pairs(hosts) do
    host.observed = nil
  end
end

---@param buf integer
function M.focused(buf)
  local id = M.in_buffer(buf)
  if id then
    recent = id
    client.notify('terminal/didFocus', { terminalId = id })
  end
end

---@param buf integer
function M.launched(buf)
  hosts[buf] = { editor = vim.env.TERMLSP_EDITOR }
end

--- Tells the server that a buffer's terminal belongs to this editor. A terminal that was opened before the server
--- started lacks the server's id in TERMLSP_EDITOR, so it is identified by its process id.
---@param buf integer
function M.claim(buf)
  local host, editor = hosts[buf], vim.env.TERMLSP_EDITOR
  if host and host.id and host.editor ~= editor and client.get() then
    host.editor = editor
    client.request('terminal/observe', { pid = vim.b[buf].terminal_job_pid }, function(observed)
      host.observed = observed.id
    end)
  end
end

--- Records the id that `termlsp shell` has printed in a buffer.
---@param buf integer
---@param id string
function M.associate(buf, id)
  if M.buffer(id) then
    return
  end
  hosts[buf] = hosts[buf] or {}
  hosts[buf].id = id
  vim.b[buf].termlsp_terminal = id
  recent = id
  M.claim(buf)
  flush(buf)
end

---@param buf integer
function M.release(buf)
  local observed = hosts[buf] and hosts[buf].observed
  hosts[buf] = nil
  if observed then
    client.request('terminal/close', { terminalId = observed })
  end
end

return M
