package rpc

import (
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"github.com/termlsp/termlsp/internal/record"
)

// RequestFailed is LSP's code for a valid request that could not be met.
const RequestFailed jsonrpc2.Code = -32803

// wireError gives an error its code, and a refusal its reason.
func wireError(err error) *jsonrpc2.Error {
	sent := jsonrpc2.Error{Code: RequestFailed, Message: err.Error()}
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		sent = *coded
	} else if refusal, ok := errors.AsType[*record.Refusal](err); ok {
		sent.Data, _ = Marshal(map[string]record.Reason{"reason": refusal.Reason}) // a map of strings always encodes
	}
	sent.Message = strings.ToValidUTF8(sent.Message, "\ufffd")
	return &sent
}
