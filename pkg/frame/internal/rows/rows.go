// Package rows converts and averages rows of 8-bit samples. The AVX2 kernels
// and their plain-Go twins give identical results.
package rows

import "math/bits"

//go:generate go run -C ../../gen . -out ../internal/rows/generated_amd64.s -stubs ../internal/rows/generated_amd64.go -pkg rows rows

// Slack is how many spare bytes after its input let Mix.Apply use the vector
// kernel to the end of the row.
const Slack = 16

// Mix makes one sample of every Step bytes b:
// min(255, Offset + round(Σ Weights[i]·b[i] / 128)).
type Mix struct {
	Step    int      // 2 to 4
	Weights [4]int16 // −127 to 128, magnitudes summing to at most 128; unless one is 128, only the first 3 count, and Step is 3 or 4
	Offset  int16    // large enough that no result is negative
}

// Pick returns the mix that takes byte index of every step bytes.
func Pick(step, index int) Mix {
	m := Mix{Step: step}
	m.Weights[index] = 128
	return m
}

// Apply fills dst, which is not empty, from the start of src.
func (m *Mix) Apply(dst, src []byte) {
	_ = src[len(dst)*m.Step-1]
	done := m.applyVector(dst, src)
	m.applyGo(dst[done:], src[done*m.Step:])
}

// MeanDown sets dst[i] to the rounded mean of src[i+k·stride] for k below
// height, which is 2 to 256.
func MeanDown(dst, src []byte, stride, height int) {
	_ = src[(height-1)*stride+len(dst)-1]
	done := 0
	if shift := bits.TrailingZeros(uint(height)); height == 1<<shift {
		if done = meanDownVector(dst, src, stride, shift); done == 0 {
			done = meanDownWords(dst, src, stride, shift)
		}
	}
	for i := done; i < len(dst); i++ {
		sum := height / 2
		for k := range height {
			sum += int(src[i+k*stride])
		}
		dst[i] = byte(sum / height)
	}
}

// MeanAcross sets dst[i] to the rounded mean of the i-th run of 2^shift bytes
// of src. The last run may be shorter.
func MeanAcross(dst, src []byte, shift int) {
	if shift == 0 {
		copy(dst, src)
		return
	}
	whole := dst[:len(src)>>shift]
	done := meanAcrossVector(whole, src, shift)
	if done == 0 {
		done = meanAcrossWords(whole, src, shift)
	}
	for i := done; i < len(dst); i++ {
		run := src[i<<shift : min((i+1)<<shift, len(src))]
		sum := len(run) / 2
		for _, b := range run {
			sum += int(b)
		}
		dst[i] = byte(sum / len(run))
	}
}

// Repeat sets dst[i] to src[i>>shift].
func Repeat(dst, src []byte, shift int) {
	done := 0
	if shift == 1 {
		done = doubleWords(dst, src)
	}
	for i := done; i < len(dst); i++ {
		dst[i] = src[i>>shift]
	}
}
