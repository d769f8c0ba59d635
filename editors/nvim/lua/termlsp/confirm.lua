-- Asks the user before an agent's command runs. Anything but a typed yes is a no.
local Float = require('termlsp.float')
local text = require('termlsp.text')

local M = {}

---@type { request: termlsp.Confirmation, answer: fun(approval: termlsp.Approval), float?: termlsp.Float }[]
local queue = {}

--- The answers that last, by what the user types for them.
---@type table<string, 'run'|'always'>
local lasting = { ['yes run'] = 'run', ['yes always'] = 'always' }

---@param request termlsp.Confirmation
---@return string
local function describe(request)
  local lines = { 'Risk:       ' .. request.assessment.risk }
  for _, reason in ipairs(request.assessment.reasons or {}) do
    table.insert(lines, '            - ' .. text.one_line(reason))
  end
  table.insert(lines, 'Directory:  ' .. text.one_line(request.cwd))
  if request.reason and request.reason ~= '' then
    table.insert(lines, 'Agent says: ' .. text.one_line(request.reason))
  end
  if request.mayRemember then
    table.insert(lines, 'To allow this exact command in this directory from now on, type')
    table.insert(lines, '  yes run     for this run of the server')
    table.insert(lines, '  yes always  until `termlsp policy revoke`')
  end
  return table.concat(lines, '\n') .. '\n\n$ ' .. request.command:gsub('\n', '\n  ')
end

local function show_next()
  local pending = queue[1]
  local approval = { approved = false } ---@type termlsp.Approval
  if not pending or pending.float then
    return
  end
  local opened, float = pcall(Float.open, 'Run this command for an agent?', '', function()
    table.remove(queue, 1).answer(approval)
    show_next()
  end)
  if not opened then -- No window can open while the command-line window is open, so try again later.
    vim.defer_fn(show_next, 500)
    return
  end
  pending.float = float
  float:show(describe(pending.request), 'yes and Enter runs it · q refuses')
  for _, key in ipairs({ 'n', '<CR>' }) do
    float:map(key, function()
      float:close()
    end)
  end
  -- It takes the whole word "yes", since the window may open while the user is typing something else.
  float:map('y', function()
    local _, typed = pcall(vim.fn.input, 'Run it? ', 'y')
    local remember = pending.request.mayRemember and lasting[typed] or nil
    approval = { approved = typed == 'yes' or remember ~= nil, remember = remember }
    float:close()
  end)
end

--- Neovim runs a request's handler in a coroutine, which waits here for the answer.
---@async
---@param request termlsp.Confirmation
---@return termlsp.Approval
function M.ask(request)
  local handler = coroutine.running()
  table.insert(queue, {
    request = request,
    answer = function(approval)
      coroutine.resume(handler, approval)
    end,
  })
  vim.schedule(show_next)
  return (coroutine.yield())
end

--- Handles the server's cancelling of a request. Neovim does not say which, so a question is closed only
--- if it is the only one.
function M.withdrawn()
  if #queue == 1 and queue[1].float then
    queue[1].float:close()
  end
end

function M.refuse_all()
  local shown = queue[1] and queue[1].float
  queue = { shown and queue[1] or nil }
  if shown then
    shown:close()
  end
end

return M
