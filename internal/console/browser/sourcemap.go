package browser

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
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
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// scripts knows a page's scripts, and takes positions in them back to their sources.
type scripts struct {
	mu    sync.Mutex
	byURL map[string][]*script // a document may hold several
	bytes int
}

type script struct {
	*debugger.EventScriptParsed
	session *session
	// Only the tab's scribe uses these.
	fetched bool
	mapping *sourcemap.Consumer
	source  string
}

const (
	maxMapBytes = 128 << 20 // of one map, and of all that are inline
	mapPatience = 5 * time.Second
	maxQuoted   = 2000 // a longer line is minified, and on no disk as it is here
)

func (s *scripts) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byURL, s.bytes = nil, 0
}

func (s *scripts) add(from *session, parsed *debugger.EventScriptParsed) {
	s.mu.Lock()
	defer s.mu.Unlock()
	const overhead = 1000
	if s.bytes += overhead + len(parsed.SourceMapURL); parsed.URL == "" || s.bytes > maxMapBytes {
		s.bytes -= overhead + len(parsed.SourceMapURL)
		return
	} else if s.byURL == nil {
		s.byURL = map[string][]*script{}
	}
	others := slices.DeleteFunc(s.byURL[parsed.URL], func(old *script) bool { // a hot reload replaces it
		replaced := old.StartLine == parsed.StartLine && old.StartColumn == parsed.StartColumn
		if replaced {
			s.bytes -= overhead + len(old.SourceMapURL)
		}
		return replaced
	})
	s.byURL[parsed.URL] = append(others, &script{EventScriptParsed: parsed, session: from})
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

// original maps a stack. Nothing is fetched from an origin that is not shared.
func (s *scripts) original(ctx context.Context, stack []record.Frame, shares func(origin string) bool) (frames []record.Frame) {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(mapPatience))
	defer cancel()
	for _, frame := range stack {
		if origin := originOf(frame.Path); origin != "" && !shares(origin) {
			continue
		}
		if found := s.at(frame); found != nil {
			// The sourcemap package panics on some broken maps, and any page can serve one.
			panics.Recover(func() {
				found.fetch(ctx, shares)
				frame = found.place(frame)
			})
		}
		frame.Path = pathOf(frame.Path)
		frames = append(frames, frame)
	}
	return frames
}

func (s *script) fetch(ctx context.Context, shares func(origin string) bool) {
	if s.fetched {
		return
	}
	s.fetched = true
	if address, data, err := s.readMap(ctx, shares); err == nil {
		s.mapping, _ = sourcemap.Parse(address, data) // a broken map is no map
	}
	if s.mapping == nil && s.session.ready.Load() {
		found, _ := cdp.Call(ctx, s.session, debugger.GetScriptSource, debugger.GetScriptSourceParams{ScriptID: s.ScriptID})
		s.source = found.ScriptSource
	}
}

var errNoMap = errors.New("there is no source map to be had")

// readMap also returns the address from which the map's sources are reckoned.
func (s *script) readMap(ctx context.Context, shares func(origin string) bool) (address string, data []byte, err error) {
	if inline, isInline := strings.CutPrefix(s.SourceMapURL, "data:"); isInline {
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
		base, err = base.Parse(s.SourceMapURL)
	}
	if err != nil || s.SourceMapURL == "" || !shares(originOf(base.String())) {
		return "", nil, errNoMap
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, base.String(), nil)
	if err != nil {
		return "", nil, err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // which follows no redirect
	if err != nil {
		return "", nil, err
	}
	defer response.Body.Close()
	data, err = io.ReadAll(io.LimitReader(response.Body, maxMapBytes))
	return base.String(), data, err
}

func (s *script) place(frame record.Frame) record.Frame {
	line, column := frame.Line-int(s.StartLine), max(frame.Column, 1)-1
	if line == 1 {
		column -= int(s.StartColumn)
	}
	if s.mapping == nil {
		frame.Text = lineOf(s.source, line)
	} else if source, _, line, column, found := s.mapping.Source(line, column); found && source != "" {
		frame.Path, frame.Line, frame.Column, frame.Text = source, line, column+1, lineOf(s.mapping.SourceContent(source), line)
	}
	return frame
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 && len(line) <= maxQuoted {
			return strings.TrimRight(line, "\r\n")
		} else if number <= 0 {
			break
		}
	}
	return ""
}

// pathOf leaves of a script's address, or of a source's name in a map, what could be a file's path.
func pathOf(address string) string {
	name := address
	if _, rest, isURL := strings.Cut(address, "://"); isURL { // http, file, or a bundler's own, as webpack://app/./src/a.js
		_, name, _ = strings.Cut(rest, "/")
		name = "/" + name[:strings.IndexAny(name+"?", "?#")]
		if decoded, err := url.PathUnescape(name); err == nil {
			name = decoded
		}
	}
	if strings.HasSuffix(name, "/") {
		name += "index.html"
	}
	return strings.TrimPrefix(path.Clean(name), "/@fs") // Vite's way to a file outside its root
}
