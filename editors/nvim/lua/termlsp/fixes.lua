-- Choosing a fix, and applying it.
local client = require('termlsp.client')
local shell = require('termlsp.shell')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

---@class termlsp.Choice
---@field label string
---@field act fun()

---@param fix termlsp.Fix
---@param terminal_id? string
local function apply(fix, terminal_id)
  if fix.kind == 'editorCommand' then
    client.ready(function(ready)
      ready:exec_cmd(fix.command)
    end)
  elseif fix.kind == 'opener' then
    client.request('workspace/executeCommand', { command = 'termlsp.fix', arguments = { fix.id } })
  else
    client.request('quickFix/apply', { fixId = fix.id, execute = fix.shouldExecute }, function()
      local buf = terminals.buffer(terminal_id)
      if buf and not fix.shouldExecute then -- The line waits there for the user's Enter.
        shell.show(buf)
        vim.cmd.startinsert()
      end
    end)
  end
end

---@param fix termlsp.Fix
---@return string
local function label(fix)
  local parts = { fix.title }
  if fix.kind == 'terminalCommand' then
    parts = { (fix.shouldExecute and 'Run: ' or 'Type: ') .. fix.terminalCommand }
  end
  if fix.description and fix.description ~= '' then
    table.insert(parts, '(' .. fix.description .. ')')
  end
  if fix.source == 'ai' then
    table.insert(parts, '[AI]')
  end
  return text.one_line(table.concat(parts, '  '))
end

---@param fixes termlsp.Fix[]
---@param terminal_id? string
---@param prompt? string
---@param more? termlsp.Choice[]
function M.choose(fixes, terminal_id, prompt, more)
  local choices = vim.tbl_map(function(fix)
    return {
      label = label(fix),
      act = function()
        apply(fix, terminal_id)
      end,
    }
  end, fixes)
  vim.ui.select(vim.list_extend(choices, more or {}), {
    prompt = prompt or 'Suggested commands:',
    kind = 'termlsp.fix',
    format_item = function(choice)
      return choice.label
    end,
  }, function(choice)
    if choice then
      choice.act()
    end
  end)
end

---@param command termlsp.Command
---@param ai boolean
local function offer(command, ai)
  client.request('quickFix/provide', { commandId = command.id, ai = ai }, function(result)
    if result.aiError then
      text.warn(result.aiError)
    end
    local more = {}
    if not ai then
      table.insert(more, {
        label = 'Ask AI for fixes',
        act = function()
          vim.cmd.redraw()
          text.notify('asking the model…')
          offer(command, true)
        end,
      })
    end
    table.insert(more, {
      label = 'Explain with AI',
      act = function()
        require('termlsp.assist').explain_command(command)
      end,
    })
    local fixes = result.fixes or {}
    local prompt = (#fixes > 0 and 'Fix `%s`:' or 'No fix found for `%s`:'):format(text.one_line(command.commandLine))
    M.choose(fixes, command.terminalId, prompt, more)
  end)
end

function M.pick()
  shell.last_command(function(command)
    offer(command, false)
  end)
end

return M
