package match

import (
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// The default thresholds of a template's match.
const (
	defaultScore  = 0.7
	defaultDetail = 0.6
)

// detailTest tells a match from a patch that only shares the template's shading.
type detailTest struct {
	*detector
	edges []float32
}

func newDetailTest(stages []*detector) detailTest {
	d := stages[len(stages)-1]
	for _, stage := range stages {
		if side(stage.window) > 1.5*coarsestSide {
			d = stage
			break
		}
	}
	return detailTest{d, d.differences(d.filters.data)}
}

// differences returns the steps to the right and downward between pixels that count, at unit norm.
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
	unit(steps)
	return steps
}

func (t detailTest) correlation(scene *frame.Frame, p placement) float32 {
	p.step *= t.step
	return kernel.Inner(t.edges, t.differences(Resample(scene, p.pose(t.window), t.window).Pix))
}

func (t detailTest) passes(scene *frame.Frame, c candidate) bool {
	return t.correlation(scene, c.placement) >= defaultDetail
}
