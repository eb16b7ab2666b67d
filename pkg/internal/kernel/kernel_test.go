package kernel

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mjibson/go-dsp/fft"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// onEveryPath holds each path, the Go twin among them, to the same reference.
func onEveryPath(t *testing.T, test func(t *testing.T, rng *rand.Rand)) {
	t.Helper()
	for _, path := range Available() {
		t.Run(path.String(), func(t *testing.T) {
			defer Use(path)()
			test(t, rand.New(rand.NewPCG(1, 2)))
		})
	}
}

func noise(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return values
}

func expect(t *testing.T, what string, got []float32, tolerance float64, want func(i int) float64) {
	t.Helper()
	for i, value := range got {
		if !(math.Abs(float64(value)-want(i)) <= tolerance) {
			t.Fatalf("%s[%d] = %g, want %g", what, i, value, want(i))
		}
	}
}

func TestFFTMatchesGoDSP(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for _, side := range Sides {
			n := side * side
			src, spectrum, back := noise(rng, 2*n), make([]float32, 2*n), make([]float32, 2*n)
			rows := make([][]complex128, side)
			for i := range n {
				rows[i/side] = append(rows[i/side], complex(float64(src[i]), float64(src[n+i])))
			}
			want := fft.FFT2(rows)
			FFT(spectrum, slices.Clone(src), side)
			expect(t, fmt.Sprint("real ", side), spectrum[:n], 2e-4, func(i int) float64 { return real(want[i%side][i/side]) })
			expect(t, fmt.Sprint("imaginary ", side), spectrum[n:], 2e-4, func(i int) float64 { return imag(want[i%side][i/side]) })
			InverseFFT(back, spectrum, side)
			expect(t, "inverse", back, 1e-5*float64(n), func(i int) float64 { return float64(src[i]) * float64(n) })
		}
	})
}

func TestDotsAndCombine(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for range 40 {
			n, aRows, bRows := 1+rng.IntN(150), 1+rng.IntN(9), 1+rng.IntN(9)
			a, b, dots := noise(rng, aRows*n), noise(rng, bRows*n), make([]float32, aRows*bRows)
			Dots(dots, a, b, n)
			expect(t, "dots", dots, 1e-4, func(i int) (sum float64) {
				for x := range n {
					sum += float64(a[i/bRows*n+x] * b[i%bRows*n+x])
				}
				return sum
			})
			Combine(a, dots, b, n)
			expect(t, "combination", a, 1e-4, func(i int) (sum float64) {
				for j := range bRows {
					sum += float64(dots[i/n*bRows+j] * b[j*n+i%n])
				}
				return sum
			})
		}
	})
}

func TestElementwiseKernels(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		const n = 96
		a, b, dst := noise(rng, 2*n), noise(rng, 2*n), make([]float32, 2*n)
		Blend(dst, 2, a, -3, b, 5, 2*n)
		expect(t, "blend", dst, 1e-5, func(i int) float64 { return float64(2*a[i] - 3*b[i] + 5) })
		Multiply(dst, a, b, 2, n)
		expect(t, "product", dst, 0, func(i int) float64 { return float64(a[i] * b[i%n]) })

		for i := range dst {
			dst[i] = 1000 + float32(i%2)
		}
		mean, squares := Moments(dst)
		expect(t, "moments", []float32{mean, squares}, 1e-4, func(i int) float64 { return []float64{1000.5, n / 2}[i] })
	})
}

func TestSpectrumKernels(t *testing.T) {
	const n, planes = 64, 3
	at := func(s []float32, plane, i int) complex128 {
		return complex(float64(s[2*n*plane+i%n]), float64(s[2*n*plane+n+i%n]))
	}
	part := func(z complex128, i int) float64 { return []float64{real(z), imag(z)}[i/n%2] }
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		a, b, cross := noise(rng, 2*n*planes), noise(rng, 2*n*planes), make([]float32, 2*n)
		CrossSpectrum(cross, a, b, planes, n)
		expect(t, "cross spectrum", cross, 1e-5, func(i int) (sum float64) {
			for p := range planes {
				sum += part(complex(real(at(a, p, i)), -imag(at(a, p, i)))*at(b, p, i), i)
			}
			return sum
		})
		sum := slices.Clone(b)
		AddProducts(sum, a, cross, planes, n)
		expect(t, "sum", sum, 1e-5, func(i int) float64 { return part(at(b, i/n/2, i)+at(a, i/n/2, i)*at(cross, 0, i), i) })
	})
}

func TestPairEnergyIsEachPatchsWeightedPower(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		for _, side := range Sides {
			n := side * side
			pair, weight, spectrum := noise(rng, 2*n), noise(rng, n), make([]float32, 2*n)
			for k := range weight {
				weight[k] = weight[Opposite(k, side)]
			}
			FFT(spectrum, slices.Clone(pair), side)
			a, b := NewPairEnergy(weight, side).Of(spectrum)
			expect(t, "energy", []float32{a, b}, 1e-6*float64(n*n), func(i int) (sum float64) {
				alone := make([]float32, 2*n)
				copy(alone, pair[i*n:][:n])
				FFT(spectrum, alone, side)
				for k, part := range spectrum {
					sum += float64(weight[k%n] * part * part)
				}
				return sum
			})
		}
	})
}

func TestWarpIsBilinearOnTheBlurredPicture(t *testing.T) {
	onEveryPath(t, func(t *testing.T, rng *rand.Rand) {
		picture := image.NewGray(image.Rect(5, 3, 45, 40))
		for i := range picture.Pix {
			picture.Pix[i] = uint8(rng.UintN(256))
		}
		for variance, taps := range [][]float64{{0, 0, 16, 0, 0}, {1, 4, 6, 4, 1}} {
			pixel := func(x, y float64) (sum float64) {
				for i := range 25 {
					grey := picture.GrayAt(min(max(int(x)+i%5-2, 5), 44), min(max(int(y)+i/5-2, 3), 39))
					sum += taps[i%5] * taps[i/5] * float64(grey.Y) / 256
				}
				return sum
			}
			for trial := range 20 {
				grid := geom.Translation(200*rng.Float64()-80, 60*rng.Float64()).Mul(geom.Rotation(float64(trial))).Mul(geom.Scaling(1.3, 0.8))
				var crop Crop
				area := geom.Box(0, 0, 31, 8).Corners().Transform(grid)
				crop.Load(Footprint(area.Bounds()), picture.Pix, picture.Stride, picture.Rect, float64(variance))
				dst := make([]float32, 32*9)
				crop.Warp(dst, 32, 32, 9, grid)
				expect(t, "patch", dst, 0.01+0.5*float64(variance), func(i int) float64 {
					p := grid.Apply(geom.Point{X: float64(i % 32), Y: float64(i / 32)})
					x, y := math.Floor(p.X), math.Floor(p.Y)
					u, v := p.X-x, p.Y-y
					return (1-v)*((1-u)*pixel(x, y)+u*pixel(x+1, y)) + v*((1-u)*pixel(x, y+1)+u*pixel(x+1, y+1))
				})
			}
		}
	})
}

func TestBadBoundsPanicBeforeAssembly(t *testing.T) {
	var crop Crop
	crop.Load(image.Rect(0, 0, 40, 40), []uint8{7}, 1, image.Rect(0, 0, 1, 1), 0)
	s := make([]float32, 256)
	for name, call := range map[string]func(){
		"short slice":     func() { Blend(s[:15], 1, s, 1, s, 0, 16) },
		"ragged length":   func() { Blend(s, 1, s, 1, s, 0, 17) },
		"negative stride": func() { FFTColumns(s, s, 16, -1, 16) },
		"warp outside":    func() { crop.Warp(s, 16, 16, 16, geom.Translation(30, 5)) },
		"warp by NaN":     func() { crop.Warp(s, 16, 16, 16, geom.Translation(math.NaN(), 5)) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if _, checked := recover().(string); !checked {
					t.Error("the call was not refused")
				}
			}()
			call()
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	basis, patches, dots := noise(rng, 16*1024), noise(rng, 4*1024), make([]float32, 64)
	grid := geom.Translation(20, 5).Mul(geom.Rotation(0.1)).Mul(geom.Scaling(2, 2))
	var crop Crop
	picture := image.NewGray(image.Rect(0, 0, 128, 128))
	crop.Load(picture.Rect, picture.Pix, 128, picture.Rect, 1)
	orientations, maps, pixels := NewOrientations(6, 1, 0.5), make([]float32, 18*1024), noise(rng, 130*128)
	zeros := make([]float32, 4096)
	for _, path := range Available() {
		for _, job := range []struct {
			name string
			run  func()
		}{
			{"fft32", func() { FFT(zeros[2048:], zeros, 32) }},
			{"orientations", func() { orientations.Compute(maps, pixels, 32) }},
			{"warp32", func() { crop.Warp(zeros, 32, 32, 32, grid) }},
			{"blur128", func() { crop.Load(picture.Rect, picture.Pix, 128, picture.Rect, 1) }},
			{"dots4x16", func() { Dots(dots, patches, basis, 1024) }},
			{"combine4x16", func() { Combine(zeros, basis, basis, 1024) }},
		} {
			b.Run(path.String()+"/"+job.name, func(b *testing.B) {
				defer Use(path)()
				for b.Loop() {
					job.run()
				}
			})
		}
	}
}
