-- The model's answers, streamed into a float.
local Float = require('termlsp.float')
local client = require('termlsp.client')
local selections = require('termlsp.selection')
local shell = require('termlsp.shell')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

---@type table<string, { add: fun(piece: string), fail: fun(message: string) }>
local streams = {}
local token_prefix = 'termlsp.nvim.'
local count = 0

---@param title string
---@param method string
---@param params table
local function stream(title, method, params)
  count = count + 1
  local token = token_prefix .. count
  local so_far = ''
  local cancel
  local float = Float.open(title, 'markdown', function()
    streams[token] = nil
    if cancel then
      cancel()
    end
  end)
  float:show('…', 'q cancels')
  local function fail(message)
    streams[token] = nil
    float:show(vim.trim(so_far .. '\n\n' .. message), 'failed · q closes')
  end
  streams[token] = {
    fail = fail,
    add = function(piece)
      so_far = so_far .. piece
      float:show(so_far, 'q cancels')
    end,
  }
  params.partialResultToken = token
  cancel = client.request(method, params, function(answer)
    streams[token] = nil
    local offers = answer.fixes and #answer.fixes > 0 and float:is_open()
    if offers then
      float:map('<CR>', function()
        float:close()
        require('termlsp.fixes').choose(answer.fixes, params.terminalId)
      end)
    end
    float:show(vim.trim(answer.markdown), offers and 'Enter picks a command · q closes' or 'q closes')
  end, fail)
end

--- Sends a request while the server knows of a selection, so that it can find the command that printed it.
--- The selection is cleared straight after, or it would be the topic of the next question too.
---@param id string
---@param selected string
---@param send fun()
local function with_selection(id, selected, send)
  client.notify('terminal/didChangeSelection', { terminalId = id, text = selected })
  send()
  client.notify('terminal/didChangeSelection', { terminalId = id, text = vim.NIL })
end

---@param params { token: string|integer, value: { text: string } }
---@return boolean whether it was a piece of an answer
function M.progress(params)
  if streams[params.token] then
    streams[params.token].add(params.value.text)
  end
  return vim.startswith(tostring(params.token), token_prefix)
end

function M.interrupted()
  for _, open in pairs(streams) do
    open.fail('The server stopped before the answer was complete.')
  end
end

---@param command termlsp.Command
function M.explain_command(command)
  stream('Explain', 'assist/explain', { commandId = command.id })
end

---@param selection? termlsp.Selection
function M.explain(selection)
  client.ready(function()
    if not selection then
      return shell.with_current(function(id)
        stream('Explain', 'assist/explain', { terminalId = id })
      end)
    end
    selections.unwrap(selection, function(selected, id)
      if not selected:find('%S') then
        text.notify('the selection is empty')
      elseif id then
        with_selection(id, selected, function()
          stream('Explain', 'assist/explain', { terminalId = id })
        end)
      else
        stream('Explain', 'assist/explain', { text = selected, terminalId = terminals.current() })
      end
    end)
  end)
end

---@param question? string asked for if it is missing
---@param selection? termlsp.Selection
function M.ask(question, selection)
  if not question or question == '' then
    return vim.ui.input({ prompt = 'Ask about the terminal: ' }, function(typed)
      if typed and typed:find('%S') then
        M.ask(typed, selection)
      end
    end)
  end
  local function send(prompt, id)
    stream('Ask', 'assist/ask', { prompt = prompt, terminalId = id or terminals.current() })
  end
  client.ready(function()
    if not selection then
      return send(question)
    end
    selections.unwrap(selection, function(selected, id)
      if id then
        with_selection(id, selected, function()
          send(question, id)
        end)
      else
        send(('%s\n\n````\n%s\n````'):format(question, selected))
      end
    end)
  end)
end

return M
