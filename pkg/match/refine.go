package match

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// surroundings is the preprocessed scene about one candidate.
type surroundings struct {
	*detector
	picture   *Image
	fromScene geom.Affine
	patch     []float32
}

func (f *finder) surroundings(d *detector, c candidate) surroundings {
	return d.surroundings(f.scene, c.placement, 3+int(d.radius()/8))
}

// surroundings returns what d sees within a margin, in its own pixels, of the pattern placed at p.
func (d *detector) surroundings(scene *frame.Frame, p placement, margin int) surroundings {
	size, step := d.viewSize(margin), p.step*d.step
	s, toScene := surroundings{detector: d, patch: make([]float32, area(d.window)+16)}, placement{p.centre, p.angle, step}.pose(size)
	// Interpolating in a picture at the window's own step blurs, which favours
	// staying put. So, where no preprocessing needs that step, a denser one is used.
	switch {
	case d.prepare.reach() > 0:
		s.picture = d.prepare.apply(Resample(scene, toScene, size))
	case step < 1.5:
		low, high := outline(size).Transform(toScene).Bounds()
		toScene = geom.Translation(math.Floor(low.X), math.Floor(low.Y))
		s.picture = Resample(scene, toScene, image.Pt(int(high.X-low.X)+2, int(high.Y-low.Y)+2))
	default:
		s.picture, toScene = oversample(scene, toScene, size), toScene.Mul(geom.Scaling(0.5, 0.5))
	}
	s.fromScene = toScene.Inverse()
	return s
}

// respondAt returns each class's response to the pattern placed at p in the scene.
func (s surroundings) respondAt(p placement) []float32 {
	p.step *= s.step
	s.picture.warp(s.patch, s.window, s.fromScene.Mul(p.pose(s.window)))
	return s.respondTo(s.patch[:area(s.window)])
}

// judge returns the best class at p, and its response.
func (s surroundings) judge(p placement) candidate {
	responses := s.respondAt(p)
	best := slices.Max(responses)
	return candidate{p, best, max(0, slices.Index(responses, best))}
}

// refine climbs to the nearest maximum of d's response over position and whichever
// of angle and scale are free, by Newton's method on differences that shrink to
// precision, in d's pixels.
func (f *finder) refine(d *detector, c candidate, precision float64) candidate {
	near := f.surroundings(d, c)
	best := near.judge(c.placement)
	// Each axis is a move, in x, y, angle and log scale, of about one window pixel.
	axes := [][4]float64{{0: d.step * c.step}, {1: d.step * c.step}}
	if f.angles.span() > 0 {
		axes = append(axes, [4]float64{2: 1 / d.radius()})
	}
	if f.logScales.span() > 0 {
		axes = append(axes, [4]float64{3: 1 / d.radius()})
	}
	for reach, round := 0.6, 0; reach > precision && round < 8; round++ {
		start := best
		moved := func(x []float64) placement {
			var move [4]float64
			for i, axis := range axes {
				floats.AddScaled(move[:], x[i]*reach, axis[:])
			}
			return placement{start.centre.Add(geom.Point{X: move[0], Y: move[1]}), start.angle + move[2], start.step * math.Exp(move[3])}
		}
		try := func(x []float64) float64 {
			p := moved(x)
			tried := near.judge(p)
			if tried.response > best.response && f.allowed(p) == p {
				best = tried
			}
			return float64(tried.response)
		}
		x := newtonStep(len(axes), float64(start.response), try)
		if top := near.judge(f.allowed(moved(x))); top.response > best.response {
			best = top
		}
		if best == start || floats.Norm(x, 2) < 1 {
			reach /= 2
		}
	}
	return best
}

// allowed returns the nearest placement within the search's angles and scales.
func (f *finder) allowed(p placement) placement {
	if p.angle < f.angles.Min && p.angle+2*math.Pi <= f.angles.Max {
		p.angle += 2 * math.Pi
	} else if p.angle > f.angles.Max && p.angle-2*math.Pi >= f.angles.Min {
		p.angle -= 2 * math.Pi
	}
	p.angle, p.step = f.angles.clamp(p.angle), f.Scales.clamp(p.step)
	return p
}

// newtonStep fits a quadratic to value at unit steps about the origin, where it is
// centre, and returns a step of at most 3 units toward its top: uphill if it has none.
func newtonStep(n int, centre float64, value func(x []float64) float64) []float64 {
	x, gradient, ahead := make([]float64, n), make([]float64, n), make([]float64, n)
	curvature := mat.NewSymDense(n, nil) // minus the Hessian
	for i := range n {
		x[i] = -1
		behind := value(x)
		x[i] = 1
		ahead[i] = value(x)
		gradient[i] = (ahead[i] - behind) / 2
		curvature.SetSym(i, i, 2*centre-ahead[i]-behind)
		for j := range i {
			x[j] = 1
			curvature.SetSym(i, j, ahead[i]+ahead[j]-centre-value(x))
			x[j] = 0
		}
		x[i] = 0
	}
	var factors mat.Cholesky
	longest := 3.0
	if !factors.Factorize(curvature) || factors.SolveVecTo(mat.NewVecDense(n, x), mat.NewVecDense(n, gradient)) != nil {
		floats.ScaleTo(x, 1e12, gradient)
		longest = 1.5
	}
	length := floats.Norm(x, 2)
	if math.IsNaN(length) || math.IsInf(length, 0) {
		return make([]float64, n)
	}
	floats.Scale(min(1, longest/length), x)
	return x
}
