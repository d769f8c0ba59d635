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
	// IsEmptied says that New has nothing of the user's, so that the file may go.
	IsEmptied bool
}

// Apply makes the change. It returns the path of the backup, or "" if the user had no text to keep.
func (c Change) Apply() (backup string, err error) {
	info, err := os.Lstat(c.Path)
	if !c.IsEmptied || err != nil || !info.Mode().IsRegular() { // A link belongs to whoever manages the dotfiles.
		return Replace(c.Path, c.Old, c.New, c.Mode)
	}
	if err := checkUnchanged(c.Path, c.Old); err != nil {
		return "", err
	}
	return "", os.Remove(c.Path)
}

func checkUnchanged(path, old string) error {
	current, err := Read(path)
	if err == nil && current != old {
		return fmt.Errorf("%s was edited meanwhile; try again", path)
	}
	return err
}
