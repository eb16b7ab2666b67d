package match

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/internal/pool"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// Image is a picture in grey levels from 0 to 255, row by row.
type Image struct {
	Width, Height int
	Pix           []float32
}

// NewImage returns a black image.
func NewImage(width, height int) *Image {
	return &Image{width, height, make([]float32, width*height)}
}

// Gray returns the image rounded to 8 bits.
func (m *Image) Gray() *image.Gray {
	gray := image.NewGray(image.Rect(0, 0, m.Width, m.Height))
	for i, v := range m.Pix {
		gray.Pix[i] = uint8(min(max(v+0.5, 0), 255))
	}
	return gray
}

func (m *Image) row(y int) []float32 { return m.Pix[y*m.Width:][:m.Width] }

// source is a picture that the correlation engine reads a tile at a time.
type source interface {
	size() image.Point
	// read fills dst with the pixels from (x, y) rightward, all inside the picture.
	read(dst []float32, x, y int)
}

func (m *Image) size() image.Point { return image.Pt(m.Width, m.Height) }

func (m *Image) read(dst []float32, x, y int) { copy(dst, m.row(y)[x:]) }

// luma is a frame's plane as a source, converted as it is read.
type luma frame.Plane

func (p luma) size() image.Point { return p.Rect.Size() }

func (p luma) read(dst []float32, x, y int) { kernel.Widen(dst, p.Pix[y*p.Stride+x:][:len(dst)]) }

// crop returns the pixels of src in r. Past its edges, the edge pixels repeat.
func crop(src source, r image.Rectangle) *Image { return new(Image).load(src, r) }

// resize gives m another size and undefined pixels, reusing its memory if it can.
func (m *Image) resize(size image.Point) *Image {
	m.Width, m.Height, m.Pix = size.X, size.Y, pool.Resized(m.Pix, area(size))
	return m
}

// load is crop into m.
func (m *Image) load(src source, r image.Rectangle) *Image {
	dst, size := m.resize(r.Size()), src.size()
	left, right := max(r.Min.X, 0), min(r.Max.X, size.X)
	for y := range dst.Height {
		row := dst.row(y)
		inside := row[left-r.Min.X : right-r.Min.X]
		src.read(inside, left, min(max(r.Min.Y+y, 0), size.Y-1))
		kernel.Fill(row[:left-r.Min.X], inside[0])
		kernel.Fill(row[right-r.Min.X:], inside[len(inside)-1])
	}
	return dst
}

// warp fills a window of the given size by bilinear interpolation. pose takes
// positions in the window to positions in m, whose edge pixels repeat.
func (m *Image) warp(dst []float32, size image.Point, pose geom.Affine) {
	kernel.WarpFloats(dst, size, m.Pix, m.size(),
		geom.Translation(-0.5, -0.5).Mul(pose).Mul(geom.Translation(0.5, 0.5)))
}

func outline(size image.Point) geom.Quad {
	return geom.Box(0, 0, float64(size.X), float64(size.Y)).Corners()
}

func point(p image.Point) geom.Point { return geom.Point{X: float64(p.X), Y: float64(p.Y)} }

func middle(size image.Point) geom.Point { return point(size).Mul(0.5) }

func area(size image.Point) int { return size.X * size.Y }

// side returns the side of the square with size's area.
func side(size image.Point) float64 { return math.Sqrt(float64(area(size))) }

// reduced returns size/step, rounded, and at least 1 each way.
func reduced(size image.Point, step float64) image.Point {
	return image.Pt(max(1, int(float64(size.X)/step+0.5)), max(1, int(float64(size.Y)/step+0.5)))
}

// placement is where a window lies in a picture: its centre, its turn in
// radians, and the picture's pixels per window pixel.
type placement struct {
	centre      geom.Point
	angle, step float64
}

// pose returns the map from a window of the given size to the picture.
func (p placement) pose(size image.Point) geom.Affine {
	half := middle(size)
	return geom.Translation(p.centre.X, p.centre.Y).Mul(geom.Rotation(p.angle)).
		Mul(geom.Scaling(p.step, p.step)).Mul(geom.Translation(-half.X, -half.Y))
}
