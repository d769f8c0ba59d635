package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/record"
)

const oneCallVersion = "2025-11-25"

// asker is an agent whose client answers every question in the same way, beside an editor that does so too.
type asker struct {
	client
	server *app.App
	asked  *atomic.Int32 // how often the client has been asked
}

type clientTraits struct {
	version   string
	abilities *sdk.ElicitationCapabilities
	reply     *sdk.ElicitResult // Without one, the question fails.
}

func accepts(content map[string]any) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: content}
}

func newAsker(t *testing.T, editor *apptest.App, traits clientTraits) asker {
	a := app.New(app.Options{Role: app.AgentSidecar, Settings: editor.Settings})
	t.Cleanup(a.Close)
	a.Core.SetRoots([]string{editor.Home.Work})
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := newServer(a, "test").Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	asked := new(atomic.Int32)
	options := &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{Elicitation: traits.abilities},
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			asked.Add(1)
			if traits.reply == nil {
				return nil, errors.New("there is no screen")
			}
			return traits.reply, nil
		},
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).
		Connect(t.Context(), clientEnd, &sdk.ClientSessionOptions{ProtocolVersion: traits.version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return asker{client{session, t}, a, asked}
}

// removes has the agent remove a new file, and reports whether that is gone.
func (a asker) removes(file string) (gone bool, text string) {
	a.t.Helper()
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		a.t.Fatal(err)
	}
	arguments, _ := json.Marshal(map[string]any{
		"command": "rm " + filepath.Base(file), "cwd": filepath.Dir(file), "timeoutMs": 600_000,
	})
	text, _ = a.call("run_command", string(arguments))
	_, err := os.Stat(file)
	return err != nil, text
}

func TestAClientThatCannotAskLeavesThatToTheEditor(t *testing.T) {
	for name, traits := range map[string]clientTraits{
		"a question that fails":     {version: oneCallVersion},
		"only pages":                {version: oneCallVersion, abilities: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}},
		"only pages, in two calls":  {abilities: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}},
		"no content":                {version: oneCallVersion, reply: accepts(nil)},
		"no content, in two calls":  {reply: accepts(nil)},
		"content that has no field": {version: oneCallVersion, reply: accepts(map[string]any{})},
	} {
		t.Run(name, func(t *testing.T) {
			editor := apptest.New(t, "", nil)
			agent := newAsker(t, editor, traits)
			file := editor.Home.Path("victim")
			if gone, text := agent.removes(file); gone || !strings.Contains(text, "nor an editor could ask") || !strings.Contains(text, "policy.allow") {
				t.Errorf("with no editor: %v, %s", gone, text)
			}
			editor.Links.Confirm = func(context.Context, record.Confirmation) record.Answer { return record.Always }
			if err := editor.Listen(func(message string) { t.Error(message) }); err != nil {
				t.Fatal(err)
			}
			gone, text := agent.removes(file)
			if all, _ := grants.List(); !gone || len(all) != 1 {
				t.Errorf("with an editor: %v, %s, and the grants are %+v", gone, text, all)
			}
		})
	}
}

func TestAYesLastsAsLongAsThePersonChooses(t *testing.T) {
	for name, c := range map[string]struct {
		version, remember string
		// How often this server, and the next one, ask about the same line.
		again, nextServer int32
	}{
		"a client that knows no choice": {version: oneCallVersion, again: 1, nextServer: 1},
		"this run":                      {version: oneCallVersion, remember: forThisRun, nextServer: 1},
		"always":                        {remember: forAlways},
	} {
		t.Run(name, func(t *testing.T) {
			editor := apptest.New(t, "", nil)
			content := map[string]any{"approved": true}
			if c.remember != "" {
				content["remember"] = c.remember
			}
			agent := newAsker(t, editor, clientTraits{version: c.version, reply: accepts(content)})
			file := editor.Home.Path("victim")
			for range 2 {
				if gone, text := agent.removes(file); !gone {
					t.Fatal(text)
				}
			}
			if asked := agent.asked.Load(); asked != 1+c.again {
				t.Errorf("it was asked %d times", asked)
			}
			log, _ := os.ReadFile(audit.Path())
			if granted := strings.Count(string(log), `"decision":"granted"`); granted != int(1-c.again) || strings.Count(string(log), "grantId") != 2*granted {
				t.Errorf("the audit log is %s", log)
			}

			next := newAsker(t, editor, clientTraits{version: c.version, reply: &sdk.ElicitResult{Action: "decline"}})
			if gone, _ := next.removes(file); next.asked.Load() != c.nextServer || gone != (c.nextServer == 0) {
				t.Errorf("another server asked %d times, and gone is %v", next.asked.Load(), gone)
			}
			for _, other := range []string{editor.Home.Path("other"), editor.Home.Put("sub/victim", "")} {
				if gone, text := next.removes(other); gone || !strings.Contains(text, "The user said no") {
					t.Errorf("%s: %v, %s", other, gone, text)
				}
			}
			agent.server.Close()
			if all, _ := grants.List(); len(all) != int(1-c.nextServer) {
				t.Errorf("after the server's end, the grants are %+v", all)
			}
		})
	}
}

func TestAYesHoldsOnlyForWhatWasShown(t *testing.T) {
	shown := record.Confirmation{Line: "make deploy", Cwd: "/work", MayGrant: true}
	changed := func(change func(*record.Confirmation)) record.Confirmation {
		now := shown
		change(&now)
		return now
	}
	always := accepts(map[string]any{"approved": true, "remember": forAlways})
	for name, c := range map[string]struct {
		reply *sdk.ElicitResult
		now   record.Confirmation
		want  record.Answer
	}{
		"the same":          {always, shown, record.Always},
		"another line":      {always, changed(func(q *record.Confirmation) { q.Line = "make destroy" }), record.Unanswered},
		"another directory": {always, changed(func(q *record.Confirmation) { q.Cwd = "/" }), record.Unanswered},
		"another risk":      {always, changed(func(q *record.Confirmation) { q.Assessment.Reasons = []string{"secret"} }), record.Once},
		"no such choice":    {always, changed(func(q *record.Confirmation) { q.MayGrant = false }), record.Once},
		"dismissed":         {&sdk.ElicitResult{Action: "cancel"}, shown, record.Unanswered},
		"an unticked box":   {accepts(map[string]any{"approved": false, "remember": forAlways}), shown, record.No},
	} {
		q := questions{open: map[string]record.Confirmation{"token": shown}}
		params := &sdk.CallToolParamsRaw{RequestState: "token", InputResponses: sdk.InputResponseMap{answerKey: c.reply}}
		confirm, err := q.confirmer(t.Context(), &sdk.CallToolRequest{Params: params}, c.now)
		if err != nil {
			t.Fatal(err)
		}
		if got := confirm.Ask(t.Context(), c.now); got != c.want || len(q.open) != 0 {
			t.Errorf("%s: %q, with %d questions left open", name, got, len(q.open))
		}
	}
}
