package server

import (
	"reflect"

	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) allRoutes() map[string]route {
	return map[string]route{
		"initialize":                          request(s.initialize),
		"initialized":                         notification(s.initialized),
		"shutdown":                            action(s.shutdown),
		"exit":                                notification(s.exit),
		"workspace/didChangeConfiguration":    notification(s.didChangeConfiguration),
		"workspace/didChangeWorkspaceFolders": notification(s.didChangeWorkspaceFolders),
		"textDocument/didOpen":                notification(s.didOpen),
		"textDocument/didChange":              notification(s.didChange),
		"textDocument/didSave":                notification(s.didSave),
		"textDocument/didClose":               notification(s.didClose),
		"textDocument/codeAction":             slowRequest(s.codeAction),
		"workspace/executeCommand":            slowRequest(s.executeCommand),

		wire.TerminalCreate:             decoded(reflect.TypeFor[wire.Terminal](), s.create),
		wire.TerminalObserve:            request(s.observe),
		wire.TerminalFeed:               notification(s.feed),
		wire.TerminalReport:             request(s.report),
		wire.TerminalBeginCommand:       notification(s.beginCommand),
		wire.TerminalEndCommand:         notification(s.endCommand),
		wire.TerminalWrite:              slowRequest(s.write),
		wire.TerminalResize:             action(s.resize),
		wire.TerminalClose:              action(s.close),
		wire.TerminalList:               request(s.list),
		wire.TerminalDidFocus:           notification(s.didFocus),
		wire.TerminalDidChangeSelection: notification(s.didChangeSelection),
		wire.TerminalSelection:          request(s.selection),
		wire.TerminalBuffer:             decoded(reflect.TypeFor[wire.BufferResult](), s.buffer),
		wire.TerminalCommands:           request(s.commands),
		wire.TerminalLastCommand:        request(s.lastCommand),
		wire.TerminalContext:            slowRequest(s.context),
		wire.TerminalSubscribe:          action(s.subscribe),
		wire.TerminalUnsubscribe:        action(s.unsubscribe),

		wire.QuickFixProvide:    slowRequest(s.provide),
		wire.QuickFixApply:      slowRequest(s.apply),
		wire.QuickFixRegister:   action(s.register),
		wire.QuickFixUnregister: action(s.unregister),
		wire.AssistExplain:      slowRequest(s.explain),
		wire.AssistAsk:          slowRequest(s.ask),
		wire.CommandAssess:      request(s.assess),
		wire.CommandRun:         slowRequest(s.run),
		wire.CommandRunScript:   slowRequest(s.runScript),
		wire.CommandWait:        slowRequest(s.wait),
		wire.CommandInterrupt:   slowRequest(s.interrupt),
		wire.ServerMetrics:      request(s.metrics),
		wire.InputClassify:      slowRequest(s.classify),
		wire.HistorySearch:      slowRequest(s.searchHistory),
		wire.AssistPreview:      slowRequest(s.preview),
		wire.ModelDidChange:     notification(s.didChangeModel),
		wire.Progress:           notification(s.didProgress),

		wire.ConsoleEvaluate: slowRequest(s.evaluate),
		wire.PlanCreate:      slowRequest(s.createPlan),
		wire.PlanRun:         slowRequest(s.runPlan),
		wire.PlanResume:      slowRequest(s.resumePlan),
		wire.PlanRollback:    slowRequest(s.rollBackPlan),
	}
}
