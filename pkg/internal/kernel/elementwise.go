package kernel

import "math"

// The functions here take slices of any length. Each source is at least as long
// as dst, and may be dst.

// inParts runs a kernel on the whole vectors of n elements, and its twin on the rest.
func inParts(n int, whole, rest func(from, count int)) {
	split := n &^ 15
	if split > 0 {
		whole(0, split)
	}
	if split < n {
		rest(split, n-split)
	}
}

func map0(dst, src []float32, whole, rest func(dst, src []float32, n int)) {
	src = src[:len(dst)]
	inParts(len(dst), func(_, n int) { whole(dst, src, n) }, func(i, n int) { rest(dst[i:], src[i:], n) })
}

func map1(dst, src []float32, p float32, whole, rest func(dst, src []float32, n int, p float32)) {
	src = src[:len(dst)]
	inParts(len(dst), func(_, n int) { whole(dst, src, n, p) }, func(i, n int) { rest(dst[i:], src[i:], n, p) })
}

func map2(dst, src []float32, p, q float32, whole, rest func(dst, src []float32, n int, p, q float32)) {
	src = src[:len(dst)]
	inParts(len(dst), func(_, n int) { whole(dst, src, n, p, q) }, func(i, n int) { rest(dst[i:], src[i:], n, p, q) })
}

// Fill sets every element of dst to value.
func Fill(dst []float32, value float32) {
	done := min(len(dst), 16)
	for i := range done {
		dst[i] = value
	}
	for done < len(dst) {
		done += copy(dst[done:], dst[:done])
	}
}

// Rescale sets dst to gain·src + offset.
func Rescale(dst, src []float32, gain, offset float32) {
	map2(dst, src, gain, offset, rescale, rescaleGo)
}

// AddScaled adds weight·src to dst.
func AddScaled(dst, src []float32, weight float32) { map1(dst, src, weight, addScaled, addScaledGo) }

// AddSquares adds weight·(src − centre)² to dst.
func AddSquares(dst, src []float32, centre, weight float32) {
	map2(dst, src, centre, weight, addSquares, addSquaresGo)
}

// Raise sets dst to max(dst, src).
func Raise(dst, src []float32) { map0(dst, src, raise, raiseGo) }

// Weigh multiplies dst by src.
func Weigh(dst, src []float32) { map0(dst, src, weigh, weighGo) }

// Sigmoid sets dst to z/√(1+z²) for z = src + bias.
func Sigmoid(dst, src []float32, bias float32) { map1(dst, src, bias, sigmoid, sigmoidGo) }

// SigmoidSlope multiplies dst by the slope of Sigmoid where its value is src.
func SigmoidSlope(dst, src []float32) { map0(dst, src, sigmoidSlope, sigmoidSlopeGo) }

// Decay sets dst to exp(−src), to within 1e-5, for src ≥ 0.
func Decay(dst, src []float32) { map0(dst, src, decay, decayGo) }

// InverseRoot sets dst to 1/√src, or to 0 where src is not above floor, which is positive.
func InverseRoot(dst, src []float32, floor float32) {
	map1(dst, src, floor, inverseRoot, inverseRootGo)
}

// MarkZeros lowers dst by mark where src is 0. Elsewhere src is at least 1e-20.
func MarkZeros(dst, src []float32, mark float32) { map1(dst, src, mark, markZeros, markZerosGo) }

// Share sets dst to gain·(src + offset)/(src + dst + 2·offset).
func Share(dst, src []float32, gain, offset float32) { map2(dst, src, gain, offset, share, shareGo) }

// Widen sets dst to the bytes of src.
func Widen(dst []float32, src []uint8) {
	src = src[:len(dst)]
	inParts(len(dst), func(_, n int) { widen(dst, src, n) }, func(i, n int) { widenGo(dst[i:], src[i:], n) })
}

// Inner returns a·b.
func Inner(a, b []float32) float32 {
	b = b[:len(a)]
	var sums [2]float32
	inParts(len(a), func(_, n int) { inner(sums[:], a, b, n) }, func(i, n int) { innerGo(sums[1:], a[i:], b[i:], n) })
	return sums[0] + sums[1]
}

func sumExcess(src []float32, level, floor float32) float32 {
	var sums [2]float32
	inParts(len(src), func(_, n int) { excess(sums[:], src, n, level, floor) },
		func(i, n int) { excessGo(sums[1:], src[i:], n, level, floor) })
	return sums[0] + sums[1]
}

// Total returns Σ src.
func Total(src []float32) float32 { return sumExcess(src, 0, -math.MaxFloat32) }

// Exceeds reports whether any element of src is above level.
func Exceeds(src []float32, level float32) bool { return sumExcess(src, level, 0) > 0 }

// Adam takes one step of the Adam optimiser (β 0.9 and 0.99, without bias
// correction) after multiplying values by keep. first and second hold its moments.
func Adam(values, gradient, first, second []float32, rate, keep float32) {
	gradient, first, second = gradient[:len(values)], first[:len(values)], second[:len(values)]
	inParts(len(values), func(_, n int) { adamStep(values, gradient, first, second, n, rate, keep) },
		func(i, n int) { adamStepGo(values[i:], gradient[i:], first[i:], second[i:], n, rate, keep) })
}
