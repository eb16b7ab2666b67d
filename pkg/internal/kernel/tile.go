package kernel

import (
	"math"
	"sync"
)

// TileSides lists the sides that a Tile can have.
var TileSides = []int{16, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 3072, 4096}

// Tile is the shape of a 2-D FFT that is only used to correlate, so that its
// spectrum can stay transposed and in the order that the passes leave it in.
//
// A tile or spectrum is a complex plane: Len real parts, then Len imaginary parts.
type Tile struct{ Width, Height int }

// padded returns a stride of an odd number of cache lines, so that the rows of a
// column fall in different cache sets.
func padded(n int) int { return n | 16 }

// Stride returns the distance between the rows of a tile.
func (t Tile) Stride() int { return padded(t.Width) }

// Len returns the length of a plane's real parts, with room to read a vector past the last row.
func (t Tile) Len() int {
	return (max(t.Height*padded(t.Width), t.Width*padded(t.Height))+31)&^31 + 32
}

// Forward writes the unnormalised DFT of src to dst, and destroys src.
func (t Tile) Forward(dst, src []float32) {
	n, across, down := t.Len(), padded(t.Width), padded(t.Height)
	inStrips(forwardColumns, src[:n], src[n:], t.Height, across, t.Width)
	Transpose(dst[:n], down, src[:n], across, t.Height, t.Width/4)
	Transpose(dst[n:], down, src[n:], across, t.Height, t.Width/4)
	inStrips(forwardColumns, dst[:n], dst[n:], t.Width, down, t.Height)
}

// Correlate sets the first columns of dst to Width·Height times the circular
// correlation Σ conj(f(p))·x(p + ·), given the spectra of f and x. work is a
// plane of scratch, and may be x.
func (t Tile) Correlate(dst, work, f, x []float32, columns int) {
	n, across, down := t.Len(), padded(t.Width), padded(t.Height)
	columns = min((columns+15)&^15, t.Width)
	CrossSpectrum(work, f, x, 1, n)
	// Exchanging real and imaginary parts conjugates the transform.
	inStrips(backwardColumns, work[n:], work[:n], t.Width, down, t.Height)
	Transpose(dst[:n], across, work[:n], down, columns, t.Height/4)
	Transpose(dst[n:], across, work[n:], down, columns, t.Height/4)
	inStrips(backwardColumns, dst[n:], dst[:n], t.Height, across, columns)
}

// inStrips transforms a few columns at a time, so that a strip stays in cache between passes.
func inStrips(transform func(re, im []float32, n, stride, width int), re, im []float32, n, stride, width int) {
	strip := max(16, 4096/n&^15)
	for x := 0; x < width; x += strip {
		transform(re[x:], im[x:], n, stride, min(strip, width-x))
	}
}

// radixPass is the outer step of a transform too long for one codelet.
type radixPass struct {
	radix       int
	twiddles    []float32 // exp(−2πi·j·p/n) at 2·(j·radix + p), as real and imaginary parts
	split, join func(re, im, twiddles []float32, m, gap, stride, width int)
}

// radixPasses holds the pass for each side, made when it is first needed.
var radixPasses = func() map[int]func() *radixPass {
	passes := map[int]func() *radixPass{}
	for _, n := range TileSides {
		passes[n] = sync.OnceValue(func() *radixPass { return newRadixPass(n) })
	}
	return passes
}()

func newRadixPass(n int) *radixPass {
	pass := &radixPass{8, make([]float32, 2*n), splitColumns8, joinColumns8}
	if n%3 == 0 {
		pass.radix, pass.split, pass.join = 6, splitColumns6, joinColumns6
	}
	for i := range n {
		sin, cos := math.Sincos(-2 * math.Pi * float64(i/pass.radix*(i%pass.radix)) / float64(n))
		pass.twiddles[2*i], pass.twiddles[2*i+1] = float32(cos), float32(sin)
	}
	return pass
}

// forwardColumns transforms by decimation in frequency, leaving the rows permuted.
func forwardColumns(re, im []float32, n, stride, width int) {
	if n <= 64 {
		FFTColumns(re, im, n, stride, width)
		return
	}
	pass := radixPasses[n]()
	m := n / pass.radix
	pass.split(re, im, pass.twiddles, m, m*stride, stride, width)
	for p := range pass.radix {
		forwardColumns(re[p*m*stride:], im[p*m*stride:], m, stride, width)
	}
}

// backwardColumns transforms by decimation in time, from forwardColumns's order.
func backwardColumns(re, im []float32, n, stride, width int) {
	if n <= 64 {
		FFTColumns(re, im, n, stride, width)
		return
	}
	pass := radixPasses[n]()
	m := n / pass.radix
	for p := range pass.radix {
		backwardColumns(re[p*m*stride:], im[p*m*stride:], m, stride, width)
	}
	pass.join(re, im, pass.twiddles, m, m*stride, stride, width)
}
