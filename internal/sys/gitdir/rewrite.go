package gitdir

import (
	"path/filepath"
	"slices"
	"strings"
)

// Lineage says what has become of the commits that a branch once shared with a remote branch.
// It decides whether a rejected push needs a pull or a force.
type Lineage int

// The lineages of a branch.
const (
	// Unrecorded means that the branch's reflog shows no shared commit, as when its entries have expired.
	Unrecorded Lineage = iota
	// Extended means that the branch still holds every commit that it shared.
	Extended
	// Shortened means that the branch has dropped shared commits, and gone on to other work.
	Shortened
	// Rewritten means that other commits, or none, have replaced shared ones, as after an amend or a rebase.
	Rewritten
)

// logEntry is an entry of a reflog: the ref moved from one commit to another.
type logEntry struct{ from, to, message string }

func (r Repo) log(ref string) (entries []logEntry) {
	if r.dir == "" {
		return nil
	}
	for line := range strings.Lines(read(filepath.Join(r.common(), "logs", ref))) {
		header, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if fields := strings.Fields(header); len(fields) > 2 {
			entries = append(entries, logEntry{from: fields[0], to: fields[1], message: message})
		}
	}
	return entries
}

// tip is the commit that a ref names, or "".
func (r Repo) tip(ref string) string {
	if commit := read(filepath.Join(r.common(), ref)); commit != "" {
		return commit
	}
	for line := range strings.Lines(read(filepath.Join(r.common(), "packed-refs"))) {
		if commit, found := strings.CutSuffix(strings.TrimSpace(line), " "+ref); found {
			return commit
		}
	}
	return ""
}

// Upstream is the remote branch that a branch tracks, such as origin/main, or "".
func (r Repo) Upstream(branch string) string {
	if r.dir == "" {
		return ""
	}
	settings := map[string]string{}
	inSection := false
	for line := range strings.Lines(read(filepath.Join(r.common(), "config"))) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inSection = line == `[branch "`+branch+`"]`
		} else if name, value, found := strings.Cut(line, "="); found && inSection {
			settings[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	if settings["remote"] == "" || settings["merge"] == "" {
		return ""
	}
	return settings["remote"] + "/" + strings.TrimPrefix(settings["merge"], "refs/heads/")
}

// HasHeld reports whether a branch was once at the last commit that was fetched of a remote branch,
// so that the remote branch holds no work that was never seen here.
func (r Repo) HasHeld(branch, remoteBranch string) bool {
	tip := r.tip("refs/remotes/" + remoteBranch)
	return slices.ContainsFunc(r.log("refs/heads/"+branch), func(m logEntry) bool { return m.to == tip })
}

// Lineage compares the logs of a branch and of a remote branch, such as origin/main.
func (r Repo) Lineage(branch, remoteBranch string) Lineage {
	entries := r.log("refs/heads/" + branch)
	if len(entries) == 0 {
		return Unrecorded
	}
	age := r.sharedCommits(remoteBranch)
	var shared string // This is the newest shared commit that the branch has held.
	var base string   // This is the commit to which a reset took the branch back.
	lineage := Extended
	descendants := map[string]bool{} // These commits descend from shared.
	if first := entries[0].from; age[first] > 0 {
		// The entries before this one have expired.
		shared = first
		descendants[first] = true
	}
	for _, m := range entries {
		target := m.target()
		if age[target] > 0 && age[target] >= age[shared] {
			shared = target
			descendants = map[string]bool{target: true}
		}
		switch {
		case shared == "":
		case descendants[target] || descendants[m.from] && m.keeps(shared):
			lineage = Extended
			descendants[m.to] = true
		case lineage == Extended && strings.HasPrefix(m.message, "reset:"):
			lineage = Shortened
			base = m.to
		case !m.keeps(shared):
			lineage = Rewritten
		}
	}
	if shared == "" {
		return Unrecorded
	}
	// The log does not tell a hard reset from the soft one of a squash, but the files do.
	tip := entries[len(entries)-1].to
	if lineage == Shortened && (tip == base || !r.changesAreDisjoint(base, shared, tip)) {
		return Rewritten
	}
	return lineage
}

// sharedCommits numbers the commits that a remote branch has been at, from 1 for the oldest.
func (r Repo) sharedCommits(remoteBranch string) map[string]int {
	var commits []string
	for _, m := range r.log("refs/remotes/" + remoteBranch) {
		commits = append(commits, m.from, m.to) // A clone logs nothing, so its commit is only a "from".
	}
	order := map[string]int{}
	for i, commit := range append(commits, r.tip("refs/remotes/"+remoteBranch)) {
		if strings.Trim(commit, "0") != "" { // A ref's first entry comes from zeros.
			order[commit] = i + 1
		}
	}
	return order
}

// target is a commit that the branch is known to hold after a move: what it was rebased onto,
// or else its new tip.
func (m logEntry) target() string {
	if _, onto, found := strings.Cut(m.message, " onto "); found && !strings.HasPrefix(m.message, "commit") {
		return onto
	}
	return m.to
}

// keeps reports whether a move from a commit that descends from shared leaves shared in the branch.
func (m logEntry) keeps(shared string) bool {
	action, detail, _ := strings.Cut(m.message, ":")
	switch {
	case action == "commit (amend)":
		return m.from != shared
	case strings.Contains(action, "(finish)"):
		return false
	}
	verb, _, _ := strings.Cut(action, " ")
	return slices.Contains([]string{"commit", "merge", "pull", "cherry-pick", "revert", "am"}, verb) ||
		strings.TrimSpace(detail) == "Fast-forward"
}
