-- The way from an error to a passing run: the newest check's status, and the files that the server shows.
local client = require('termlsp.client')

local M = {}

---@type termlsp.Check?
local newest

---@param check? termlsp.Check
function M.changed(check)
  newest = check
  vim.cmd('redrawstatus!')
  if check and check.state ~= 'running' and vim.fn.getcmdwintype() == '' then
    vim.cmd('silent! checktime') -- A linter may have fixed a file.
  end
end

---@return string
function M.status()
  return newest and newest.text or ''
end

function M.rerun()
  client.request('workspace/executeCommand', { command = 'termlsp.rerun' })
end

---@param win integer
---@return boolean
local function shows_file(win)
  return vim.bo[vim.api.nvim_win_get_buf(win)].buftype == '' and vim.api.nvim_win_get_config(win).relative == ''
end

--- Neovim would put the file in the place of the terminal whose fix key has asked for it.
---@param params lsp.ShowDocumentParams
function M.leave_terminal(params)
  if not params.takeFocus or vim.bo.buftype ~= 'terminal' then
    return
  end
  local wins = vim.api.nvim_tabpage_list_wins(0)
  table.insert(wins, 1, vim.fn.win_getid(vim.fn.winnr('#')))
  local win = vim.iter(wins):find(shows_file)
  vim.cmd.stopinsert()
  if win then
    vim.api.nvim_set_current_win(win)
  else
    vim.cmd('topleft new')
  end
end

return M
