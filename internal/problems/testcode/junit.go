package testcode

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	mavenName    = lazy.Regexp(`^([\w.$]+)\.(\w+)(?:$|[(\[{])`)
	definesClass = lazy.Regexp(`^[^/*]*\bclass (\w+)`)
	quoted       = lazy.Regexp(`"(?:[^"\\]|\\.)*"`)
)

// JUnitName returns the names by which Maven and Gradle select a test that they have printed: a class such as
// CartTest$Empty, with its package if that was printed, and a method. Both are "" if the source does not tell.
func (f *File) JUnitName(test string) (class, method string) {
	if m := mavenName().FindStringSubmatch(test); m != nil {
		return m[1], m[2]
	}
	var classes []string
	within := Block{Last: len(f.Lines) - 1}
	for shown := range strings.SplitSeq(test, " > ") {
		name := strings.TrimSpace(shown[:strings.IndexAny(shown+"(", "([")])
		switch found := f.definitionShownAs(shown, within); {
		case found.method != "":
			return strings.Join(classes, "$"), found.method
		case found.class != "":
			classes = append(classes, found.class)
			within = f.BlockAt(found.line)
		case len(classes) == 0 && isWord(shown): // It has inherited the test from this file.
			classes = append(classes, shown)
		case len(classes) > 0 && f.mayNameMethod(name):
			return strings.Join(classes, "$"), name
		default:
			return "", ""
		}
	}
	return "", ""
}

// definition is that of a class or of a method.
type definition struct {
	line          int
	class, method string
}

// definitionShownAs finds the class with a name, or the class or method that has it as its display name.
func (f *File) definitionShownAs(shown string, within Block) definition {
	annotation := `@DisplayName("` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(shown) + `")`
	isAnnotated := false
	for i := within.First; i <= within.Last; i++ {
		isAnnotated = isAnnotated || strings.Contains(f.Lines[i], annotation)
		code := quoted().ReplaceAllString(f.Lines[i], "")
		if m := definesClass().FindStringSubmatch(code); m != nil && (isAnnotated || m[1] == shown) {
			return definition{line: i, class: m[1]}
		}
		if method := defines(code); method != "" && isAnnotated {
			return definition{line: i, method: method}
		}
	}
	return definition{}
}

// mayNameMethod allows spaces only where the source has them, as Kotlin's and Spock's may.
func (f *File) mayNameMethod(name string) bool {
	isDefinition := func(line string) bool {
		return strings.Contains(line, "fun `"+name+"`") || strings.Contains(line, `def "`+name+`"`)
	}
	return name != "" && isWord(name) || slices.ContainsFunc(f.Lines, isDefinition)
}
