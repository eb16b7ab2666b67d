package kernel

// Sides lists the lengths that FFT transforms.
var Sides = []int{16, 32, 48, 64}

// FFTColumns transforms, in place, each of the first width columns of a complex
// plane with n rows. n is one of Sides and width is a multiple of 16.
func FFTColumns(re, im []float32, n, stride, width int) {
	switch n {
	case 16:
		fftColumns16(re, im, stride, width)
	case 32:
		fftColumns32(re, im, stride, width)
	case 48:
		fftColumns48(re, im, stride, width)
	case 64:
		fftColumns64(re, im, stride, width)
	default:
		panic("kernel: no FFT of this length")
	}
}

// FFT writes the unnormalised 2-D DFT of src to dst, transposed, and destroys
// src. Both are complex planes: side² real parts, then side² imaginary parts.
func FFT(dst, src []float32, side int) {
	n := side * side
	transform(dst[:n], dst[n:2*n], src[:n], src[n:2*n], side)
}

// InverseFFT undoes FFT, transposition included, but for a factor of side².
func InverseFFT(dst, src []float32, side int) {
	// Exchanging real and imaginary parts conjugates the transform.
	n := side * side
	transform(dst[n:2*n], dst[:n], src[n:2*n], src[:n], side)
}

func transform(dstRe, dstIm, srcRe, srcIm []float32, side int) {
	FFTColumns(srcRe, srcIm, side, side, side)
	Transpose(dstRe, side, srcRe, side, side, side/4)
	Transpose(dstIm, side, srcIm, side, side, side/4)
	FFTColumns(dstRe, dstIm, side, side, side)
}
