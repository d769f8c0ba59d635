package quickfix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

var (
	rejectedPush  = pattern(`\[rejected\] +(\S+) -> (\S+) \((?:fetch first|non-fast-forward)\)`)
	fetchedBranch = pattern(`\* branch +(\S+) +-> FETCH_HEAD`)
)

// costDiverged is that of the usual way out, which comes before git's own advice to merge.
const costDiverged = 0.8

// divergence is a branch that git could not fast-forward to or from a remote's.
type divergence struct {
	verb                       slot // push or pull
	repo                       gitdir.Repo
	branch, remote, remoteName string
}

func (d divergence) remoteBranch() string { return d.remote + "/" + d.remoteName }

// diverged finds the branches of a push or a pull that failed because both sides have commits of their own.
func (q *inquiry) diverged() (d divergence, found bool) {
	if !q.output.says("[rejected]", "divergent branches", "not possible to fast-forward") {
		return d, false
	}
	for _, s := range q.slots {
		if s.Kind == grammar.Subcommand && s.Tool.Name == "git" && (s.Text == "push" || s.Text == "pull") {
			d = divergence{verb: s, repo: gitdir.Find(s.Dir)}
		} else if s.Kind == grammar.Remote && s.Call == d.verb.Call {
			d.remote = s.Text
		}
	}
	if d.verb.Call == nil {
		return d, false
	}
	d.branch = d.repo.Branch()
	rejected := rejectedPush().FindAllStringSubmatch(q.output.text, -1)
	if len(rejected) > 0 && rejected[0][1] != "HEAD" {
		d.branch = rejected[0][1]
	}
	remote, name, _ := strings.Cut(d.repo.Upstream(d.branch), "/")
	d.remote = cmp.Or(d.remote, remote, "origin")
	d.remoteName = name
	if len(rejected) > 0 {
		d.remoteName = rejected[0][2]
	} else if fetched := fetchedBranch().FindStringSubmatch(q.output.text); fetched != nil {
		d.remoteName = fetched[1]
	}
	return d, true
}

// pullsOverRewrite reports whether a mended line answers a divergence with a pull that could mix
// the wrong commits in: the old copies of rewritten ones, or those of a branch that is not checked out.
func (q *inquiry) pullsOverRewrite(mended *inquiry) bool {
	pulls := slices.ContainsFunc(mended.slots, func(s slot) bool {
		return s.Kind == grammar.Subcommand && s.Tool.Name == "git" && s.Text == "pull"
	})
	if !pulls {
		return false
	}
	d, found := q.diverged()
	if !found {
		return false
	}
	lineage := d.repo.Lineage(d.branch, d.remoteBranch())
	// With no log to go by, only git's word shows that the remote has commits which were never here.
	unproven := lineage == gitdir.Unrecorded && !q.output.says("(fetch first)")
	return d.branch != d.repo.Branch() || lineage == gitdir.Rewritten || unproven
}

// pushRejected takes in the remote's new commits, or replaces its old ones where they were rewritten here.
func (q *inquiry) pushRejected() []proposal {
	d, found := q.diverged()
	if !found || d.verb.Text != "push" || len(rejectedPush().FindAllString(q.output.text, -1)) != 1 {
		return nil
	}
	lineage := d.repo.Lineage(d.branch, d.remoteBranch())
	if lineage == gitdir.Rewritten {
		if q.output.says("(fetch first)") || !d.repo.HasHeld(d.branch, d.remoteBranch()) {
			return nil // Somebody else has pushed too, and only a person can keep both.
		}
		end := cmdline.Span{Start: d.verb.End, End: d.verb.End}
		const why = "replace the remote's commits, which you have rewritten"
		return []proposal{q.edit(d.verb.Call, end, " --force-with-lease", costDiverged, why).backed(byDisk)}
	}
	pull := q.line.Text[d.verb.Program.Start:d.verb.Start] + "pull --rebase"
	named := slices.ContainsFunc(q.slotsOf(d.verb.Call), func(s slot) bool { return s.Kind == grammar.Remote })
	if q.command.Host == "" && (named || d.repo.Upstream(d.branch) != d.remoteBranch()) {
		pull += " " + q.line.Quote(d.remote) + " " + q.line.Quote(d.remoteName)
	}
	p := q.before(d.verb.Call, pull, costDiverged, "the remote has commits that you lack")
	if lineage == gitdir.Extended {
		p.support = byDisk
	}
	return []proposal{p}
}
