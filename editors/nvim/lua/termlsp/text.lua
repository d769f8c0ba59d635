-- Messages to the user, and the formatting of text for them.
local M = {}

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('termlsp: ' .. message:gsub('^termlsp: ', ''), level or vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  M.notify(message, vim.log.levels.WARN)
end

--- Drops all white space, so that texts compare equal however they were wrapped.
---@param text string
---@return string
function M.strip_spaces(text)
  return (text:gsub('%s+', ''))
end

---@param text string
---@return string
function M.one_line(text)
  return vim.fn.strtrans((text:gsub('%s*\n%s*', ' ↵ ')))
end

---@param text string
---@param cells integer
---@return string
function M.shorten(text, cells)
  if vim.fn.strdisplaywidth(text) <= cells then
    return text
  end
  local kept = vim.fn.strcharpart(text, 0, cells)
  while kept ~= '' and vim.fn.strdisplaywidth(kept .. '…') > cells do
    kept = vim.fn.slice(kept, 0, -1)
  end
  return kept .. '…'
end

---@param ms number
---@return string
function M.duration(ms)
  if ms < 1000 then
    return ('%dms'):format(ms)
  elseif ms < 60000 then
    return ('%.1fs'):format(ms / 1000)
  end
  return ('%dm%02ds'):format(ms / 60000, ms / 1000 % 60)
end

---@param command termlsp.Command
---@return string sign
---@return string highlight
function M.status(command)
  if command.exitCode == nil then
    return '?', 'TermlspUnknown'
  elseif command.exitCode == 0 then
    return '✓', 'TermlspSuccess'
  end
  return '✗', 'TermlspFailure'
end

return M
