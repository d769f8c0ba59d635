package userfile

import (
	"fmt"
	"io/fs"
	"os"
)

// Change is what one file holds, and what it should hold.
type Change struct {
	Path, Old, New string
	Mode           fs.FileMode // for a file that is not there yet
	// IsEmptied says that New is of no use, so that the file may go.
	IsEmptied bool
}

// Apply makes the change. It returns the path of the backup, or "" if there was no file.
func (c Change) Apply() (backup string, err error) {
	if err := checkUnchanged(c.Path, c.Old); err != nil {
		return "", err
	}
	info, err := os.Lstat(c.Path)
	if !c.IsEmptied || err != nil || !info.Mode().IsRegular() { // A link belongs to whoever manages the dotfiles.
		return Replace(c.Path, c.Old, c.New, c.Mode)
	}
	backup = backupName(c.Path)
	return backup, os.Rename(c.Path, backup)
}

func checkUnchanged(path, old string) error {
	current, err := Read(path)
	if err == nil && current != old {
		return fmt.Errorf("%s was edited meanwhile; try again", path)
	}
	return err
}
