-- Finding the binary.
local config = require('termlsp.config')

local M = {}

local is_windows = vim.fn.has('win32') == 1

--- Returns the file that `go env -w` writes. It is read here because `go` itself is often off an editor's PATH too.
---@return string
local function go_env_file()
  local dir = vim.env.XDG_CONFIG_HOME or '~/.config'
  if is_windows then
    dir = vim.env.APPDATA or ''
  elseif vim.fn.has('mac') == 1 then
    dir = '~/Library/Application Support'
  end
  return vim.env.GOENV or vim.fs.normalize(dir .. '/go/env')
end

---@param name string
---@return string value which is empty if the variable is not set
local function go_variable(name)
  if (vim.env[name] or '') ~= '' then
    return vim.env[name]
  end
  local file = go_env_file()
  local is_readable = file ~= 'off' and vim.fn.filereadable(file) == 1
  for _, line in ipairs(is_readable and vim.fn.readfile(file) or {}) do
    if vim.startswith(line, name .. '=') then
      return line:sub(#name + 2)
    end
  end
  return ''
end

--- Lists the directories in which `go install` may have put a program.
---@return string[]
local function go_directories()
  local dirs = { go_variable('GOBIN') }
  for dir in vim.gsplit(go_variable('GOPATH'), is_windows and ';' or ':', { trimempty = true }) do
    table.insert(dirs, dir .. '/bin')
  end
  table.insert(dirs, vim.fs.normalize('~/go/bin'))
  -- Go refuses a relative one too. It would let any project that is opened supply the program.
  return vim.tbl_filter(function(dir)
    return dir:find(is_windows and '^%a:[/\\]' or '^/') ~= nil
  end, dirs)
end

--- Returns the binary's path. A bare name is looked for on PATH, and then in Go's directories.
---@return string?
function M.find()
  local name = vim.fs.normalize(config.get().program)
  if vim.fn.executable(name) == 1 then
    return vim.fn.exepath(name)
  elseif name:find('/') then
    return nil
  end
  for _, dir in ipairs(go_directories()) do
    local path = vim.fn.exepath(vim.fs.joinpath(dir, name))
    if path ~= '' then
      return path
    end
  end
end

return M
