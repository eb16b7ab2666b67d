package filterbank

import (
	"iter"
	"math"
	"math/cmplx"

	"github.com/mjibson/go-dsp/fft"
)

// spectra yields the unnormalised DFT of each filter on a width×height torus,
// row-major. The slice is reused. s must be valid and have its defaults.
func (s Spec) spectra(width, height int) iter.Seq[[]complex128] {
	return func(yield func([]complex128) bool) {
		spectrum := make([]complex128, width*height)
		for i := range s.Len() {
			switch s.Kind {
			case Gabor:
				angle := math.Pi * float64(i%s.Orientations) / float64(s.Orientations)
				gaborSpectrum(spectrum, width, height, s.scale(i/s.Orientations), angle)
			case Gaussian:
				gaussianSpectrum(spectrum, width, height, s.scale(i))
			case Intensity:
				for k := range spectrum {
					spectrum[k] = 1
				}
			case Custom:
				kernelSpectrum(spectrum, width, height, s.Kernels[i])
			}
			if !yield(spectrum) {
				return
			}
		}
	}
}

// scale returns the ith width σ. A single scale is the geometric middle of the range.
func (s Spec) scale(i int) float64 {
	position := 0.5
	if s.Scales > 1 {
		position = float64(i) / float64(s.Scales-1)
	}
	return s.MinScale * math.Pow(s.MaxScale/s.MinScale, position)
}

// gaborSpectrum transforms exp(−r²/2σ²) (exp(iω(x cos θ + y sin θ)) − exp(−ω²σ²/2)) / 2πσ²,
// with ω = π/σ. Both terms are separable, so four 1-D FFTs serve.
func gaborSpectrum(dst []complex128, width, height int, sigma, angle float64) {
	wave := func(frequency float64) func(float64) complex128 {
		return func(x float64) complex128 { return cmplx.Rect(1/(math.Sqrt(2*math.Pi)*sigma), frequency*x) }
	}
	sin, cos := math.Sincos(angle)
	omega := math.Pi / sigma
	waveX, waveY := windowed(width, sigma, wave(omega*cos)), windowed(height, sigma, wave(omega*sin))
	flatX, flatY := windowed(width, sigma, wave(0)), windowed(height, sigma, wave(0))
	offset := complex(math.Exp(-math.Pi*math.Pi/2), 0)
	for v := range height {
		for u := range width {
			dst[v*width+u] = waveX[u]*waveY[v] - offset*flatX[u]*flatY[v]
		}
	}
}

// gaussianSpectrum transforms (x − iy) exp(−r²/2σ²), scaled to unit peak gain.
func gaussianSpectrum(dst []complex128, width, height int, sigma float64) {
	ramp := func(x float64) complex128 { return complex(x, 0) }
	flat := func(float64) complex128 { return 1 }
	rampX, rampY := windowed(width, sigma, ramp), windowed(height, sigma, ramp)
	flatX, flatY := windowed(width, sigma, flat), windowed(height, sigma, flat)
	peak := math.SmallestNonzeroFloat64
	for v := range height {
		for u := range width {
			dst[v*width+u] = rampX[u]*flatY[v] - 1i*flatX[u]*rampY[v]
			peak = max(peak, power(dst[v*width+u]))
		}
	}
	scale := complex(1/math.Sqrt(peak), 0)
	for k := range dst {
		dst[k] *= scale
	}
}

// windowed returns the DFT of f(x) exp(−x²/2σ²), sampled at the n integers from −⌊n/2⌋.
func windowed(n int, sigma float64, f func(x float64) complex128) []complex128 {
	samples := make([]complex128, n)
	for i := range n {
		x := float64(i - n/2)
		samples[wrap(i-n/2, n)] = f(x) * complex(math.Exp(-x*x/(2*sigma*sigma)), 0)
	}
	return fft.FFT(samples)
}

func kernelSpectrum(dst []complex128, width, height int, k Kernel) {
	clear(dst)
	for i, tap := range k.Taps {
		dst[wrap(i/k.Width-k.Height/2, height)*width+wrap(i%k.Width-k.Width/2, width)] += tap
	}
	rows := make([][]complex128, height)
	for y := range rows {
		rows[y] = dst[y*width : (y+1)*width]
	}
	for y, row := range fft.FFT2(rows) {
		copy(rows[y], row)
	}
}

func wrap(i, n int) int { return (i%n + n) % n }

func power(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
