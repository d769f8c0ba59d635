-- The local addresses that commands have printed, and the browser tabs that watch them.
local client = require('termlsp.client')
local offers = require('termlsp.offers')
local text = require('termlsp.text')

local M = {}

--- The newest is last.
---@type termlsp.Page[]
local pages = {}

---@param params { pages: termlsp.Page[] }
function M.changed(params)
  pages = params.pages
  offers.update(pages)
end

---@return termlsp.Page[]
function M.list()
  return vim.deepcopy(pages)
end

--- Lists the addresses for completion, newest first.
---@param only_watched boolean
---@return string[]
function M.addresses(only_watched)
  local addresses = {}
  for _, page in ipairs(pages) do
    if page.watched or not only_watched then
      table.insert(addresses, 1, page.url)
    end
  end
  return addresses
end

---@param command string
---@param url? string
local function execute(command, url)
  local params = { command = command, arguments = url ~= '' and { url } or {} }
  client.request('workspace/executeCommand', params, nil, function(message)
    text.warn(text.one_line(message))
  end)
end

--- Opens a page in a browser whose errors become diagnostics, or reloads it.
---@param url? string by default the newest address
function M.watch(url)
  execute('termlsp.watchPage', url)
end

---@param url? string by default every watched page
function M.close(url)
  execute('termlsp.closePage', url)
end

return M
