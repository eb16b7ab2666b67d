package kernel

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

func TestTileCorrelationEqualsDirectCorrelation(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for _, side := range TileSides {
			for _, tile := range []Tile{{side, 16}, {32, side}} {
				n, stride := tile.Len(), tile.Stride()
				x, f := noise(rng, 2*n), make([]float32, 2*n)
				taps := map[image.Point]complex128{}
				for range 5 {
					p, tap := image.Pt(rng.IntN(tile.Width), rng.IntN(tile.Height)), noise(rng, 2)
					f[p.Y*stride+p.X], f[n+p.Y*stride+p.X], taps[p] = tap[0], tap[1], complex(float64(tap[0]), -float64(tap[1]))
				}
				fs, xs, got := make([]float32, 2*n), make([]float32, 2*n), make([]float32, 2*n)
				tile.Forward(fs, f)
				tile.Forward(xs, slices.Clone(x))
				tile.Correlate(got, xs, fs, xs, tile.Width)
				Rescale(got, got, 1/float32(tile.Width*tile.Height), 0)
				for _, row := range []int{0, 7, tile.Height - 1} {
					want := func(column int) (sum complex128) {
						for p, tap := range taps {
							i := (row+p.Y)%tile.Height*stride + (column+p.X)%tile.Width
							sum += tap * complex(float64(x[i]), float64(x[n+i]))
						}
						return sum
					}
					expect(t, fmt.Sprint(tile), got[row*stride:][:tile.Width], 2e-5, func(i int) float64 { return real(want(i)) })
					expect(t, fmt.Sprint(tile), got[n+row*stride:][:tile.Width], 2e-5, func(i int) float64 { return imag(want(i)) })
				}
			}
		}
	})
}

func TestPoolKeepsFaintDetailOnABrightGround(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for count := 1; count < 40; count++ {
			n, gap := 1+rng.IntN(50), 1+rng.IntN(20)
			length := n + (count-1)*gap + 15
			src := Spread{noise(rng, length), make([]float32, length)}
			Rescale(src.Mean, src.Mean, 0.1, 250)
			got := Spread{make([]float32, length), make([]float32, length)}
			got.Pool(src, 1, count, gap, n)
			expect(t, "squares", got.Squares[:n], 1e-4, func(i int) float64 {
				var sum, squares float64
				for j := range count {
					v := float64(src.Mean[i+j*gap])
					sum, squares = sum+v, squares+v*v
				}
				return squares - sum*sum/float64(count)
			})
		}
	})
}

func TestWarpFloatsReproducesARampAndRepeatsItsEdges(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for range 50 {
			from, to := image.Pt(1+rng.IntN(30), 1+rng.IntN(30)), image.Pt(1+rng.IntN(40), 1+rng.IntN(20))
			src, dst := make([]float32, from.X*from.Y), make([]float32, to.X*to.Y)
			for i := range src {
				src[i] = float32(i%from.X + 3*(i/from.X))
			}
			grid := geom.Translation(5*rng.NormFloat64(), 5).Mul(geom.Rotation(rng.NormFloat64()))
			WarpFloats(dst, to, src, from, grid)
			expect(t, "warp", dst, 1e-4, func(i int) float64 {
				p := grid.Apply(geom.Point{X: float64(i % to.X), Y: float64(i / to.X)})
				return min(max(p.X, 0), float64(from.X-1)) + 3*min(max(p.Y, 0), float64(from.Y-1))
			})
		}
	})
}

func TestMapsOfAnyLength(t *testing.T) {
	when := func(condition bool, v float64) float64 {
		if condition {
			return v
		}
		return 0
	}
	maps := map[string]struct {
		run  func(dst, src []float32)
		want func(d, s float64) float64
	}{
		"Fill":         {func(d, _ []float32) { Fill(d, 3) }, func(_, _ float64) float64 { return 3 }},
		"Rescale":      {func(d, s []float32) { Rescale(d, s, 2, 3) }, func(_, s float64) float64 { return 2*s + 3 }},
		"AddScaled":    {func(d, s []float32) { AddScaled(d, s, 2) }, func(d, s float64) float64 { return d + 2*s }},
		"AddSquares":   {func(d, s []float32) { AddSquares(d, s, 1, 2) }, func(d, s float64) float64 { return d + 2*(s-1)*(s-1) }},
		"Raise":        {Raise, math.Max},
		"Weigh":        {Weigh, func(d, s float64) float64 { return d * s }},
		"Sigmoid":      {func(d, s []float32) { Sigmoid(d, s, -1) }, func(_, s float64) float64 { return (s - 1) / math.Hypot(1, s-1) }},
		"SigmoidSlope": {SigmoidSlope, func(d, s float64) float64 { return d * math.Pow(max(0, 1-s*s), 1.5) }},
		"Decay":        {Decay, func(_, s float64) float64 { return math.Exp(-s) }},
		"InverseRoot":  {func(d, s []float32) { InverseRoot(d, s, 0.5) }, func(_, s float64) float64 { return when(s > 0.5, 1/math.Sqrt(s)) }},
		"MarkZeros":    {func(d, s []float32) { MarkZeros(d, s, 9) }, func(d, s float64) float64 { return d - when(s == 0, 9) }},
		"Share":        {func(d, s []float32) { Share(d, s, 2, 4) }, func(d, s float64) float64 { return 2 * (s + 4) / (s + d + 8) }},
		"Adam": {
			func(d, s []float32) { Adam(d, s, make([]float32, len(d)), make([]float32, len(d)), 0.25, 0.5) },
			func(d, s float64) float64 { return d/2 - when(s > 0, 0.25) },
		},
	}
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for _, n := range []int{0, 5, 16, 75} {
			before, src, bytes := noise(rng, n), noise(rng, n), make([]uint8, n)
			var total, product float64
			for i := range src {
				src[i], bytes[i] = max(src[i], 0), uint8(rng.Uint32())
				total, product = total+float64(src[i]), product+float64(src[i]*before[i])
			}
			for name, m := range maps {
				dst := slices.Clone(before)
				m.run(dst, src)
				expect(t, name, dst, 1e-5, func(i int) float64 { return m.want(float64(before[i]), float64(src[i])) })
			}
			expect(t, "sums", []float32{Total(src), Inner(src, before)}, 1e-4, func(i int) float64 { return []float64{total, product}[i] })
			if n > 0 && (Exceeds(before, slices.Max(before)) || !Exceeds(before, slices.Max(before)-1e-3)) {
				t.Errorf("Exceeds misjudges the largest of %d", n)
			}
			Widen(before, bytes)
			expect(t, "Widen", before, 0, func(i int) float64 { return float64(bytes[i]) })
		}
	})
}

func BenchmarkTile(b *testing.B) {
	for _, side := range TileSides[3:10] {
		b.Run(fmt.Sprint(side), func(b *testing.B) {
			tile := Tile{side, side}
			x, f, work := make([]float32, 2*tile.Len()), make([]float32, 2*tile.Len()), make([]float32, 2*tile.Len())
			for b.Loop() {
				tile.Forward(work, x)
				tile.Correlate(x, work, f, work, side)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*side*side), "ns/pixel")
		})
	}
}
