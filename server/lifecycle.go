package server

import (
	"context"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/server/wire"
)

type folder struct {
	URI string `json:"uri"`
}

// initializeParams has the few fields of LSP's type that are used. Decoding the whole type would refuse a
// client for a fault in any of its capabilities.
type initializeParams struct {
	ProcessID        any      `json:"processId"`
	ClientInfo       any      `json:"clientInfo"`
	RootPath         string   `json:"rootPath"`
	RootURI          string   `json:"rootUri"`
	WorkspaceFolders []folder `json:"workspaceFolders"`
	Options          any      `json:"initializationOptions"`
	Capabilities     any      `json:"capabilities"`
}

// member follows names through decoded JSON, and returns nil where one is missing.
func member(value any, names ...string) any {
	for _, name := range names {
		object, _ := value.(map[string]any)
		value = object[name]
	}
	return value
}

type object = map[string]any

func (s *server) initialize(params initializeParams) (object, error) {
	if s.phase != uninitialized {
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "initialize was sent twice")
	}
	s.phase = serving
	s.extended.Store(isExtended(params.Capabilities))
	s.endWith(params.ProcessID)
	s.client = clientWith(params.Capabilities)
	s.client.name, _ = member(params.ClientInfo, "name").(string)
	s.roots = paths(params.WorkspaceFolders)
	if len(s.roots) == 0 {
		s.roots = paths([]folder{{params.RootURI}})
	}
	if len(s.roots) == 0 && filepath.IsAbs(params.RootPath) {
		s.roots = []string{params.RootPath}
	}
	if wrapped := member(params.Options, "termlsp"); wrapped != nil {
		params.Options = wrapped
	}
	s.initOptions = dotted(params.Options)
	s.Settings.SetClient(s.initOptions)
	s.Core.SetRoots(slices.Clone(s.roots))
	sync := object{"openClose": true, "change": protocol.TextDocumentSyncKindIncremental, "save": object{}}
	var actions any = true // LSP allows the options only for a client that takes whole actions.
	if s.client.takesActions {
		actions = object{"codeActionKinds": []string{quickFixKind}}
	}
	return object{
		"serverInfo": object{"name": "termlsp", "version": s.version, "editorId": s.Core.ID()},
		"capabilities": object{
			"positionEncoding":       s.client.encoding,
			"textDocumentSync":       sync,
			"codeActionProvider":     actions,
			"executeCommandProvider": object{"commands": wire.EditorCommands()},
			"workspace": object{
				"workspaceFolders": object{"supported": true, "changeNotifications": true},
			},
			"experimental": object{"termlsp": object{"version": wire.Version}},
		},
	}, nil
}

func isExtended(capabilities any) bool {
	wanted := member(capabilities, "experimental", "termlsp")
	return wanted != nil && wanted != false
}

// endWith ends the connection when the editor's process ends, since a child of that may keep our input open.
// A process that is not there to begin with is outside our container, and says nothing.
func (s *server) endWith(processID any) {
	pid, _ := processID.(float64)
	if pid < 1 || !proc.Lives(int(pid)) {
		return
	}
	ended := proc.Ended(int(pid))
	s.inBackground(func(ctx context.Context) {
		select {
		case <-ended:
			s.conn.Stop()
		case <-ctx.Done():
		}
	})
}

// client is what the editor has said that it can do.
type client struct {
	name            string
	encoding        wire.Encoding
	progress        bool
	documentChanges bool
	appliesEdits    bool
	takesActions    bool // It takes whole code actions, and not only commands.
	asks            bool // It answers window/showMessageRequest.
	showsChecks     bool // It has a place of its own for a check's status.
}

func clientWith(capabilities any) client {
	literals := member(capabilities, "textDocument", "codeAction", "codeActionLiteralSupport")
	c := client{
		takesActions:    literals != nil || isExtended(capabilities),
		encoding:        wire.UTF16,
		progress:        member(capabilities, "window", "workDoneProgress") == true,
		documentChanges: member(capabilities, "workspace", "workspaceEdit", "documentChanges") == true,
		appliesEdits:    member(capabilities, "workspace", "applyEdit") == true,
		asks:            member(capabilities, "window", "showMessage") != nil,
		showsChecks:     member(capabilities, "experimental", "termlsp", "checkStatus") == true,
	}
	offered, _ := member(capabilities, "general", "positionEncodings").([]any)
	for _, name := range slices.Backward(offered) { // The editor's favourite is first, so it is taken last.
		if name == string(wire.UTF8) || name == string(wire.UTF16) || name == string(wire.UTF32) {
			c.encoding = wire.Encoding(name.(string))
		}
	}
	return c
}

// initialized lets wrapped terminals in, now that the editor can be told of them.
func (s *server) initialized(none) error {
	if s.listening {
		return nil
	}
	s.listening = true
	if s.extended.Load() {
		s.Links.Confirm = s.confirm
	}
	s.Links.About = s.about
	err := s.Listen(s.warn)
	if err != nil {
		s.warn("`termlsp shell` cannot reach this editor: " + err.Error())
	}
	return err
}

func (s *server) about(dir string) link.About {
	settings := s.Settings.For(dir).Diagnostics
	return link.About{
		Name: s.client.name, Roots: s.Workspace.Roots(), ShowsProblems: settings.Enabled, Ignored: settings.Ignore,
	}
}

func (s *server) warn(text string) { s.showMessage(protocol.MessageTypeWarning, text) }

func (s *server) shutdown(none) error {
	s.phase = shutDown
	s.conn.CancelAll()
	s.closeTerminals() // Some editors kill their servers right after the answer.
	return nil
}

func (s *server) exit(none) error {
	if s.phase != shutDown {
		s.exitError = ErrNoShutdown
	}
	s.conn.Stop()
	return nil
}

// path returns the file that a URI names, or "".
func path(address string) string {
	parsed, err := uri.Parse(address)
	if address == "" || err != nil || !parsed.IsFile() { // The library takes an empty one for the root.
		return ""
	}
	return filepath.Clean(parsed.FsPath())
}

// paths returns the directories of those folders that are on the disk.
func paths(folders []folder) (dirs []string) {
	for _, f := range folders {
		if dir := path(f.URI); dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (s *server) didChangeWorkspaceFolders(params struct {
	Event struct {
		Added   []folder `json:"added"`
		Removed []folder `json:"removed"`
	} `json:"event"`
},
) error {
	removed := paths(params.Event.Removed)
	s.roots = slices.DeleteFunc(s.roots, func(root string) bool { return slices.Contains(removed, root) })
	s.roots = append(s.roots, paths(params.Event.Added)...)
	s.Core.SetRoots(slices.Clone(s.roots))
	if s.listening {
		s.Analyzer.FollowJournal()
	}
	return nil
}

// didChangeConfiguration replaces any earlier change. Its keys override those of the initialization options.
func (s *server) didChangeConfiguration(params struct {
	Settings any `json:"settings"`
},
) error {
	if changed := member(params.Settings, "termlsp"); changed != nil {
		merged := maps.Clone(s.initOptions)
		maps.Copy(merged, dotted(changed))
		s.Settings.SetClient(merged)
	}
	return nil
}

// dotted flattens sections, so that two sets of settings can be merged key by key.
func dotted(settings any) object {
	flat := object{}
	sections, _ := settings.(object)
	for name, value := range sections {
		section, nested := value.(object)
		if !nested {
			flat[name] = value
		}
		for key, value := range section {
			flat[name+"."+key] = value
		}
	}
	return flat
}

func (s *server) showProblem(problem config.Problem) {
	kind := protocol.MessageTypeError
	if problem.Warning {
		kind = protocol.MessageTypeWarning
	}
	slog.Warn("settings", "problem", problem.String())
	s.showMessage(kind, problem.String())
}

func (s *server) showMessage(kind protocol.MessageType, text string) {
	s.conn.Notify(protocol.MethodWindowShowMessage, protocol.ShowMessageParams{Type: kind, Message: "termlsp: " + text})
}
