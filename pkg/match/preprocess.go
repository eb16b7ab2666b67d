package match

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/mjibson/go-dsp/window"
	"gonum.org/v1/gonum/floats"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// preprocess is what a model does to a picture before it cuts windows from it.
type preprocess struct {
	// contrast is the radius of local-contrast normalisation; 0 for none.
	contrast int
	// taps is a whitening filter or a bank's H^½, of odd sides; nil for none.
	taps *correlator
}

// reach returns how far from a pixel its result is influenced.
func (p preprocess) reach() int {
	if p.taps == nil {
		return p.contrast
	}
	return p.contrast + max(p.taps.window.X, p.taps.window.Y)/2
}

// apply returns a picture of m's size, which is m itself if there is nothing to do.
func (p preprocess) apply(m *Image) *Image {
	if p.contrast > 0 {
		m = localContrast(m, p.contrast)
	}
	if p.taps != nil {
		half := p.taps.window.Div(2)
		m = p.taps.filter(crop(m, image.Rectangle{Min: half.Mul(-1), Max: m.size().Add(half)}))
	}
	return m
}

// localContrast maps the ratio c of each pixel to the mean of its neighbourhood
// to 255·c/(1+c), which treats dark and bright detail alike and stays in range.
func localContrast(m *Image, radius int) *Image {
	const dark = 8 // grey levels added to both terms, so that noise in shadows is not amplified
	dst := boxMean(m, radius)
	kernel.Share(dst.Pix, m.Pix, 255, dark)
	return dst
}

// boxMean returns the mean of the square of side 2·radius+1 about each pixel.
func boxMean(m *Image, radius int) *Image {
	n := 2*radius + 1
	padded := crop(m, image.Rectangle{Max: m.size()}.Inset(-radius))
	columns, squares := make([]float32, m.Height*padded.Width), NewImage(padded.Width, m.Height)
	for i := range n {
		kernel.AddScaled(columns, padded.Pix[i*padded.Width:], 1)
	}
	for i := range n {
		kernel.AddScaled(squares.Pix[:len(columns)-2*radius], columns[i:], 1/float32(n*n))
	}
	return crop(squares, image.Rectangle{Max: m.size()})
}

// whitener returns the kernel with gain S(ω)^−½, where S is the power spectrum of
// the pictures by Welch's method, scaled to mean 1, plus white noise of power floor.
// Correlating a whitened scene with a whitened template is the matched filter Φ*/S.
func whitener(pictures []*Image, floor float64, random *rand.Rand) *Image {
	const n, count = 11, 400
	size, taper := image.Pt(n, n), window.Hann(n + 2)[1:n+1]
	blocks := newMatrix(count, n*n)
	for i := range count {
		m := pictures[i%len(pictures)]
		corner := image.Pt(random.IntN(max(1, m.Width-n)), random.IntN(max(1, m.Height-n)))
		block := blocks.row(i)
		copy(block, crop(m, image.Rectangle{corner, corner.Add(size)}).Pix)
		normalise(block, nil)
		for k := range block {
			block[k] *= float32(taper[k/n] * taper[k%n])
		}
	}
	gain := newTransformer(size).mergedPower(blocks, func(a, b float64) float64 { return a + b })
	total := floats.Sum(gain) + 1e-9
	for k, power := range gain {
		gain[k] = math.Sqrt((1 + floor) / (power*n*n/total + floor))
	}
	gain[0] = min(gain[1], gain[n]) // the blocks have no mean, so the lowest frequency measured stands in
	return kernelOf(gain, size)
}
