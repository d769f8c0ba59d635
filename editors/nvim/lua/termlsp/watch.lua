-- A live view of an agent's terminal, in which the user can type a password.
local client = require('termlsp.client')
local shell = require('termlsp.shell')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

---@class termlsp.View
---@field buf integer
---@field channel integer
---@field held? string[] output that came before the earlier text did
---@field feeding? boolean

---@type table<string, termlsp.View>
local views = {}
--- The newest command of each agent's terminal, for the winbar. The screen shows only the line that loads it.
---@type table<string, string>
local lines = {}

--- Neovim answers a program's queries, such as for the cursor's position, but the server has done so already.
--- Most answers come during feed(), and are dropped for that reason. These patterns match those that come later.
local replies = { '\27%[[?>]?[%d;]*%$?[cnRyIO]', '\27%[%?%d*u', '\27[P%]].-\27\\', '\27%].-\a' }

---@param view termlsp.View
---@param bytes string
local function feed(view, bytes)
  view.feeding = true
  pcall(vim.api.nvim_chan_send, view.channel, bytes) -- The buffer may be closing.
  view.feeding = false
end

---@param id string
---@param keys string
local function typed(id, keys)
  if not views[id] or views[id].feeding then
    return
  end
  for _, reply in ipairs(replies) do
    keys = keys:gsub(reply, '')
  end
  if keys ~= '' then
    vim.schedule(function()
      client.request('terminal/write', { terminalId = id, data = vim.base64.encode(keys) })
    end)
  end
end

---@param id string
local function label(id)
  for _, win in ipairs(views[id] and vim.fn.win_findbuf(views[id].buf) or {}) do
    vim.wo[win][0].winbar = 'Agent: ' .. text.one_line(lines[id] or ''):sub(1, 200):gsub('%%', '%%%%') .. '%<'
  end
end

---@param command termlsp.Command
function M.started(command)
  if vim.tbl_get(terminals.known, command.terminalId, 'agent') then
    lines[command.terminalId] = command.commandLine
    label(command.terminalId)
  end
end

---@param terminal termlsp.Terminal
---@param mods? string
local function open(terminal, mods)
  local id = terminal.id
  if views[id] then
    return shell.show(views[id].buf, mods)
  end
  local buf = vim.api.nvim_create_buf(false, true)
  shell.show(buf, mods)
  local channel = vim.api.nvim_open_term(buf, {
    force_crlf = false,
    on_input = function(_, _, _, keys)
      typed(id, keys)
    end,
  })
  local view = { buf = buf, channel = channel, held = {} }
  views[id] = view
  vim.b[buf].termlsp_watching = id
  vim.bo[buf].bufhidden = 'wipe'
  pcall(vim.api.nvim_buf_set_name, buf, 'termlsp://agent/' .. id)
  label(id)
  vim.cmd('normal! G')
  vim.api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      if views[id] then
        views[id] = nil
        client.request('terminal/unsubscribe', { terminalId = id, format = 'raw' })
      end
    end,
  })
  client.request('terminal/buffer', { terminalId = id }, function(earlier)
    feed(view, earlier.text:gsub('\n', '\r\n') .. table.concat(view.held))
    view.held = nil
  end)
  client.request('terminal/subscribe', { terminalId = id, format = 'raw' })
end

---@param params { terminalId: string, data?: string, droppedBytes?: integer }
function M.received(params)
  local view = views[params.terminalId]
  if not view then
    return
  end
  local gap = params.droppedBytes and ('\r\n[%d bytes were skipped]\r\n'):format(params.droppedBytes) or ''
  local bytes = gap .. vim.base64.decode(params.data or '')
  if view.held then
    table.insert(view.held, bytes)
  else
    feed(view, bytes)
  end
end

---@param terminal termlsp.Terminal
function M.closed(terminal)
  local view = views[terminal.id]
  lines[terminal.id] = nil
  if view then
    views[terminal.id] = nil
    feed(view, '\r\n[the terminal has closed]\r\n')
  end
end

---@param mods? string
function M.pick(mods)
  client.ready(function()
    local agents = vim.tbl_filter(function(terminal)
      return terminal.agent == true
    end, vim.tbl_values(terminals.known))
    if #agents == 0 then
      return text.notify('no agent has a terminal open')
    elseif #agents == 1 then
      return open(agents[1], mods)
    end
    vim.ui.select(agents, {
      prompt = 'Watch:',
      kind = 'termlsp.terminal',
      format_item = function(terminal)
        return text.one_line(
          ('%s  %s  (%s)'):format(terminal.name, vim.fn.fnamemodify(terminal.cwd, ':~'), terminal.state)
        )
      end,
    }, function(terminal)
      if terminal then
        open(terminal, mods)
      end
    end)
  end)
end

return M
