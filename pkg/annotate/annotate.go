// Package annotate draws tracking results on pictures. Coordinates are
// continuous pixels; whatever lies off the picture, or is not finite, is left
// out. All functions are safe for concurrent use on different pictures.
package annotate

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

var palette = []color.RGBA{
	{46, 230, 120, 255}, {64, 190, 255, 255}, {255, 120, 220, 255}, {255, 225, 70, 255},
	{170, 150, 255, 255}, {70, 235, 225, 255}, {255, 160, 70, 255}, {235, 235, 235, 255},
}

// Colour returns the i-th of a cycle of bright, distinct colours.
func Colour(i int) color.RGBA { return palette[uint(i)%uint(len(palette))] }

// Outline draws the edges of q, width pixels thick.
func Outline(dst *image.RGBA, q geom.Quad, c color.Color, width float64) {
	for i := range q {
		Line(dst, q[i], q[(i+1)%len(q)], c, width)
	}
}

// Dot draws a disc.
func Dot(dst *image.RGBA, at geom.Point, c color.Color, radius float64) {
	Line(dst, at, at, c, 2*radius)
}

// Line draws an anti-aliased line with round ends.
func Line(dst *image.RGBA, from, to geom.Point, c color.Color, width float64) {
	along, reach := to.Sub(from), width/2+0.5
	length2 := along.X*along.X + along.Y*along.Y
	if math.IsNaN(length2) || math.IsInf(length2, 0) {
		return
	}
	span := func(a, b float64, low, high int) (int, int) {
		clip := func(v float64) int { return int(min(max(v, float64(low)), float64(high))) }
		return clip(min(a, b) - reach), clip(max(a, b) + reach + 1)
	}
	r, g, b, a := c.RGBA()
	top, bottom := span(from.Y, to.Y, dst.Rect.Min.Y, dst.Rect.Max.Y)
	for y := top; y < bottom; y++ {
		dy := float64(y) + 0.5 - from.Y
		first, last := 0.0, 1.0 // the part of the line within reach of this row
		if along.Y != 0 {
			first, last = unit((dy-reach)/along.Y), unit((dy+reach)/along.Y)
		}
		left, right := span(from.X+first*along.X, from.X+last*along.X, dst.Rect.Min.X, dst.Rect.Max.X)
		for x := left; x < right; x++ {
			dx := float64(x) + 0.5 - from.X
			t := unit((dx*along.X + dy*along.Y) / max(length2, 1e-12))
			cover := unit(reach - math.Hypot(dx-t*along.X, dy-t*along.Y))
			pixel := dst.Pix[dst.PixOffset(x, y):]
			for i, ink := range [4]uint32{r, g, b, a} {
				pixel[i] = uint8(float64(pixel[i])*(1-cover*float64(a)/0xffff) + cover*float64(ink)/0x101 + 0.5)
			}
		}
	}
}

func unit(v float64) float64 { return min(max(v, 0), 1) }

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF) // a constant, valid font
	return parsed
})

// Label writes text on a tag whose bottom-left corner is at, moved if need be
// to stay on the picture. Its size follows the picture's.
func Label(dst *image.RGBA, at geom.Point, text string, background color.Color) {
	if !(math.Abs(at.X)+math.Abs(at.Y) < 1e9) {
		return
	}
	size := max(11, float64(min(dst.Rect.Dx(), dst.Rect.Dy()))/36)
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: size, DPI: 72}) // never fails
	pen := font.Drawer{Dst: dst, Src: image.Black, Face: face}
	if color.GrayModel.Convert(background).(color.Gray).Y < 128 {
		pen.Src = image.White
	}
	margin, metrics := int(size/4), face.Metrics()
	extent := image.Pt(pen.MeasureString(text).Ceil()+2*margin, metrics.Height.Ceil()+margin)
	corner := image.Pt(
		max(min(int(at.X), dst.Rect.Max.X-extent.X), dst.Rect.Min.X),
		max(min(int(at.Y), dst.Rect.Max.Y)-extent.Y, dst.Rect.Min.Y))
	draw.Draw(dst, image.Rectangle{corner, corner.Add(extent)}, image.NewUniform(background), image.Point{}, draw.Over)
	pen.Dot = fixed.P(corner.X+margin, corner.Y+margin/2+metrics.Ascent.Ceil())
	pen.DrawString(text)
}
