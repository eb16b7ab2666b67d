// Package geom holds points, affine maps and regions.
//
// Coordinates are continuous pixels: the origin is the top-left corner of the
// top-left pixel, x runs right and y runs down.
package geom

import "math"

// Point is a position or a displacement, in pixels.
type Point struct{ X, Y float64 }

// Add returns p + q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p − q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns k·p.
func (p Point) Mul(k float64) Point { return Point{k * p.X, k * p.Y} }

// Distance returns ‖p − q‖.
func (p Point) Distance(q Point) float64 { return math.Hypot(p.X-q.X, p.Y-q.Y) }

// Affine takes (x, y) to (A·x + B·y + TX, C·x + D·y + TY).
type Affine struct{ A, B, TX, C, D, TY float64 }

// Identity returns the map that moves nothing.
func Identity() Affine { return Scaling(1, 1) }

// Translation returns the map that adds (x, y).
func Translation(x, y float64) Affine { return Affine{A: 1, TX: x, D: 1, TY: y} }

// Scaling returns the map that stretches about the origin.
func Scaling(x, y float64) Affine { return Affine{A: x, D: y} }

// Rotation returns the map that turns about the origin, clockwise on screen.
func Rotation(radians float64) Affine {
	sin, cos := math.Sincos(radians)
	return Affine{A: cos, B: -sin, C: sin, D: cos}
}

// Apply returns the image of p.
func (m Affine) Apply(p Point) Point {
	return Point{m.A*p.X + m.B*p.Y + m.TX, m.C*p.X + m.D*p.Y + m.TY}
}

// Mul returns the map that applies n, then m.
func (m Affine) Mul(n Affine) Affine {
	return Affine{
		m.A*n.A + m.B*n.C, m.A*n.B + m.B*n.D, m.A*n.TX + m.B*n.TY + m.TX,
		m.C*n.A + m.D*n.C, m.C*n.B + m.D*n.D, m.C*n.TX + m.D*n.TY + m.TY,
	}
}

// Det returns the factor by which m scales areas, negative if it mirrors.
func (m Affine) Det() float64 { return m.A*m.D - m.B*m.C }

// Inverse returns the map that undoes m. It is not finite if Det is zero.
func (m Affine) Inverse() Affine {
	det := m.Det()
	linear := Affine{A: m.D / det, B: -m.B / det, C: -m.C / det, D: m.A / det}
	return linear.Mul(Translation(-m.TX, -m.TY))
}

// Array returns [A, B, TX, C, D, TY].
func (m Affine) Array() [6]float64 { return [6]float64{m.A, m.B, m.TX, m.C, m.D, m.TY} }

// Quad returns the image of the unit square centred on the origin.
func (m Affine) Quad() Quad {
	return Quad{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}}.Transform(m)
}
