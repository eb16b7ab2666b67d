package match

import (
	"image"
	"math/cmplx"
	"slices"

	"github.com/mjibson/go-dsp/fft"
	"gonum.org/v1/gonum/dsp/fourier"
)

// spectrum returns the unnormalised 2-D DFT of a patch. go-dsp keeps a table for
// each length it sees; lengths here are bounded by the working window's.
func spectrum(patch []float32, size image.Point) []complex128 {
	rows := make([][]float64, size.Y)
	for y := range rows {
		rows[y] = convert[float64](patch[y*size.X:][:size.X])
	}
	flat := make([]complex128, 0, len(patch))
	for _, row := range fft.FFT2Real(rows) {
		flat = append(flat, row...)
	}
	return flat
}

// synthesise returns the real patch whose spectrum is given.
func synthesise(spectrum []complex128, size image.Point) []float32 {
	rows := make([][]complex128, size.Y)
	for y := range rows {
		rows[y] = spectrum[y*size.X:][:size.X]
	}
	patch := make([]float32, 0, len(spectrum))
	for _, row := range fft.IFFT2(rows) {
		for _, v := range row {
			patch = append(patch, float32(real(v)))
		}
	}
	return patch
}

// transformer is for the transforms made once an example. It uses gonum's FFT,
// which is 20 times as fast as go-dsp's on patches.
type transformer struct {
	across, down  *fourier.CmplxFFT
	plane, column []complex128
}

func newTransformer(size image.Point) transformer {
	return transformer{fourier.NewCmplxFFT(size.X), fourier.NewCmplxFFT(size.Y), make([]complex128, area(size)), make([]complex128, size.Y)}
}

// apply transforms the plane's rows and then its columns, in place.
func (t transformer) apply(transform func(fft *fourier.CmplxFFT, dst, src []complex128) []complex128) {
	width := t.across.Len()
	for row := range slices.Chunk(t.plane, width) {
		transform(t.across, row, row)
	}
	for x := range width {
		for y := range t.column {
			t.column[y] = t.plane[y*width+x]
		}
		for y, v := range transform(t.down, t.column, t.column) {
			t.plane[y*width+x] = v
		}
	}
}

func (t transformer) load(patch []float32) {
	for k, v := range patch {
		t.plane[k] = complex(float64(v), 0)
	}
	t.apply((*fourier.CmplxFFT).Coefficients)
}

// divided returns the patch whose spectrum is that of patch over power.
func (t transformer) divided(patch []float32, power []float64) []float32 {
	t.load(patch)
	for k := range t.plane {
		t.plane[k] *= complex(1/(power[k]*float64(len(patch))), 0)
	}
	t.apply((*fourier.CmplxFFT).Sequence)
	quotient := make([]float32, len(patch))
	for k, v := range t.plane {
		quotient[k] = float32(real(v))
	}
	return quotient
}

// mergedPower returns, at each frequency, the patches' |DFT|² reduced by merge from 0.
func (t transformer) mergedPower(patches matrix, merge func(a, b float64) float64) []float64 {
	power := make([]float64, patches.cols)
	for i := range patches.rows {
		t.load(patches.row(i))
		for k, v := range t.plane {
			power[k] = merge(power[k], real(v*cmplx.Conj(v)))
		}
	}
	return power
}

// kernelOf returns the centred kernel, of odd sides, whose DFT at the given size
// is the real, even gain. An even side's farthest tap is shared between both ends.
func kernelOf(gain []float64, size image.Point) *Image {
	values := make([]complex128, len(gain))
	for k, g := range gain {
		values[k] = complex(g, 0)
	}
	wrapped, taps := synthesise(values, size), NewImage(size.X|1, size.Y|1)
	share := func(i, n int) float32 {
		if n%2 == 0 && i%n == 0 {
			return 0.5
		}
		return 1
	}
	for y := range taps.Height {
		for x := range taps.Width {
			tap := wrapped[(y+size.Y-size.Y/2)%size.Y*size.X+(x+size.X-size.X/2)%size.X]
			taps.row(y)[x] = tap * share(x, size.X) * share(y, size.Y)
		}
	}
	return taps
}
