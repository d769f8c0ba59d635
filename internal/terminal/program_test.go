package terminal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	wslBash   = "/c/WINDOWS/system32/bash.exe"
	storeBash = "/c/Local/Microsoft/WindowsApps/bash.exe"
	gitBash   = "/c/Program Files/Git/bin/bash.exe"
)

// windowsWith imitates a Windows that has some programs on PATH, and others elsewhere.
func windowsWith(onPath, elsewhere []string) machine {
	env := map[string]string{"SystemRoot": "/c/Windows", "LOCALAPPDATA": "/c/Local", "ProgramFiles": "/c/Program Files"}
	lookPath := func(program string) (string, error) {
		for _, file := range slices.Concat(onPath, elsewhere) {
			isNamed := strings.EqualFold(filepath.Base(file), strings.TrimSuffix(program, ".exe")+".exe")
			if file == filepath.ToSlash(program) || isNamed && slices.Contains(onPath, file) {
				return file, nil
			}
		}
		return "", exec.ErrNotFound
	}
	return machine{isWindows: true, lookPath: lookPath, getenv: func(name string) string { return env[name] }}
}

func TestWhichBashWindowsGets(t *testing.T) {
	const portable, msys = "/d/tools/git/bin/bash.exe", "/c/msys64/usr/bin/bash.exe"
	for _, c := range []struct {
		name, shell       string
		onPath, elsewhere []string
		want              string
	}{
		{"WSL's comes first", "bash", []string{wslBash}, []string{gitBash}, gitBash},
		{"the Store's comes first", "Bash.exe", []string{storeBash}, []string{gitBash}, gitBash},
		{"none is on PATH", "bash", nil, []string{gitBash}, gitBash},
		{"Git on PATH", "bash", []string{wslBash, "/d/tools/git/cmd/git.exe"}, []string{gitBash, portable}, portable},
		{"from inside Git Bash", "bash", []string{"/d/tools/git/mingw64/bin/git.exe"}, []string{portable}, portable},
		{"the user's own choice", "bash", []string{msys, wslBash}, []string{gitBash}, msys},
		{"WSL's by its path", wslBash, []string{wslBash}, []string{gitBash}, wslBash},
		{"only WSL's", "bash", []string{wslBash}, nil, wslBash},
		{"another shell", "zsh", nil, []string{gitBash}, ""},
	} {
		got, err := windowsWith(c.onPath, c.elsewhere).findShell(c.shell)
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestWSLKeepsItsOwnStartUp(t *testing.T) {
	actual := thisMachine
	t.Cleanup(func() { thisMachine = actual })
	thisMachine = windowsWith([]string{wslBash}, nil)
	launch, err := Prepare("bash", []string{"-l"}, "ls", t.TempDir(), "nonce", os.LookupEnv)
	if err != nil || launch.Integrated || !slices.Equal(launch.Args, []string{"-l", "-c", "ls"}) {
		t.Errorf("got %+v, %v", launch, err)
	}
}
