-- Offering to watch a page, without getting in the user's way.
local config = require('termlsp.config')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

local namespace = vim.api.nvim_create_namespace('termlsp.offers')
local group = vim.api.nvim_create_augroup('termlsp.offers', {})

--- The pages that are not watched. The newest is last.
---@type termlsp.Page[]
local offered = {}
--- The addresses that have had their message. A server that restarts at each save would repeat it otherwise.
---@type table<string, true>
local announced = {}

--- Shows one message for all the new addresses. It is cut to fit, since a longer one would wait for Enter.
local function announce()
  local newest
  for _, page in ipairs(offered) do
    newest = not announced[page.url] and page or newest
    announced[page.url] = true
  end
  if newest and vim.o.cmdheight > 0 then
    local message = ':Termlsp browse opens and watches ' .. text.one_line(newest.url)
    vim.cmd.redraw() -- Without it, a message that is still showing would make two, which wait for Enter too.
    vim.api.nvim_echo({ { text.shorten(message, vim.v.echospace) } }, true, {})
  end
end

--- Waits until the user rests in Normal mode. In any other, the mode's name would overwrite the message.
local function announce_when_idle()
  vim.api.nvim_clear_autocmds({ group = group })
  vim.api.nvim_create_autocmd('SafeState', {
    group = group,
    callback = function()
      local mode = vim.api.nvim_get_mode().mode
      if mode == 'n' or mode == 'nt' then
        announce()
        return true
      end
    end,
  })
end

--- Returns an address without its host, since a server that prints 0.0.0.0 is offered under another name.
---@param url string
---@return string?
local function port_and_path(url)
  return url:match('^https?://[^/]*(:%d+.-)[/.,]*$')
end

---@param buf integer
---@param row integer
---@return boolean
local function row_has_offer(buf, row)
  for printed in vim.fn.getbufoneline(buf, row + 1):gmatch('https?://[^%s()<>\'"?#]+') do -- A query is not offered.
    local place = port_and_path(printed)
    for _, page in ipairs(offered) do
      if place and place == port_and_path(page.url) and page.terminalId == terminals.in_buffer(buf) then
        return true
      end
    end
  end
  return false
end

-- The hint is drawn anew with each row, since a terminal rewrites its rows under an extmark that stays.
vim.api.nvim_set_decoration_provider(namespace, {
  on_win = function(_, _, buf)
    return #offered > 0 and terminals.in_buffer(buf) ~= nil
  end,
  on_line = function(_, _, buf, row)
    if row_has_offer(buf, row) then
      local hint = { { ':Termlsp browse', 'TermlspOffer' } }
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, { virt_text = hint, ephemeral = true })
    end
  end,
})

---@param pages termlsp.Page[] all that the server knows
function M.update(pages)
  offered = {}
  for _, page in ipairs(pages) do
    if page.watched then
      announced[page.url] = true
    elseif config.get().offer_pages then
      table.insert(offered, page)
    end
  end
  vim.api.nvim__redraw({ valid = false, flush = false })
  announce_when_idle()
end

return M
