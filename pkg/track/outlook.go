package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// outlook is the spectrum of the window's brightness and colour, surroundings included.
type outlook [toneChannels * cells]float32

// detail weighs each frequency so that smooth shading, which any two scenes share, counts for little.
var detail = frequencyMap(func(k float64) float64 { return k / math.Hypot(k, 4.0/windowSide) })

// advance moves on to a new window and returns its normalised correlation with
// the last one, at the best shift. That is low after a cut.
func (o *outlook) advance(w *window) float64 {
	now, cross, correlation := w.channels[:len(o)], w.planes[0][:], w.planes[1][:]
	kernel.Multiply(now, w.spectra[orientationChannels*cells:], detail, toneChannels, cells)
	kernel.CrossSpectrum(cross, o[:], now, toneChannels/2, cells)
	kernel.InverseFFT(correlation, cross, windowSide)
	norm := math.Sqrt(squaredNorm(o[:]) * squaredNorm(now))
	copy(o[:], now)
	return float64(correlation[highest(correlation[:cells])]) / (norm + 1e-6)
}
