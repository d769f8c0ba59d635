package terminal

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// FindShell is exec.LookPath for a shell, except that on Windows "bash" means Git's if that is installed. Git does
// not put its bash on PATH, and the one that is there only starts WSL.
func FindShell(shell string) (string, error) { return thisMachine.findShell(shell) }

// machine is what the search for a shell asks of the system.
type machine struct {
	isWindows bool
	lookPath  func(program string) (string, error)
	getenv    func(name string) string
}

var thisMachine = machine{isWindows: runtime.GOOS == "windows", lookPath: exec.LookPath, getenv: os.Getenv}

func (m machine) findShell(shell string) (string, error) {
	program, err := m.lookPath(shell)
	meansAnyBash := strings.TrimSuffix(strings.ToLower(shell), ".exe") == "bash"
	if m.isWindows && meansAnyBash && (err != nil || m.startsWSL(program)) {
		for _, top := range m.gitDirectories() {
			// Unlike the one in usr\bin, this one puts Git's other programs on PATH.
			if gitBash, err := m.lookPath(filepath.Join(top, "bin", "bash.exe")); err == nil {
				return gitBash, nil
			}
		}
	}
	return program, err
}

// gitDirectories lists the places in which Git for Windows may be installed.
func (m machine) gitDirectories() (places []string) {
	if git, err := m.lookPath("git"); err == nil {
		above := filepath.Dir(filepath.Dir(git))
		places = append(places, above, filepath.Dir(above)) // It is cmd\git.exe, or mingw64\bin\git.exe.
	}
	for _, place := range []struct{ variable, below string }{
		{"ProgramFiles", "Git"},
		{"LOCALAPPDATA", "Programs/Git"},
		{"USERPROFILE", "scoop/apps/git/current"},
	} {
		if base := m.getenv(place.variable); base != "" {
			places = append(places, filepath.Join(base, place.below))
		}
	}
	return places
}

// startsWSL reports whether a program is the bash.exe of Windows itself, or of the Microsoft Store.
func (m machine) startsWSL(program string) bool {
	isBashIn := func(variable, below string) bool {
		return strings.EqualFold(filepath.Clean(program), filepath.Join(m.getenv(variable), below, "bash.exe"))
	}
	return m.isWindows && (isBashIn("SystemRoot", "System32") || isBashIn("LOCALAPPDATA", "Microsoft/WindowsApps"))
}
