// Package grants keeps the yeses that a person has given for more than once. Each is a file of its own, so that
// servers need no lock, and the person can list and revoke those of a server that is running.
package grants

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Key is all that must be the same for a grant to hold.
type Key struct {
	Line, Cwd, Shell string
	// Grounds are why the line needs a yes. They change if, say, a link now leads to a secret.
	Grounds []string
}

// Grant is a yes that lasts. The JSON keys are a stored format.
type Grant struct {
	ID        string        `json:"id"`
	Scope     record.Answer `json:"scope"`   // record.ThisRun or record.Always
	Command   string        `json:"command"` // with its secrets masked
	Cwd       string        `json:"cwd"`
	GrantedAt time.Time     `json:"grantedAt"`
	PID       int           `json:"pid,omitzero"` // of the server, if the grant ends with that

	file string
}

// idLength is how much of a file's name is the grant's id.
const idLength = 8

// Store is one server's view of the grants. The zero value is ready, and it is safe for concurrent use.
type Store struct {
	mu sync.Mutex
	// salt goes into the names of this run's files, so that no other server finds them.
	salt  string
	ofRun []string
}

// path returns the file of a grant. Its name is a hash, so that the line's secrets need not be stored.
func (s *Store) path(key Key, scope record.Answer) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.salt == "" {
		s.salt = rand.Text()
	}
	text := fmt.Sprintf("%q %q %q %q", key.Line, key.Cwd, key.Shell, key.Grounds)
	if scope == record.ThisRun {
		text += s.salt
	}
	return filepath.Join(xdg.GrantsDir(), fmt.Sprintf("%x.json", sha256.Sum256([]byte(text))))
}

// Available reports whether there is a place for grants.
func Available() bool { return xdg.GrantsDir() != "" }

// Find returns the grant that holds for a key.
func (s *Store) Find(key Key) (grant Grant, found bool) {
	if !Available() {
		return Grant{}, false
	}
	if grant, found = read(s.path(key, record.Always)); found {
		return grant, true
	}
	return read(s.path(key, record.ThisRun))
}

// Add keeps a person's answer. The mask hides the secrets in what is stored for them to read.
func (s *Store) Add(key Key, scope record.Answer, mask func(string) string) (Grant, error) {
	file := s.path(key, scope)
	grant := Grant{
		ID: filepath.Base(file)[:idLength], Scope: scope, Command: mask(key.Line), Cwd: mask(key.Cwd), GrantedAt: time.Now(),
	}
	if scope == record.ThisRun {
		grant.PID = os.Getpid()
		s.mu.Lock()
		s.ofRun = append(s.ofRun, file)
		s.mu.Unlock()
	}
	data, err := json.Marshal(grant)
	if err != nil {
		return Grant{}, err
	}
	if err := os.MkdirAll(xdg.GrantsDir(), 0o700); err != nil {
		return Grant{}, err
	}
	return grant, files.Write(file, append(data, '\n'), 0o600)
}

// Close removes the grants that were for this run of the server.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, file := range s.ofRun {
		os.Remove(file)
	}
	s.ofRun = nil
}

// read loads a grant. A file that cannot be read grants nothing.
func read(file string) (grant Grant, ok bool) {
	const maxBytes = 8 << 20 // The longest line that the policy can read fits, with its escapes.
	err := json.Unmarshal([]byte(files.Head(file, maxBytes)), &grant)
	grant.file = file
	return grant, err == nil && grant.Scope.Lasts() && len(grant.ID) == idLength
}

// List returns the grants of all servers, oldest first. It removes those that a killed server has left.
func List() (all []Grant, err error) {
	entries, err := os.ReadDir(xdg.GrantsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		switch grant, ok := read(filepath.Join(xdg.GrantsDir(), entry.Name())); {
		case !ok:
		case grant.Scope == record.ThisRun && !proc.Lives(grant.PID):
			os.Remove(grant.file)
		default:
			all = append(all, grant)
		}
	}
	slices.SortFunc(all, func(a, b Grant) int { return a.GrantedAt.Compare(b.GrantedAt) })
	return all, nil
}

// Revoke removes the grants with some ids. If one is unknown, it removes none.
func Revoke(ids []string) error {
	all, err := List()
	if err != nil {
		return err
	}
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(grant Grant) bool { return strings.EqualFold(grant.ID, id) }) {
			return fmt.Errorf("there is no grant %q; `termlsp policy grants` lists them", id)
		}
	}
	for _, grant := range all {
		if slices.ContainsFunc(ids, func(id string) bool { return strings.EqualFold(grant.ID, id) }) {
			err = errors.Join(err, os.Remove(grant.file))
		}
	}
	return err
}
