version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports point one way; docs/architecture.md has the map.
    depguard:
      rules:
        record:
          files: ["**/internal/record/*.go"]
          deny:
            - { pkg: github.com/termlsp/termlsp, desc: record is the bottom layer }
        leaves:
          list-mode: lax
          files:
            - "**/buffer/*.go"
            - "**/shellint/*.go"
            - "**/internal/config/*.go"
            - "**/internal/assist/llm/**/*.go"
            - "**/internal/assist/llm/*.go"
            - "**/internal/policy/*.go"
            - "**/internal/privacy/redact/*.go"
            - "!$test"
          allow:
            - github.com/termlsp/termlsp/internal/record
            - github.com/termlsp/termlsp/internal/fuzzy
            - github.com/termlsp/termlsp/internal/sys/xdg
          deny:
            - { pkg: github.com/termlsp/termlsp, desc: a leaf package knows only the shared words }
            - { pkg: github.com/creack/pty, desc: PTYs belong to internal/terminal }
        below-core:
          files: ["**/quickfix/**/*.go", "**/quickfix/*.go", "**/internal/terminal/*.go", "!$test"]
          deny:
            - { pkg: github.com/termlsp/termlsp/internal/core, desc: the core imports this package }
        privacy:
          list-mode: lax
          files: ["**/internal/privacy/*.go", "!$test"]
          allow:
            - github.com/termlsp/termlsp/internal/config
            - github.com/termlsp/termlsp/internal/sys/gitdir
            - github.com/termlsp/termlsp/internal/record
            - github.com/termlsp/termlsp/internal/privacy/redact
            - github.com/termlsp/termlsp/internal/sys/rundir
            - github.com/termlsp/termlsp/shellint
          deny:
            - { pkg: github.com/termlsp/termlsp, desc: every exit imports this package }
        below-console:
          files: ["**/internal/console/browser/*.go", "**/internal/console/plan/*.go", "**/internal/console/syntax/*.go", "!$test"]
          deny:
            - { pkg: github.com/termlsp/termlsp/internal/core, desc: the console joins this package to the core }
            - { pkg: github.com/termlsp/termlsp/internal/agent/runner, desc: the console joins this package to the runner }
        no-face-in-the-core:
          files: ["**/internal/**/*.go", "**/quickfix/**/*.go", "**/quickfix/*.go", "**/buffer/*.go", "**/shellint/*.go", "!$test", "!**/internal/rpc/*.go"]
          deny:
            - { pkg: github.com/termlsp/termlsp/server, desc: only the faces know the wire }
            - { pkg: go.lsp.dev, desc: only the faces know the wire }
            - { pkg: github.com/spf13/cobra, desc: only cmd knows the command line }
        server:
          files: ["**/server/*.go", "**/server/**/*.go", "!$test"]
          deny:
            - { pkg: github.com/creack/pty, desc: the server goes through the core }
            - { pkg: github.com/termlsp/termlsp/buffer, desc: the server goes through the core }
            - { pkg: github.com/termlsp/termlsp/shellint, desc: the server goes through the core }
            - { pkg: github.com/termlsp/termlsp/internal/assist/llm, desc: the server goes through the core }
            - { pkg: github.com/termlsp/termlsp/internal/privacy/redact, desc: internal/privacy masks what leaves }
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
