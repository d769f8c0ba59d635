-- Which folders and buffers the server is told about.
local M = {}

--- Returns the root of a path's git repository. One at the home directory holds dotfiles, and is no project.
---@param path string
---@return string?
local function repository(path)
  local top = vim.fs.root(path, '.git')
  return top ~= vim.uv.os_homedir() and top or nil
end

---@return string
function M.root()
  local dir = vim.fn.getcwd()
  return repository(dir) or dir
end

---@param client vim.lsp.Client
---@param dir string
function M.add(client, dir)
  client.workspace_folders = client.workspace_folders or {}
  for _, folder in ipairs(client.workspace_folders) do
    if folder.name == dir then
      return
    end
  end
  local folder = { uri = vim.uri_from_fname(dir), name = dir }
  table.insert(client.workspace_folders, folder)
  client:notify('workspace/didChangeWorkspaceFolders', { event = { added = { folder }, removed = {} } })
end

--- The server reads no more of a source file than this, so a larger one is not sent to it.
local max_file_bytes = 8 * 1024 * 1024

---@param client vim.lsp.Client
---@param buf integer
function M.attach(client, buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local is_file = vim.bo[buf].buftype == '' and name ~= '' and not name:find('^%a[%w+.-]*://')
  if not is_file or not vim.api.nvim_buf_is_loaded(buf) or vim.fn.getfsize(name) > max_file_bytes then
    return
  end
  local top = repository(name)
  if top then
    M.add(client, top)
  end
  vim.lsp.buf_attach_client(buf, client.id)
end

return M
