package llm

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/anthropic"
)

const (
	anthropicHost = "api.anthropic.com"
	// anthropicVersion is the one that langchaingo writes its requests for.
	anthropicVersion = "2023-06-01"
)

// anthropicAPI is the dialect of Anthropic's Messages API.
type anthropicAPI struct{}

func (anthropicAPI) defaultURL() string { return "https://" + anthropicHost }

func (anthropicAPI) chatPath(base string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1/messages"
}

// modelID has its own aliases, because the API has none.
func (anthropicAPI) modelID(name string) string {
	switch strings.ToLower(name) {
	case "", "haiku":
		return "claude-haiku-5-5"
	case "sonnet":
		return "claude-sonnet-5-6"
	case "opus":
		return "claude-opus-5-6"
	}
	return name
}

func (anthropicAPI) client(model string, httpClient *http.Client) (llms.Model, error) {
	return anthropic.New(anthropic.WithModel(model), anthropic.WithHTTPClient(httpClient),
		anthropic.WithToken(unusedKey), anthropic.WithBaseURL(unusedURL))
}

func (anthropicAPI) prepare(s *service, header http.Header, body map[string]any) {
	header.Set("Anthropic-Version", anthropicVersion)
	if s.APIKey != "" {
		header.Set("X-Api-Key", s.APIKey)
	}
	body["max_tokens"] = s.MaxTokens
	s.setSampling(body)
}

func (anthropicAPI) decode(line []byte) (event, error) {
	data, ok := sseData(line)
	switch {
	case !ok:
		return event{}, errNoEvent
	case string(data) == "[DONE]": // Some gateways add OpenAI's ending.
		return event{last: true}, nil
	}
	return decodeAnthropicEvent(data)
}

func decodeAnthropicEvent(data []byte) (event, error) {
	var kind struct{ Type string }
	if err := json.Unmarshal(data, &kind); err != nil {
		return event{}, err
	}
	// The other fields are read only for known types, so a new type can have any shape.
	switch kind.Type {
	case "content_block_start", "content_block_delta", "message_delta":
		return decodeAnthropicContent(data)
	case "message_stop":
		return event{last: true}, nil
	case "error":
		return event{problem: parseProblem(data)}, nil
	}
	return event{}, nil
}

func decodeAnthropicContent(data []byte) (event, error) {
	var wire struct {
		Block struct{ Type, Text string } `json:"content_block"`
		Delta struct {
			Type, Text string
			StopReason string `json:"stop_reason"`
		}
	}
	err := json.Unmarshal(data, &wire)
	switch {
	case wire.Block.Type == "text":
		return event{text: wire.Block.Text}, err
	case wire.Delta.Type == "text_delta":
		return event{text: wire.Delta.Text}, err
	}
	return event{stop: wire.Delta.StopReason}, err
}

func (anthropicAPI) framing() framing {
	return framing{
		head:  `data: {"type":"content_block_start","index":0,"content_block":{"type":"text"}}` + "\n\n",
		piece: `data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%s}}` + "\n\n",
		tail:  `data: {"type":"message_stop"}` + "\n\n",
	}
}
