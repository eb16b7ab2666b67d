package main

func (k *Kernel) lerp(a, b, t Vec) Vec { return k.MulAdd(k.Sub(b, a), t, a) }

// symmetricTaps declares the centre, near and far taps of a 5-tap filter and
// returns a function that applies it.
func (k *Kernel) symmetricTaps() func(at func(j int) Vec) Vec {
	centre, near, far := k.Scalar("centre"), k.Scalar("near"), k.Scalar("far")
	return func(at func(j int) Vec) Vec {
		return k.MulAdd(far, k.Add(at(0), at(4)), k.MulAdd(near, k.Add(at(1), at(3)), k.Mul(centre, at(2))))
	}
}

// pairUp writes each pixel with the one below it in the high byte.
func (k *Kernel) pairUp(dst Ptr, upper, lower Vec) {
	k.StoreWords(dst, k.IntAdd(upper, k.ShiftLeft(lower, 8)))
}

func init() {
	define("pairRows", "sets dst[i] to src[i] + 256·src[i+stride].", func(k *Kernel) {
		dst, src := k.Words("dst", "n"), k.Bytes("src", "stride+n")
		stride, n := k.Count("stride", 1), k.Count("n", 16)
		below := k.Fix(k.Index(src, stride))
		k.Across(n, func(x Int) {
			k.pairUp(k.Index(dst, x), k.LoadBytes(k.Index(src, x)), k.LoadBytes(k.Index(below, x)))
		})
	})

	define("blurAcross", "filters src along its rows; dst[i] is centred on src[i+2].", func(k *Kernel) {
		dst, src, n := k.Floats("dst", "n"), k.Bytes("src", "n+4"), k.Count("n", 16)
		filter := k.symmetricTaps()
		k.Across(n, func(x Int) {
			k.Store(k.Index(dst, x), filter(func(j int) Vec { return k.Float(k.LoadBytes(k.Index(src, x).At(j))) }))
		})
	})

	define("blurDownAndPair", "filters src down its columns and pairs the rows as pairRows does;\ndst[i] is centred on src[i+2·stride].", func(k *Kernel) {
		dst, src := k.Words("dst", "n"), k.Floats("src", "5*stride+n")
		stride, n := k.Count("stride", 1), k.Count("n", 16)
		filter := k.symmetricTaps()
		var rows [6]Ptr
		for j := range rows {
			rows[j] = k.Fix(k.Row(src, stride, j))
		}
		k.Across(n, func(x Int) {
			var column [6]Vec
			for j, row := range rows {
				column[j] = k.Load(k.Index(row, x))
			}
			rounded := func(top int) Vec {
				return k.Truncate(k.Add(filter(func(j int) Vec { return column[top+j] }), k.Const(0.5)))
			}
			k.pairUp(k.Index(dst, x), rounded(0), rounded(1))
		})
	})

	define("warp", "sets dst[j·dstStride+i] to the bilinear sample of pairs at\n(a·i + b·j + tx, c·i + d·j + ty). The caller keeps those points inside pairs.", func(k *Kernel) {
		dst, dstStride := k.Floats("dst", "(height-1)*dstStride+width"), k.Count("dstStride", 1)
		width, height := k.Count("width", 16), k.Count("height", 1)
		pairs, stride := k.Words("pairs", "stride"), k.Splat(k.Count("stride", 1))
		a, b, tx, c, d, ty := k.Scalar("a"), k.Scalar("b"), k.Scalar("tx"), k.Scalar("c"), k.Scalar("d"), k.Scalar("ty")
		k.Across(width, func(column Int) {
			i := k.Add(k.Float(k.Splat(column)), k.Lane())
			topX, topY, dst := k.MulAdd(a, i, tx), k.MulAdd(c, i, ty), k.Fix(k.Index(dst, column))
			j := k.Var(k.Const(0))
			k.Loop(height, func(row Int) {
				x, y := k.MulAdd(j, b, topX), k.MulAdd(j, d, topY)
				k.Set(j, k.Add(j, k.Const(1)))
				left, top := k.Truncate(x), k.Truncate(y)
				across, down := k.Sub(x, k.Float(left)), k.Sub(y, k.Float(top))
				block := k.GatherInts(pairs, k.IntAdd(k.IntMul(top, stride), left))
				pixel := func(v Vec) Vec { return k.Float(k.And(v, k.IntConst(255))) }
				first := k.lerp(pixel(block), pixel(k.ShiftRight(block, 8)), down)
				second := k.lerp(pixel(k.ShiftRight(block, 16)), k.Float(k.ShiftRight(block, 24)), down)
				k.Store(k.Index(dst, k.Product(row, dstStride)), k.lerp(first, second, across))
			})
		})
	})
}
