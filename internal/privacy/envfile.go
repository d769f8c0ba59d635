package privacy

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// maxEnvFileBytes is far more than a list of variables takes.
const maxEnvFileBytes = 1 << 20

// isEnvFile matches .env, .env.local, prod.env, .envrc and the like. It leaves out templates such as
// .env.example, whose values ("your-token") are no secrets.
func isEnvFile(name string) bool {
	parts := strings.Split(name, ".")
	isTemplate := slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "schema"}, part)
	})
	return !isTemplate && (strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".dev.vars")
}

// sourcedFile matches the file in `source FILE`, `. FILE` and `--env-file FILE`.
var sourcedFile = sync.OnceValue(func() *regexp.Regexp {
	const loader = `(?:(?:^|[;&|({\n])\s*(?:source|\.)\s+|--env-?file[= ])`
	return regexp.MustCompile(loader + `(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))`)
})

// substitutedFile matches the file in `$(cat FILE)` and `$(<FILE)`.
var substitutedFile = lazy.Regexp("[(`]" + `\s*(?:cat\s+|<\s*)(?:"([^"]+)"|'([^']+)'|([^\s;&|)` + "`]+))")

// source is a file that holds secrets.
type source struct {
	path string
	bare bool // It holds one value, and no names.
}

// loadedFiles lists the files that a line takes secrets from. A shell tells of those only once the
// line has ended, if at all, and the program that it starts may print one before that.
func loadedFiles(line string) (files []source) {
	const maxMatches = 8 // This is more than a typed line has, and bounds the work for a pasted script.
	add := func(pattern *regexp.Regexp, bare bool) {
		for _, match := range pattern.FindAllStringSubmatch(line, maxMatches) {
			files = append(files, source{path: match[1] + match[2] + match[3], bare: bare})
		}
	}
	// These cheap tests spare most lines the compiling of a pattern.
	if strings.Contains(line, "source") || strings.Contains(line, ". ") || strings.Contains(line, "--env") {
		add(sourcedFile(), false)
	}
	if strings.ContainsAny(line, "(`") && redact.SubstitutesSecret(line) {
		add(substitutedFile(), true)
	}
	return files
}

// variables returns what the file holds, as NAME=value.
func (s source) variables() []string {
	if !s.bare {
		return readEnvFile(s.path, anyLine)
	}
	first, _, _ := strings.Cut(readText(s.path), "\n")
	if strings.ContainsAny(first, "{<") { // It is another of the line's files, such as a request's body.
		return nil
	}
	return []string{"PASSWORD=" + first}
}

// readText returns a file as UTF-8. Windows PowerShell writes UTF-16, with a byte order mark.
func readText(path string) string {
	data, _ := os.ReadFile(path) // A file that cannot be read has no secrets to tell.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return string(text)
}

// lineChoice says which lines of a file count.
type lineChoice bool

const (
	// inForce leaves out comments.
	inForce lineChoice = false
	// anyLine takes them in, since a key that has been commented out is still a key.
	anyLine lineChoice = true
)

func readEnvFile(path string, choice lineChoice) []string { return envEntries(readText(path), choice) }

// assignment matches NAME=value as the readers of .env files and the shells write it.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	const name = `^[ \t#]*(?:set(?:[ \t]+-\w+)+[ \t]+(\w+)[ \t]+|(?:export[ \t]+|\$env:)?([\w.-]+)[ \t]*[=:][ \t]*)`
	const value = `(?:"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|(.*))`
	return regexp.MustCompile(name + value)
})

// unescaper undoes the escapes between double quotes.
var unescaper = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, `$`)
})

// envEntries returns a file's variables as NAME=value. Its readers disagree about comments and
// escapes, so a value is given once for each way in which it can be read.
func envEntries(text string, choice lineChoice) (entries []string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	defined := map[string]string{}
	// Each line is tried as a start, so that a quote which was left open hides no later one.
	for rest := text; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		match := assignment().FindStringSubmatch(rest)
		if match == nil {
			continue
		}
		name := match[1] + match[2]
		inDoubleQuotes := match[3]
		inSingleQuotes := match[4]
		bare := match[5]
		isComment := strings.HasPrefix(strings.TrimSpace(match[0]), "#")
		isProse := !strings.Contains(match[0], name+"=") || strings.Contains(strings.TrimSpace(bare), " ")
		if isComment && (choice == inForce || isProse) {
			continue
		}
		beforeComment, _, _ := strings.Cut(strings.ReplaceAll(bare, "\t#", " #"), " #")
		beforeHash, _, _ := strings.Cut(bare, "#")
		beforeNext, _, _ := strings.Cut(bare, "; ")
		readings := []string{
			inDoubleQuotes, unescaper().Replace(inDoubleQuotes), inSingleQuotes,
			strings.TrimSpace(beforeComment), strings.TrimSpace(beforeHash), strings.TrimSpace(beforeNext),
		}
		defined[name] = inDoubleQuotes + inSingleQuotes + strings.TrimSpace(beforeComment)
		if other, isReference := strings.CutPrefix(defined[name], "$"); isReference {
			defined[name] = defined[strings.Trim(other, "{}")]
			readings = append(readings, defined[name])
		}
		for _, value := range slices.Compact(readings) {
			if value != "" {
				entries = append(entries, name+"="+value)
			}
		}
	}
	return entries
}
