package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// cues are the responses of the three filters, or weights for them.
type cues [3]float64

const (
	cueRecent = iota
	cueLasting
	cueColour
)

func (c cues) dot(d cues) float64 { return c[0]*d[0] + c[1]*d[1] + c[2]*d[2] }

// locate returns the highest peak of a mix of the responses to a window: its
// offset in cells, and each response there.
func (f *sdf) locate(w *window, mix cues) (offset geom.Point, heights cues) {
	spectrum, responses := w.planes[0][:], w.planes[1:]
	respond := func(cue int, filter, x []float32) {
		kernel.CrossSpectrum(spectrum, filter, x, len(filter)/len(spectrum), cells)
		kernel.InverseFFT(responses[cue][:], spectrum, windowSide)
	}
	respond(cueRecent, f.recent[:], w.spectra[:])
	respond(cueLasting, f.lasting[:], w.spectra[:])
	respond(cueColour, f.blob[:], w.spectra[orientationChannels*cells:])
	mixed := spectrum[:cells]
	kernel.Blend(mixed, float32(mix[0]), responses[0][:], float32(mix[1]), responses[1][:], 0, cells)
	kernel.Blend(mixed, 1, mixed, float32(mix[2]), responses[2][:], 0, cells)

	best := highest(mixed)
	column, row := best%windowSide, best/windowSide
	at := func(dx, dy int) float64 {
		return float64(mixed[(row+dy+windowSide)%windowSide*windowSide+(column+dx+windowSide)%windowSide])
	}
	x, gainX := vertex(at(-1, 0), at(0, 0), at(1, 0))
	y, gainY := vertex(at(0, -1), at(0, 0), at(0, 1))
	for i := range heights {
		heights[i] = float64(responses[i][best]) * gainX * gainY / cells
	}
	return geom.Point{X: signed(column) + x, Y: signed(row) + y}, heights
}

func highest(values []float32) (index int) {
	top := values[0]
	for i, value := range values {
		if value > top {
			index, top = i, value
		}
	}
	return index
}

// vertex fits a Gaussian to three samples round a peak. It returns the peak's
// offset, and its height over the middle sample's.
func vertex(before, middle, after float64) (offset, gain float64) {
	// The pedestal keeps the logarithms finite and tames noisy flanks.
	const pedestal = 0.25
	level := func(v float64) float64 { return math.Log((max(v/middle, -0.1) + pedestal) / (1 + pedestal)) }
	a, b := level(before), level(after)
	if !(middle > 0 && a+b < 0) {
		return 0, 1
	}
	offset = (a - b) / (2 * (a + b))
	return offset, (1+pedestal)*math.Exp((b-a)*offset/4) - pedestal
}
