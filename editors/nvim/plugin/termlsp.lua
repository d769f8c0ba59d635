if vim.g.loaded_termlsp then
  return
end
vim.g.loaded_termlsp = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('termlsp: Neovim 0.11 or later is needed', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('Termlsp', function(call)
  require('termlsp.commands').dispatch(call)
end, {
  nargs = '*',
  range = true,
  desc = 'Terminals, their errors and their fixes',
  complete = function(lead, line, position)
    return require('termlsp.commands').complete(lead, line:sub(1, position))
  end,
})

-- The start is scheduled, so that a setup() call later in the user's files still counts.
vim.schedule(function()
  require('termlsp.session').autostart()
end)
