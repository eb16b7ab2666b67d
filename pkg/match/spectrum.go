package match

import (
	"image"
	"math/cmplx"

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

// eachPower calls use with |DFT|² of each row, in a slice that it reuses. It runs
// once per example, so it uses gonum's FFT, which is 20 times as fast as go-dsp's.
func eachPower(patches matrix, size image.Point, use func(power []float64)) {
	across, down := fourier.NewCmplxFFT(size.X), fourier.NewCmplxFFT(size.Y)
	plane, column, power := make([]complex128, area(size)), make([]complex128, size.Y), make([]float64, area(size))
	for i := range patches.rows {
		for k, v := range patches.row(i) {
			plane[k] = complex(float64(v), 0)
		}
		for y := range size.Y {
			row := plane[y*size.X:][:size.X]
			across.Coefficients(row, row)
		}
		for x := range size.X {
			for y := range column {
				column[y] = plane[y*size.X+x]
			}
			for y, v := range down.Coefficients(column, column) {
				power[y*size.X+x] = real(v * cmplx.Conj(v))
			}
		}
		use(power)
	}
}

// divided returns the patch whose spectrum is that of patch over power.
func divided(patch []float32, power []float64, size image.Point) []float32 {
	quotient := spectrum(patch, size)
	for k := range quotient {
		quotient[k] /= complex(power[k], 0)
	}
	return synthesise(quotient, size)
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
