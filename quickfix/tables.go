package quickfix

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/termlsp/termlsp/shellint"
)

var (
	//go:embed words.toml
	wordsFile string
	//go:embed known_errors.toml
	knownErrorsFile string
	//go:embed registries.toml
	registriesFile string
)

// The tables are decoded on first use, so that they add nothing to the start-up time.
var (
	words       = sync.OnceValue(loadVocabulary)
	registries  = sync.OnceValue(func() map[string]registry { return decode[map[string]registry](registriesFile) })
	knownErrors = sync.OnceValue(func() []knownError {
		return decode[struct{ Errors []knownError }](knownErrorsFile).Errors
	})
)

func decode[T any](file string) (table T) {
	if err := toml.NewDecoder(strings.NewReader(file)).DisallowUnknownFields().Decode(&table); err != nil {
		panic("an embedded table is broken: " + err.Error())
	}
	return table
}

// wordList is written as one string, with spaces between its words.
type wordList []string

func (l *wordList) UnmarshalText(text []byte) error {
	*l = strings.Fields(string(text))
	return nil
}

// vocabulary is words.toml, which explains the fields.
type vocabulary struct {
	// These are programs.
	Common, OftenMissing, TakeSentences wordList
	PythonPrograms, PythonStandard      wordList
	Substitutes, Interpreters           map[string][]string

	// These are other words of a line.
	Subcommands, CommonFlags, HelpWords wordList
	Synonyms                            []wordList

	// These make a line unsafe, or make it act on another machine.
	RiskyGuesses, DestructiveVerbs, Forcing wordList
	RemoteClients, RemoteExec, RemoteLogs   wordList

	// These are about the names of files.
	FileTypes, CopyExtensions       wordList
	FileSynonyms, ExtensionSynonyms []wordList

	// These are phrases of the output.
	UnrelatedAdvice, NoHints []string
	Complaints               struct {
		Blame, Missing, NoFile, IsDirectory, NotDirectory, Forbidden         []string
		BadCommand, BadFlag, NoProject, PortInUse, Installable, TooManyWords []string
		NeedsRoot, LocalSocket, NotLocal, Misread, NotStarted                []string
	}
}

func loadVocabulary() *vocabulary {
	v := decode[vocabulary](wordsFile)
	for _, shell := range shellint.All() {
		v.Complaints.Blame = append(v.Complaints.Blame, shell.NotFound)
	}
	return &v
}
