-- Opening terminal windows, and typing the user's own lines into them.
local client = require('termlsp.client')
local config = require('termlsp.config')
local program = require('termlsp.program')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

--- Goes to a buffer's window, or opens one.
---@param buf integer
---@param mods? string such as 'vertical'; by default the window is at the bottom
function M.show(buf, mods)
  local win = vim.fn.bufwinid(buf)
  if win ~= -1 then
    return vim.api.nvim_set_current_win(win)
  end
  if mods and mods ~= '' then
    vim.cmd(mods .. ' split')
  else
    vim.cmd(('botright %dsplit | setlocal winfixheight'):format(config.get().height))
  end
  vim.api.nvim_win_set_buf(0, buf)
end

---@param mods? string
---@return integer buf
local function spawn(mods)
  local options = config.get()
  local buf = vim.api.nvim_create_buf(true, false)
  local command = { program.find() or options.program, 'shell' }
  if options.shell then
    vim.list_extend(command, { '--shell', options.shell })
  end
  M.show(buf, mods)
  vim.fn.jobstart(command, { term = true })
  require('termlsp.marks').follow(buf)
  vim.api.nvim_create_autocmd('TermClose', {
    buffer = buf,
    callback = function() -- :terminal does the same for a plain shell.
      if vim.v.event.status == 0 then
        vim.api.nvim_buf_delete(buf, { force = true })
      end
    end,
  })
  return buf
end

---@param mods? string
function M.open(mods)
  client.ready(function()
    spawn(mods)
    vim.cmd.startinsert()
  end)
end

---@return integer? buf
local function idle_buffer()
  local bufs = vim.api.nvim_list_bufs()
  table.insert(bufs, 1, terminals.buffer(terminals.current()) or vim.api.nvim_get_current_buf())
  return vim.iter(bufs):find(terminals.at_prompt)
end

--- Ctrl-E and Ctrl-U go first, so that the line is not joined to a half-typed one.
local clear_line = '\5\21'
--- A shell without integration never reports a prompt, so the user is warned after this long.
local prompt_timeout_ms = 10000

--- Types at a prompt in this Neovim, in a new terminal if all are busy.
---@param line string
---@param execute boolean true runs it and leaves the cursor where it is
---@param mods? string
function M.type(line, execute, mods)
  if line:find('%c') then
    return text.warn('a line with tabs, line ends or control characters cannot be typed')
  end
  client.ready(function()
    local origin = vim.api.nvim_get_current_win()
    local buf = idle_buffer() or spawn(mods)
    M.show(buf, mods)
    vim.cmd('normal! G') -- A window follows the output only while its cursor is on the last line.
    local typed = false
    vim.defer_fn(function()
      if not typed and vim.api.nvim_buf_is_valid(buf) then
        text.warn('the line waits for a prompt; see :checkhealth termlsp')
      end
    end, prompt_timeout_ms)
    terminals.when_at_prompt(buf, function()
      typed = true
      vim.fn.chansend(vim.bo[buf].channel, clear_line .. line .. (execute and '\r' or ''))
    end)
    if execute then
      vim.api.nvim_set_current_win(origin)
    else
      vim.cmd.startinsert()
    end
  end)
end

---@param callback fun(id: string)
function M.with_current(callback)
  client.ready(function()
    local id = terminals.current()
    if id then
      callback(id)
    else
      text.notify('no terminal is linked; try :Termlsp open')
    end
  end)
end

--- Calls back with the current terminal's last finished command.
---@param callback fun(command: termlsp.Command)
function M.last_command(callback)
  M.with_current(function(id)
    client.request('terminal/lastCommand', { terminalId = id }, function(command)
      if command then
        callback(command)
      else
        text.notify('no command has finished in the terminal yet')
      end
    end)
  end)
end

return M
