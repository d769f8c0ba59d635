package quickfix

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

var (
	//go:embed words.toml
	wordsFile string
	//go:embed known_errors.toml
	situationsFile string
	//go:embed registries.toml
	registriesFile string
)

// wordList is written as one string, with spaces between its words.
type wordList []string

func (l *wordList) UnmarshalText(text []byte) error {
	*l = strings.Fields(string(text))
	return nil
}

// vocabulary is words.toml, which explains the fields.
type vocabulary struct {
	Common, Absent, Destructive, CommonFlags, Helpers, Leftovers wordList
	Keywords, Talkers, Subcommands, Destroying, Forcing, Remote  wordList
	PythonPrograms, PythonStandard, FileTypes                    wordList
	Entering, Relaying                                           wordList
	Synonyms, FileSynonyms, Extensions                           []wordList
	Chatter, NoHints                                             []string
	Builtins                                                     map[string]wordList
	Substitutes, Interpreters                                    map[string][]string

	Complaints struct {
		Rejected, Missing, NoFile, IsDirectory, NotDirectory, Forbidden []string
		Command, Flag, NoProject, PortInUse, Packaged                   []string
		NeedsRoot, LocalSocket, NotLocal                                []string
	}
}

func decode[T any](file string) (table T) {
	if err := toml.NewDecoder(strings.NewReader(file)).DisallowUnknownFields().Decode(&table); err != nil {
		panic("an embedded table is broken: " + err.Error())
	}
	return table
}

var (
	words          = sync.OnceValue(func() *vocabulary { return new(decode[vocabulary](wordsFile)) })
	situationTable = sync.OnceValue(func() []situation { return decode[struct{ Situation []situation }](situationsFile).Situation })
	registries     = sync.OnceValue(func() map[string]registry { return decode[map[string]registry](registriesFile) })
)
