package mcp

import (
	"bytes"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func TestAScreenshotComesBackAsAnImage(t *testing.T) {
	testenv.Need(t, "chromium")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<h1>Shop</h1>") }))
	defer site.Close()
	a := apptest.New(t, "mcp.browser = true", nil)
	c := connect(t, newServer(a.App, "test"))
	for _, step := range []struct {
		statement, want string
		images          int
	}{
		{fmt.Sprintf("open %q && screenshot", site.URL), "@tab[0] " + site.URL + "/, ", 1},
		{"screenshot shot.png", `shot.png"]`, 1},
		{strings.Repeat("screenshot; ", maxImages+1), "not shown", maxImages},
	} {
		result, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "browser", Arguments: browserArguments{step.statement}})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError || !strings.Contains(text, step.want) || len(result.Content) != 1+step.images {
			t.Fatalf("%s gives %d parts, and %s", step.statement, len(result.Content), text)
		}
		image := result.Content[1].(*sdk.ImageContent)
		if _, err := png.Decode(bytes.NewReader(image.Data)); err != nil || image.MIMEType != "image/png" {
			t.Errorf("%s gives %s: %v", step.statement, image.MIMEType, err)
		}
	}
	if _, err := png.Decode(strings.NewReader(a.Home.Read("shot.png"))); err != nil {
		t.Error("the file: ", err)
	}
}
