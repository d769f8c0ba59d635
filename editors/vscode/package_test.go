package vscode

import (
	"archive/zip"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const vsixManifest = "extension.vsixmanifest"

var ownTarget = `TargetPlatform="` + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd", "x", 1) + `"`

// standInGo writes how it was called where the program should go. A real build without cgo would share no
// compiled package with the other tests, and take a minute.
const standInGo = `#!/bin/sh
call="CGO_ENABLED=$CGO_ENABLED GOOS=$GOOS GOARCH=$GOARCH $*"
while [ "$1" != -o ]; do shift; done
test -f "$3/main.go" && echo "$call" >"$2"
`

func TestPackagingBuildsTheProgram(t *testing.T) {
	needNpm(t)
	dir := t.TempDir()
	for _, program := range []string{"node", "npm", "sh"} {
		path, err := exec.LookPath(program)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, program))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	vsix := filepath.Join(dir, "out.vsix")

	output, err := exec.Command("npm", npmRun("package", "--out", vsix)...).CombinedOutput()
	if err == nil || !strings.HasPrefix(string(output), "go was not found on PATH") {
		t.Errorf("with no go: %v\n%s", err, output)
	}

	if err := os.WriteFile(filepath.Join(dir, "go"), []byte(standInGo), 0o700); err != nil {
		t.Fatal(err)
	}
	run(t, exec.Command("npm", npmRun("package", "--out", vsix)...))
	want := "CGO_ENABLED=0 GOOS=" + runtime.GOOS + " GOARCH=" + runtime.GOARCH + " build "
	if call := fileIn(t, vsix, "extension/bin/termlsp"); !strings.HasPrefix(call, want) {
		t.Errorf("the program was built with %q, want %q", call, want)
	}
	if manifest := fileIn(t, vsix, vsixManifest); !strings.Contains(manifest, ownTarget) {
		t.Errorf("the manifest lacks %s:\n%s", ownTarget, manifest)
	}
}

func fileIn(t *testing.T, vsix, name string) string {
	t.Helper()
	archive, err := zip.OpenReader(vsix)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	content, err := fs.ReadFile(archive, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
