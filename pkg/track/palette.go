package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

const colourBins = 4096

// palette holds colour histograms of the target and of its surroundings. It
// ignores shape, so it holds on to what bends, tumbles or blurs.
type palette struct {
	target, surround [colourBins]float32
	likelihood       [colourBins]float32 // target/(target + surround)
}

// eachSample visits the colour samples within reach of the target, with their
// distance from its centre: 1 on the outline of a box of extent cells.
func eachSample(extent geom.Point, reach float64, visit func(i int, x, y float64)) {
	span := func(length float64) (int, int) {
		n := min(int(math.Ceil(reach*length)), windowSide)
		return windowSide + 1 - n, min(windowSide+1+n, colourSide)
	}
	left, right := span(extent.X)
	top, bottom := span(extent.Y)
	for row := top; row < bottom; row++ {
		y := math.Abs(float64(row)-windowSide-0.5) / extent.Y
		for column := left; column < right; column++ {
			visit(row*colourSide+column, math.Abs(float64(column)-windowSide-0.5)/extent.X, y)
		}
	}
}

// colourZones lists which samples of a window count as target and as surround.
type colourZones struct{ target, surround []int32 }

func newColourZones(extent geom.Point) colourZones {
	var z colourZones
	eachSample(extent, surroundReach, func(i int, x, y float64) {
		if x*x+y*y <= targetReach*targetReach {
			z.target = append(z.target, int32(i))
		} else if max(x, y) > 1 {
			z.surround = append(z.surround, int32(i))
		}
	})
	return z
}

// learn moves the histograms toward those of a window centred on the target.
func (p *palette) learn(w *window, zones colourZones, rate float64) {
	count := func(histogram *[colourBins]float32, zone []int32) {
		// The tiny constant keeps empty bins from decaying into slow denormals.
		kernel.Blend(histogram[:], float32(1-rate), histogram[:], 0, histogram[:], 1e-20, colourBins)
		share := float32(rate / float64(len(zone)))
		for _, i := range zone {
			histogram[int(w.bins[i])] += share
		}
	}
	count(&p.target, zones.target)
	count(&p.surround, zones.surround)
	p.derive()
}

func (p *palette) derive() {
	kernel.Blend(p.likelihood[:], 1, p.target[:], 1, p.surround[:], float32(colourFloor), colourBins)
	kernel.Divide(p.likelihood[:], p.target[:], p.likelihood[:], colourBins)
}

// contrast returns how much more the target's zone looks like it than the surround does.
func (z colourZones) contrast(w *window) float64 {
	mean := func(zone []int32) float64 {
		var sum float32
		for _, i := range zone {
			sum += w.likelihood[i]
		}
		return float64(sum) / float64(len(zone))
	}
	return mean(z.target) - mean(z.surround)
}
