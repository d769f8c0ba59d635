-- The report of :checkhealth termlsp.
local client = require('termlsp.client')
local config = require('termlsp.config')
local terminals = require('termlsp.terminals')

local M = {}

---@param program string
---@param argument string
---@return boolean passed
---@return string output
local function run(program, argument)
  local started, process = pcall(vim.system, { program, argument }, { text = true })
  if not started then
    return false, tostring(process)
  end
  local result = process:wait(30000)
  return result.code == 0, vim.trim((result.stdout or '') .. (result.stderr or ''))
end

---@param program string
local function check_server(program)
  local works, version = run(program, '--version')
  if not works then
    return vim.health.error(('%s does not run: %s'):format(program, version))
  end
  vim.health.ok(('%s, at %s'):format(version, program))
  local running = client.get()
  if not running then
    vim.health.warn('The server is not running', 'Start it with :Termlsp restart')
  elseif vim.tbl_get(running.server_capabilities, 'experimental', 'termlsp', 'version') ~= 1 then
    vim.health.error('The server speaks another version of the protocol', 'Install both from one clone')
  else
    vim.health.ok(('The server is running; linked terminals: %d'):format(vim.tbl_count(terminals.known)))
    for _, folder in ipairs(running.workspace_folders or {}) do
      vim.health.info('Workspace: ' .. folder.name)
    end
  end
  local state = vim.env.XDG_STATE_HOME or '~/.local/state'
  vim.health.info(('Logs: %s/termlsp/termlsp.log and %s'):format(state, vim.lsp.log.get_filename()))

  vim.health.start('termlsp doctor')
  local passed, report = run(program, 'doctor')
  vim.health[passed and 'info' or 'warn'](report)
end

function M.check()
  vim.health.start('termlsp')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  for _, key in ipairs(config.unknown()) do
    vim.health.warn(('`%s` is not an option'):format(key), 'See :help termlsp-options')
  end
  local program = require('termlsp.program').find()
  if program then
    check_server(program)
  else
    vim.health.error(('`%s` is not installed'):format(config.get().program), {
      'In a clone, run `go install ./cmd/termlsp`',
      'Or give its path in the option `program`',
    })
  end
end

return M
