package geom

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Region is an upright box with its top-left corner at (X, Y), then turned
// about its centre by Degrees, clockwise on screen.
type Region struct{ X, Y, W, H, Degrees float64 }

// Box returns an upright region.
func Box(x, y, w, h float64) Region { return Region{X: x, Y: y, W: w, H: h} }

// ParseRegion reads "x,y,w,h" or "x,y,w,h,degrees". Spaces or semicolons may
// separate the numbers, and brackets may enclose them.
func ParseRegion(text string) (Region, error) {
	fields := strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(",;()[]", r)
	})
	if len(fields) != 4 && len(fields) != 5 {
		return Region{}, fmt.Errorf("region %q has %d values; write x,y,w,h or x,y,w,h,degrees", text, len(fields))
	}
	var values [5]float64
	for i, field := range fields {
		value, err := strconv.ParseFloat(field, 64)
		if err != nil {
			return Region{}, fmt.Errorf("region %q: %q is not a number", text, field)
		}
		values[i] = value
	}
	return Region{values[0], values[1], values[2], values[3], values[4]}, nil
}

// String returns the form that ParseRegion reads.
func (r Region) String() string {
	text := fmt.Sprintf("%g,%g,%g,%g", r.X, r.Y, r.W, r.H)
	if r.Degrees != 0 {
		text += fmt.Sprintf(",%g", r.Degrees)
	}
	return text
}

// Centre returns the point about which the region turns.
func (r Region) Centre() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Affine returns the map from the unit square centred on the origin to r.
func (r Region) Affine() Affine {
	centre := r.Centre()
	return Translation(centre.X, centre.Y).Mul(Rotation(r.Degrees * math.Pi / 180)).Mul(Scaling(r.W, r.H))
}

// Corners returns the top-left, top-right, bottom-right and bottom-left corners.
func (r Region) Corners() Quad { return r.Affine().Quad() }

// Overlap returns the intersection over union of two boxes, taken as upright.
// It is 0 if either is empty or NaN.
func Overlap(a, b Region) float64 {
	w := min(a.X+a.W, b.X+b.W) - max(a.X, b.X)
	h := min(a.Y+a.H, b.Y+b.H) - max(a.Y, b.Y)
	if w > 0 && h > 0 {
		return min(1, w*h/(a.W*a.H+b.W*b.H-w*h))
	}
	return 0
}

// Quad is four corners, in order round the outline.
type Quad [4]Point

// Transform returns the image of q under m.
func (q Quad) Transform(m Affine) Quad {
	return Quad{m.Apply(q[0]), m.Apply(q[1]), m.Apply(q[2]), m.Apply(q[3])}
}

// Centre returns the mean of the corners.
func (q Quad) Centre() Point { return q[0].Add(q[1]).Add(q[2]).Add(q[3]).Mul(0.25) }

// Box returns the upright box with q's centre. With edge vectors u and v, its
// width is hypot(u.X, v.X) and its height hypot(u.Y, v.Y), so turning a region
// does not inflate its box.
func (q Quad) Box() Region {
	u, v, centre := q[1].Sub(q[0]), q[3].Sub(q[0]), q.Centre()
	w, h := math.Hypot(u.X, v.X), math.Hypot(u.Y, v.Y)
	return Box(centre.X-w/2, centre.Y-h/2, w, h)
}

// Bounds returns the least and greatest coordinates of the corners.
func (q Quad) Bounds() (low, high Point) {
	low, high = q[0], q[0]
	for _, p := range q[1:] {
		low = Point{min(low.X, p.X), min(low.Y, p.Y)}
		high = Point{max(high.X, p.X), max(high.Y, p.Y)}
	}
	return low, high
}
