package privacy

import (
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/privacy/redact"
)

const (
	// maxValues bounds each of the two lists of a set, and with that the cost of masking.
	maxValues = 1024
	// maxValueBytes is more than the longest private key takes.
	maxValueBytes = 16 << 10
	// maxListBytes bounds a list of long values, which is sent whole to each linked process.
	maxListBytes = 512 << 10
)

// Known lists the values of a set of secrets, those met last at the end. The two lists are bounded
// apart, so that a stream of cookies or one-time tokens cannot push out a key that a shell holds.
type Known struct {
	Held []string // in a variable, a .env file or the settings
	Seen []string // on a command line, or in a browser
}

// Secrets is a bounded set of values to mask. Nothing leaves it but to make room, so a secret
// outlasts the terminal that knew it. The zero value is empty, and it is safe for concurrent use.
type Secrets struct {
	mu       sync.Mutex
	unread   []string // variables that are learnt at the first use
	known    Known
	version  int              // the number of values that were new when they were added
	redactor *redact.Redactor // nil until it is needed after a change
}

// Process returns the one set of this process, which starts with the secrets in its environment.
var Process = sync.OnceValue(func() *Secrets { return &Secrets{unread: os.Environ()} })

// lock is for every use of the set. The first use learns the unread variables, so a shell can be started before that.
func (s *Secrets) lock() {
	s.mu.Lock()
	if s.unread != nil {
		s.known.Held = s.merge(s.known.Held, secretsAmong(s.unread))
		s.unread = nil
	}
}

// AddVariables learns the secrets among NAME=value entries.
func (s *Secrets) AddVariables(entries []string) {
	if values := secretsAmong(entries); len(values) > 0 {
		s.Add(Known{Held: values})
	}
}

func secretsAmong(entries []string) (values []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.HasPrefix(name, "TERMLSP_") { // TERMLSP_KEY is a key of the keyboard.
			values = append(values, redact.Values(name, value)...)
		}
	}
	return slices.DeleteFunc(values, func(value string) bool { return isPublicName(value, entries) })
}

// namingWords end the variables that name a user, a database or the like.
var namingWords = []string{"USER", "USERNAME", "NAME", "DB", "DATABASE", "HOST", "PROJECT"}

// isPublicName recognises the password of a development set-up, such as "airflow": a word that is also
// the name of its user, its database or its variable. Masking that would spoil imports and commands.
func isPublicName(value string, entries []string) bool {
	if strings.Trim(value, "abcdefghijklmnopqrstuvwxyz_-") != "" {
		return false
	}
	return slices.ContainsFunc(entries, func(entry string) bool {
		name, other, _ := strings.Cut(entry, "=")
		words := strings.Split(name, "_")
		isInName := slices.Contains(words, strings.ToUpper(value))
		namesSomething := other == value && slices.Contains(namingWords, words[len(words)-1])
		return isInName || namesSomething || isNamedInURL(value, other)
	})
}

// isNamedInURL reports whether a text is a URL whose user, host or database is the given name.
func isNamedInURL(name, text string) bool {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return false
	}
	database := strings.TrimPrefix(address.Path, "/")
	return name == address.User.Username() || name == address.Hostname() || name == database
}

// AddSeen learns values that are secret, and that no variable holds.
func (s *Secrets) AddSeen(values ...string) { s.Add(Known{Seen: values}) }

// Add learns values, such as those that another process knows.
func (s *Secrets) Add(more Known) {
	s.lock()
	defer s.mu.Unlock()
	s.known.Held = s.merge(s.known.Held, more.Held)
	s.known.Seen = s.merge(s.known.Seen, more.Seen)
}

// merge puts values at the end of a list, and drops the oldest where that is too long.
func (s *Secrets) merge(list, values []string) []string {
	for _, value := range values {
		if value == "" || len(value) > maxValueBytes {
			continue
		}
		if at := slices.Index(list, value); at >= 0 {
			list = slices.Delete(list, at, at+1)
		} else {
			s.version++
			s.redactor = nil
		}
		list = append(list, strings.Clone(value)) // The value may be a small part of a large text.
	}
	size := 0
	for at, value := range slices.Backward(list) {
		size += len(value)
		if size > maxListBytes || len(list)-at > maxValues {
			return slices.Delete(list, 0, at+1)
		}
	}
	return list
}

// Since returns the values with the set's version, or no values if that is still the given one.
func (s *Secrets) Since(version int) (Known, int) {
	s.lock()
	defer s.mu.Unlock()
	if version == s.version {
		return Known{}, version
	}
	return Known{Held: slices.Clone(s.known.Held), Seen: slices.Clone(s.known.Seen)}, s.version
}

// Redactor returns a redactor that masks the values that are known now.
func (s *Secrets) Redactor() *redact.Redactor {
	s.lock()
	defer s.mu.Unlock()
	if s.redactor == nil {
		s.redactor = redact.New(slices.Concat(s.known.Held, s.known.Seen)...)
	}
	return s.redactor
}
