package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

const extensionID = "termlsp.termlsp"

// vscodeTargets are VS Code, and the editors made of it, by the names of their programs.
func vscodeTargets() (all []target) {
	for _, program := range []string{"code", "code-insiders", "codium", "cursor", "code-server"} {
		all = append(all, target{program, func(p *planner) (Part, bool) { return planVSCode(p, program) }})
	}
	return all
}

// planVSCode installs the extension with this very program inside. A receipt, which holds the program's checksum, tells
// that extension from one that the user has installed, and from one with an older program.
func planVSCode(p *planner, program string) (part Part, isThere bool) {
	if !isInstalled(program) {
		return part, false
	}
	hasExtension, err := listsExtension(p.ctx, program)
	if err != nil {
		return Part{Lacks: err}, true
	}
	receipt := filepath.Join(xdg.StateDir(), "setup", program)
	isOurs := exists(receipt)
	part.NextStep = "Reload VS Code's windows."
	switch {
	case p.Undo && hasExtension && isOurs:
		part.Steps = []Step{uninstallStep(program, receipt)}
	case p.Undo && hasExtension:
		part.Notes = []string{"You have installed the extension yourself, so it stays."}
	case p.Undo:
	case !hasExtension || isOurs && files.Text(receipt) != checksum(p.self):
		part.install(p, program, receipt)
	}
	part.Verify = func(ctx context.Context) error {
		hasExtension, err := listsExtension(ctx, program)
		if err == nil && !hasExtension {
			err = fmt.Errorf("`%s --list-extensions` does not list %s", program, extensionID)
		}
		return err
	}
	return part, true
}

func listsExtension(ctx context.Context, program string) (bool, error) {
	list, err := ask(ctx, program, "--list-extensions")
	return slices.Contains(strings.Fields(list), extensionID), err
}

func checksum(path string) string {
	content, _ := os.ReadFile(path) // The build reports a program that cannot be read.
	return fmt.Sprintf("%x\n", sha256.Sum256(content))
}

func uninstallStep(program, receipt string) Step {
	return Step{
		Title: fmt.Sprintf("run `%s --uninstall-extension %s`", program, extensionID),
		Do: func(ctx context.Context) (string, error) {
			if _, err := ask(ctx, program, "--uninstall-extension", extensionID); err != nil {
				return "", err
			}
			return "", os.Remove(receipt)
		},
	}
}

func (p *Part) install(plan *planner, program, receipt string) {
	source := extensionSource()
	if source == "" || !isInstalled("npm") {
		p.Lacks = fmt.Errorf("to build the extension, run `termlsp setup` in termlsp's clone, with npm installed; "+
			"or run `%s --install-extension` on a release's VSIX", program)
		return
	}
	vsix := filepath.Join(source, "dist", "termlsp.vsix")
	build := func(ctx context.Context) (string, error) { return "", plan.vsix.make(ctx, source, plan.self, vsix) }
	install := func(ctx context.Context) (string, error) {
		_, err := ask(ctx, program, "--install-extension", vsix, "--force")
		if err == nil {
			err = os.MkdirAll(filepath.Dir(receipt), 0o700)
		}
		if err == nil {
			err = files.Write(receipt, []byte(checksum(plan.self)), 0o600)
		}
		return "", err
	}
	p.Steps = []Step{
		{Title: "build the extension, with `npm ci` and `npm run package` in " + Short(source), Do: build},
		{Title: fmt.Sprintf("run `%s --install-extension` on it", program), Do: install},
	}
}

// extensionSource returns the extension's directory if the working directory is in termlsp's clone, and else "".
func extensionSource() string {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if module := files.Text(filepath.Join(dir, "go.mod")); module != "" {
			if !strings.HasPrefix(module, "module github.com/termlsp/termlsp\n") {
				return ""
			}
			return filepath.Join(dir, "editors", "vscode")
		}
	}
	return ""
}

// vsixBuild lets several editors share one build. Steps are taken one at a time.
type vsixBuild struct {
	isTried bool
	err     error
}

func (b *vsixBuild) make(ctx context.Context, source, binary, vsix string) error {
	npm := func(args ...string) error {
		cmd := exec.CommandContext(ctx, "npm", args...)
		cmd.Dir = source
		_, err := run(cmd)
		return err
	}
	if !b.isTried {
		b.isTried = true
		b.err = npm("ci", "--include=dev", "--prefer-offline", "--no-audit", "--no-fund")
		if b.err == nil {
			b.err = npm("run", "package", "--", "--binary", binary, "--out", vsix)
		}
	}
	return b.err
}
