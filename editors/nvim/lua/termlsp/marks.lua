-- Each command's status and duration, beside its line in a terminal buffer.
--
-- The terminal says where a command began, and the server how it ended. A terminal redraws rows
-- under their extmarks, so a mark shows only while its row still reads as the command.
local config = require('termlsp.config')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

local namespace = vim.api.nvim_create_namespace('termlsp.marks')
-- Each refresh checks every mark, so a buffer keeps only its newest ones.
local max_marks = 200
-- A burst of output leads to one refresh in this time.
local redraw_ms = 30
-- The server may report a command before the terminal has drawn it. Its row is looked for this long.
local placement_timeout_ms = 3000
-- After a change of width, a mark looks for its text this many rows up and down, and for this long.
local reflow_rows = 100
local reflow_ms = 1000

---@class termlsp.Result
---@field id string
---@field line string the command's last line, without white space
---@field sign string
---@field highlight string
---@field label string
---@field expires integer when to stop looking for its row

---@class termlsp.Mark
---@field extmark integer
---@field result? termlsp.Result
---@field shown? boolean
---@field row_text? string its row without white space, as it was when the mark first showed

---@class termlsp.Marked
---@field marks termlsp.Mark[] from the top down
---@field unplaced termlsp.Result[]
---@field scheduled? boolean a refresh is on its way
---@field width? integer
---@field reflows_until? integer

---@type table<integer, termlsp.Marked>
local buffers = {}

function M.define_highlights()
  local links = {
    TermlspSuccess = 'DiagnosticOk',
    TermlspFailure = 'DiagnosticError',
    TermlspUnknown = 'Comment',
    TermlspDuration = 'Comment',
    TermlspOffer = 'Comment',
  }
  for name, link in pairs(links) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

---@param buf integer
---@param mark termlsp.Mark
---@return integer
local function row_of(buf, mark)
  return vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark.extmark, {})[1] or 0
end

---@param buf integer
---@param row integer
---@return string
local function text_at(buf, row)
  return text.strip_spaces(vim.fn.getbufoneline(buf, row + 1))
end

--- Checks that a mark's row shows a command. It holds the prompt and the line, or the end of a wrapped line.
---@param buf integer
---@param mark termlsp.Mark
---@param result termlsp.Result
---@return boolean
local function row_matches(buf, mark, result)
  local shown = text_at(buf, row_of(buf, mark))
  return shown ~= '' and (shown:find(result.line, 1, true) ~= nil or vim.endswith(result.line, shown))
end

---@param buf integer
---@param mark termlsp.Mark
local function draw(buf, mark)
  local result = mark.result
  if not result or row_matches(buf, mark, result) == (mark.shown or false) then
    return
  end
  mark.shown = not mark.shown
  local options = { id = mark.extmark }
  if mark.shown then
    mark.row_text = mark.row_text or text_at(buf, row_of(buf, mark))
    options.sign_text = result.sign
    options.sign_hl_group = result.highlight
    options.virt_text = { { result.label, result.sign == '✗' and result.highlight or 'TermlspDuration' } }
    options.virt_text_pos = 'eol_right_align'
  end
  local row = math.min(row_of(buf, mark), vim.api.nvim_buf_line_count(buf) - 1)
  vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, options)
end

--- Moves each mark to the row that has its text, after a new width has wrapped the screen differently.
--- It goes from the last mark up, so that they stay in order.
---@param buf integer
local function follow_reflow(buf)
  local marks = buffers[buf].marks
  local below = vim.api.nvim_buf_line_count(buf)
  for i = #marks, 1, -1 do
    local mark = marks[i]
    local old_row = row_of(buf, mark)
    local top = mark.row_text and math.max(0, old_row - reflow_rows) or below -- A mark that never showed stays.
    for row = math.min(below - 1, old_row + reflow_rows), top, -1 do
      if text_at(buf, row) == mark.row_text then
        vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, { id = mark.extmark })
        mark.shown = false
        below = row
        break
      end
    end
  end
end

---@param buf integer
local function refresh(buf)
  local state = buffers[buf]
  local width = vim.fn.winwidth(vim.fn.bufwinid(buf))
  if state.width and state.width ~= width then
    state.reflows_until = vim.uv.now() + reflow_ms -- The terminal redraws first, and then the shell does.
  end
  state.width = width
  if vim.uv.now() < (state.reflows_until or 0) then
    follow_reflow(buf)
  end
  state.unplaced = vim.tbl_filter(function(result)
    for _, mark in ipairs(state.marks) do
      if not mark.result and row_matches(buf, mark, result) then
        mark.result = result
        return false
      end
    end
    return vim.uv.now() < result.expires
  end, state.unplaced)
  for _, mark in ipairs(state.marks) do
    draw(buf, mark)
  end
end

---@param buf integer
local function refresh_soon(buf)
  local state = buffers[buf]
  if state and not state.scheduled then
    state.scheduled = true
    vim.defer_fn(function()
      state.scheduled = false
      if buffers[buf] and vim.api.nvim_buf_is_loaded(buf) then
        refresh(buf)
      end
    end, redraw_ms)
  end
end

--- Neovim fits a terminal to its windows when one opens or closes, but not for a new sign column.
--- So this opens a hidden window and closes it.
---@param buf integer
local function resize_terminal(buf)
  local unseen = { relative = 'editor', row = 0, col = 0, width = 1, height = 1, hide = true, noautocmd = true }
  vim.api.nvim_win_close(vim.api.nvim_open_win(buf, false, unseen), true)
end

--- Gives a terminal's windows a sign column, which they lack by default.
---@param buf integer
function M.add_sign_column(buf)
  for _, win in ipairs(buffers[buf] and vim.fn.win_findbuf(buf) or {}) do
    if vim.wo[win].signcolumn ~= 'yes:1' then
      vim.wo[win][0].signcolumn = 'yes:1'
      pcall(resize_terminal, buf) -- This fails while the command-line window is open.
    end
  end
end

---@param buf integer
function M.follow(buf)
  if buffers[buf] or not config.get().marks then
    return
  end
  buffers[buf] = { marks = {}, unplaced = {} }
  M.add_sign_column(buf)
  vim.api.nvim_buf_attach(buf, false, {
    on_lines = function()
      refresh_soon(buf)
    end,
    on_detach = function()
      buffers[buf] = nil
    end,
  })
end

---@param buf integer
---@param cursor [integer, integer] where the output starts, with rows counted from 1
function M.started(buf, cursor)
  local state = buffers[buf]
  -- Extmarks count rows from 0. If the output starts at a row's start, the command is on the row above.
  local row = cursor[1] - (cursor[2] == 0 and 2 or 1)
  if not state or row < 0 or row >= vim.api.nvim_buf_line_count(buf) then
    return
  end
  local marks = state.marks
  while #marks > 0 and row_of(buf, marks[#marks]) >= row do -- The screen has been cleared since that mark.
    vim.api.nvim_buf_del_extmark(buf, namespace, table.remove(marks).extmark)
  end
  if #marks >= max_marks then
    vim.api.nvim_buf_del_extmark(buf, namespace, table.remove(marks, 1).extmark)
  end
  table.insert(marks, { extmark = vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, {}) })
  refresh_soon(buf)
end

---@param command termlsp.Command
function M.finished(command)
  local buf = terminals.buffer(command.terminalId)
  local state = buffers[buf]
  if not buf or not state or command.parentId then
    return
  end
  for _, mark in ipairs(state.marks) do
    if mark.result and mark.result.id == command.id then -- A restarted server reports old commands again.
      return
    end
  end
  local sign, highlight = text.status(command)
  table.insert(state.unplaced, {
    id = command.id,
    line = text.strip_spaces(vim.trim(command.commandLine):match('[^\n]*$')),
    sign = sign,
    highlight = highlight,
    label = (sign == '✗' and ('exit %d · '):format(command.exitCode) or '') .. text.duration(command.durationMs),
    expires = vim.uv.now() + placement_timeout_ms,
  })
  refresh_soon(buf)
end

return M
