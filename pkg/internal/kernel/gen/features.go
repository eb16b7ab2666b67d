package main

// cellPixels is the side of a feature cell. Pixel rows are stored by phase: all
// the cells' first pixels, then all their second pixels, and so on, so that
// pooling over a cell never crosses lanes.
const cellPixels = 4

func init() {
	define("orientationStrip", "bins the gradients of one row of cells; see Orientations.", describeOrientationStrip)

	define("cellEnergy", "adds to each bin the share that the cell before it spills over, and sets\nenergy to the sum over directions of the squared unsigned bins.", func(k *Kernel) {
		energy, bins, spill := k.Floats("energy", "n"), k.Floats("bins", "2*n*directions"), k.Floats("spill", "2*n*directions")
		directions, n := k.Count("directions", 1), k.Count("n", 16)
		k.Across(n, func(x Int) {
			sum, bins, spill := k.Var(k.Const(0)), k.Fix(k.Index(bins, x)), k.Fix(k.Index(spill, x))
			k.Loop(directions, func(d Int) {
				start := k.Times(k.Product(d, n), 2)
				at := k.Fix(k.Index(bins, start))
				own, spilt := k.loadComplex(at, n), k.loadComplex(k.Fix(k.Index(spill, start)), n)
				bin := Complex{k.Add(own.re, spilt.re), k.Add(own.im, spilt.im)}
				k.storeComplex(at, n, bin)
				unsigned := k.Add(bin.re, bin.im)
				k.Accumulate(sum, unsigned, unsigned)
			})
			k.Store(k.Index(energy, x), sum)
		})
	})

	define("inverseNorm", "sets dst[i] to 1/√(floor + the 3×3 binomial mean of energy about i+stride+1).", func(k *Kernel) {
		dst, energy := k.Floats("dst", "n"), k.Floats("energy", "n+2*stride+2")
		stride, n, floor := k.Count("stride", 1), k.Count("n", 16), k.Scalar("floor")
		binomial := func(at func(j int) Vec) Vec { return k.MulAdd(at(1), k.Const(2), k.Add(at(0), at(2))) }
		k.Across(n, func(x Int) {
			corner := k.Fix(k.Index(energy, x))
			sum := binomial(func(j int) Vec {
				row := k.Row(corner, stride, j)
				return binomial(func(i int) Vec { return k.Load(row.At(i)) })
			})
			k.Store(k.Index(dst, x), k.Div(k.Const(1), k.Sqrt(k.MulAdd(sum, k.Const(1.0/16), floor))))
		})
	})

	define("normaliseBins", "scales each direction's two bins by norm, writes their sum to unsigned,\nand caps all three.", func(k *Kernel) {
		bins, unsigned, norm := k.Floats("bins", "2*n*directions"), k.Floats("unsigned", "n*directions"), k.Floats("norm", "n")
		directions, n, limit := k.Count("directions", 1), k.Count("n", 16), k.Scalar("limit")
		k.Loop(directions, func(d Int) {
			start := k.Product(d, n)
			bins, unsigned := k.Fix(k.Index(bins, k.Times(start, 2))), k.Fix(k.Index(unsigned, start))
			k.Across(n, func(x Int) {
				at, norm := k.Fix(k.Index(bins, x)), k.Load(k.Index(norm, x))
				bin := k.loadComplex(at, n)
				along, against := k.Mul(bin.re, norm), k.Mul(bin.im, norm)
				k.storeComplex(at, n, Complex{k.Min(along, limit), k.Min(against, limit)})
				k.Store(k.Index(unsigned, x), k.Min(k.Add(along, against), limit))
			})
		})
	})

	define("HalveRows", "sets each of the rows of dst to the mean of two rows of src.", func(k *Kernel) {
		dst, src, rows, n := k.Floats("dst", "rows*n"), k.Floats("src", "2*rows*n"), k.Count("rows", 1), k.Count("n", 16)
		k.Loop(rows, func(row Int) {
			start := k.Product(row, n)
			dst, upper := k.Fix(k.Index(dst, start)), k.Fix(k.Index(src, k.Times(start, 2)))
			lower := k.Fix(k.Index(upper, n))
			k.Across(n, func(x Int) {
				k.Store(k.Index(dst, x), k.Mul(k.Add(k.Load(k.Index(upper, x)), k.Load(k.Index(lower, x))), k.Const(0.5)))
			})
		})
	})

	define("Saturate", "sets dst to limit·v/√(v² + knee²), which is linear near 0 and tends to ±limit.", func(k *Kernel) {
		dst, src, knee, limit, n := k.Floats("dst", "n"), k.Floats("v", "n"), k.Scalar("knee"), k.Scalar("limit"), k.Count("n", 16)
		square := k.Mul(knee, knee)
		k.Across(n, func(x Int) {
			v := k.Load(k.Index(src, x))
			k.Store(k.Index(dst, x), k.Div(k.Mul(v, limit), k.Sqrt(k.MulAdd(v, v, square))))
		})
	})
}

func describeOrientationStrip(k *Kernel) {
	extent := "(2*directions-1)*n + 2*side"
	bins, spill := k.Floats("bins", extent), k.Floats("spill", extent)
	pixels, axes := k.Floats("pixels", "6*4*side"), k.Floats("axes", "2*directions")
	directions, side, n := k.Count("directions", 1), k.Count("side", 16), k.Count("n", 1)
	threshold, zero := k.Scalar("threshold"), k.Var(k.Const(0))
	var weights [cellPixels]Vec
	for position := range weights {
		weights[position] = k.Var(k.Const((float64(position) + 0.5) / cellPixels))
	}
	k.Across(side, func(x Int) {
		type gradient struct{ x, y, floor Vec }
		var gradients [cellPixels][cellPixels]gradient
		corner := k.Fix(k.Index(pixels, x))
		pixel := func(row, phase int) Vec {
			cell := (phase+cellPixels)/cellPixels - 1
			return k.Load(k.Row(corner, side, (row+1)*cellPixels+phase-cell*cellPixels).At(cell))
		}
		for row := range cellPixels {
			for phase := range cellPixels {
				dx, dy := k.Sub(pixel(row, phase+1), pixel(row, phase-1)), k.Sub(pixel(row+1, phase), pixel(row-1, phase))
				gradients[row][phase] = gradient{dx, dy, k.Mul(k.Sqrt(k.MulAdd(dx, dx, k.Mul(dy, dy))), threshold)}
			}
		}
		k.Loop(directions, func(d Int) {
			axis := k.Index(axes, k.Times(d, 2))
			cos, sin := k.Broadcast(axis), k.Broadcast(axis.At(1))
			var corners [2][2]shares // by sign, then left and right
			for row, gradients := range gradients {
				var across [2]shares
				for phase, g := range gradients {
					along := k.MulAdd(cos, g.x, k.Mul(sin, g.y))
					across[0].add(k, k.Max(k.Sub(along, g.floor), zero), phase, weights)
					across[1].add(k, k.Min(k.Add(along, g.floor), zero), phase, weights)
				}
				for sign := range 2 {
					for column := range 2 {
						corners[sign][column].add(k, across[sign][column], row, weights)
					}
				}
			}
			for column, plane := range []Ptr{bins, spill} {
				for sign := range 2 {
					upper := k.Fix(k.Row(k.Index(k.Index(plane, x), k.Times(k.Product(d, n), 2)), n, sign))
					// The opposite direction's shares are negative.
					add := []func(a, b Vec) Vec{k.Add, k.Sub}[sign]
					k.Store(upper, add(k.Load(upper), corners[sign][column][0]))
					k.Store(k.Index(upper, side), add(zero, corners[sign][column][1]))
				}
			}
		})
	})
}

// shares are the sums that go to the cells before and after a run of pixels.
type shares [2]Vec

// add splits v between them by the pixel's position in the run.
func (s *shares) add(k *Kernel, v Vec, position int, weights [cellPixels]Vec) {
	for i, weight := range []Vec{weights[cellPixels-1-position], weights[position]} {
		if position == 0 {
			s[i] = k.Mul(v, weight)
		} else {
			s[i] = k.MulAdd(v, weight, s[i])
		}
	}
}
