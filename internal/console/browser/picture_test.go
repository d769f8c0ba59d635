package browser

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAPictureShowsNothingThatTextWouldNot(t *testing.T) {
	tab := newRealTab(t, "origins = ['127.0.0.1']")
	tab.browser.AddSecret(knownSecret)
	tab.pages.Store("/far", "far text")
	// Private text is red, and the rest is green. Each row is far from the next, and the page is scrolled.
	const red, green = "color: #f00", "color: #0f0"
	tab.pages.Store("/red", "<body bgcolor=#f00>")
	rows := []struct {
		html    string
		private bool
	}{
		{`<b style="` + green + `">plain</b>`, false},
		{`<b style="` + red + `">` + knownSecret + `</b>`, true},
		{`<b style="` + red + `">` + knownSecret[:6] + `<i>` + knownSecret[6:] + `</i></b>`, true},
		{`<b style="` + green + `">API_TOKEN=</b><b style="` + red + `">abcdef123456</b>`, true},
		{`<span><template shadowrootmode=open><b style="` + red + `">` + knownSecret + `</b></template></span>`, true},
		{`<input style="font: inherit; ` + red + `" value=` + knownSecret + `>`, true},
		{`<input style="font: inherit; ` + red + `" autocomplete=cc-number value=4242>`, true},
		{`<iframe height=50 src="` + tab.otherSite + `/red"></iframe>`, true},
		{`<iframe height=50 srcdoc="<body bgcolor=#f00>` + knownSecret + `"></iframe>`, true},
		{`<iframe height=50 srcdoc="<body bgcolor=#0f0>plain"></iframe>`, false},
	}
	const rowHeight, scrolled = 70, 500
	var page strings.Builder
	fmt.Fprintf(&page, `<!doctype html><body style="margin: %dpx 0 2000px; font-size: 30px">`, scrolled)
	for _, row := range rows {
		fmt.Fprintf(&page, `<div style="height: %dpx">%s</div>`, rowHeight, row.html)
	}
	tab.show(t, page.String())
	if err := tab.Scroll(t.Context(), fmt.Sprint(scrolled)); err != nil {
		t.Fatal(err)
	}
	colours := func(data []byte, row int) (hasRed, hasGreen bool) {
		decoded, _, err := image.Decode(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		for y := row * rowHeight; y < (row+1)*rowHeight; y++ {
			for x := range 500 {
				r, g, b, _ := decoded.At(x, y).RGBA()
				hasRed = hasRed || r == 0xffff && g|b == 0
				hasGreen = hasGreen || g == 0xffff && r|b == 0
			}
		}
		return hasRed, hasGreen
	}
	picture := must(tab.Picture(t.Context()))(t)
	forModel, forPerson := picture.Bounded().Data, must(tab.Screenshot(t.Context()))(t)
	for i, row := range rows {
		hasRed, hasGreen := colours(forModel, i)
		if hasRed || !row.private && !hasGreen || !picture.Covered {
			t.Errorf("%s: red is %v, and green is %v", row.html, hasRed, hasGreen)
		}
	}
	if hasRed, _ := colours(forPerson, 1); !hasRed {
		t.Error("a person's own screenshot is covered too")
	}
}

func TestALargeNoisyPictureIsBounded(t *testing.T) {
	picture := Picture{pixels: image.NewRGBA(image.Rect(0, 0, 1600, 1200))}
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.pixels.Pix)
	got := picture.Bounded()
	config, format, err := image.DecodeConfig(bytes.NewReader(got.Data))
	fits := len(got.Data) <= maxImageBytes && config.Width <= maxImageSide && config.Width == got.Size.X
	if err != nil || !fits || "image/"+format != got.MediaType {
		t.Errorf("%d bytes of %s, %v, %v", len(got.Data), got.MediaType, got.Size, err)
	}
}
