-- Which of the server's problems another source already shows.
local anchors = require('termlsp.anchors')
local text = require('termlsp.text')

local M = {}

-- A shorter message, such as "failed", may be part of another by chance.
local min_message_bytes = 10

---@param message string
---@param other string
---@return boolean whether the message holds the other's first line
local function quotes(message, other)
  local headline = text.strip_spaces(other:match('[^\n]*'))
  return #headline >= min_message_bytes and text.strip_spaces(message):find(headline, 1, true) ~= nil
end

---@param ours lsp.Diagnostic
---@param theirs vim.Diagnostic
---@return boolean
local function same_words(ours, theirs)
  return quotes(ours.message, theirs.message) or quotes(theirs.message, ours.message)
end

---@param ours lsp.Diagnostic
---@param theirs vim.Diagnostic
---@return boolean
local function same_rule(ours, theirs)
  return ours.code ~= nil and tostring(ours.code) == tostring(theirs.code)
end

---@param ours lsp.Diagnostic
---@param theirs vim.Diagnostic
---@return boolean
local function same_columns(ours, theirs)
  local their_end = theirs.end_lnum > theirs.lnum and math.huge or math.max(theirs.end_col, theirs.col + 1)
  return ours.range.start.character < their_end and theirs.col < ours.range['end'].character
end

--- Compares two diagnostics of one line.
---@param ours lsp.Diagnostic
---@param theirs vim.Diagnostic
---@return boolean
local function same_problem(ours, theirs)
  local kind = vim.tbl_get(ours, 'data', 'kind')
  if theirs.severity > ours.severity or kind == 'runtime' then -- A greater number is a milder severity.
    return false
  elseif kind == 'compile' then -- Two compilers agree on neither the words nor the column of one error.
    return true
  elseif kind == 'lint' then
    return same_rule(ours, theirs) or same_columns(ours, theirs) or same_words(ours, theirs)
  end
  return same_words(ours, theirs) -- A plugin that runs tests shows the runner's own message.
end

--- Returns what the other sources show in a buffer, by row.
---@param buf integer
---@return table<integer, vim.Diagnostic[]>
local function others_by_row(buf)
  local rows = {}
  for _, diagnostic in ipairs(vim.diagnostic.get(buf)) do
    -- The source also tells a copy of ours in another namespace, which would come and go with its original for ever.
    local counts = diagnostic.source ~= 'termlsp'
      and vim.diagnostic.is_enabled({ bufnr = buf, ns_id = diagnostic.namespace })
    local row = counts and anchors.row(buf, diagnostic)
    if row then
      rows[row] = rows[row] or {}
      table.insert(rows[row], diagnostic)
    end
  end
  return rows
end

--- Returns the problems that no other source shows in a loaded buffer.
---@param buf integer
---@param problems lsp.Diagnostic[]
---@return lsp.Diagnostic[]
function M.without(buf, problems)
  local others = others_by_row(buf)
  return vim.tbl_filter(function(ours)
    return not vim.iter(others[ours.range.start.line] or {}):any(function(theirs)
      return same_problem(ours, theirs)
    end)
  end, problems)
end

return M
