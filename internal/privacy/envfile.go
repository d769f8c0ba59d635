package privacy

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxEnvFileBytes is far more than a list of variables takes.
const maxEnvFileBytes = 1 << 20

// isEnvFile matches .env, .env.local, prod.env, .envrc and the like. A template's stand-ins, such as
// "your-token", are no secrets.
func isEnvFile(name string) bool {
	parts := strings.Split(name, ".")
	isTemplate := slices.ContainsFunc(parts, func(part string) bool {
		return slices.Contains([]string{"example", "sample", "template", "dist", "schema"}, part)
	})
	return !isTemplate && (strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".dev.vars")
}

// loads matches the file in `source FILE`, `. FILE` and `--env-file FILE`.
var loads = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:^|[;&|({\n])\s*(?:source|\.)\s+|--env-?file[= ])(?:"([^"]+)"|'([^']+)'|([^\s;&|)]+))`)
})

// loadedFiles lists the files that a line takes variables from. A shell tells of those only once the
// line has ended, and the server that it starts may print one long before.
func loadedFiles(line string) (files []string) {
	const most = 8
	if !strings.Contains(line, "source") && !strings.Contains(line, ". ") && !strings.Contains(line, "--env") {
		return nil // Most lines need no pattern compiled.
	}
	for _, match := range loads().FindAllStringSubmatch(line, most) {
		files = append(files, match[1]+match[2]+match[3])
	}
	return files
}

// lineChoice says which lines of a file count.
type lineChoice bool

const (
	inForce lineChoice = false
	anyLine lineChoice = true // A key that has been commented out is still a key.
)

func readEnvFile(path string, choice lineChoice) []string {
	data, _ := os.ReadFile(path) // A file that cannot be read has no secrets to tell.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return envEntries(string(text), choice)
}

// assignment matches NAME=value as the readers of .env files and the shells write it.
var assignment = sync.OnceValue(func() *regexp.Regexp {
	const name = `^[ \t#]*(?:set(?:[ \t]+-\w+)+[ \t]+(\w+)[ \t]+|(?:export[ \t]+|\$env:)?([\w.-]+)[ \t]*[=:][ \t]*)`
	const value = `(?:"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|(.*))`
	return regexp.MustCompile(name + value)
})

// unescapes undoes the escapes between double quotes.
var unescapes = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, `$`)
})

// envEntries returns a file's variables as NAME=value. Its readers disagree about comments and
// escapes, so a value is given once for each way in which it can be read.
func envEntries(text string, choice lineChoice) (entries []string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	// Each line is tried as a start, so that a quote which was left open hides no later one.
	for rest := text; rest != ""; _, rest, _ = strings.Cut(rest, "\n") {
		match := assignment().FindStringSubmatch(rest)
		if match == nil || choice == inForce && strings.HasPrefix(strings.TrimSpace(match[0]), "#") {
			continue
		}
		name, inDoubleQuotes, inSingleQuotes, bare := match[1]+match[2], match[3], match[4], match[5]
		beforeComment, _, _ := strings.Cut(strings.ReplaceAll(bare, "\t#", " #"), " #")
		beforeHash, _, _ := strings.Cut(bare, "#")
		readings := []string{
			inDoubleQuotes, unescapes().Replace(inDoubleQuotes), inSingleQuotes,
			strings.TrimSpace(beforeComment), strings.TrimSpace(beforeHash),
		}
		for _, value := range slices.Compact(readings) {
			if value != "" {
				entries = append(entries, name+"="+value)
			}
		}
	}
	return entries
}
