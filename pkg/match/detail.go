package match

import (
	"math"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// The least score of a template's match, and the least correlation of its edges, by default.
const (
	defaultScore  = 0.7
	defaultDetail = 0.5
)

// detailTest tells a match from a patch that only shares the template's shading.
// Correlation is ruled by the lowest frequencies, which unrelated photographs
// often have in common; their edges they do not.
type detailTest struct {
	*detector
	edges []float32
	// freedom is the number of independent samples that the edges amount to.
	freedom float64
}

// confirmer returns the test of matches for a template's stages. It works at about
// twice the coarsest side, where sensor noise has been averaged but edges remain.
func confirmer(stages []*detector) func(scene *frame.Frame, p placement, trials float64) bool {
	test := sync.OnceValue(func() detailTest {
		d := stages[0]
		for i := 1; i < len(stages) && side(d.window) < 1.5*coarsestSide; i++ {
			d = stages[i]
		}
		steps := d.differences(d.filters.data)
		return detailTest{detector: d, freedom: d.freedom(steps), edges: flatten(steps)}
	})
	return func(scene *frame.Frame, p placement, trials float64) bool { return test().passes(scene, p, trials) }
}

// passes reports whether the edges agree better than the best of so many trials
// would by chance. Fisher's z of a chance correlation is about normal with variance
// 1/freedom, and the largest of n normals is a little under √(2 ln n).
func (t detailTest) passes(scene *frame.Frame, p placement, trials float64) bool {
	p.step *= t.step
	r := float64(kernel.Inner(t.edges, flatten(t.differences(Resample(scene, p.pose(t.window), t.window).Pix))))
	return r > 0.99 || r > defaultDetail && math.Atanh(r)*math.Sqrt(t.freedom) > math.Sqrt(2*math.Log(trials))-0.4
}

// differences returns the steps to the right, then those downward, between pixels that count.
func (d *detector) differences(window []float32) []float32 {
	n := len(window)
	steps := make([]float32, 2*n)
	for i, gap := range []int{1, d.window.X} {
		part := steps[i*n:][:n-gap]
		copy(part, window[gap:])
		kernel.AddScaled(part, window, -1)
		if d.mask != nil {
			kernel.Weigh(part, d.mask)
			kernel.Weigh(part, d.mask[gap:])
		}
	}
	for end := d.window.X - 1; end < n; end += d.window.X {
		steps[end] = 0
	}
	return steps
}

// flatten takes the square root of each gradient's length, in place, so that one
// strong edge does not outvote the rest, and scales the whole to unit norm.
func flatten(steps []float32) []float32 {
	across, down := steps[:len(steps)/2], steps[len(steps)/2:]
	for i := range across {
		gain := float32(1 / math.Sqrt(math.Sqrt(float64(across[i]*across[i]+down[i]*down[i])+1e-18)))
		across[i], down[i] = gain*across[i], gain*down[i]
	}
	unit(steps)
	return steps
}

// freedom returns pixels/Σρ², where ρ is the steps' autocorrelation over nearby shifts (Bartlett's formula).
func (d *detector) freedom(steps []float32) float64 {
	reachX, reachY := min(8, (d.window.X-1)/2), min(8, d.window.Y-1)
	energy, sum := float64(kernel.Inner(steps, steps))+1e-30, 1.0
	for dy := 0; dy <= reachY; dy++ {
		for dx := -reachX; dx <= reachX; dx++ {
			if shift := dy*d.window.X + dx; shift > 0 {
				rho := float64(kernel.Inner(steps[shift:], steps)) / energy
				sum += 2 * rho * rho
			}
		}
	}
	return float64(d.pixels()) / sum
}
