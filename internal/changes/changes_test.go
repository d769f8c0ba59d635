package changes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/changes"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func repository(t *testing.T) (home *testenv.Home, shell func(string)) {
	testenv.Need(t, "git")
	home = testenv.NewHome(t)
	home.Enter()
	shell = func(script string) {
		t.Helper()
		if out, err := home.Command("sh", "-ec", script).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	shell(`git init -q; git config user.name A; git config user.email a@example.com
		for name in kept edited dirty gone forced.log; do echo old >$name; done
		echo '*.log' >.gitignore; git add -f .; git commit -qm first`)
	return home, shell
}

func describe(t *testing.T, baseline *changes.Baseline) (all []string) {
	for _, f := range baseline.Since(t.Context(), func(path string) bool { return filepath.Base(path) != "refused" }) {
		all = append(all, fmt.Sprintf("%s %q %q", filepath.Base(f.Path), f.Before, f.After))
	}
	slices.Sort(all)
	return all
}

func TestOnlyWhatHasChangedSince(t *testing.T) {
	home, shell := repository(t)
	shell(`echo before >dirty; echo before >untouched; touch -t 202001010000 dirty untouched`)
	baseline := changes.Take(t.Context(), home.Work, time.Now())
	shell(`echo new >edited; git commit -qam second; rm gone; printf 'old\r\n' >kept; printf '\0' >binary; ln -s ~/x link
		for name in dirty added refused a.log forced.log; do echo new >$name; done`)
	want := []string{`added "" "new\n"`, `dirty "before\n" "new\n"`, `edited "old\n" "new\n"`, `gone "old\n" ""`}
	if got := describe(t, baseline); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnEditJustAfterThePassIsAChange(t *testing.T) {
	home, shell := repository(t)
	shell(`echo new >edited`)
	baseline := changes.Take(t.Context(), home.Work, time.Now().Add(-time.Minute))
	if got := describe(t, baseline); !slices.Equal(got, []string{`edited "old\n" "new\n"`}) {
		t.Errorf("got %q", got)
	}
}

func TestTheRepositoryRunsNothing(t *testing.T) {
	home, shell := repository(t)
	trap := home.Put("~/trap", "#!/bin/sh\ntouch ~/trapped\ncat\n")
	shell(`git config core.fsmonitor ` + trap + `; git config filter.a=b.clean ` + trap + `; git config filter.a=b.required true
		git config diff.external ` + trap + `; echo '* filter=a=b' >.git/info/attributes; echo new >edited`)
	if got := describe(t, changes.Committed(t.Context(), home.Work)); len(got) != 1 {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(home.Path("~/trapped")); err == nil {
		t.Error("the repository's program has run")
	}
	shell(`git status </dev/null; test -e ~/trapped`)
}
