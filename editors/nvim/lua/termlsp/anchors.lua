-- Where other sources' diagnostics stand now.
--
-- A diagnostic keeps the line number that it was set with, while its sign moves with the text. A linter that runs on
-- save leaves it so for long. So each such line gets an extmark, whose id is the line's number at that time.
local M = {}

---@param source integer a namespace of diagnostics
---@return integer
local function namespace_for(source)
  return vim.api.nvim_create_namespace('termlsp.anchors.' .. source)
end

--- Follows the lines of some diagnostics, in place of the earlier ones of their namespaces.
---@param buf integer
---@param diagnostics vim.Diagnostic[]
function M.place(buf, diagnostics)
  if not vim.api.nvim_buf_is_loaded(buf) then
    return
  end
  local line_count = vim.api.nvim_buf_line_count(buf)
  ---@type table<integer, integer>
  local namespaces = {}
  for _, diagnostic in ipairs(diagnostics) do
    local source = diagnostic.namespace
    if source and not namespaces[source] then
      namespaces[source] = namespace_for(source)
      vim.api.nvim_buf_clear_namespace(buf, namespaces[source], 0, -1)
    end
    local row = diagnostic.lnum
    if source and row >= 0 and row < line_count then
      vim.api.nvim_buf_set_extmark(buf, namespaces[source], row, 0, { id = row + 1, invalidate = true })
    end
  end
end

---@param buf integer
---@param diagnostic vim.Diagnostic
---@return integer? row counted from 0, or nil if the line has been deleted
function M.row(buf, diagnostic)
  local namespace = namespace_for(diagnostic.namespace)
  local mark = vim.api.nvim_buf_get_extmark_by_id(buf, namespace, diagnostic.lnum + 1, { details = true })
  if mark[3] and mark[3].invalid then
    return nil
  end
  return mark[1] or diagnostic.lnum
end

return M
