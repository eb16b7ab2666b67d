package synth

import (
	"image"
	"image/color"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// outline is a shape within the square ±1: it returns a value that is negative
// inside, and that value's gradient.
type outline func(u, v float64) (value, du, dv float64)

func ellipse(u, v float64) (value, du, dv float64) { return u*u + v*v - 1, 2 * u, 2 * v }

// leaf is pointed at u = ±1.
func leaf(u, v float64) (value, du, dv float64) { return u*u + math.Abs(v) - 1, 2 * u, 1 }

// canvas paints smooth-edged shapes, in units of its own.
type canvas struct {
	img      *image.RGBA
	toPixels geom.Affine
}

// fill paints a shape centred on (x, y) with radii rx and ry, turned by
// radians. It is lit from its own top, and blended by the colour's alpha.
func (c canvas) fill(shape outline, x, y, rx, ry, radians float64, colour color.NRGBA) {
	toPixels := c.toPixels.Mul(geom.Translation(x, y)).Mul(geom.Rotation(radians)).Mul(geom.Scaling(rx, ry))
	low, high := geom.Box(-1, -1, 2, 2).Corners().Transform(toPixels).Bounds()
	area := image.Rect(int(low.X)-1, int(low.Y)-1, int(high.X)+2, int(high.Y)+2).Intersect(c.img.Rect)
	m := toPixels.Inverse()
	for py := area.Min.Y; py < area.Max.Y; py++ {
		for px := area.Min.X; px < area.Max.X; px++ {
			p := m.Apply(geom.Point{X: float64(px) + 0.5, Y: float64(py) + 0.5})
			value, du, dv := shape(p.X, p.Y)
			gx, gy := du*m.A+dv*m.C, du*m.B+dv*m.D
			// value/‖∇value‖ is the distance to the edge in pixels, to first order.
			cover := 0.5 - value/math.Sqrt(gx*gx+gy*gy+1e-12)
			if cover <= 0 {
				continue
			}
			cover = min(1, cover) * float64(colour.A) / 255
			light := 0.93 - 0.07*max(-1, min(1, p.Y))
			pixel := c.img.Pix[c.img.PixOffset(px, py):][:4]
			for k, ink := range [4]float64{light * float64(colour.R), light * float64(colour.G), light * float64(colour.B), 255} {
				pixel[k] = uint8(ink*cover + float64(pixel[k])*(1-cover) + 0.5)
			}
		}
	}
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// mix returns the colour a share t of the way from a to b.
func mix(a, b color.NRGBA, t float64) color.NRGBA {
	between := func(a, b uint8) uint8 { return uint8(float64(a) + t*(float64(b)-float64(a))) }
	return color.NRGBA{R: between(a.R, b.R), G: between(a.G, b.G), B: between(a.B, b.B), A: between(a.A, b.A)}
}
