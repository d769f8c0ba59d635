-- What the server knows, in Neovim's own lists and registers.
local client = require('termlsp.client')
local problems = require('termlsp.problems')
local terminals = require('termlsp.terminals')
local text = require('termlsp.text')

local M = {}

---@param query? string
function M.history(query)
  client.request('history/search', { query = query, limit = 100 }, function(result)
    local seen = {}
    local commands = vim.tbl_filter(function(command)
      local repeated = seen[command.commandLine]
      seen[command.commandLine] = true
      return not repeated
    end, result.commands or {})
    if #commands == 0 then
      return text.notify('no such command is in the history of this workspace')
    end
    vim.ui.select(commands, {
      prompt = 'Put on the prompt:',
      kind = 'termlsp.history',
      format_item = function(command)
        local dir = vim.fn.fnamemodify(command.cwd, ':~')
        return text.one_line(('%s %s  (%s)'):format(text.status(command), command.commandLine, dir))
      end,
    }, function(command)
      if command and command.commandLine:find('%c') then
        vim.fn.setreg('"', command.commandLine)
        text.notify('the command has several lines, so it was yanked instead')
      elseif command then
        require('termlsp.shell').type(command.commandLine, false)
      end
    end)
  end)
end

function M.quickfix()
  client.ready(function()
    local diagnostics = problems.all()
    local ours = vim.fn.getqflist({ title = true }).title == 'termlsp'
    if ours or #diagnostics > 0 then
      vim.fn.setqflist({}, ours and 'r' or ' ', { title = 'termlsp', items = vim.diagnostic.toqflist(diagnostics) })
      vim.cmd('botright cwindow')
    end
    if #diagnostics == 0 then
      text.notify('no command has errors to show')
    end
  end)
end

function M.context()
  client.request('terminal/context', { terminalId = terminals.current() }, function(context)
    vim.fn.setreg('"', context.markdown)
    local clipboard = vim.fn.has('clipboard') == 1
    if clipboard then
      vim.fn.setreg('+', context.markdown)
    end
    text.notify(clipboard and 'copied the context to the clipboard' or 'yanked the context')
  end)
end

return M
