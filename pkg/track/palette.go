package track

import (
	"math"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// colourBins is 16 levels each of Y, Cb and Cr; see kernel.ColourBins.
const colourBins = 4096

const (
	greyNames, hueNames = 3, 5
	nameChannels        = greyNames + hueNames
)

// colourNames shares each bin softly among dark, grey, light and five hues, which
// lets a linear filter ask for one colour at one place.
var colourNames = sync.OnceValue(func() *[nameChannels][colourBins]float32 {
	names := new([nameChannels][colourBins]float32)
	for bin := range colourBins {
		y, cb, cr := float64(bin>>8)*16+8, float64(bin>>4&15-8)*8, float64(bin&15-8)*8
		vivid := 1 - 1/(1+(cb*cb+cr*cr)/(nameKnee*nameKnee))
		for i := range greyNames {
			names[i][bin] = float32(nameGrey * (1 - vivid) * max(0, 1-math.Abs((y-30)/95-float64(i))))
		}
		for i := range hueNames {
			nearness := math.Cos(math.Atan2(cr, cb) - 2*math.Pi*float64(i)/hueNames)
			names[greyNames+i][bin] = float32(nameWeight * vivid * max(0, (nearness-0.3)/0.7))
		}
	}
	return names
})

// palette holds colour histograms of the target and of its surroundings. It
// ignores shape, so it holds on to what bends, tumbles or blurs.
type palette struct {
	target, surround [colourBins]float32
	likelihood       [colourBins]float32 // target/(target + surround)
	inside, outside  []uint16            // the window's samples that count for each
	spread           geom.Point          // what measure gave when the target was marked
}

// eachSample visits the tone samples within reach of centre, in cells. Their
// coordinates are ±1 on the outline of a box of extent cells.
func eachSample(extent, centre geom.Point, reach float64, visit func(i int, x, y float64)) {
	x0, y0 := windowSide+0.5+2*centre.X, windowSide+0.5+2*centre.Y
	span := func(middle, length float64) (int, int) {
		return max(int(middle+1-reach*length), 0), min(int(middle+1+reach*length), toneSide)
	}
	left, right := span(x0, extent.X)
	top, bottom := span(y0, extent.Y)
	for row := top; row < bottom; row++ {
		for column := left; column < right; column++ {
			visit(row*toneSide+column, (float64(column)-x0)/extent.X, (float64(row)-y0)/extent.Y)
		}
	}
}

func (p *palette) shape(extent geom.Point) {
	p.inside, p.outside = p.inside[:0], p.outside[:0]
	eachSample(extent, geom.Point{}, surroundReach, func(i int, x, y float64) {
		if x*x+y*y <= targetReach*targetReach {
			p.inside = append(p.inside, uint16(i))
		} else if max(x*x, y*y) > 1 {
			p.outside = append(p.outside, uint16(i))
		}
	})
}

// learn moves the histograms toward those of a window centred on the target.
func (p *palette) learn(w *window, rate float64) {
	count := func(histogram *[colourBins]float32, zone []uint16) {
		// The tiny constant keeps empty bins from decaying into slow denormals.
		kernel.Blend(histogram[:], float32(1-rate), histogram[:], 0, histogram[:], 1e-20, colourBins)
		share := float32(rate / float64(len(zone)))
		for _, i := range zone {
			histogram[int(w.bins[i%toneSamples])&(colourBins-1)] += share
		}
	}
	count(&p.target, p.inside)
	count(&p.surround, p.outside)

	target, sum, scratch := w.channels[:colourBins], p.likelihood[:], w.channels[colourBins:]
	soften(target, p.target[:], scratch)
	soften(sum, p.surround[:], scratch)
	kernel.Blend(sum, 1, target, 1, sum, float32(colourFloor), colourBins)
	kernel.Divide(p.likelihood[:], target, sum, colourBins)
}

// soften shares each bin with its neighbours, so that a colour is still known in other light.
func soften(dst, histogram, scratch []float32) {
	const margin = 256
	clear(scratch[:colourBins+2*margin])
	copy(dst, histogram)
	for _, axis := range []struct {
		stride int
		share  float32
	}{{256, 0.2}, {16, 0.05}, {1, 0.05}} {
		copy(scratch[margin:], dst)
		kernel.Blend(dst, 1-2*axis.share, dst, axis.share, scratch[margin-axis.stride:], 0, colourBins)
		kernel.Blend(dst, 1, dst, axis.share, scratch[margin+axis.stride:], 0, colourBins)
	}
}

// measure returns the log standard deviations of the target-like colour round
// centre, in half-extents, and whether there is enough of it to tell.
func (p *palette) measure(w *window, extent, centre geom.Point) (spread geom.Point, ok bool) {
	var total float64
	var sum, squares geom.Point
	eachSample(extent, centre, blobReach, func(i int, x, y float64) {
		if weight := float64(w.samples[toneLikelihood][i]) - blobLevel; weight > 0 && x*x+y*y <= blobReach*blobReach {
			total += weight
			sum, squares = sum.Add(geom.Point{X: x, Y: y}.Mul(weight)), squares.Add(geom.Point{X: x * x, Y: y * y}.Mul(weight))
		}
	})
	if !(total >= 3) {
		return geom.Point{X: math.Log(0.5), Y: math.Log(0.5)}, false // a filled ellipse's
	}
	mean := sum.Mul(1 / total)
	return geom.Point{X: math.Log(squares.X/total-mean.X*mean.X+0.01) / 2, Y: math.Log(squares.Y/total-mean.Y*mean.Y+0.01) / 2}, true
}
