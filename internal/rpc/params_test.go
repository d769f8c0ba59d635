package rpc

import (
	"testing"

	"go.lsp.dev/jsonrpc2"
)

type params struct {
	ID     string   `json:"id" need:"true"`
	Cols   int      `json:"cols" default:"120" range:"1,500"`
	Limit  *int     `json:"limit" range:"0,9"`
	Data   []byte   `json:"data"`
	Args   []string `json:"args"`
	Inside *struct {
		Anchor string `json:"anchor" enum:"top,bottom"`
		On     bool   `json:"on"`
	} `json:"inside"`
}

func TestDecodeFillsDefaultsAndIgnoresUnknownFields(t *testing.T) {
	var got params
	err := Decode([]byte("{\"id\": \"a\xff\", \"limit\": 0, \"later\": 1}"), &got)
	if err != nil || got.ID != "a\ufffd" || got.Cols != 120 || *got.Limit != 0 {
		t.Errorf("got %+v, error %v", got, err)
	}
}

func TestDecodeNamesTheField(t *testing.T) {
	for text, want := range map[string]string{
		``:                                      "id is required",
		`null`:                                  "id is required",
		`[]`:                                    "params must be an object",
		`{"id": 1}`:                             "id must be a string",
		`{"cols": 1.5}`:                         "cols must be a whole number",
		`{"data": "*"}`:                         "data must be a base64 string",
		`{"args": "a"}`:                         "args must be an array",
		`{"args": ["a", 1]}`:                    "args.1 must be a string",
		`{"inside": {"on": 1}}`:                 "inside.on must be true or false",
		`{"id": "a", "cols": 501}`:              "cols must be from 1 to 500",
		`{"id": "a", "limit": -1}`:              "limit must be from 0 to 9",
		`{"id": "a", "inside": {"anchor":"x"}}`: "inside.anchor must be one of top, bottom",
	} {
		err := Decode([]byte(text), new(params))
		if err == nil {
			t.Errorf("%s is accepted", text)
		} else if got := wireError(err); got.Code != jsonrpc2.InvalidParams || got.Message != "bad params: "+want {
			t.Errorf("%s: got %d %q, want %q", text, got.Code, got.Message, want)
		}
	}
}
