package main

import "fmt"

func (k *Kernel) zeros(n int) []Vec {
	sums := make([]Vec, n)
	for i := range sums {
		sums[i] = k.Var(k.Const(0))
	}
	return sums
}

func init() {
	for _, height := range []int{2, 4} {
		define(fmt.Sprint("dotBlock", height), "sets dst[4i+j] to ai·bj.", func(k *Kernel) {
			dst := k.Floats("dst", fmt.Sprint(4*height))
			declare := func(name string, count int) (rows []Ptr) {
				for i := range count {
					rows = append(rows, k.Floats(fmt.Sprint(name, i), "n"))
				}
				return rows
			}
			aRows, bRows, n, sums := declare("a", height), declare("b", 4), k.Count("n", 16), k.zeros(4*height)
			k.Across(n, func(x Int) {
				var a []Vec
				for _, row := range aRows {
					a = append(a, k.Load(k.Index(row, x)))
				}
				for j, row := range bRows {
					b := k.Load(k.Index(row, x))
					for i, a := range a {
						k.Accumulate(sums[4*i+j], a, b)
					}
				}
			})
			for i, sum := range sums {
				k.StoreSum(dst.At(i), sum)
			}
		})
	}

	for _, outputs := range []int{1, 4} {
		define(fmt.Sprint("combine", outputs), "sets row i of dst to Σⱼ weights[i·count+j]·(row j of src), over n columns.", func(k *Kernel) {
			dst := k.Floats("dst", fmt.Sprintf("%d*stride+n", outputs-1))
			weights, src := k.Floats("weights", fmt.Sprintf("%d*count", outputs)), k.Floats("src", "(count-1)*stride+n")
			count, stride, n := k.Count("count", 1), k.Count("stride", 1), k.Count("n", 32)
			var weightRows []Ptr
			for i := range outputs {
				weightRows = append(weightRows, k.Fix(k.Row(weights, count, i)))
			}
			k.AcrossBy(n, 2, func(x Int) {
				sums, src := k.zeros(2*outputs), k.Fix(k.Index(src, x))
				k.Loop(count, func(j Int) {
					row := k.Index(src, k.Product(j, stride))
					left, right := k.Load(row), k.Load(row.Vector(1))
					for i, weights := range weightRows {
						weight := k.Broadcast(k.Index(weights, j))
						k.Accumulate(sums[2*i], weight, left)
						k.Accumulate(sums[2*i+1], weight, right)
					}
				})
				for i := range outputs {
					row := k.Row(k.Index(dst, x), stride, i)
					k.Store(row, sums[2*i])
					k.Store(row.Vector(1), sums[2*i+1])
				}
			})
		})
	}

	define("Blend", "sets dst to p·a + q·b + c.", func(k *Kernel) {
		dst, p, a, q, b := k.Floats("dst", "n"), k.Scalar("p"), k.Floats("a", "n"), k.Scalar("q"), k.Floats("b", "n")
		c, n := k.Scalar("c"), k.Count("n", 16)
		k.Across(n, func(x Int) {
			k.Store(k.Index(dst, x), k.MulAdd(p, k.Load(k.Index(a, x)), k.MulAdd(q, k.Load(k.Index(b, x)), c)))
		})
	})

	define("Multiply", "sets each of the rows of dst to that row of src times gain, element by element.", func(k *Kernel) {
		dst, src, gain := k.Floats("dst", "rows*n"), k.Floats("src", "rows*n"), k.Floats("gain", "n")
		rows, n := k.Count("rows", 1), k.Count("n", 16)
		k.Loop(rows, func(row Int) {
			start := k.Product(row, n)
			dst, src := k.Fix(k.Index(dst, start)), k.Fix(k.Index(src, start))
			k.Across(n, func(x Int) {
				k.Store(k.Index(dst, x), k.Mul(k.Load(k.Index(src, x)), k.Load(k.Index(gain, x))))
			})
		})
	})

	define("moments", "sets dst to Σ(src − origin) and Σ(src − origin)².", func(k *Kernel) {
		dst, src, origin, n := k.Floats("dst", "2"), k.Floats("src", "n"), k.Scalar("origin"), k.Count("n", 32)
		sums := k.zeros(4)
		k.AcrossBy(n, 2, func(x Int) {
			for i := range 2 {
				v := k.Sub(k.Load(k.Index(src, x).Vector(i)), origin)
				k.Accumulate(sums[i], v, k.Const(1))
				k.Accumulate(sums[2+i], v, v)
			}
		})
		k.StoreSum(dst, k.Add(sums[0], sums[1]))
		k.StoreSum(dst.At(1), k.Add(sums[2], sums[3]))
	})

	define("CrossSpectrum", "sets the complex plane dst to Σₚ conj(aₚ)·bₚ. A complex plane is n real\nparts followed by n imaginary parts.", func(k *Kernel) {
		dst, a, b := k.Floats("dst", "2*n"), k.Floats("a", "2*n*planes"), k.Floats("b", "2*n*planes")
		planes, n := k.Count("planes", 1), k.Count("n", 32)
		k.AcrossBy(n, 2, func(x Int) {
			sums := k.zeros(4)
			a, b := k.Fix(k.Index(a, x)), k.Fix(k.Index(b, x))
			k.Loop(planes, func(plane Int) {
				start := k.Times(k.Product(plane, n), 2)
				a, b := k.Fix(k.Index(a, start)), k.Fix(k.Index(b, start))
				for i := range 2 {
					a, b := k.loadComplex(a.Vector(i), n), k.loadComplex(b.Vector(i), n)
					k.Set(sums[i], k.Add(sums[i], k.MulAdd(a.re, b.re, k.Mul(a.im, b.im))))
					k.Set(sums[2+i], k.Add(sums[2+i], k.MulSub(a.im, b.re, k.Mul(a.re, b.im))))
				}
			})
			for i := range 2 {
				k.storeComplex(k.Fix(k.Index(dst, x)).Vector(i), n, Complex{sums[i], sums[2+i]})
			}
		})
	})

	define("mirroredSums", "sets dst to Σ w·(|Z(k)|² + |Z(k′)|²) and Σ w·Re Z(k)Z(k′) over i below n, where\nk = first+i and k′ = mirror−i index a complex plane of size elements, and w = weight[i].", func(k *Kernel) {
		dst, z, weight := k.Floats("dst", "2"), k.Floats("z", "2*size"), k.Floats("weight", "n")
		size, first, mirror, n := k.Count("size", 1), k.Count("first", 1), k.Count("mirror", 1), k.Count("n", 16)
		k.Require("first+n <= size && n <= mirror+1 && mirror < size")
		sums, ahead, behind := k.zeros(2), k.Fix(k.Index(z, first)), k.Fix(k.Index(z, mirror))
		k.Across(n, func(x Int) {
			a, back := k.loadComplex(k.Fix(k.Index(ahead, x)), size), k.Fix(k.Index(behind, k.Times(x, -1)))
			b, w := Complex{k.LoadBackward(back), k.LoadBackward(k.Index(back, size))}, k.Load(k.Index(weight, x))
			k.Accumulate(sums[0], w, k.Add(k.MulAdd(a.re, a.re, k.Mul(a.im, a.im)), k.MulAdd(b.re, b.re, k.Mul(b.im, b.im))))
			k.Accumulate(sums[1], w, k.MulSub(a.im, b.im, k.Mul(a.re, b.re)))
		})
		k.StoreSum(dst, sums[0])
		k.StoreSum(dst.At(1), sums[1])
	})

	define("AddProducts", "adds aₚ·factor to each complex plane p of dst.", func(k *Kernel) {
		dst, a, factor := k.Floats("dst", "2*n*planes"), k.Floats("a", "2*n*planes"), k.Floats("factor", "2*n")
		planes, n := k.Count("planes", 1), k.Count("n", 16)
		k.Loop(planes, func(plane Int) {
			start := k.Times(k.Product(plane, n), 2)
			dst, a := k.Fix(k.Index(dst, start)), k.Fix(k.Index(a, start))
			k.Across(n, func(x Int) {
				dst := k.Fix(k.Index(dst, x))
				sum, a, f := k.loadComplex(dst, n), k.loadComplex(k.Fix(k.Index(a, x)), n), k.loadComplex(k.Fix(k.Index(factor, x)), n)
				k.storeComplex(dst, n, Complex{
					k.MulSub(a.im, f.im, k.MulAdd(a.re, f.re, sum.re)),
					k.MulAdd(a.im, f.re, k.MulAdd(a.re, f.im, sum.im)),
				})
			})
		})
	})
}

func (k *Kernel) loadComplex(p Ptr, n Int) Complex { return Complex{k.Load(p), k.Load(k.Index(p, n))} }

func (k *Kernel) storeComplex(p Ptr, n Int, z Complex) {
	k.Store(p, z.re)
	k.Store(k.Index(p, n), z.im)
}
