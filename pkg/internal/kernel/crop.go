package kernel

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// blurRadius is the reach of Crop's 5-tap blur, in pixels.
const blurRadius = 2

// Crop is a rectangle of a picture, laid out so that one 32-bit load fetches
// the 2×2 block that a bilinear sample needs. The zero Crop is ready to Load.
type Crop struct {
	rect    image.Rectangle
	stride  int
	pairs   []uint16 // each pixel, with the one below it in the high byte
	padded  []uint8
	blurred []float32
}

// Reach returns the pixels that Load reads for rect.
func Reach(rect image.Rectangle) image.Rectangle { return rect.Inset(-blurRadius - 1) }

// Load fills the crop with rect of a picture, blurred by a kernel of the given
// variance (px², at most 4/3). pix holds the non-empty rectangle have, whose edges
// are repeated as far as rect needs.
func (c *Crop) Load(rect image.Rectangle, pix []uint8, stride int, have image.Rectangle, variance float64) {
	margin := 0
	if variance > 0 {
		margin = blurRadius
	}
	c.rect, c.stride = rect, (rect.Dx()+2*margin+15)&^15
	n := c.stride * rect.Dy()
	c.pairs = resize(c.pairs, n)
	c.pad(rect.Min.Sub(image.Pt(margin, margin)), rect.Dy()+2*margin+1, pix, stride, have)
	if margin == 0 {
		pairRows(c.pairs, c.padded, c.stride, n)
		return
	}
	// The kernel is (t, 1−2t, t) applied twice, which has variance 4t.
	t := float32(min(variance, 4.0/3) / 4)
	centre, near, far := (1-2*t)*(1-2*t)+2*t*t, 2*t*(1-2*t), t*t
	c.blurred = resize(c.blurred, n+5*c.stride)
	blurAcross(c.blurred, c.padded, len(c.blurred), centre, near, far)
	blurDownAndPair(c.pairs, c.blurred, c.stride, n, centre, near, far)
}

func (c *Crop) pad(origin image.Point, rows int, pix []uint8, stride int, have image.Rectangle) {
	c.padded = resize(c.padded, rows*c.stride+2*blurRadius)
	left := min(max(have.Min.X-origin.X, 0), c.stride)
	right := min(max(have.Max.X-origin.X, 0), c.stride)
	for y := range rows {
		row := c.padded[y*c.stride:][:c.stride]
		src := pix[(min(max(origin.Y+y, have.Min.Y), have.Max.Y-1)-have.Min.Y)*stride:][:have.Dx()]
		fill(row[:left], src[0])
		if left < right {
			copy(row[left:right], src[origin.X+left-have.Min.X:])
		}
		fill(row[right:], src[len(src)-1])
	}
}

func fill(row []uint8, value uint8) {
	if len(row) < 8 {
		for i := range row {
			row[i] = value
		}
		return
	}
	word := uint64(value) * 0x0101010101010101
	binary.LittleEndian.PutUint64(row[len(row)-8:], word)
	for ; len(row) >= 8; row = row[8:] {
		binary.LittleEndian.PutUint64(row, word)
	}
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Footprint returns the pixels that Warp needs for samples from low to high,
// with room for rounding.
func Footprint(low, high geom.Point) image.Rectangle {
	return image.Rect(int(math.Floor(low.X))-1, int(math.Floor(low.Y))-1, int(math.Floor(high.X))+3, int(math.Floor(high.Y))+3)
}

// Warp sets dst[j·stride+i] to the bilinear sample at grid(i, j), in coordinates
// where pixel centres are whole numbers. width is a multiple of 16, and the
// samples' Footprint lies in the crop. It is safe for concurrent use.
func (c *Crop) Warp(dst []float32, stride, width, height int, grid geom.Affine) {
	grid.TX, grid.TY = grid.TX-float64(c.rect.Min.X), grid.TY-float64(c.rect.Min.Y)
	x, y := float64(width-1), float64(height-1)
	// Half a pixel covers float32 rounding. NaN fails these comparisons.
	inside := func(start, across, down float64, size int) bool {
		return math.Abs(2*start+across+down-float64(size-1))+math.Abs(across)+math.Abs(down) <= float64(size-2)
	}
	if !inside(grid.TX, grid.A*x, grid.B*y, c.rect.Dx()) || !inside(grid.TY, grid.C*x, grid.D*y, c.rect.Dy()) {
		panic("kernel: Warp is out of bounds")
	}
	warp(dst, stride, width, height, c.pairs, c.stride,
		float32(grid.A), float32(grid.B), float32(grid.TX), float32(grid.C), float32(grid.D), float32(grid.TY))
}
