package track

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// pose holds the six affine parameters, in a form in which steps add.
type pose [6]float64

const (
	poseX = iota // of the centre, px
	poseY
	poseScale  // ln √(width·height)
	poseAngle  // radians, clockwise
	poseAspect // ln √(width/height)
	poseSkew   // sideways shift for each pixel down
)

// Limits on a region and on every pose after it.
const (
	minSide      = 2.0 // px
	maxElongated = 64.0
	maxSkew      = 1.0
)

var largestFrame = image.Pt(frame.MaxSide, frame.MaxSide)

func (n Noise) pose() pose { return pose{n.X, n.Y, n.Scale, n.Rotation, n.Aspect, n.Skew} }

// affine returns the map from the unit square centred on the origin to the frame.
func (p pose) affine() geom.Affine {
	w, h := math.Exp(p[poseScale]+p[poseAspect]), math.Exp(p[poseScale]-p[poseAspect])
	sin, cos := math.Sincos(p[poseAngle])
	return geom.Affine{
		A: w * cos, B: h * (p[poseSkew]*cos - sin), TX: p[poseX],
		C: w * sin, D: h * (p[poseSkew]*sin + cos), TY: p[poseY],
	}
}

// poseOf is the inverse of affine, for a map that does not mirror.
func poseOf(m geom.Affine) pose {
	w := math.Hypot(m.A, m.C)
	h := m.Det() / w
	return pose{m.TX, m.TY, math.Log(w*h) / 2, math.Atan2(m.C, m.A), math.Log(w/h) / 2, (m.A*m.B + m.C*m.D) / (w * h)}
}

func (p pose) side() float64 { return math.Exp(p[poseScale]) }

func (p pose) centre() geom.Point { return geom.Point{X: p[poseX], Y: p[poseY]} }

func (p pose) movedTo(centre geom.Point) pose {
	p[poseX], p[poseY] = centre.X, centre.Y
	return p
}

// plus returns p + k·step.
func (p pose) plus(k float64, step pose) pose {
	for i := range p {
		p[i] += k * step[i]
	}
	return p
}

// limits is the box of poses that are allowed in a frame.
type limits struct{ low, high pose }

func limitsIn(size image.Point) limits {
	w, h, aspect := float64(size.X), float64(size.Y), math.Log(maxElongated)/2
	return limits{
		pose{0, 0, math.Log(minSide), -1e9, -aspect, -maxSkew},
		pose{w, h, math.Log(4 * max(w, h)), 1e9, aspect, maxSkew},
	}
}

// clamp returns the nearest allowed pose. It replaces NaN too.
func (l *limits) clamp(p pose) pose {
	for i, value := range p {
		if !(value >= l.low[i]) {
			p[i] = l.low[i]
		} else if value > l.high[i] {
			p[i] = l.high[i]
		}
	}
	return p
}

// regionPose returns the pose of a region, or a *FieldError if it cannot be tracked.
func regionPose(r geom.Region, size image.Point) (pose, error) {
	longest := 4 * float64(max(size.X, size.Y))
	if err := cmp.Or(
		field.Within("region.width", r.W, minSide, longest),
		field.Within("region.height", r.H, minSide, longest),
		field.Within("region.degrees", r.Degrees, -3600, 3600),
	); err != nil {
		return pose{}, err
	}
	if max(r.W, r.H) > maxElongated*min(r.W, r.H) {
		name := "region.width"
		if r.H < r.W {
			name = "region.height"
		}
		return pose{}, field.Invalid(name, min(r.W, r.H), fmt.Sprintf("at least 1/%g of the other side", maxElongated))
	}
	for _, axis := range []struct {
		field         string
		start, length float64
		limit         int
	}{{"region.x", r.X, r.W, size.X}, {"region.y", r.Y, r.H, size.Y}} {
		if low, high := -axis.length/2, float64(axis.limit)-axis.length/2; !(axis.start >= low && axis.start <= high) {
			allowed := fmt.Sprintf("%g to %g, which keeps the centre inside the %d×%d frame", low, high, size.X, size.Y)
			return pose{}, field.Invalid(axis.field, axis.start, allowed)
		}
	}
	return poseOf(r.Affine()), nil
}
