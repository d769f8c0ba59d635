package policy

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks what happens to each of some lines.
func expect(t *testing.T, request Request, want string, lines ...string) {
	t.Helper()
	for _, line := range lines {
		request.Line = line
		if got := Assess(request); outcome(got) != want {
			t.Errorf("%q %s, want %s: %q", line, outcome(got), want, got.Reasons)
		}
	}
}

func TestAnAgentsLines(t *testing.T) {
	request := inProject(t)
	request.Agent.OwnsProcess = func(pid int) bool { return pid == 4242 }
	dir := request.Cwd
	put(t, dir, "out/a.csv", "src/build/a.ts", ".cache/a", "htmlcov/a.html", "storybook-static/.env", ".output/a/app.sqlite",
		"_site/index.html", ".nuxt/kept", ".tox/src/a/.git/HEAD", "bower_components/.env", "my notes/__pycache__/a.pyc")
	must(t, os.Symlink("../src", filepath.Join(dir, "dist/link")))
	must(t, os.Symlink("src", filepath.Join(dir, ".svelte-kit")))
	must(t, os.WriteFile(filepath.Join(dir, "htmlcov/.gitignore"), []byte("*\n"), 0o600))
	ignores := "/out\nstorybook-static\n.output\n_site\n.nuxt\n.tox\nbower_components\n.svelte-kit\n*.o\n"
	must(t, os.WriteFile(filepath.Join(dir, ".git/info/exclude"), []byte(ignores), 0o600))
	git(t, dir, "add -f src/build .nuxt/kept", "init -q _site")

	other, temp := t.TempDir(), t.TempDir()
	put(t, other, "dist/a.js")
	put(t, temp, "theirs")
	must(t, os.WriteFile(filepath.Join(other, ".gitignore"), []byte("dist\n"), 0o600))
	git(t, other, "init -q", "commit -qm first --allow-empty", "update-ref refs/remotes/origin/main HEAD")

	text, err := os.ReadFile("testdata/agent.txt")
	must(t, err)
	want := ""
	for line := range strings.SplitSeq(strings.NewReplacer("$OTHER", other, "$TEMP", temp).Replace(string(text)), "\n") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			want = heading
		} else if line != "" && line[0] != '#' {
			expect(t, request, want, line)
		}
	}
}

func TestWithoutARepositoryAnAgentsLinesKeepTheirLabels(t *testing.T) {
	request := somewhere(t)
	for _, c := range labelledLines(t) {
		request.Line, request.Shell, request.Agent = c.line, c.shell, nil
		plain := Assess(request)
		request.Agent = &Agent{OwnsTerminal: true}
		if got := Assess(request); got.Risk != plain.Risk {
			t.Errorf("%q is %v for an agent, and otherwise %v", c.line, got.Risk, plain.Risk)
		}
	}
}

func TestOnlyAnAgentIsSpared(t *testing.T) {
	request := inProject(t)
	request.Agent.OwnsTerminal = false
	expect(t, request, "asks", "sleep 9 & kill %1", "kill $!", "kill $(jobs -p)")
	request.Rules = Rules{Ask: []string{"rm"}, Deny: []string{"eval"}}
	expect(t, request, "asks", "rm -rf dist")
	expect(t, request, "refused", `eval "$(fnm env)"`)
	request.Rules, request.Agent = Rules{}, nil
	expect(t, request, "asks", "rm -rf dist", "git commit --amend", "git reset --soft HEAD~1")
}

func TestAPushedCommitIsNotAmendedUnasked(t *testing.T) {
	request := inProject(t)
	git(t, request.Cwd, "update-ref refs/remotes/fork/topic HEAD")
	expect(t, request, "asks", "git commit --amend", "git commit --am")
}

func TestARepositoryOfDotfilesHasNoBuildOutput(t *testing.T) {
	request := inProject(t)
	put(t, request.Home, ".cache/a")
	must(t, os.WriteFile(filepath.Join(request.Home, ".gitignore"), []byte("*\n"), 0o600))
	git(t, request.Home, "init -q")
	request.Cwd, request.Agent.Workspace = request.Home, request.Home
	expect(t, request, "asks", "rm -rf .cache")
}

func TestJudgingRunsNothingOfTheRepositorys(t *testing.T) {
	request := inProject(t)
	script := filepath.Join(request.Home, "monitor")
	must(t, os.WriteFile(script, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o700))
	git(t, request.Cwd, "config core.fsmonitor "+script)
	expect(t, request, "runs", "rm -rf dist", "git commit --amend")
	if _, err := os.Stat(script + ".ran"); err == nil {
		t.Error("the file monitor has run")
	}
	git(t, request.Cwd, "ls-files --others")
	if _, err := os.Stat(script + ".ran"); err != nil {
		t.Error("a plain git does not run the monitor either, so this test shows nothing")
	}
}

func TestAGitThatHangsMeansAQuestion(t *testing.T) {
	request := inProject(t)
	t.Setenv("TERMLSP_PATIENCE", "")
	pipe := filepath.Join(request.Home, "pipe")
	if err := exec.CommandContext(t.Context(), "mkfifo", pipe).Run(); err != nil {
		t.Skip(err)
	}
	git(t, request.Cwd, "config include.path "+pipe)
	expect(t, request, "asks", "rm -rf dist")
}

// pretend tells the agent's memory that a line has run. The function does what the line would, and returns its output.
func pretend(request Request, line string, do func() string) {
	request.Line = line
	end := request.Agent.Memory.Begin(Judge(request))
	end(do())
}

func nothing() string { return "" }

func TestTemporaryFilesOfEarlierLines(t *testing.T) {
	request := inProject(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	makes := func(output string, names ...string) func() string {
		return func() string {
			put(t, temp, names...)
			return output
		}
	}
	put(t, temp, "old")
	pretend(request, "mkdir -p $TMPDIR/a/b; touch $TMPDIR/old $TMPDIR/failed", makes("", "a/b/c", "meanwhile"))
	pretend(request, "mktemp -d; ls -d $TMPDIR/o*", makes(temp+"/tmp.x\n"+temp+"/old", "tmp.x/a", "tmp.y/a"))
	pretend(request, "touch notes.txt", func() string {
		put(t, request.Cwd, "notes.txt")
		return ""
	})
	put(t, temp, "failed")
	expect(t, request, "runs", "rm -rf $TMPDIR/a", "cd $TMPDIR/a && rm -r b/*", "rm -rf $TMPDIR/tmp.x")
	expect(t, request, "asks", "rm $TMPDIR/old", "rm $TMPDIR/meanwhile", "rm $TMPDIR/failed", "rm -rf $TMPDIR/tmp.y", "rm notes.txt")

	pretend(request, "mv src $TMPDIR/a", makes("", "a/src/index.ts"))
	expect(t, request, "asks", "rm -rf $TMPDIR/a", "rm $TMPDIR/a/src/index.ts")
	expect(t, request, "runs", "rm -rf $TMPDIR/a/b")

	must(t, os.Rename(filepath.Join(temp, "tmp.x"), filepath.Join(temp, "gone")))
	put(t, temp, "tmp.x/theirs")
	expect(t, request, "asks", "rm -rf $TMPDIR/tmp.x")

	request.Line = "npm run dev > $TMPDIR/dev.log"
	request.Agent.Memory.Begin(Judge(request))
	put(t, temp, "dev.log")
	expect(t, request, "runs", "rm $TMPDIR/dev.log")
}

func TestAnUnsetTMPDIRIsNotTakenForTheTemporaryDirectory(t *testing.T) {
	request := inProject(t)
	t.Setenv("TMPDIR", "")
	expect(t, request, "asks", "mkdir -p $TMPDIR/termlsp-probe && rm -rf $TMPDIR/termlsp-probe")
	expect(t, request, "runs", "mkdir -p ${TMPDIR:-/tmp}/termlsp-probe && rm -rf ${TMPDIR:-/tmp}/termlsp-probe")
}

func TestVariablesOfEarlierLines(t *testing.T) {
	request := inProject(t)
	pretend(request, "other=77; folder=src", nothing)
	pretend(request, "sleep 9 & server=$!; other=$!; scratch=$(mktemp -d); folder=$(mktemp -d)", nothing)
	expect(t, request, "runs", "kill $server", `rm -rf "$scratch"`, `echo a > "$scratch/a"`)
	expect(t, request, "asks", "kill $other", `rm -rf "$folder"`, `rm -rf "$scratch"/*`, "read server; kill $server")

	pretend(request, `mv src "$scratch"`, nothing)
	expect(t, request, "asks", `rm -rf "$scratch"`)
	expect(t, request, "runs", "kill $server")
	pretend(request, "source ./settings.sh", nothing)
	expect(t, request, "asks", "kill $server")
}

func TestWhatCouldSpareAQuestion(t *testing.T) {
	request := somewhere(t)
	request.Rules = Rules{Ask: []string{"make"}}
	for line, want := range map[string]struct{ grant, allow bool }{
		"git push -f":            {true, true},
		"ls; pkill node > log":   {true, true},
		"echo x >> ~/.bashrc":    {true, false},
		"kill $PID":              {false, true},
		`eval "$(cat a)"`:        {},
		"echo x > .termlsp.toml": {},
		"make":                   {},
		"rm -rf /":               {},
		"ls":                     {},
	} {
		request.Line = line
		if got := Judge(request); got.MayGrant != want.grant || got.MayAllow != want.allow {
			t.Errorf("%q: MayGrant is %v, and MayAllow %v", line, got.MayGrant, got.MayAllow)
		}
	}
}
