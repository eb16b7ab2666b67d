package main

import (
	"fmt"
	"math"
)

// Complex is a vector of complex numbers.
type Complex struct{ re, im Vec }

func (k *Kernel) sumAndDifference(a, b Complex) (sum, difference Complex) {
	return Complex{k.Add(a.re, b.re), k.Add(a.im, b.im)}, Complex{k.Sub(a.re, b.re), k.Sub(a.im, b.im)}
}

// butterfly returns a ± w·b for w = exp(−2πi·j/n). Factoring w as cos·(1 + i·tan)
// makes that six fused operations.
func (k *Kernel) butterfly(a, b Complex, j, n int) (plus, minus Complex) {
	switch {
	case j == 0:
		return k.sumAndDifference(a, b)
	case 4*j == n:
		return Complex{k.Add(a.re, b.im), k.Sub(a.im, b.re)}, Complex{k.Sub(a.re, b.im), k.Add(a.im, b.re)}
	}
	sine, cosine := math.Sincos(-2 * math.Pi * float64(j) / float64(n))
	tan, cos := k.Const(sine/cosine), k.Const(cosine)
	re, im := k.MulSub(b.im, tan, b.re), k.MulAdd(b.re, tan, b.im)
	return Complex{k.MulAdd(re, cos, a.re), k.MulAdd(im, cos, a.im)}, Complex{k.MulSub(re, cos, a.re), k.MulSub(im, cos, a.im)}
}

func (k *Kernel) dft3(a, b, c Complex) [3]Complex {
	sum, difference := k.sumAndDifference(b, c)
	half, sin := k.Const(0.5), k.Const(math.Sqrt(3)/2)
	mid := Complex{k.MulSub(sum.re, half, a.re), k.MulSub(sum.im, half, a.im)}
	return [3]Complex{
		{k.Add(a.re, sum.re), k.Add(a.im, sum.im)},
		{k.MulAdd(difference.im, sin, mid.re), k.MulSub(difference.re, sin, mid.im)},
		{k.MulSub(difference.im, sin, mid.re), k.MulAdd(difference.re, sin, mid.im)},
	}
}

// DFT emits an unnormalised transform of length 2^a or 3·2^a by decimation in
// time. It asks for each input and hands over each output as late and as early
// as it can, to spare registers; every input is read before the first output.
func (k *Kernel) DFT(n int, input func(j int) Complex, output func(j int, z Complex)) {
	switch n {
	case 1:
		output(0, input(0))
	case 3:
		for j, z := range k.dft3(input(0), input(1), input(2)) {
			output(j, z)
		}
	default:
		even := make([]Complex, n/2)
		k.DFT(n/2, func(j int) Complex { return input(2 * j) }, func(j int, z Complex) { even[j] = z })
		k.DFT(n/2, func(j int) Complex { return input(2*j + 1) }, func(j int, odd Complex) {
			plus, minus := k.butterfly(even[j], odd, j, n)
			output(j, plus)
			output(j+n/2, minus)
		})
	}
}

func init() {
	for _, n := range []int{16, 32, 48, 64} {
		define(fmt.Sprint("fftColumns", n), fmt.Sprintf("transforms each column of a complex plane of %d rows, in place.", n), func(k *Kernel) {
			extent := fmt.Sprintf("%d*stride+width", n-1)
			re, im := k.Floats("re", extent), k.Floats("im", extent)
			stride, width := k.Count("stride", 1), k.Count("width", 16)
			k.Across(width, func(x Int) {
				re, im := k.Fix(k.Index(re, x)), k.Fix(k.Index(im, x))
				k.DFT(n, func(j int) Complex {
					row := k.Times(stride, j)
					return Complex{k.Load(k.Index(re, row)), k.Load(k.Index(im, row))}
				}, func(j int, z Complex) {
					row := k.Times(stride, j)
					k.Store(k.Index(re, row), z.re)
					k.Store(k.Index(im, row), z.im)
				})
			})
		})
	}

	define("Transpose", "writes the transpose of src, which has 4·quads columns, to dst.", func(k *Kernel) {
		dst, dstStride := k.Floats("dst", "(4*quads-1)*dstStride+rows"), k.Count("dstStride", 1)
		src, srcStride := k.Floats("src", "(rows-1)*srcStride+4*quads"), k.Count("srcStride", 1)
		rows, quads := k.Count("rows", 16), k.Count("quads", 1)
		k.Across(rows, func(y Int) {
			dst, src := k.Fix(k.Index(dst, y)), k.Fix(k.Index(src, k.Product(y, srcStride)))
			k.Loop(quads, func(quad Int) {
				x := k.Times(quad, 4)
				k.TransposeBlock(k.Index(dst, k.Product(x, dstStride)), dstStride, k.Index(src, x), srcStride)
			})
		})
	})
}
