# `goreleaser release --snapshot --clean` builds everything into dist/.
version: 2
project_name: termlsp

before:
  hooks:
    - mkdir -p build
    - sh -c 'go run ./cmd/termlsp manual | gzip -9n >build/termlsp.1.gz'
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/termlsp completion $shell >build/termlsp.$shell; done'
    - npm --prefix editors/vscode ci --no-audit --no-fund

builds:
  - main: ./cmd/termlsp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: # the VS Code extension, with this binary inside
        - >-
          npm --prefix editors/vscode run --silent package -- --binary {{ .Path }}
          --target {{ replace .Os "windows" "win32" }}-{{ replace .Arch "amd64" "x64" }}
          --out dist/termlsp_{{ .Version }}_{{ .Os }}_{{ .Arch }}.vsix

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - { src: build/termlsp.1.gz, dst: man, strip_parent: true }
      - { src: "build/termlsp.*sh*", dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    description: Terminal errors in any editor, with the fix one key away
    license: MIT
    maintainer: termlsp maintainers
    section: devel
    contents:
      - { src: build/termlsp.1.gz, dst: /usr/share/man/man1/termlsp.1.gz }
      - { src: build/termlsp.bash, dst: /usr/share/bash-completion/completions/termlsp }
      - { src: build/termlsp.zsh, dst: /usr/share/zsh/vendor-completions/_termlsp }
      - { src: build/termlsp.fish, dst: /usr/share/fish/vendor_completions.d/termlsp.fish }
      - { src: LICENSE, dst: /usr/share/doc/termlsp/copyright }

checksum:
  extra_files: [{ glob: dist/*.vsix }]
release:
  extra_files: [{ glob: dist/*.vsix }]
