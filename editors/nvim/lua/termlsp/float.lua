-- A read-only floating window that grows with its text.

---@class termlsp.Float
---@field buf integer
---@field win integer
local Float = {}
Float.__index = Float

-- Longer lines are hard to read.
local max_width = 90
-- These rows and columns are left for the border, and to show that the editor is still behind it.
local margin = 6

---@param title string
---@param filetype string
---@param on_close? fun() called when it is closed or left
---@return termlsp.Float
function Float.open(title, filetype, on_close)
  vim.cmd.stopinsert()
  local buf = vim.api.nvim_create_buf(false, true)
  local width = math.max(1, math.min(max_width, vim.o.columns - margin))
  local win = vim.api.nvim_open_win(buf, true, {
    relative = 'editor',
    row = 1,
    col = math.floor((vim.o.columns - width - 2) / 2),
    width = width,
    height = 1,
    style = 'minimal',
    border = (vim.o.winborder == '' or vim.o.winborder == 'none') and 'rounded' or nil, -- The footer needs one.
    title = ' ' .. title .. ' ',
  })
  local self = setmetatable({ buf = buf, win = win }, Float)
  vim.bo[buf].bufhidden = 'wipe'
  vim.bo[buf].modifiable = false
  vim.bo[buf].filetype = filetype
  local options = vim.wo[win][0]
  options.wrap = true
  options.linebreak = true
  options.smoothscroll = true
  options.foldenable = false
  options.conceallevel = 0
  if filetype == 'markdown' then
    pcall(vim.treesitter.start, buf) -- A build of Neovim may lack the parser.
  end
  local function close()
    self:close()
  end
  for _, key in ipairs({ 'q', '<Esc>', '<C-c>' }) do
    self:map(key, close)
  end
  vim.api.nvim_create_autocmd('WinLeave', { buffer = buf, callback = vim.schedule_wrap(close) })
  if on_close then
    vim.api.nvim_create_autocmd('BufWipeout', { buffer = buf, callback = vim.schedule_wrap(on_close) })
  end
  return self
end

---@param key string
---@param action fun()
function Float:map(key, action)
  vim.keymap.set('n', key, action, { buffer = self.buf, nowait = true })
end

---@return boolean
function Float:is_open()
  return vim.api.nvim_win_is_valid(self.win) and vim.api.nvim_buf_is_valid(self.buf)
end

---@param content string
---@param footer string
function Float:show(content, footer)
  if not self:is_open() then
    return
  end
  vim.bo[self.buf].modifiable = true
  vim.api.nvim_buf_set_lines(self.buf, 0, -1, false, vim.split(content, '\n'))
  vim.bo[self.buf].modifiable = false
  local needed = vim.api.nvim_win_text_height(self.win, {}).all
  local room = math.max(1, vim.o.lines - margin)
  if needed > room then
    footer = ('scroll for %d more rows · %s'):format(needed - room, footer)
  end
  vim.api.nvim_win_set_config(
    self.win,
    { height = math.min(needed, room), footer = ' ' .. footer .. ' ', footer_pos = 'right' }
  )
end

function Float:close()
  if self:is_open() then
    pcall(vim.api.nvim_win_close, self.win, true) -- This fails while the command-line window is open.
  end
end

return Float
