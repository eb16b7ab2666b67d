// Package rows converts and averages rows of 8-bit samples. Each operation
// has an AVX2 kernel and a plain-Go twin with identical results.
package rows

import "math/bits"

// Slack is how many spare bytes after its input let Mix.Apply use the vector
// kernel to the end of the row.
const Slack = 16

// Mix makes one sample of every Step bytes b:
// min(255, Offset + round(Σ Weights[i]·b[i] / 128)).
type Mix struct {
	Step    int      // 2 to 4
	Weights [4]int16 // −127 to 128, magnitudes summing to at most 128; 0 from index Step on
	Offset  int16    // large enough that no result is negative
}

// Pick returns the mix that takes byte index of every step bytes.
func Pick(step, index int) Mix {
	m := Mix{Step: step}
	m.Weights[index] = 128
	return m
}

// Apply fills dst from the start of src.
func (m *Mix) Apply(dst, src []byte) {
	_ = src[:len(dst)*m.Step]
	done := 0
	m.applyGo(dst[done:], src[done*m.Step:])
}

// MeanDown sets dst[i] to the rounded mean of src[i+k·stride] for k below
// height, which is at most 256.
func MeanDown(dst, src []byte, stride, height int) {
	_ = src[(height-1)*stride+len(dst)-1]
	done := 0
	if height&(height-1) == 0 {
		done = meanDownWords(dst, src, stride, bits.TrailingZeros(uint(height)))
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
	done := meanAcrossWords(dst[:len(src)>>shift], src, shift)
	for i := done; i < len(dst); i++ {
		run := src[i<<shift : min((i+1)<<shift, len(src))]
		sum := len(run) / 2
		for _, b := range run {
			sum += int(b)
		}
		dst[i] = byte(sum / len(run))
	}
}
