package main

import "fmt"

func (k *Kernel) complexProduct(a, b Complex) Complex {
	return Complex{k.MulSub(a.im, b.im, k.Mul(a.re, b.re)), k.MulAdd(a.im, b.re, k.Mul(a.re, b.im))}
}

// defineRadixPass adds the step that turns a transform of radix·m rows into radix
// transforms of m rows (split), or the step that joins those again.
func defineRadixPass(name string, radix int, split bool) {
	doc := fmt.Sprintf("transforms rows j, j+m, … j+%dm of a complex plane, for each j < m.\ngap is m·stride.", radix-1)
	define(fmt.Sprint(name, radix), doc, func(k *Kernel) {
		extent := fmt.Sprintf("%d*gap+(m-1)*stride+width", radix-1)
		re, im, twiddles := k.Floats("re", extent), k.Floats("im", extent), k.Floats("twiddles", fmt.Sprintf("%d*m", 2*radix))
		m, gap, stride, width := k.Count("m", 1), k.Count("gap", 1), k.Count("stride", 1), k.Count("width", 16)
		k.Loop(m, func(j Int) {
			start := k.Product(j, stride)
			re, im, twiddles := k.Fix(k.Index(re, start)), k.Fix(k.Index(im, start)), k.Fix(k.Index(twiddles, k.Times(j, 2*radix)))
			turn := func(wanted bool, p int, z Complex) Complex {
				if !wanted || p == 0 {
					return z
				}
				return k.complexProduct(z, Complex{k.Broadcast(twiddles.At(2 * p)), k.Broadcast(twiddles.At(2*p + 1))})
			}
			k.Across(width, func(x Int) {
				re, im := k.Fix(k.Index(re, x)), k.Fix(k.Index(im, x))
				k.DFT(radix, func(p int) Complex {
					row := k.Times(gap, p)
					return turn(!split, p, Complex{k.Load(k.Index(re, row)), k.Load(k.Index(im, row))})
				}, func(p int, z Complex) {
					row := k.Times(gap, p)
					z = turn(split, p, z)
					k.Store(k.Index(re, row), z.re)
					k.Store(k.Index(im, row), z.im)
				})
			})
		})
	})
}

// definePool adds the kernel that merges several equal groups in one pass. Their
// means are taken from the first one's, so that nothing large is subtracted.
func definePool(groups int) {
	doc := fmt.Sprintf("sets mean and squares to those of the union of %d groups of the\ngiven size, gap apart.", groups)
	define(fmt.Sprint("pool", groups), doc, func(k *Kernel) {
		extent := fmt.Sprintf("%d*gap+n", groups-1)
		mean, squares, srcMean, srcSquares := k.Floats("mean", "n"), k.Floats("squares", "n"), k.Floats("srcMean", extent), k.Floats("srcSquares", extent)
		gap, n, size := k.Count("gap", 1), k.Count("n", 16), k.Scalar("size")
		k.Across(n, func(x Int) {
			means, sums := k.Fix(k.Index(srcMean, x)), k.Fix(k.Index(srcSquares, x))
			first, within := k.Load(means), k.Load(sums)
			total, between := k.Const(0), k.Const(0)
			for i := 1; i < groups; i++ {
				at := k.Times(gap, i)
				d := k.Sub(k.Load(k.Index(means, at)), first)
				total, between, within = k.Add(d, total), k.MulAdd(d, d, between), k.Add(within, k.Load(k.Index(sums, at)))
			}
			shift := k.Mul(total, k.Const(1/float64(groups)))
			k.Store(k.Index(mean, x), k.Add(first, shift))
			k.Store(k.Index(squares, x), k.MulAdd(size, k.MulSub(shift, total, between), within))
		})
	})
}

func init() {
	for _, groups := range []int{2, 3, 4, 8} {
		definePool(groups)
	}
	for _, radix := range []int{6, 8} {
		defineRadixPass("splitColumns", radix, true)
		defineRadixPass("joinColumns", radix, false)
	}

	define("mergeMoments", "sets mean and squares to those of the union of groups a and b.\nshare is b's part of it, and weight is share times a's size.", func(k *Kernel) {
		var p [6]Ptr
		for i, name := range []string{"mean", "squares", "aMean", "aSquares", "bMean", "bSquares"} {
			p[i] = k.Floats(name, "n")
		}
		n, share, weight := k.Count("n", 16), k.Scalar("share"), k.Scalar("weight")
		k.Across(n, func(x Int) {
			a := k.Load(k.Index(p[2], x))
			gap, within := k.Sub(k.Load(k.Index(p[4], x)), a), k.Add(k.Load(k.Index(p[3], x)), k.Load(k.Index(p[5], x)))
			k.Store(k.Index(p[0], x), k.MulAdd(share, gap, a))
			k.Store(k.Index(p[1], x), k.MulAdd(k.Mul(weight, gap), gap, within))
		})
	})

	define("WeighRows", "sets width columns of each row of dst to that row of src times that\nrow of weights. Rows of dst and weights are tight.", func(k *Kernel) {
		dst, weights := k.Floats("dst", "rows*width"), k.Floats("weights", "rows*width")
		src, stride := k.Floats("src", "(rows-1)*stride+width"), k.Count("stride", 1)
		rows, width := k.Count("rows", 1), k.Count("width", 16)
		k.Loop(rows, func(y Int) {
			start := k.Product(y, width)
			dst, weights, src := k.Fix(k.Index(dst, start)), k.Fix(k.Index(weights, start)), k.Fix(k.Index(src, k.Product(y, stride)))
			k.Across(width, func(x Int) {
				k.Store(k.Index(dst, x), k.Mul(k.Load(k.Index(src, x)), k.Load(k.Index(weights, x))))
			})
		})
	})

	define("warpFloats", "is WarpFloats for rows that are whole vectors long; a row may run into\nthe next. The caller keeps lastX and lastY inside src, and the map finite.", func(k *Kernel) {
		dst, dstStride := k.Floats("dst", "(height-1)*dstStride+width"), k.Count("dstStride", 1)
		width, height := k.Count("width", 16), k.Count("height", 1)
		src, stride := k.Floats("src", "stride"), k.Splat(k.Count("stride", 1))
		lastX, lastY := k.Scalar("lastX"), k.Scalar("lastY")
		a, b, tx, c, d, ty := k.Scalar("a"), k.Scalar("b"), k.Scalar("tx"), k.Scalar("c"), k.Scalar("d"), k.Scalar("ty")
		neighbours := func(v, last Vec) (before, after, fraction Vec) {
			v = k.Min(k.Max(v, k.Const(0)), last)
			before = k.Truncate(v)
			whole := k.Float(before)
			return before, k.Truncate(k.Min(k.Add(whole, k.Const(1)), last)), k.Sub(v, whole)
		}
		k.Loop(height, func(row Int) {
			j := k.Float(k.Splat(row))
			startX, startY, dst := k.MulAdd(b, j, tx), k.MulAdd(d, j, ty), k.Fix(k.Index(dst, k.Product(row, dstStride)))
			k.Across(width, func(column Int) {
				i := k.Add(k.Float(k.Splat(column)), k.Lane())
				left, right, across := neighbours(k.MulAdd(a, i, startX), lastX)
				top, bottom, down := neighbours(k.MulAdd(c, i, startY), lastY)
				along := func(y Vec) Vec {
					start := k.IntMul(y, stride)
					return k.lerp(k.Gather(src, k.IntAdd(start, left)), k.Gather(src, k.IntAdd(start, right)), across)
				}
				k.Store(k.Index(dst, column), k.lerp(along(top), along(bottom), down))
			})
		})
	})
}
