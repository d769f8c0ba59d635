package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"golang.org/x/image/draw"

	"github.com/termlsp/termlsp/internal/console/value"
)

// Screenshot returns the visible part of the page, as a PNG.
func (p Page) Screenshot(ctx context.Context) ([]byte, error) {
	return read(ctx, p, Read, "screenshot", action.capture)
}

func (a action) capture() ([]byte, error) {
	// A tab in the background is not drawn.
	if _, err := cdp.Call(a.ctx, a.session(), page.BringToFront, cdp.Empty{}); err != nil {
		return nil, err
	}
	shot, err := cdp.Call(a.ctx, a.session(), page.CaptureScreenshot, page.CaptureScreenshotParams{})
	return shot.Data, err
}

// Picture is a screenshot that a model may see.
type Picture struct {
	pixels *image.RGBA
	// Covered says that something has been painted over: a secret, or a frame that may not be read.
	Covered bool
}

// Picture returns the visible part of the page, without what a model would not get as text.
func (p Page) Picture(ctx context.Context) (Picture, error) {
	return read(ctx, p, Read, "screenshot", func(a action) (Picture, error) {
		// The page may move meanwhile, so whatever was private before or after is covered.
		before, _, err := a.privateBoxes()
		if err != nil {
			return Picture{}, err
		}
		data, err := a.capture()
		if err != nil {
			return Picture{}, err
		}
		after, width, err := a.privateBoxes()
		if err != nil {
			return Picture{}, err
		}
		return cover(data, width, slices.Concat(before, after))
	})
}

// box is a rectangle of the viewport, in CSS pixels: its left, top, right and bottom.
type box [4]float64

// cover paints boxes over a PNG of a viewport of some width.
func cover(data []byte, width float64, boxes []box) (Picture, error) {
	const margin = 2 // A letter may reach out of its box.
	shot, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return Picture{}, fmt.Errorf("the browser's screenshot cannot be read: %w", err)
	}
	picture := Picture{pixels: image.NewRGBA(shot.Bounds())}
	draw.Draw(picture.pixels, shot.Bounds(), shot, image.Point{}, draw.Src)
	scaled := func(length float64) int { return int(math.Round(length * float64(shot.Bounds().Dx()) / width)) }
	for _, b := range boxes {
		area := image.Rect(scaled(b[0]-margin), scaled(b[1]-margin), scaled(b[2]+margin), scaled(b[3]+margin))
		draw.Draw(picture.pixels, area, image.NewUniform(color.Black), image.Point{}, draw.Src)
		picture.Covered = picture.Covered || area.Overlaps(shot.Bounds())
	}
	return picture, nil
}

// viewText is what textInView of script/picture.js returns.
type viewText struct {
	Width  float64   `json:"width"`
	Blocks [][]piece `json:"blocks"`
}

type piece struct {
	Text   string `json:"text"`
	Boxes  []box  `json:"boxes"`
	Secret bool   `json:"secret"` // It is in a field for a password or a card.
}

// privateBoxes returns where the page shows secrets, and the width of its viewport. A frame that has a secret, or
// that may not be read, is covered whole.
func (a action) privateBoxes() (boxes []box, width float64, err error) {
	frames, err := a.everyFrame()
	if err != nil {
		return nil, 0, err
	}
	if _, err := a.cookies(a.ctx); err != nil {
		return nil, 0, err
	}
	mask := a.browser.options.Privacy.Masker()
	boxes, width, err = a.secretsIn(a.top(), mask)
	if err != nil {
		return nil, 0, err
	}
	for _, f := range frames[1:] {
		if !f.closed {
			if secrets, _, err := a.secretsIn(f, mask); err == nil && secrets == nil {
				continue
			}
		}
		if whole, isDrawn := a.boxOfFrame(f.outermost); isDrawn {
			boxes = append(boxes, whole)
		}
	}
	return boxes, width, a.ctx.Err()
}

func (a action) secretsIn(f frame, mask func(string) string) (boxes []box, width float64, err error) {
	result, err := a.call(f, "textInView")
	if err != nil {
		return nil, 0, err
	}
	var view viewText
	if err := json.Unmarshal([]byte(value.JSON(result)), &view); err != nil {
		return nil, 0, err
	}
	for _, block := range view.Blocks {
		boxes = append(boxes, secretBoxes(block, mask)...)
	}
	return boxes, view.Width, nil
}

// secretBoxes returns the boxes of a block's pieces, from the first that masking changes to the last.
func secretBoxes(block []piece, mask func(string) string) (boxes []box) {
	var joined strings.Builder
	for _, p := range block {
		joined.WriteString(p.Text)
	}
	text := joined.String()
	masked := mask(text)
	start, end := 0, len(text)
	for start < min(len(text), len(masked)) && text[start] == masked[start] {
		start++
	}
	for at := len(masked); end > start && at > start && text[end-1] == masked[at-1]; at-- {
		end--
	}
	offset := 0
	for _, p := range block {
		isChanged := text != masked && offset < end && start < offset+len(p.Text)
		if isChanged || p.Secret || mask(p.Text) != p.Text {
			boxes = append(boxes, p.Boxes...)
		}
		offset += len(p.Text)
	}
	return boxes
}

// boxOfFrame returns the box of a frame of the page itself. The browser has none for one that is hidden or gone.
func (a action) boxOfFrame(id cdp.FrameID) (_ box, isDrawn bool) {
	owner, err := cdp.Call(a.ctx, a.session(), dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: id})
	if err != nil {
		return box{}, false
	}
	params := dom.GetBoxModelParams{BackendNodeID: owner.BackendNodeID}
	found, err := cdp.Call(a.ctx, a.session(), dom.GetBoxModel, params)
	if err != nil {
		return box{}, false
	}
	q := found.Model.Content // It has four corners, since a frame may be rotated.
	xs, ys := []float64{q[0], q[2], q[4], q[6]}, []float64{q[1], q[3], q[5], q[7]}
	whole := box{slices.Min(xs), slices.Min(ys), slices.Max(xs), slices.Max(ys)}
	return whole, whole[0] < whole[2] && whole[1] < whole[3]
}

// PNG returns the picture at its full size.
func (p Picture) PNG() []byte {
	var data bytes.Buffer
	_ = png.Encode(&data, p.pixels) // Writing to a Buffer cannot fail.
	return data.Bytes()
}

// Image is an encoded picture.
type Image struct {
	Data      []byte
	MediaType string
	Size      image.Point
}

// A model pays for an image by its area, and clients limit the size of a result.
const (
	maxImageSide  = 1280
	maxImageBytes = 300 << 10
)

// Bounded returns the picture within maxImageSide and maxImageBytes: as a PNG, which keeps text sharp, or else as
// a JPEG, which it shrinks until that fits.
func (p Picture) Bounded() Image {
	const quality, shrinking = 75, 0.8
	size := p.pixels.Bounds().Size()
	for scale := min(1, maxImageSide/float64(max(size.X, size.Y))); ; scale *= shrinking {
		small := p
		if scale < 1 {
			scaled := func(length int) int { return max(1, int(math.Round(float64(length)*scale))) }
			small.pixels = image.NewRGBA(image.Rect(0, 0, scaled(size.X), scaled(size.Y)))
			draw.BiLinear.Scale(small.pixels, small.pixels.Bounds(), p.pixels, p.pixels.Bounds(), draw.Src, nil)
		}
		encoded := Image{Data: small.PNG(), MediaType: "image/png", Size: small.pixels.Bounds().Size()}
		if len(encoded.Data) > maxImageBytes {
			var data bytes.Buffer
			_ = jpeg.Encode(&data, small.pixels, &jpeg.Options{Quality: quality}) // Writing to a Buffer cannot fail.
			encoded.Data = data.Bytes()
			encoded.MediaType = "image/jpeg"
		}
		if len(encoded.Data) <= maxImageBytes {
			return encoded
		}
	}
}
