-- What the user has selected, as the program printed it and not as the window wrapped it.
local client = require('termlsp.client')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

---@class termlsp.Selection
---@field buf integer
---@field rows string[]
---@field first integer the number of the first row

---@param from integer[]
---@param to integer[]
---@param mode string
---@return termlsp.Selection
local function region(from, to, mode)
  local rows = vim.fn.getregion(from, to, { type = mode })
  return { buf = vim.api.nvim_get_current_buf(), rows = rows, first = math.min(from[2], to[2]) }
end

--- Returns the Visual selection and leaves Visual mode. Outside that mode, it returns a command's range.
---@param range? [integer, integer]
---@return termlsp.Selection?
function M.take(range)
  local mode = vim.fn.mode()
  if mode:find('^[vV\22]') then
    local selection = region(vim.fn.getpos('v'), vim.fn.getpos('.'), mode)
    vim.cmd('normal! \27')
    return selection
  elseif range and range[1] == vim.fn.line("'<") and range[2] == vim.fn.line("'>") then
    return region(vim.fn.getpos("'<"), vim.fn.getpos("'>"), vim.fn.visualmode())
  elseif range then
    return region({ 0, range[1], 1, 0 }, { 0, range[2], 1, 0 }, 'V')
  end
end

--- Returns the last part of `whole` that equals `wanted` if white space is ignored. That gives back the
--- original line ends of a selection that the window has wrapped.
---@param whole string
---@param wanted string
---@return string?
local function find_unwrapped(whole, wanted)
  local needle = text.strip_spaces(wanted)
  local haystack = text.strip_spaces(whole)
  local from_end = haystack:reverse():find(needle:reverse(), 1, true)
  if not from_end or needle == '' then
    return nil
  end
  local last = #haystack - from_end + 1
  local first = last - #needle + 1
  -- first, last and seen count only the bytes that are not white space. start is a position in whole.
  local seen = 0
  local start
  for at, word in whole:gmatch('()(%S+)') do
    if not start and seen + #word >= first then
      start = at + first - seen - 1
    end
    if start and seen + #word >= last then
      return wanted:match('^ *') .. whole:sub(start, at + last - seen - 1)
    end
    seen = seen + #word
  end
end

--- Unwraps text that the server does not have, by guessing that a full row goes on in the next.
---@param selection termlsp.Selection
---@return string
local function join_full_rows(selection)
  local window = vim.fn.getwininfo(vim.fn.bufwinid(selection.buf))[1]
  local width = window and vim.bo[selection.buf].buftype == 'terminal' and window.width - window.textoff
  local parts = {}
  for i, row in ipairs(selection.rows) do
    local whole_row = vim.fn.getbufoneline(selection.buf, selection.first + i - 1)
    local goes_on = i == #selection.rows or vim.fn.strdisplaywidth(whole_row) == width
    parts[i] = goes_on and row or row .. '\n'
  end
  return table.concat(parts)
end

---@param selection termlsp.Selection
---@param callback fun(text: string, terminal_id?: string)
function M.unwrap(selection, callback)
  local id = terminals.in_buffer(selection.buf) or vim.b[selection.buf].termlsp_watching
  local guess = join_full_rows(selection)
  if not terminals.known[id] then
    return callback(guess)
  end
  client.request('terminal/buffer', { terminalId = id, maxChars = 256 * 1024 }, function(buffer)
    callback(find_unwrapped(buffer.text, guess) or guess, id)
  end)
end

return M
