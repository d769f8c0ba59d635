// Package testenv gives a test a home of its own, and finds the programs that it needs.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// skipsFail is read at the start, since Home.Enter empties the environment.
var skipsFail = os.Getenv("TERMLSP_TEST_NO_SKIPS") != ""

// Need returns a program's path. Where it is missing the test is skipped, or fails if
// TERMLSP_TEST_NO_SKIPS is set.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil && skipsFail {
		t.Fatalf("%s is not installed", program)
	}
	if err != nil {
		t.Skipf("%s is not installed", program)
	}
	return path
}

// Home is an empty home and workspace, with an environment that holds nothing of the machine's
// but the way to its programs.
type Home struct {
	t    testing.TB
	Dir  string
	Work string
	Env  []string
}

// NewHome makes a home that is removed when the test ends.
func NewHome(t testing.TB) *Home {
	t.Helper()
	top, err := os.MkdirTemp("", "tl") // The path of t.TempDir is too long for a socket.
	if err == nil {
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(top) })
	h := &Home{t: t, Dir: filepath.Join(top, "home"), Work: filepath.Join(top, "work")}
	h.Env = []string{
		"HOME=" + h.Dir, "PATH=" + os.Getenv("PATH"), "SHELL=bash", "TERM=xterm-256color", "LANG=C.UTF-8",
		"TERMLSP_RUNTIME_DIR=" + filepath.Join(top, "run"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES=" + top,
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid",
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_EnableDiagnostics=0",
		"GORACE=atexit_sleep_ms=0",
		"TERMLSP_PATIENCE=10s", // No result may depend on how busy the machine is.
	}
	if runtime.GOOS == "windows" { // It has another name for the home, and no program starts without the rest.
		h.Env = append(h.Env, "USERPROFILE="+h.Dir, "TMP="+os.TempDir())
		for _, name := range []string{"SystemRoot", "ComSpec", "PATHEXT"} {
			h.Env = append(h.Env, name+"="+os.Getenv(name))
		}
	}
	// Without the last two, fish reads every man page when it first starts.
	const completions = "/fish/generated_completions"
	for _, dir := range []string{h.Work, h.Dir + "/.local/share" + completions, h.Dir + "/.cache" + completions} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return h
}

// Enter gives the test's own process the home's environment, and no other variable, until the test ends.
func (h *Home) Enter() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if name == "" { // Windows keeps each drive's directory in a variable such as =C:.
			continue
		}
		h.t.Setenv(name, "") // This has the variable restored.
		os.Unsetenv(name)
	}
	for _, variable := range h.Env {
		name, value, _ := strings.Cut(variable, "=")
		h.t.Setenv(name, value)
	}
}

// Path resolves a name from the workspace, or from the home if it starts with "~/".
func (h *Home) Path(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		return filepath.Join(h.Dir, rest)
	}
	return filepath.Join(h.Work, name)
}

// Put writes a file, executable if it starts with "#!", and returns its path.
func (h *Home) Put(name, text string) string {
	h.t.Helper()
	path := h.Path(name)
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		h.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), mode); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// Read returns a file's text, or "" if there is none.
func (h *Home) Read(name string) string {
	text, _ := os.ReadFile(h.Path(name))
	return string(text)
}

// Command prepares a program to run in the workspace.
func (h *Home) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = h.Work
	cmd.Env = slices.Clone(h.Env)
	return cmd
}
