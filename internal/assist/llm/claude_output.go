package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
)

// claudeOutput decodes the lines of `claude --output-format stream-json`.
type claudeOutput struct {
	streamed  strings.Builder
	stop      string
	sawResult bool
}

func (c *claudeOutput) decode(line []byte) (event, error) {
	if !bytes.HasPrefix(line, []byte("{")) {
		return event{}, errNoEvent
	}
	var wire struct {
		Type  string
		Event json.RawMessage
	}
	err := json.Unmarshal(line, &wire)
	switch {
	case err != nil:
		return event{}, err
	case wire.Type == "stream_event":
		return c.decodePartial(wire.Event)
	case wire.Type == "result":
		return c.decodeResult(line)
	}
	return event{}, nil
}

// decodePartial takes only text and the stop reason from an API event. claude
// retries failures itself, so only its result says how the call ended.
func (c *claudeOutput) decodePartial(data []byte) (event, error) {
	e, err := decodeAnthropicEvent(data)
	c.streamed.WriteString(e.text)
	c.stop = cmp.Or(e.stop, c.stop)
	return event{text: e.text}, err
}

func (c *claudeOutput) decodeResult(line []byte) (event, error) {
	var wire struct {
		Subtype, Result string
		Errors          []string
		IsError         bool   `json:"is_error"`
		StopReason      string `json:"stop_reason"`
	}
	if err := json.Unmarshal(line, &wire); err != nil {
		return event{}, err
	}
	c.sawResult = true
	if wire.IsError || wire.Subtype != "success" {
		message := cmp.Or(wire.Result, strings.Join(wire.Errors, "; "), wire.Subtype)
		return event{problem: &problem{message: message}}, nil
	}
	stop := cmp.Or(wire.StopReason, c.stop, "end_turn")
	if rest, ok := strings.CutPrefix(wire.Result, c.streamed.String()); ok {
		return event{text: rest, stop: stop, last: true}, nil
	}
	// Text that was passed on cannot be taken back after claude has started over.
	if stop == "end_turn" && strings.TrimSpace(wire.Result) != strings.TrimSpace(c.streamed.String()) {
		return event{problem: &problem{message: "claude started over in the middle; try again"}}, nil
	}
	return event{stop: stop, last: true}, nil
}
