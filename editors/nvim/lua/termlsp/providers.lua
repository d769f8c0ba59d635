-- Fix providers written in Lua.
local client = require('termlsp.client')
local text = require('termlsp.text')

local M = {}

---@class termlsp.Provider
---@field id string
---@field commandLineMatcher string an RE2 pattern
---@field exit? 'error'|'success'|'any'
---@field outputMatcher? { lineMatcher: string, anchor?: 'top'|'bottom', offset?: integer, length?: integer }
---@field resolve fun(match: termlsp.Match): termlsp.ProvidedFix[]?

---@type table<string, termlsp.Provider>
local providers = {}

---@param provider termlsp.Provider
local function announce(provider)
  local params = vim.tbl_extend('force', {}, provider)
  params.resolve = nil
  client.request('quickFix/register', params, nil, function(message)
    text.warn(('fix provider %s: %s'):format(provider.id, message))
  end)
end

--- Tells a new server of every provider.
function M.announce()
  vim.tbl_map(announce, providers)
end

---@param provider termlsp.Provider
---@return fun() unregister
function M.register(provider)
  vim.validate('id', provider.id, 'string')
  vim.validate('commandLineMatcher', provider.commandLineMatcher, 'string')
  vim.validate('resolve', provider.resolve, 'callable')
  providers[provider.id] = provider
  if client.get() then
    announce(provider)
  end
  return function()
    if providers[provider.id] == provider then
      providers[provider.id] = nil
      if client.get() then
        client.request('quickFix/unregister', { id = provider.id })
      end
    end
  end
end

---@param match termlsp.Match
---@return { fixes: termlsp.ProvidedFix[] }
function M.resolve(match)
  local provider = providers[match.id]
  if not provider then
    return { fixes = {} }
  end
  local ok, fixes = pcall(provider.resolve, match)
  if ok and (fixes == nil or vim.islist(fixes) and pcall(vim.json.encode, fixes)) then
    return { fixes = fixes or {} }
  end
  text.warn(('fix provider %s: %s'):format(match.id, ok and 'it must return a list of fixes' or fixes))
  return { fixes = {} }
end

return M
