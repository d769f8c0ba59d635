package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"
)

// ollamaAPI is the dialect of Ollama's own API, which unlike its
// OpenAI-compatible one can set the size of the window.
type ollamaAPI struct{}

func (ollamaAPI) defaultURL() string { return "http://127.0.0.1:11434" }

func (ollamaAPI) chatPath(base string) string {
	for _, suffix := range []string{"/api/chat", "/api", "/v1"} {
		if root, ok := strings.CutSuffix(base, suffix); ok {
			return root + "/api/chat"
		}
	}
	return base + "/api/chat"
}

func (ollamaAPI) modelID(name string) string { return name }

func (ollamaAPI) client(model string, httpClient *http.Client) (llms.Model, error) {
	return ollama.New(ollama.WithModel(model), ollama.WithHTTPClient(httpClient), ollama.WithServerURL(unusedURL))
}

func (ollamaAPI) prepare(s *service, header http.Header, body map[string]any) {
	s.setBearer(header)
	options := map[string]any{"num_predict": s.MaxTokens}
	if s.SetsWindow {
		options["num_ctx"] = s.ContextTokens
	}
	s.setSampling(options)
	body["options"] = options
	body["think"] = false  // Else a model that can think does, and may use up num_predict before it answers.
	delete(body, "format") // The one that langchaingo sends is empty.
}

func (ollamaAPI) decode(line []byte) (event, error) {
	if !bytes.HasPrefix(line, []byte("{")) {
		return event{}, errNoEvent
	}
	var wire struct {
		Error      any
		Message    struct{ Content string }
		Done       bool
		DoneReason string `json:"done_reason"`
	}
	err := json.Unmarshal(line, &wire)
	switch {
	case err != nil:
		return event{}, err
	case wire.Error != nil:
		return event{problem: parseProblem(line)}, nil
	case wire.Done:
		// Old servers give no reason.
		return event{text: wire.Message.Content, stop: cmp.Or(wire.DoneReason, "stop"), last: true}, nil
	}
	return event{text: wire.Message.Content}, nil
}

func (ollamaAPI) framing() framing {
	return framing{
		piece: `{"message":{"content":%s}}` + "\n",
		tail:  `{"done":true}` + "\n",
	}
}
