package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// sdf holds synthetic discriminant functions: correlation filters, learned online,
// whose response to the target is a Gaussian peak.
type sdf struct {
	recent  spectra   // fitted to each new window
	lasting spectra   // fitted to average
	average spectra   // of windows in which the target was seen well
	blob    plane     // a fixed filter for the target's colour: its box less the surround
	wanted  []float32 // the peak's spectrum, which is real
	support []float32 // how much of a filter each cell keeps, over the inverse DFT's factor
}

// opposite[k] is the index of frequency −k.
var opposite = func() (index [cells]uint16) {
	for k := range index {
		index[k] = uint16(kernel.Opposite(k, windowSide))
	}
	return index
}()

// shape fits the fixed parts to a target of extent cells.
func (f *sdf) shape(extent geom.Point) {
	variance := peakWidth * peakWidth * extent.X * extent.Y
	f.wanted = frequencyMap(func(k float64) float64 {
		return 2 * math.Pi * variance * math.Exp(-2*math.Pi*math.Pi*variance*k*k)
	})
	f.support = cellMap(func(x, y float64) float64 {
		x, y = 2*x/(supportReach*extent.X), 2*y/(supportReach*extent.Y)
		outside := x*x*x*x + y*y*y*y
		return (1 - filterDecay) / (1 + outside*outside) / cells
	})
	boxMean := func(x, y float64, size geom.Point) float64 {
		return min(max(size.X/2+0.5-math.Abs(x), 0), 1) * min(max(size.Y/2+0.5-math.Abs(y), 0), 1) / (size.X * size.Y)
	}
	// The likelihood channel is the imaginary half of its plane.
	var blob plane
	copy(blob[cells:], cellMap(func(x, y float64) float64 {
		return (boxMean(x, y, extent.Mul(0.9)) - blobSurround*boxMean(x, y, extent.Mul(1.6))) / likelihoodWeight
	}))
	kernel.FFT(f.blob[:], blob[:], windowSide)
}

func (f *sdf) start(w *window) {
	clear(f.recent[:])
	f.fit(&f.recent, &w.spectra, w, lesson{1, firstInertia, firstRounds})
	f.lasting, f.average = f.recent, w.spectra
}

// learnRecent learns from a window centred on the target, as far as it is trusted, 0 to 1.
func (f *sdf) learnRecent(w *window, trust float64) {
	f.fit(&f.recent, &w.spectra, w, lesson{1, inertia / trust, 2})
}

// remember adds a window centred on the target to the average.
func (f *sdf) remember(w *window, rate float64) {
	kernel.Blend(f.average[:], float32(1-rate), f.average[:], float32(rate), w.spectra[:], 0, len(f.average))
}

// learnLasting teaches both filters to ignore a window of background, and then
// fits the lasting one to the average again.
func (f *sdf) learnLasting(background *window) {
	f.fit(&f.recent, &background.spectra, background, lesson{0, backgroundInertia, 1})
	f.fit(&f.lasting, &background.spectra, background, lesson{0, backgroundInertia, 1})
	f.fit(&f.lasting, &f.average, background, lesson{1, averageInertia, 1})
}

type lesson struct {
	height  float32 // of the wanted peak
	inertia float64 // the feature energy at which a step goes half way
	rounds  int
}

// fit moves a filter the least that gives x the wanted response, which at each
// frequency is X·(Y − XᴴF)/(XᴴX + inertia), and then confines it to the target.
// Repeating the two steps fits the confined filter.
func (f *sdf) fit(filter, x *spectra, scratch *window, l lesson) {
	power, response, step := &scratch.planes[0], &scratch.planes[1], &scratch.planes[2]
	kernel.CrossSpectrum(power[:], x[:], x[:], planes, cells)
	// Two real channels share a plane, so sums over channels are the parts symmetric in ±k.
	gain := power[cells:]
	for k, minus := range &opposite {
		gain[k] = 1 / (power[k] + power[minus%cells] + 2*float32(l.inertia))
	}
	wanted := f.wanted[:cells]
	for range l.rounds {
		kernel.CrossSpectrum(response[:], x[:], filter[:], planes, cells)
		for k, minus := range &opposite {
			step[k] = (2*l.height*wanted[k] - response[k] - response[minus%cells]) * gain[k]
			step[cells+k] = (response[cells+minus%cells] - response[cells+k]) * gain[k]
		}
		for p := 0; p < len(filter); p += len(step) {
			kernel.AddProducts(filter[p:], x[p:], step[:], 1, cells)
			kernel.InverseFFT(response[:], filter[p:], windowSide)
			kernel.Multiply(response[:], response[:], f.support, 2, cells)
			kernel.FFT(filter[p:], response[:], windowSide)
		}
	}
}
