package filterbank

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"

	"github.com/eigentrack/eigentrack/pkg/internal/field"
)

// Bounds on filters × pixels, which hold the making of a bank to a few seconds.
// A kernel needs a full 2-D FFT; the built-in filters are separable.
const (
	maxSeparableWork = 1 << 28
	maxKernelWork    = 1 << 22
)

// Bank is a Spec reduced to its spectral weight on patches of one size. It is
// immutable and safe for concurrent use.
type Bank struct {
	width, height  int
	energy         float64
	gain, realGain []float64
	isReal         bool
	identity       bool
	plans          *sync.Pool // of *plan
}

// Bank returns the bank for width×height patches. Recently used banks are cached.
func (s Spec) Bank(width, height int) (*Bank, error) {
	err := cmp.Or(s.Validate(), field.Within("patch width", width, 1, MaxSide), field.Within("patch height", height, 1, MaxSide))
	if err != nil {
		return nil, err
	}
	s = s.withDefaults()
	work := maxSeparableWork
	if s.Kind == Custom {
		work = maxKernelWork
	}
	if allowed := work / (width * height); s.Len() > allowed {
		return nil, field.Invalid("size", fmt.Sprintf("%d filters", s.Len()), fmt.Sprintf("at most %d on a %d×%d patch", allowed, width, height))
	}
	return banks.get(s, width, height)
}

func newBank(s Spec, width, height int) (*Bank, error) {
	weight := make([]float64, width*height)
	for spectrum := range s.spectra(width, height) {
		for k, z := range spectrum {
			weight[k] += power(z)
		}
	}
	b := &Bank{
		width: width, height: height,
		energy: floats.Sum(weight) / float64(len(weight)),
		gain:   make([]float64, len(weight)), realGain: make([]float64, len(weight)),
		isReal: true, identity: s.Kind == Intensity,
		plans: &sync.Pool{New: func() any { return newPlan(width, height) }},
	}
	if b.energy < 1e-200 {
		return nil, field.Invalid("response", fmt.Sprintf("zero on a %d×%d patch", width, height), "non-zero; use a larger patch or other filters")
	}
	for k, h := range weight {
		mirrored := weight[wrap(-(k/width), height)*width+wrap(-k, width)]
		b.gain[k] = math.Sqrt(h / b.energy)
		b.realGain[k] = math.Sqrt((h + mirrored) / 2 / b.energy)
		b.isReal = b.isReal && math.Abs(h-mirrored) <= 1e-12*max(h, b.energy)
	}
	return b, nil
}

// Size returns the width and height of the patches that b filters.
func (b *Bank) Size() image.Point { return image.Pt(b.width, b.height) }

// Gain returns H^½, row-major in DFT order, with H scaled to mean 1. The slice
// is shared: do not change it.
func (b *Bank) Gain() []float64 { return b.gain }

// RealGain is Gain for the bank closed under conjugation, for which
// H(k) = H(−k) and H^½ is one real convolution.
func (b *Bank) RealGain() []float64 { return b.realGain }

// Energy returns the mean of H before scaling: the sum of the filters' squared
// taps. Inner products of stacked responses are Energy times those of filtered patches.
func (b *Bank) Energy() float64 { return b.energy }

// IsReal reports whether H(k) = H(−k), so that the responses to real patches
// have real inner products.
func (b *Bank) IsReal() bool { return b.isReal }

// Real returns the bank made of the real and imaginary parts of b's filters.
// Its Gain is b's RealGain.
func (b *Bank) Real() *Bank {
	parts := *b
	parts.gain, parts.isReal = b.realGain, true
	return &parts
}

// Filter sets dst to the circular convolution of patch with RealGain. Both are
// row-major and may be the same slice. It panics if either is not of b's size.
func (b *Bank) Filter(dst, patch []float64) {
	b.checkLengths(len(dst), len(patch))
	if b.identity {
		copy(dst, patch)
		return
	}
	p := b.plans.Get().(*plan)
	defer b.plans.Put(p)
	for i, z := range p.convolve(patch, b.realGain) {
		dst[i] = real(z)
	}
}

// FilterComplex is Filter with Gain, whose result is complex unless IsReal.
func (b *Bank) FilterComplex(dst []complex128, patch []float64) {
	b.checkLengths(len(dst), len(patch))
	p := b.plans.Get().(*plan)
	defer b.plans.Put(p)
	copy(dst, p.convolve(patch, b.gain))
}

func (b *Bank) checkLengths(dst, patch int) {
	if dst != len(b.gain) || patch != len(b.gain) {
		panic(fmt.Sprintf("filterbank: slices of %d and %d values for a %d×%d patch", dst, patch, b.width, b.height))
	}
}

// plan is the scratch of one convolution. It uses gonum's FFT, which unlike
// go-dsp's neither allocates nor starts goroutines.
type plan struct {
	rows, columns *fourier.CmplxFFT
	plane, column []complex128
}

func newPlan(width, height int) *plan {
	return &plan{fourier.NewCmplxFFT(width), fourier.NewCmplxFFT(height), make([]complex128, width*height), make([]complex128, height)}
}

func (p *plan) convolve(patch, gain []float64) []complex128 {
	width, scale := p.rows.Len(), 1/float64(len(patch))
	for i, value := range patch {
		p.plane[i] = complex(value*scale, 0)
	}
	for row := range slices.Chunk(p.plane, width) {
		p.rows.Coefficients(row, row)
	}
	for x := range width {
		for y := range p.column {
			p.column[y] = p.plane[y*width+x]
		}
		for y, z := range p.columns.Coefficients(p.column, p.column) {
			p.column[y] = z * complex(gain[y*width+x], 0)
		}
		for y, z := range p.columns.Sequence(p.column, p.column) {
			p.plane[y*width+x] = z
		}
	}
	for row := range slices.Chunk(p.plane, width) {
		p.rows.Sequence(row, row)
	}
	return p.plane
}
