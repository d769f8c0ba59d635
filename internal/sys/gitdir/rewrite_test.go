package gitdir_test

import (
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

// pushedTopic leaves the branch topic checked out, with two commits that are pushed.
const pushedTopic = `
commit() { echo "$RANDOM" >>"$1"; git add "$1"; git commit -qm "change $1 onto x"; }
theirs() {
	git clone -q -b topic ~/origin.git ~/other
	(cd ~/other; commit theirs; git push -q)
}
git init -q -b main .; commit a
git init -q --bare -b main ~/origin.git; git remote add origin ~/origin.git; git push -qu origin main
git switch -qc topic; commit b; commit c; git push -qu origin topic
`

func TestLineage(t *testing.T) {
	testenv.Need(t, "git")
	const newMain = "git switch -q main; commit m; git switch -q topic; "
	const expire = "git reflog expire --expire=now --all; "
	for _, c := range []struct {
		name, script string
		want         gitdir.Lineage
		held         bool
	}{
		{"a new commit", "commit d", gitdir.Extended, true},
		{"their commit is fetched", "theirs; commit d; git fetch -q", gitdir.Extended, false},
		{"a commit of our own is amended", "commit d; git commit -q --amend -m x", gitdir.Extended, true},
		{"a commit of our own is undone", "commit d; git reset -q HEAD~; commit e", gitdir.Extended, true},
		{"ours is rebased onto theirs", "theirs; commit d; git pull -q --rebase", gitdir.Extended, false},
		{"main is merged", newMain + "git merge -q --no-edit main", gitdir.Extended, true},
		{"an amend is pushed", "git commit -q --amend -m x; git push -qf; commit d", gitdir.Extended, true},
		{"an amend is undone", "git commit -q --amend -m x; git reset -q origin/topic", gitdir.Extended, true},
		{"an amend", "git commit -q --amend -m x", gitdir.Rewritten, true},
		{"an amend, with packed refs", "git commit -q --amend -m x; git pack-refs --all", gitdir.Rewritten, true},
		{"an amend and more work", "git commit -q --amend -m x; commit d", gitdir.Rewritten, true},
		{"an amend beside their commit", "theirs; git commit -q --amend -m x; git fetch -q", gitdir.Rewritten, false},
		{"a rebase", newMain + "git rebase -q main", gitdir.Rewritten, true},
		{"a rebase by pull", newMain + "git pull -q --rebase . main", gitdir.Rewritten, true},
		{"a squash", "git reset -q --soft main; git commit -qm all", gitdir.Rewritten, true},
		{"a commit is done again", "git reset -q HEAD~; commit c", gitdir.Rewritten, true},
		{"a commit is taken back", "git reset -q --hard HEAD~", gitdir.Rewritten, true},
		{"a commit is dropped", "git reset -q --hard HEAD~; commit d", gitdir.Shortened, true},
		{"no log", "rm -r .git/logs", gitdir.Unrecorded, false},
		{"an amend has expired", "git commit -q --amend -m x; " + expire + "commit d", gitdir.Unrecorded, false},
		{"an amend after the log expired", expire + "git commit -q --amend -m x", gitdir.Rewritten, false},
		{"a commit after the log expired", expire + "commit d", gitdir.Extended, false},
		{
			"the branch is made anew from an amend",
			"git switch -qd; git commit -q --amend -m x; git branch -qD topic; " +
				"git switch -qc topic; git branch -qu origin/topic",
			gitdir.Unrecorded, false,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			if out, err := home.Command("bash", "-ec", pushedTopic+c.script).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			repo := gitdir.Find(home.Work)
			upstream := repo.Upstream("topic")
			if got := repo.Lineage("topic", upstream); got != c.want {
				t.Errorf("the lineage from %q is %v, want %v", upstream, got, c.want)
			}
			if got := repo.HasHeld("topic", upstream); got != c.held {
				t.Errorf("HasHeld = %v", got)
			}
		})
	}
}
