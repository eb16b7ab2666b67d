package main

// defineMap adds a kernel that sets each dst[i] from dst[i] and src[i]. formula
// declares its scalars and returns the function of the two, which it loads on demand.
func defineMap(name, doc string, formula func(k *Kernel) func(dst, src Ptr) Vec) {
	define(name, doc, func(k *Kernel) {
		dst, src, n := k.Floats("dst", "n"), k.Floats("src", "n"), k.Count("n", 16)
		element := formula(k)
		k.Across(n, func(x Int) {
			k.Store(k.Index(dst, x), element(k.Index(dst, x), k.Index(src, x)))
		})
	})
}

func init() {
	defineMap("rescale", "sets dst to gain·src + offset.", func(k *Kernel) func(_, src Ptr) Vec {
		gain, offset := k.Scalar("gain"), k.Scalar("offset")
		return func(_, src Ptr) Vec { return k.MulAdd(gain, k.Load(src), offset) }
	})
	defineMap("addScaled", "adds weight·src to dst.", func(k *Kernel) func(dst, src Ptr) Vec {
		weight := k.Scalar("weight")
		return func(dst, src Ptr) Vec { return k.MulAdd(weight, k.Load(src), k.Load(dst)) }
	})
	defineMap("addSquares", "adds weight·(src − centre)² to dst.", func(k *Kernel) func(dst, src Ptr) Vec {
		centre, weight := k.Scalar("centre"), k.Scalar("weight")
		return func(dst, src Ptr) Vec {
			d := k.Sub(k.Load(src), centre)
			return k.MulAdd(k.Mul(weight, d), d, k.Load(dst))
		}
	})
	defineMap("raise", "sets dst to max(dst, src).", func(k *Kernel) func(dst, src Ptr) Vec {
		return func(dst, src Ptr) Vec { return k.Max(k.Load(dst), k.Load(src)) }
	})
	defineMap("weigh", "multiplies dst by src.", func(k *Kernel) func(dst, src Ptr) Vec {
		return func(dst, src Ptr) Vec { return k.Mul(k.Load(dst), k.Load(src)) }
	})
	defineMap("sigmoid", "sets dst to z/√(1+z²) for z = src + bias.", func(k *Kernel) func(_, src Ptr) Vec {
		bias := k.Scalar("bias")
		return func(_, src Ptr) Vec {
			z := k.Add(k.Load(src), bias)
			return k.Div(z, k.Sqrt(k.MulAdd(z, z, k.Const(1))))
		}
	})
	defineMap("sigmoidSlope", "multiplies dst by the slope of sigmoid where its value is src.", func(k *Kernel) func(dst, src Ptr) Vec {
		return func(dst, src Ptr) Vec {
			value := k.Load(src)
			rest := k.Max(k.MulSub(value, value, k.Const(1)), k.Const(0))
			return k.Mul(k.Load(dst), k.Mul(rest, k.Sqrt(rest)))
		}
	})
	defineMap("decay", "sets dst to exp(−min(src, 32)), as the 64th power of a short series.", func(k *Kernel) func(_, src Ptr) Vec {
		return func(_, src Ptr) Vec {
			t, v := k.Mul(k.Min(k.Load(src), k.Const(32)), k.Const(-1.0/64)), k.Const(1.0/24)
			for _, c := range []float64{1.0 / 6, 0.5, 1, 1} {
				v = k.MulAdd(v, t, k.Const(c))
			}
			for range 6 {
				v = k.Mul(v, v)
			}
			return v
		}
	})
	defineMap("inverseRoot", "sets dst to 1/√src, or to 0 where src is not above floor.", func(k *Kernel) func(_, src Ptr) Vec {
		floor := k.Scalar("floor")
		return func(_, src Ptr) Vec {
			v := k.Max(k.Load(src), floor)
			return k.Div(k.Min(k.Mul(k.Sub(v, floor), k.Const(1e20)), k.Const(1)), k.Sqrt(v))
		}
	})
	defineMap("markZeros", "lowers dst by mark where src, which is not negative, is 0.", func(k *Kernel) func(dst, src Ptr) Vec {
		mark := k.Scalar("mark")
		return func(dst, src Ptr) Vec {
			return k.MulSub(k.Max(k.MulSub(k.Load(src), k.Const(1e20), k.Const(1)), k.Const(0)), mark, k.Load(dst))
		}
	})
	defineMap("share", "sets dst to gain·(src + offset)/(src + dst + 2·offset).", func(k *Kernel) func(dst, src Ptr) Vec {
		gain, offset := k.Scalar("gain"), k.Scalar("offset")
		return func(dst, src Ptr) Vec {
			v := k.Add(k.Load(src), offset)
			return k.Div(k.Mul(gain, v), k.Add(v, k.Add(k.Load(dst), offset)))
		}
	})

	define("widen", "sets dst to the bytes of src.", func(k *Kernel) {
		dst, src, n := k.Floats("dst", "n"), k.Bytes("src", "n"), k.Count("n", 16)
		k.Across(n, func(x Int) { k.Store(k.Index(dst, x), k.Float(k.LoadBytes(k.Index(src, x)))) })
	})
	define("inner", "sets dst[0] to a·b.", func(k *Kernel) {
		dst, a, b, n := k.Floats("dst", "1"), k.Floats("a", "n"), k.Floats("b", "n"), k.Count("n", 16)
		sum := k.Var(k.Const(0))
		k.Across(n, func(x Int) { k.Accumulate(sum, k.Load(k.Index(a, x)), k.Load(k.Index(b, x))) })
		k.StoreSum(dst, sum)
	})
	define("excess", "sets dst[0] to Σ max(src − level, floor).", func(k *Kernel) {
		dst, src, n := k.Floats("dst", "1"), k.Floats("src", "n"), k.Count("n", 16)
		level, floor, sum := k.Scalar("level"), k.Scalar("floor"), k.Var(k.Const(0))
		k.Across(n, func(x Int) { k.Set(sum, k.Add(sum, k.Max(k.Sub(k.Load(k.Index(src, x)), level), floor))) })
		k.StoreSum(dst, sum)
	})
	define("adamStep", "is Adam for whole vectors.", func(k *Kernel) {
		values, gradient := k.Floats("values", "n"), k.Floats("gradient", "n")
		first, second, n := k.Floats("first", "n"), k.Floats("second", "n"), k.Count("n", 16)
		rate, keep := k.Scalar("rate"), k.Scalar("keep")
		k.Across(n, func(x Int) {
			// The small terms keep both moments clear of denormals, which are slow.
			g := k.Add(k.Load(k.Index(gradient, x)), k.Const(1e-15))
			m := k.lerp(k.Load(k.Index(first, x)), g, k.Const(0.1))
			v := k.lerp(k.Load(k.Index(second, x)), k.MulAdd(g, g, k.Const(1e-14)), k.Const(0.01))
			k.Store(k.Index(first, x), m)
			k.Store(k.Index(second, x), v)
			k.Store(k.Index(values, x), k.MulSub(rate, k.Div(m, k.Sqrt(v)), k.Mul(keep, k.Load(k.Index(values, x)))))
		})
	})
}
