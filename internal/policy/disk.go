package policy

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// disk resolves paths, and remembers what it looked up for one line.
type disk struct {
	home, realHome string
	termlspDirs    []string // termlsp's own directories, where the environment moves them
	files          map[string]fileInfo
	kinds          map[string]pathKind
}

// fileInfo is what the disk says of one name.
type fileInfo struct {
	target string // empty unless it is a symbolic link
	exists bool
	isDir  bool
}

func newDisk(home string) disk {
	d := disk{
		home:  path.Clean(cmp.Or(filepath.ToSlash(home), someHome)),
		files: map[string]fileInfo{},
		kinds: map[string]pathKind{},
	}
	d.realHome = d.resolve(d.home)
	for variable, below := range map[string]string{"TERMLSP_RUNTIME_DIR": "", "XDG_CONFIG_HOME": "termlsp"} {
		if dir := filepath.ToSlash(os.Getenv(variable)); isAbs(dir) {
			d.termlspDirs = append(d.termlspDirs, d.resolve(path.Join(dir, below)))
		}
	}
	// These may lie where a variable that was not passed on has moved them.
	for _, place := range append(xdg.HiddenConfigFiles(), xdg.StateDir(), xdg.GrantsDir()) {
		place = filepath.ToSlash(place)
		if isAbs(place) {
			d.termlspDirs = append(d.termlspDirs, d.resolve(place))
		}
	}
	d.termlspDirs = append(d.termlspDirs, d.resolve("/tmp/termlsp-"+strconv.Itoa(os.Getuid())))
	// A dotfiles repository may hold the settings behind a link.
	d.termlspDirs = append(d.termlspDirs, d.resolve(d.home+"/.config/termlsp/config.toml"))
	return d
}

// isAbs reports whether a path with forward slashes is absolute on Unix or on Windows.
func isAbs(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, dir) && (dir == "/" || name[len(dir)] == '/')
}

// lstat asks the disk about a name, once for each line.
func (d *disk) lstat(name string) fileInfo {
	l, seen := d.files[name]
	if !seen {
		info, err := os.Lstat(name)
		l.exists = err == nil
		l.isDir = l.exists && info.IsDir()
		if l.exists && info.Mode()&os.ModeSymlink != 0 {
			target, _ := os.Readlink(name)
			l.target = filepath.ToSlash(target)
		}
		d.files[name] = l
	}
	return l
}

// resolve follows the links in an absolute path, whose end need not exist.
func (d *disk) resolve(name string) string {
	const maxLinks = 40 // Linux gives up after as many.
	done := ""
	pending := name
	for followed := 0; pending != ""; {
		var part string
		part, pending, _ = strings.Cut(pending, "/")
		switch {
		case part == "" || part == ".":
			continue
		case part == "..":
			done = done[:max(0, strings.LastIndexByte(done, '/'))]
			continue
		case done == "" && strings.HasSuffix(part, ":"): // It is a drive, such as C:.
			done = part
			continue
		}
		next := done + "/" + part
		if next == "/proc" || next == "/dev" { // Their links lead elsewhere for us than for the shell.
			return path.Join(next, pending)
		}
		switch l := d.lstat(next); {
		case !l.exists && !strings.Contains(pending, ".."):
			return path.Join(next, pending)
		case l.target == "" || followed == maxLinks:
			done = next
		default:
			followed++
			if isAbs(l.target) {
				done = ""
			}
			pending = l.target + "/" + pending
		}
	}
	return cmp.Or(done, "/")
}
