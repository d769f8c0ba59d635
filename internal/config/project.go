package config

import (
	"os"
	"path/filepath"
	"slices"
)

const projectFileName = ".termlsp.toml"

// findProjectFiles returns every project file at or above dir, outermost first.
func findProjectFiles(dir string) []string {
	if dir == "" {
		return nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil
	}
	paths := searchUpwards(dir)
	// A shell reports the path that it was given, which may be a link into a project.
	if target, err := filepath.EvalSymlinks(dir); err == nil && target != dir {
		resolved := searchUpwards(target)
		paths = slices.DeleteFunc(paths, func(path string) bool {
			parent, err := filepath.EvalSymlinks(filepath.Dir(path))
			return err == nil && slices.Contains(resolved, filepath.Join(parent, projectFileName))
		})
		paths = append(resolved, paths...)
	}
	slices.Reverse(paths)
	return paths
}

func searchUpwards(dir string) (paths []string) {
	for {
		path := filepath.Join(dir, projectFileName)
		if _, err := os.Lstat(path); err == nil {
			paths = append(paths, path)
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return paths
		}
		dir = parent
	}
}
