package llmtest

import (
	"cmp"
	"encoding/json"
	"strings"
)

// format writes the parts of one provider's stream.
type format interface {
	contentType() string
	start(thinking string) string
	text(piece string) string
	end(stop string) string
	errorBody(message string) string
	errorEvent(message string) string
}

func formatFor(path string) (format, bool) {
	switch {
	case strings.HasSuffix(path, "/v1/chat/completions"):
		return openaiFormat{}, true
	case strings.HasSuffix(path, "/v1/messages"):
		return anthropicFormat{}, true
	case strings.HasSuffix(path, "/api/chat"):
		return ollamaFormat{}, true
	}
	return nil, false
}

type object = map[string]any

func encode(value object) string {
	encoded, _ := json.Marshal(value) // Only strings, numbers and maps come here.
	return string(encoded)
}

// prompt finds the system and user text in a request of any format.
func prompt(request object) (system, user string) {
	system = contentText(request["system"])
	messages, _ := request["messages"].([]any)
	for _, item := range messages {
		switch message, _ := item.(object); message["role"] {
		case "system":
			system += contentText(message["content"])
		case "user":
			user += contentText(message["content"])
		}
	}
	return system, user
}

func contentText(content any) string {
	var text strings.Builder
	switch content := content.(type) {
	case string:
		return content
	case object:
		return contentText(content["text"])
	case []any:
		for _, block := range content {
			text.WriteString(contentText(block))
		}
	}
	return text.String()
}

type openaiFormat struct{}

func (openaiFormat) chunk(delta object, stop any) string {
	choice := object{"index": 0, "delta": delta, "finish_reason": stop}
	return "data: " + encode(object{"object": "chat.completion.chunk", "choices": []object{choice}}) + "\n\n"
}

func (openaiFormat) contentType() string { return "text/event-stream" }

func (f openaiFormat) start(thinking string) string {
	return f.chunk(object{"role": "assistant", "content": nil, "reasoning_content": thinking}, nil)
}

func (f openaiFormat) text(piece string) string { return f.chunk(object{"content": piece}, nil) }

func (f openaiFormat) end(stop string) string {
	return f.chunk(object{}, cmp.Or(stop, "stop")) + "data: [DONE]\n\n"
}

func (openaiFormat) errorBody(message string) string {
	return encode(object{"error": object{"type": "server_error", "message": message}})
}

func (f openaiFormat) errorEvent(message string) string {
	return "data: " + f.errorBody(message) + "\n\n"
}

// anthropicFormat always sends a thinking block, so the text is in block 1.
type anthropicFormat struct{}

func (anthropicFormat) event(kind string, fields object) string {
	fields["type"] = kind
	return "event: " + kind + "\ndata: " + encode(fields) + "\n\n"
}

func (anthropicFormat) contentType() string { return "text/event-stream" }

func (f anthropicFormat) start(thinking string) string {
	message := object{"role": "assistant", "usage": object{"input_tokens": 1}}
	block := object{"type": "thinking", "thinking": ""}
	delta := object{"type": "thinking_delta", "thinking": thinking}
	return f.event("message_start", object{"message": message}) +
		f.event("content_block_start", object{"index": 0, "content_block": block}) +
		f.event("content_block_delta", object{"index": 0, "delta": delta}) +
		f.event("content_block_stop", object{"index": 0}) +
		f.event("ping", object{}) +
		f.event("content_block_start", object{"index": 1, "content_block": object{"type": "text", "text": ""}})
}

func (f anthropicFormat) text(piece string) string {
	return f.event("content_block_delta", object{"index": 1, "delta": object{"type": "text_delta", "text": piece}})
}

func (f anthropicFormat) end(stop string) string {
	delta := object{"stop_reason": cmp.Or(stop, "end_turn")}
	return f.event("content_block_stop", object{"index": 1}) +
		f.event("message_delta", object{"delta": delta, "usage": object{"output_tokens": 1}}) +
		f.event("message_stop", object{})
}

func (anthropicFormat) errorBody(message string) string {
	return encode(object{"type": "error", "error": object{"type": "overloaded_error", "message": message}})
}

func (f anthropicFormat) errorEvent(message string) string {
	return "event: error\ndata: " + f.errorBody(message) + "\n\n"
}

type ollamaFormat struct{}

func (ollamaFormat) contentType() string { return "application/x-ndjson" }

func (ollamaFormat) start(thinking string) string {
	message := object{"role": "assistant", "content": "", "thinking": thinking}
	return encode(object{"message": message, "done": false}) + "\n"
}

func (ollamaFormat) text(piece string) string {
	return encode(object{"message": object{"role": "assistant", "content": piece}, "done": false}) + "\n"
}

func (ollamaFormat) end(stop string) string {
	message := object{"role": "assistant", "content": ""}
	return encode(object{"message": message, "done": true, "done_reason": cmp.Or(stop, "stop")}) + "\n"
}

func (ollamaFormat) errorBody(message string) string { return encode(object{"error": message}) }

func (f ollamaFormat) errorEvent(message string) string { return f.errorBody(message) + "\n" }
