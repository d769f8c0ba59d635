// Package serving reads what a server or a watcher says of itself: at which addresses it listens, and that it has
// nothing to do until a file changes.
package serving

import (
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// maxAddresses is more than any one server announces.
const maxAddresses = 8

var (
	address = lazy.Regexp(`\bhttps?://(?:\[[0-9a-fA-F:]+\]|[\w.-]+)(?::\d+)?(?:/[\w./~%-]*)?(?::\d)?`)
	// mention matches a line that tells of a request or a failure, in which an address is not the program's own.
	mention = lazy.Regexp(`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b|^\s*at |` +
		`(?i:error|fail|refused|expect|cannot|unable|in use|connect(?:ing|ed) to|proxy|fetch|curl )`)
)

// Addresses adds to a list the addresses on this machine or its network that some output announces, one for each
// host and port. It leaves out their queries, which may hold a token.
func Addresses(known []string, output string) []string {
	for line := range strings.Lines(output) {
		if !strings.Contains(line, "://") || len(known) >= maxAddresses || mention().MatchString(line) {
			continue
		}
		for _, found := range address().FindAllString(line, maxAddresses) {
			found = strings.TrimRight(found, ".")
			parsed, err := url.Parse(found)
			if err != nil || !isLocal(parsed.Hostname()) || strings.Contains(parsed.Path, ":") { // That is a file's line.
				continue
			}
			if !slices.ContainsFunc(known, func(other string) bool { return hostOf(other) == parsed.Host }) {
				known = append(slices.Clip(known), found)
			}
		}
	}
	return known
}

func isLocal(host string) bool {
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return host == "localhost" || strings.HasSuffix(host, ".localhost")
	}
	return ip.IsLoopback() || ip.IsUnspecified() || ip.IsPrivate()
}

// OnThisMachine picks, for each port, the first of some addresses that leads to this machine for certain. It spells
// "every interface" as a browser can open it.
func OnThisMachine(addresses []string) (own []string) {
	for _, address := range addresses {
		parsed, err := url.Parse(address)
		if err != nil || !isLocal(parsed.Hostname()) {
			continue
		}
		ip, _ := netip.ParseAddr(parsed.Hostname()) // A name is neither of these.
		if ip.IsPrivate() || slices.ContainsFunc(own, func(other string) bool { return Port(other) == Port(address) }) {
			continue
		}
		if ip.IsUnspecified() {
			parsed.Host = strings.TrimSuffix("localhost:"+parsed.Port(), ":")
		}
		own = append(own, parsed.String())
	}
	return own
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Host
	}
	return ""
}

// Port returns an address's port, which is that of its scheme if it names none.
func Port(address string) int {
	const httpPort, httpsPort = 80, 443
	host := url.URL{Host: hostOf(address)}
	if port, err := strconv.Atoi(host.Port()); err == nil {
		return port
	}
	if strings.HasPrefix(address, "https:") {
		return httpsPort
	}
	return httpPort
}

// lastWords are patterns for the last line that a watcher prints when a build or a run is over. Only lines that no
// single run would end with belong here.
var lastWords = []string{
	`(?:waiting|watching) for (?:a )?(?:file )?(?:changes|to change)`, // tsc, nodemon, mocha, rollup, ruff, sass, dotnet
	`press h(?: \+ enter)? to show help`,                              // vitest, Vite
	`press enter to trigger a test run`,                               // jest
	`press w to show (?:more|menu)`,                                   // jest, pytest-watcher
	`^(?:completed|failed) running '`,                                 // node --watch
	`^\[finished running\b`,                                           // cargo watch
	`^\[command (?:was successful|exited with)`,                       // watchexec
	`^\[watch\] build finished`,                                       // esbuild
	`restarting on file change`,                                       // deno
}

var lastWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)` + strings.Join(lastWords, "|"))
})

// WaitsForChanges reports whether some output ends as a watcher's does between two builds.
func WaitsForChanges(output string) bool {
	const maxLineBytes = 500
	output = strings.TrimSpace(output)
	line := output[strings.LastIndexByte(output, '\n')+1:]
	return len(line) <= maxLineBytes && lastWord().MatchString(strings.TrimSpace(line))
}
