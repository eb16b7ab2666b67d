package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// orientationsByDefinition follows the comment on Orientations, for inner cells.
func orientationsByDefinition(pixel func(x, y int) float64, directions int, noise, limit float64) func(channel, i, j int) float64 {
	spacing := math.Pi / float64(directions)
	bin := func(d, sign, i, j int) (sum float64) {
		sin, cos := math.Sincos(spacing*float64(d) + math.Pi*float64(sign))
		for y := 4*j - 4; y < 4*j+4; y++ {
			for x := 4*i - 4; x < 4*i+4; x++ {
				dx, dy := pixel(x+1, y)-pixel(x-1, y), pixel(x, y+1)-pixel(x, y-1)
				share := (1 - math.Abs(float64(x-4*i)+0.5)/4) * (1 - math.Abs(float64(y-4*j)+0.5)/4)
				sum += share * max(0, dx*cos+dy*sin-math.Hypot(dx, dy)*math.Cos(spacing))
			}
		}
		return sum
	}
	unsigned := func(d, i, j int) float64 { return bin(d, 0, i, j) + bin(d, 1, i, j) }
	return func(channel, i, j int) float64 {
		energy := math.Pow(16*noise*(1-math.Cos(spacing)), 2)
		for n := range 9 * directions {
			di, dj := n%3-1, n/3%3-1
			energy += float64((2-di*di)*(2-dj*dj)) / 16 * math.Pow(unsigned(n/9, i+di, j+dj), 2)
		}
		if channel >= 2*directions {
			return min(unsigned(channel-2*directions, i, j)/math.Sqrt(energy), limit)
		}
		return min(bin(channel/2, channel%2, i, j)/math.Sqrt(energy), limit)
	}
}

func TestOrientationsMatchTheirDefinition(t *testing.T) {
	const side, directions = 32, 6
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		pixels, maps := noise(rng, (4*side+2)*4*side), noise(rng, 3*directions*side*side)
		NewOrientations(directions, 1, 0.5).Compute(maps, pixels, side)
		want := orientationsByDefinition(func(x, y int) float64 { return float64(pixels[(y+1)*4*side+x%4*side+x/4]) }, directions, 1, 0.5)
		for range 100 {
			channel, i, j := rng.IntN(3*directions), 3+rng.IntN(side-6), 3+rng.IntN(side-6)
			expect(t, "cell", maps[(channel*side+j)*side+i:][:1], 1e-5, func(int) float64 { return want(channel, i, j) })
		}
	})
}

func TestToneKernels(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		const n = 64
		a, b, dst := noise(rng, 2*n), noise(rng, n), make([]float32, n)
		Saturate(dst, a, 2, 3, n)
		expect(t, "saturated", dst, 1e-6, func(i int) float64 { return 3 * float64(a[i]) / math.Hypot(float64(a[i]), 2) })
		Divide(dst, a, b, n)
		expect(t, "quotient", dst, 0, func(i int) float64 { return float64(a[i] / b[i]) })
		HalveRows(dst, a, 2, n/2)
		expect(t, "halved", dst, 0, func(i int) float64 { return float64((a[i/32*32+i] + a[i/32*32+i+32]) / 2) })

		y, cb, cr, table, bins := make([]float32, n), make([]float32, n), make([]float32, n), noise(rng, 4096), make([]float32, n)
		for i := range n {
			y[i], cb[i], cr[i] = float32(rng.IntN(256)), float32(rng.IntN(256)-128), float32(rng.IntN(256)-128)
		}
		ColourBins(bins, y, cb, cr, n)
		Lookup(dst, table, bins, n)
		step := func(v float32) int { return min(max(int(v+68)/8, 0), 15) }
		expect(t, "looked up", dst, 0, func(i int) float64 { return float64(table[int(y[i])/16*256+16*step(cb[i])+step(cr[i])]) })
	})
}
