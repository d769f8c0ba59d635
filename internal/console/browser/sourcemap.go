package browser

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"math"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/go-sourcemap/sourcemap"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// scripts lists a page's scripts, and maps positions in them back to their sources.
type scripts struct {
	mu     sync.Mutex
	byURL  map[string][]*script // An HTML document may hold several.
	hashes map[string]string    // of the newest version of each module
	bytes  int                  // the sum of their sizes
}

type script struct {
	*debugger.EventScriptParsed
	session *session // nil if no debugger has seen it
	// Only the tab's logWriter uses these.
	fetched bool
	mapping *sourcemap.Consumer
	source  string
}

const (
	// maxMapBytes bounds the memory for one fetched map, and for all of a page's inline maps together.
	maxMapBytes = 128 << 20
	// mapTimeout bounds the fetching for one stack, since the tab's log waits meanwhile.
	mapTimeout = 5 * time.Second
	// maxSourceLine is in bytes. The start of a longer line is enough to know it by.
	maxSourceLine = 2000
)

// size estimates the memory that a script takes. An inline map is all in its SourceMapURL.
func (s *script) size() int {
	const overhead = 1000
	return overhead + len(s.SourceMapURL)
}

func (s *scripts) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byURL = nil
	s.hashes = nil
	s.bytes = 0
}

// ensureMaps makes the lists of a page that has had no script yet. The caller holds s.mu.
func (s *scripts) ensureMaps() {
	if s.byURL == nil {
		s.byURL = map[string][]*script{}
		s.hashes = map[string]string{}
	}
}

// moduleOf returns a script's address without the query, by which a server tells the versions of one module apart.
func moduleOf(address string) string {
	module, _, _ := strings.Cut(address, "?")
	return module
}

// isUpdateChunk reports whether a script is one in which webpack or Rspack sends the modules that have changed.
func isUpdateChunk(address string) bool { return strings.Contains(address, ".hot-update.") }

// replacedBy returns a test for the modules and the sources that a hot update's script replaces.
func (s *scripts) replacedBy(ctx context.Context, update string, shares func(origin string) bool) func(string) bool {
	chunk := s.at(record.Frame{Path: update, Line: 1})
	if chunk == nil || !isUpdateChunk(update) {
		return func(module string) bool { return module == moduleOf(update) }
	}
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(mapTimeout))
	defer cancel()
	panics.Recover(func() { chunk.fetch(ctx, shares) })
	return func(source string) bool { return chunk.mapping != nil && chunk.mapping.SourceContent(source) != "" }
}

// add reports whether the script is a hot update: such a chunk, or a new version of a script that the page has loaded.
func (s *scripts) add(from *session, parsed *debugger.EventScriptParsed) (isUpdate bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	added := &script{EventScriptParsed: parsed, session: from}
	if parsed.URL == "" || s.bytes+added.size() > maxMapBytes {
		return false
	}
	s.ensureMaps()
	if parsed.StartLine == 0 && parsed.StartColumn == 0 { // It is not one of several in a document.
		last, isKnown := s.hashes[moduleOf(parsed.URL)]
		isUpdate = isKnown && last != parsed.Hash || isUpdateChunk(parsed.URL)
		s.hashes[moduleOf(parsed.URL)] = parsed.Hash
	}
	s.bytes += added.size()
	// A hot reload gives a new script at the position of an old one.
	others := slices.DeleteFunc(s.byURL[parsed.URL], func(old *script) bool {
		replaced := old.StartLine == parsed.StartLine && old.StartColumn == parsed.StartColumn
		if replaced {
			s.bytes -= old.size()
		}
		return replaced
	})
	s.byURL[parsed.URL] = append(others, added)
	return isUpdate
}

func (s *scripts) at(frame record.Frame) *script {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, candidate := range slices.Backward(s.byURL[frame.Path]) {
		if line := int64(frame.Line - 1); candidate.StartLine <= line && line <= candidate.EndLine {
			return candidate
		}
	}
	return nil
}

// holds reports whether a frame lies in the script with this id.
func (s *scripts) holds(id cdp.ScriptID, frame record.Frame) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.byURL[frame.Path], func(known *script) bool { return known.ScriptID == id })
}

// addUnseen lists a script of which the debugger does not tell, such as a worker's or a module that has never run, and
// returns it. It returns nil for an address that may be a document's, since asking for one again could have an effect.
func (s *scripts) addUnseen(address string) *script {
	extensions := []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx"}
	s.mu.Lock()
	defer s.mu.Unlock()
	if originOf(address) == "" || s.byURL[address] != nil || !slices.Contains(extensions, path.Ext(pathOf(address))) {
		return nil
	}
	added := &script{EventScriptParsed: &debugger.EventScriptParsed{URL: address, EndLine: math.MaxInt64}}
	if s.bytes+added.size() > maxMapBytes {
		return nil
	}
	s.ensureMaps()
	s.bytes += added.size()
	s.byURL[address] = []*script{added}
	return added
}

// mapStack maps a stack back to its sources. It leaves out the frames of an origin that is not shared,
// and fetches nothing from one. sources are the frames' files as the maps name them.
func (s *scripts) mapStack(
	ctx context.Context, stack []record.Frame, shares func(origin string) bool,
) (frames []record.Frame, sources []string) {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(mapTimeout))
	defer cancel()
	for _, frame := range stack {
		if origin := originOf(frame.Path); origin != "" && !shares(origin) {
			continue
		}
		found := s.at(frame)
		if found == nil {
			found = s.addUnseen(frame.Path)
		}
		if found != nil {
			// The sourcemap package panics on some broken maps, and any page can serve one.
			panics.Recover(func() {
				found.fetch(ctx, shares)
				frame = found.mapFrame(frame)
			})
		}
		sources = append(sources, frame.Path)
		frame.Path = pathOf(frame.Path)
		frames = append(frames, frame)
	}
	return frames, sources
}

// fetch gets a script's text and its source map, once.
func (s *script) fetch(ctx context.Context, shares func(origin string) bool) {
	if s.fetched {
		return
	}
	s.fetched = true
	mapAddress := s.SourceMapURL
	if s.session == nil {
		data, _ := download(ctx, s.URL) // Without its text, nothing in it is marked.
		s.source = string(data)
		if m := mapComment().FindStringSubmatch(s.source); m != nil {
			mapAddress = m[1]
		}
	} else if s.session.ready.Load() {
		params := debugger.GetScriptSourceParams{ScriptID: s.ScriptID}
		found, _ := cdp.Call(ctx, s.session, debugger.GetScriptSource, params)
		s.source = found.ScriptSource
	}
	if address, data, err := s.readMap(ctx, mapAddress, shares); err == nil {
		s.mapping, _ = sourcemap.Parse(address, data) // A broken map is treated as none.
	}
}

var mapComment = lazy.Regexp(`//# sourceMappingURL=(\S+)\s*$`)

var errNoMap = errors.New("there is no source map to be had")

// readMap returns a script's source map, and the address that the map's paths are relative to.
func (s *script) readMap(
	ctx context.Context, named string, shares func(string) bool,
) (address string, data []byte, err error) {
	if inline, isInline := strings.CutPrefix(named, "data:"); isInline {
		kind, content, _ := strings.Cut(inline, ",")
		if strings.HasSuffix(kind, ";base64") {
			data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(content, "="))
			return s.URL, data, err
		}
		content, err = url.PathUnescape(content)
		return s.URL, []byte(content), err
	}
	base, err := url.Parse(s.URL)
	if err == nil {
		base, err = base.Parse(named)
	}
	if err != nil || named == "" || !shares(originOf(base.String())) {
		return "", nil, errNoMap
	}
	data, err = download(ctx, base.String())
	return base.String(), data, err
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	// A bare Transport follows no redirect, which could lead to an origin that is not shared.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, maxMapBytes))
}

// endOfLine is a column beyond any in a script.
const endOfLine = math.MaxInt32

// mapFrame gives a frame its position in the source, and the text of that line.
func (s *script) mapFrame(frame record.Frame) record.Frame {
	// An inline script starts part of the way into its document.
	line := frame.Line - int(s.StartLine)
	column := frame.Column - 1
	if frame.Column == 0 {
		column = endOfLine // The blanks at the start of a line have no mapping.
	} else if line == 1 {
		column -= int(s.StartColumn)
	}
	mapped := s.lookUp(line, column)
	// For code that a tool has added, the sourcemap package gives the last mapping of an earlier line.
	if !mapped.Mapped || mapped == s.lookUp(line-1, endOfLine) {
		frame.Text = lineOf(s.source, line)
		return frame
	}
	mapped.Function = frame.Function
	mapped.Text = lineOf(s.mapping.SourceContent(mapped.Path), mapped.Line)
	if frame.Column == 0 {
		mapped.Column = 0
	}
	return mapped
}

// lookUp returns what the script's map has for a position, or the zero frame.
func (s *script) lookUp(line, column int) record.Frame {
	if s.mapping == nil {
		return record.Frame{}
	}
	source, _, line, column, found := s.mapping.Source(line, column)
	if !found || source == "" {
		return record.Frame{}
	}
	return record.Frame{Path: source, Line: line, Column: column + 1, Mapped: true}
}

// lineOf returns a line by its number, from 1, or "" if there is none.
func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return strings.ToValidUTF8(strings.TrimRight(line[:min(len(line), maxSourceLine)], "\r\n"), "")
		}
	}
	return ""
}

// pathOf reduces a script's address, or a source's name in a map, to what could be a file's path.
// Both http://localhost/src/a.js?t=1 and webpack://app/./src/a.js give /src/a.js.
func pathOf(address string) string {
	name := address
	if _, rest, isURL := strings.Cut(address, "://"); isURL {
		_, name, _ = strings.Cut(rest, "/")
		name = "/" + name[:strings.IndexAny(name+"?", "?#")]
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
	}
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	return strings.TrimPrefix(path.Clean(name), "/@fs") // Vite serves files outside its root under /@fs.
}
