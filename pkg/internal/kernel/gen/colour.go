package main

func init() {
	define("ColourBins", "sets dst to 256·⌊y/16⌋ + 16·q(cb) + q(cr), where q counts steps of 8 from −68,\nwithin 0..15, so that grey sits in the middle of a bin. Chroma is centred on 0.", func(k *Kernel) {
		dst, y, cb, cr, n := k.Floats("dst", "n"), k.Floats("y", "n"), k.Floats("cb", "n"), k.Floats("cr", "n"), k.Count("n", 16)
		k.Across(n, func(x Int) {
			quantise := func(p Ptr, origin, step float64) Vec {
				v := k.MulAdd(k.Load(k.Index(p, x)), k.Const(1/step), k.Const(-origin/step))
				return k.Clamp(k.Truncate(v), k.IntConst(15))
			}
			bin := k.IntAdd(k.ShiftLeft(quantise(y, 0, 16), 8), k.IntAdd(k.ShiftLeft(quantise(cb, -68, 8), 4), quantise(cr, -68, 8)))
			k.Store(k.Index(dst, x), k.Float(bin))
		})
	})

	define("Lookup", "sets dst[i] to table[bins[i]], for a table of 4096 entries.", func(k *Kernel) {
		dst, table, bins, n := k.Floats("dst", "n"), k.Floats("table", "4096"), k.Floats("bins", "n"), k.Count("n", 16)
		k.Across(n, func(x Int) {
			k.Store(k.Index(dst, x), k.Gather(table, k.And(k.Truncate(k.Load(k.Index(bins, x))), k.IntConst(4095))))
		})
	})

	define("Divide", "sets dst to a/b.", func(k *Kernel) {
		dst, a, b, n := k.Floats("dst", "n"), k.Floats("a", "n"), k.Floats("b", "n"), k.Count("n", 16)
		k.Across(n, func(x Int) { k.Store(k.Index(dst, x), k.Div(k.Load(k.Index(a, x)), k.Load(k.Index(b, x)))) })
	})
}
