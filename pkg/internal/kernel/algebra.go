package kernel

// Dots sets dst[i·rows(b)+j] to the dot product of row i of a and row j of b.
// Rows have n elements.
func Dots(dst, a, b []float32, n int) {
	aRows, bRows, whole := len(a)/n, len(b)/n, n&^15
	// A block that overhangs the last row repeats it.
	row := func(m []float32, i int) []float32 { return m[min(i*n, len(m)-n):][:n] }
	height := 2
	if active == AVX512 && aRows > 2 {
		height = 4 // only there do 16 sums fit in registers
	}
	var block [16]float32
	for j := 0; j < bRows; j += 4 {
		b0, b1, b2, b3 := row(b, j), row(b, j+1), row(b, j+2), row(b, j+3)
		for i := 0; i < aRows; i += height {
			if whole > 0 && height == 4 {
				dotBlock4(block[:], row(a, i), row(a, i+1), row(a, i+2), row(a, i+3), b0, b1, b2, b3, whole)
			} else if whole > 0 {
				dotBlock2(block[:], row(a, i), row(a, i+1), b0, b1, b2, b3, whole)
			}
			for di := range min(height, aRows-i) {
				if out := dst[(i+di)*bRows+j : (i+di+1)*bRows]; len(out) >= 4 {
					*(*[4]float32)(out) = [4]float32(block[4*di:])
				} else {
					copy(out, block[4*di:])
				}
			}
		}
	}
	for x := whole; x < n; x++ {
		for i := range aRows {
			for j := range bRows {
				dst[i*bRows+j] += a[i*n+x] * b[j*n+x]
			}
		}
	}
}

// Combine sets row i of dst to Σⱼ weights[i·rows(src)+j]·(row j of src). Rows
// have n elements, and dst does not overlap src.
func Combine(dst, weights, src []float32, n int) {
	outputs, count, whole := len(dst)/n, len(src)/n, n&^31
	if count == 0 {
		clear(dst)
		return
	}
	for i := 0; i < outputs && whole > 0; {
		if outputs-i >= 4 {
			combine4(dst[i*n:], weights[i*count:], src, count, n, whole)
			i += 4
		} else {
			combine1(dst[i*n:], weights[i*count:], src, count, n, whole)
			i++
		}
	}
	for i := range outputs {
		for x := whole; x < n; x++ {
			var sum float32
			for j, weight := range weights[i*count:][:count] {
				sum += weight * src[j*n+x]
			}
			dst[i*n+x] = sum
		}
	}
}

// Moments returns the mean of src and the sum of squares about it. The length
// of src is a multiple of 32.
func Moments(src []float32) (mean, squares float32) {
	// Summing about one of the values avoids cancellation on flat input.
	var sums [2]float32
	moments(sums[:], src, src[0], len(src))
	shift := sums[0] / float32(len(src))
	return src[0] + shift, max(0, sums[1]-shift*sums[0])
}
