---@meta
-- The parts of docs/protocol.md that the plugin reads.

---@class termlsp.Terminal
---@field id string
---@field name string
---@field kind 'managed'|'observed'|'wrapped'
---@field cwd string
---@field state 'starting'|'prompt'|'running'|'exited'
---@field agent? boolean

---@class termlsp.Command
---@field id string
---@field terminalId string
---@field commandLine string
---@field cwd string
---@field exitCode? integer
---@field output string
---@field durationMs number
---@field parentId? string

---@class termlsp.Check
---@field state 'none'|'running'|'passed'|'failed'|'stopped'
---@field text string
---@field commandId string
---@field commandLine string

---@class termlsp.Page
---@field url string
---@field commandLine? string
---@field terminalId? string
---@field watched boolean

---@class termlsp.ProvidedFix
---@field title? string
---@field description? string
---@field relevance? 'high'|'medium'|'low'
---@field terminalCommand? string
---@field shouldExecute? boolean
---@field uri? string
---@field command? lsp.Command

---@class termlsp.Fix: termlsp.ProvidedFix
---@field id string
---@field kind 'terminalCommand'|'opener'|'editorCommand'
---@field source 'rule'|'ai'|'provider'

---@class termlsp.Match
---@field id string the provider's
---@field commandId string
---@field commandLine string
---@field commandLineMatch string[] the whole match, and then its groups
---@field outputMatch? { regexMatch: string[], outputLines: string[] }

---@class termlsp.Confirmation
---@field command string
---@field cwd string
---@field reason? string
---@field assessment { risk: string, reasons?: string[] }
---@field mayRemember? boolean

---@class termlsp.Approval
---@field approved boolean
---@field remember? 'run'|'always'
