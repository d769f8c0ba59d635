package autostart

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/shellint"
)

// passOn takes a start through the environment, as the lines of autostart do, in a process that has some variables.
func passOn(t *testing.T, origin proc.Origin, now ...string) (start Start, env []string) {
	home := testenv.NewHome(t)
	home.Env = now
	home.Enter()
	t.Setenv(shellint.StartVariable, startOf(origin, now).encode())
	start, ok := Take()
	if _, isLeft := os.LookupEnv(shellint.StartVariable); !ok || isLeft {
		t.Fatal("the start was not taken")
	}
	env, _ = start.Environment()
	slices.Sort(env)
	return start, env
}

func TestTheSecondStartHasTheFirstEnvironment(t *testing.T) {
	first := []string{"GONE=\xff\n", "KEPT=same", "PATH=/bin", "SHLVL=1", "TERMLSP_PID=1"}
	origin := proc.Origin{Program: "/opt/zsh", Args: []string{"-zsh", "-i"}, Env: first}
	start, env := passOn(t, origin, "ADDED=1", "KEPT=same", "PATH=/profile:/bin", "SHLVL=1", "TERMLSP_PID=2")
	if want := slices.Concat(first[:4], []string{"TERMLSP_PID=2"}); !slices.Equal(env, want) {
		t.Errorf("got %q, want %q", env, want)
	}
	if start.Shell != "/opt/zsh" || !slices.Equal(start.Args, []string{"-l", "-i"}) {
		t.Errorf("got %+v", start)
	}
}

func TestAnEnvironmentThatIsHiddenOrHugeStaysAsItIs(t *testing.T) {
	for _, first := range [][]string{nil, {"HUGE=" + strings.Repeat("x", 200<<10)}} {
		start, env := passOn(t, proc.Origin{Program: "/bin/zsh", Args: []string{"zsh", "-i"}, Env: first}, "NOW=1")
		if !slices.Equal(env, []string{"NOW=1"}) || !slices.Equal(start.Args, []string{"-i"}) {
			t.Errorf("got %q and %q", env, start.Args)
		}
	}
}

func TestOnlyAShellWithAPromptIsWanted(t *testing.T) {
	testenv.NewHome(t).Enter()
	for line, want := range map[string]bool{
		"bash": true, "-bash": true, "bash --rcfile /dev/fd/63": true, "zsh -il": true, "fish -C x": true,
		"bash -i job.sh": false, "bash -ic ls": false, "zsh -ic ls": false, "fish -i job.fish": false, "fish -ic ls": false,
	} {
		args := strings.Fields(line)
		name := strings.TrimPrefix(args[0], "-")
		if _, got := howToRestart(proc.Origin{Program: "/bin/" + name, Args: args}, shellint.Find(name)); got != want {
			t.Errorf("%s: got %v", line, got)
		}
	}
}
