package locate

// restarts are how watchers and development servers start a line when they begin a new build.
// A time of day may come first. Those that always clear the screen, as jest does, need no entry.
var restarts = []string{
	"File change detected. Starting incremental", // tsc --watch
	"Starting compilation in watch mode",         // tsc --watch
	"[nodemon] restarting",
	"[nodemon] starting",
	"Restarting '", // node --watch
	"[tsx] change in ",
	"[tsx] rerunning",
	"[vite] hmr update",
	"[vite] page reload",
	"[vite] (client) hmr update",
	"[vite] (client) page reload",
	"[vite] (ssr) page reload",
	"[vite] server restarted",
	"build started...",                    // vite build --watch
	"[watch] build started",               // esbuild
	"RERUN  ",                             // vitest
	"<i> [webpack-dev-middleware] wait",   // webpack
	"○ Compiling ",                        // Next.js
	"Changes detected. Rebuilding",        // Angular
	"Watcher File change detected",        // deno
	"[Running '",                          // cargo watch
	"[Running: ",                          // watchexec
	"Starting linter in watch mode",       // ruff
	"File change detected...",             // ruff
	"Change detected, executing build",    // gradle --continuous
	"* Detected change in ",               // Flask
	"* Restarting with ",                  // Flask
	"Watching for file changes with ",     // Django
	"WARNING:  WatchFiles detected chang", // uvicorn
	"WARNING:  StatReload detected chang", // uvicorn
	"dotnet watch ⌚ File changed",
}

// timedRestarts count only after a time of day, because any script might print them.
var timedRestarts = []string{
	"building...", // air
}

// restartsAfterClock reports whether the line announces a new build, after any time of day.
func (index *startIndex) restartsAfterClock(line []byte) bool {
	return index.timed.find(afterClock(line)) != nil
}

// afterClock returns what follows a leading "[9:41:07 AM] ", "09:41:07 - " or the like.
func afterClock(line []byte) []byte {
	start := 0
	if line[0] == '[' {
		start++
	}
	hasColon := byteAt(line, start+1) == ':' || byteAt(line, start+2) == ':'
	if !hasColon || !isDigit(byteAt(line, start)) {
		return line
	}
	for isDigit(byteAt(line, start)) || byteAt(line, start) == ':' {
		start++
	}
	rest := line[start:]
	rest = rest[skipBlanks(rest, 0):]
	first := byteAt(rest, 0)
	if first != 'A' && first != 'P' && first != ']' && first != '-' && !hasPrefix(rest, "\u202f") {
		return rest // Most lines of a log end here.
	}
	for _, filler := range [...]string{"\u202f", "AM", "PM", "]", " ", "- "} {
		if hasPrefix(rest, filler) {
			rest = rest[len(filler):]
		}
	}
	return rest
}
