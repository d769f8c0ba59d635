package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"
)

const openaiHost = "api.openai.com"

// openaiAPI is the dialect of OpenAI's chat completions, and of compatible servers.
type openaiAPI struct{}

func (openaiAPI) defaultURL() string { return "https://" + openaiHost }

// chatPath adds /v1 only to a bare host: compatible servers use many other prefixes.
func (openaiAPI) chatPath(base string) string {
	return strings.TrimSuffix(cmp.Or(base, "/v1"), "/chat/completions") + "/chat/completions"
}

func (openaiAPI) modelID(name string) string { return name }

func (openaiAPI) client(model string, httpClient *http.Client) (llms.Model, error) {
	return openai.New(openai.WithModel(model), openai.WithHTTPClient(httpClient),
		openai.WithToken(unusedKey), openai.WithBaseURL(unusedURL))
}

// wantsCompletionTokens reports whether host serves OpenAI's own models, some
// of which refuse max_tokens. Other servers may know no other name.
func wantsCompletionTokens(host string) bool {
	return strings.HasSuffix(host, ".openai.com") || strings.HasSuffix(host, ".openai.azure.com")
}

func (openaiAPI) prepare(s *service, header http.Header, body map[string]any) {
	s.setBearer(header)
	if s.completionTokens {
		body["max_completion_tokens"] = s.MaxTokens
	} else {
		body["max_tokens"] = s.MaxTokens
	}
	delete(body, "stream_options") // It asks for usage figures, which nothing reads.
	s.setSampling(body)
}

func (openaiAPI) decode(line []byte) (event, error) {
	// Some llama.cpp builds name the field "error" instead of "data".
	if report, ok := bytes.CutPrefix(line, []byte("error:")); ok {
		return event{problem: parseProblem(report)}, nil
	}
	data, ok := sseData(line)
	switch {
	case !ok:
		return event{}, errNoEvent
	case string(data) == "[DONE]":
		return event{last: true}, nil
	}
	var wire struct {
		Error   any
		Choices []struct {
			Delta struct {
				Content openaiContent
				Refusal string
			}
			FinishReason string `json:"finish_reason"`
		}
	}
	err := json.Unmarshal(data, &wire)
	switch {
	case err != nil:
		return event{}, err
	case wire.Error != nil:
		return event{problem: parseProblem(data)}, nil
	case len(wire.Choices) == 0:
		return event{}, nil
	}
	choice := wire.Choices[0]
	if choice.Delta.Refusal != "" {
		return event{stop: "refusal", last: true}, nil
	}
	return event{text: string(choice.Delta.Content), stop: choice.FinishReason, last: choice.FinishReason != ""}, nil
}

// openaiContent is a delta's text. Some servers send a list of typed parts
// instead of a string, to mix thinking in.
type openaiContent string

// UnmarshalJSON accepts both forms, and keeps only the text.
func (c *openaiContent) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	for _, part := range parts {
		if part.Type == "text" {
			*c += openaiContent(part.Text)
		}
	}
	return err
}

func (openaiAPI) framing() framing {
	return framing{
		piece: `data: {"choices":[{"delta":{"content":%s}}]}` + "\n\n",
		tail:  "data: [DONE]\n\n",
	}
}
