package rpc

import (
	"encoding/json"
	"errors"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"github.com/termlsp/termlsp/internal/record"
)

// RequestFailed is LSP's code for a valid request that could not be met.
const RequestFailed jsonrpc2.Code = -32803

// Cancelled is the error of a cancelled request that has something to show for itself.
func Cancelled(partial any) error {
	data, _ := Marshal(partial) // the code says enough
	return &jsonrpc2.Error{Code: RequestCancelled, Message: "the request was cancelled", Data: data}
}

// Received turns a peer's error back into the refusal that it was, if it was one.
func Received(err error) error {
	var data struct {
		Reason record.Reason `json:"reason"`
	}
	if sent, ok := errors.AsType[*jsonrpc2.Error](err); ok && json.Unmarshal(sent.Data, &data) == nil && data.Reason != "" {
		return &record.Refusal{Reason: data.Reason, Message: sent.Message}
	} else if ok {
		return errors.New(sent.Message)
	}
	return err
}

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
