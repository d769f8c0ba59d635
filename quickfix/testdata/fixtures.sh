# What the cases' setup sections may call.

put() { mkdir -p "$(dirname "$1")" && printf '%b' "${2:-x\\n}" >"$1"; }
script() { put "$1" "#!/bin/sh\n${2:-true}\n" && chmod +x "$1"; }
files() { for name; do put "$name"; done; }

project() { files README.md config.yaml src/components/Button.js src/utils/format.js docs/guide.md tests/test_a.py; }
repo() { git init -q -b main . && put README.md && git add . && git commit -qm first; }
branches() { repo && git branch develop && git branch feature/login && git branch release-1.4; }
remote() { repo && git init -q --bare -b main ~/origin.git && git remote add origin ~/origin.git && git push -qu origin main; }
package() { put "${1:-.}/package.json" '{"name": "demo", "scripts": {"build": "true", "dev": "true", "lint": "true", "test:unit": "true"}}'; }
makefile() { put "${1:-.}/Makefile" 'build:\n\t@true\ntest:\n\t@true\nclean:\n\t@true\ndocker-build:\n\t@true\n'; }
gomod() { put "${1:-.}/go.mod" 'module example.com/demo\n\ngo 1.21\n' && put "${1:-.}/main.go" 'package main\n\nfunc main() {}\n'; }
crate() { put "${1:-.}/Cargo.toml" '[package]\nname = "demo"\nversion = "0.1.0"\nedition = "2021"\n' && put "${1:-.}/src/main.rs" 'fn main() {}\n'; }
