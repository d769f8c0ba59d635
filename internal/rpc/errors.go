package rpc

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"go.lsp.dev/jsonrpc2"

	"github.com/termlsp/termlsp/internal/record"
)

// The error codes that LSP adds to those of JSON-RPC.
const (
	// RequestCancelled is for a request that its sender withdrew.
	RequestCancelled jsonrpc2.Code = -32800
	// RequestFailed is for a valid request that could not be met.
	RequestFailed jsonrpc2.Code = -32803
)

const cancelledMessage = "the request was cancelled"

// Cancelled returns the error of a cancelled request, with a partial result as its data.
func Cancelled(partial any) error {
	data, _ := Marshal(partial) // The error is still of use without its data.
	return &jsonrpc2.Error{Code: RequestCancelled, Message: cancelledMessage, Data: data}
}

// refusalData is the data of an error that stands for a [record.Refusal].
type refusalData struct {
	Reason record.Reason `json:"reason"`
}

// Received turns an error that the peer sent back into a [record.Refusal] if it was one, and else into a
// plain error with the same message.
func Received(err error) error {
	sent, ok := errors.AsType[*jsonrpc2.Error](err)
	if !ok {
		return err
	}
	var data refusalData
	if json.Unmarshal(sent.Data, &data, lenient) == nil && data.Reason != "" {
		return &record.Refusal{Reason: data.Reason, Message: sent.Message}
	}
	return errors.New(sent.Message)
}

// wireError gives an error its code, and a refusal its reason.
func wireError(err error) *jsonrpc2.Error {
	sent := jsonrpc2.Error{Code: RequestFailed, Message: err.Error()}
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		sent = *coded
	} else if refusal, ok := errors.AsType[*record.Refusal](err); ok {
		sent.Data, _ = Marshal(refusalData{Reason: refusal.Reason}) // A string always encodes.
	}
	sent.Message = strings.ToValidUTF8(sent.Message, "\ufffd")
	return &sent
}
