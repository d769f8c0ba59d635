package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/editors/emacs"
	"github.com/termlsp/termlsp/editors/helix"
	"github.com/termlsp/termlsp/internal/agentsetup"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/userfile"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// This file has the programs for which only settings are written.

// planHelix leaves a file alone that has termlsp for any language, since the user may have chosen which.
func planHelix(p *planner) (part Part, isThere bool) {
	path, err := helix.UserFile()
	var old string
	if err == nil {
		old, err = userfile.Read(path)
	}
	settings := helix.Setup{Program: p.self, Builtin: helix.Installed}
	text := old
	switch {
	case !p.Undo && !isInstalled("hx", "helix"):
		return part, false
	case err != nil:
	case p.Undo:
		text, err = settings.Remove(old)
	case len(helix.Served(old)) == 0:
		text, err = settings.Merge(old)
	}
	if err != nil {
		return Part{Lacks: fmt.Errorf("%s: %w", Short(path), err)}, true
	}
	part.change(userfile.Change{Path: path, Old: old, New: text, Mode: 0o644, IsEmptied: text == ""})
	part.NextStep = "Restart Helix."
	part.Verify = func(context.Context) error { return helix.Verify(text) }
	return part, true
}

var (
	usesLSPMode     = lazy.Regexp(`\blsp(?:-mode|-deferred|!)?[\s)]`)
	registersClient = lazy.Regexp(`:server-id\s+'termlsp`)
	localVariables  = lazy.Regexp(`(?mi)^;+ *Local Variables:`)
	elispEscapes    = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// planEmacs is for a user of lsp-mode. Eglot runs only one server for a buffer.
func planEmacs(p *planner) (part Part, isThere bool) {
	doom := filepath.Join(xdg.ConfigHome(), "doom")
	initFiles := []string{
		filepath.Join(cmp.Or(os.Getenv("DOOMDIR"), doom), "config.el"), filepath.Join(p.home, ".doom.d", "config.el"),
		filepath.Join(p.home, ".emacs.el"), filepath.Join(p.home, ".emacs"), filepath.Join(p.home, ".spacemacs"),
		filepath.Join(p.home, ".emacs.d", "init.el"), filepath.Join(xdg.ConfigHome(), "emacs", "init.el"),
	}
	at := slices.IndexFunc(initFiles, exists)
	if at < 0 || !isInstalled("emacs") && !p.Undo {
		return part, false
	}
	path := initFiles[at]
	command := `("` + elispEscapes.Replace(p.self) + `" "--stdio")`
	lines := strings.Replace(emacs.Lines, `("termlsp" "--stdio")`, command, 1)
	b := block{comment: ";;", program: "Emacs", body: lines, place: beforeLocalVariables}
	code := b.usersCode(path)
	modules := b.usersCode(filepath.Join(filepath.Dir(path), "init.el")) // Doom lists them there.
	switch {
	case p.Undo:
		part.putBlock(b, path, true)
	case registersClient().MatchString(code):
	case p.isNamed("emacs") || usesLSPMode().MatchString(code+modules) || hasBlock(b, path):
		part.putBlock(b, path, false)
	default:
		part.Lacks = errors.New(Short(path) + " does not name lsp-mode; if you use that, run `termlsp setup --only emacs`")
	}
	part.NextStep = "Restart Emacs."
	return part, true
}

// beforeLocalVariables is the end of a text, but above that list, which Emacs looks for only near the end.
func beforeLocalVariables(text string) int {
	lists := localVariables().FindAllStringIndex(text, -1)
	if len(lists) == 0 {
		return len(text)
	}
	return lists[len(lists)-1][0]
}

func hasBlock(b block, path string) bool {
	change, _ := b.edit(path, true) // A file that cannot be read has none.
	return change.New != change.Old
}

func agentTargets() (all []target) {
	for _, agent := range agentsetup.Agents() {
		all = append(all, target{agent.Name, func(p *planner) (Part, bool) { return planAgent(p, agent) }})
	}
	return all
}

func planAgent(p *planner, agent agentsetup.Agent) (part Part, isThere bool) {
	var changes []agentsetup.Change
	if p.Undo {
		changes, part.Lacks = agent.Remove()
	} else {
		changes, part.Lacks = agent.Merge(p.self)
		part.NextStep = agent.NextStep
	}
	if part.Lacks != nil { // Half of an agent's settings would be of no use.
		return part, true
	}
	isThere = p.isNamed(agent.Name) || isInstalled(agent.Program)
	for _, change := range changes {
		part.change(change.Change)
		isThere = isThere || exists(change.Path)
		if change.Note != "" {
			part.Notes = append(part.Notes, change.Note)
		}
	}
	return part, isThere
}
