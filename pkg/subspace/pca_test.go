package subspace

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/cmplxs"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
)

const testWidth, testHeight = 8, 6

// responses stacks the image's circular convolutions with the kernels, computed directly.
func responses(image []float64, kernels []filterbank.Kernel) []complex128 {
	var stacked []complex128
	for _, k := range kernels {
		for i := range image {
			var sum complex128
			for j, tap := range k.Taps {
				x := (i%testWidth - j%k.Width + k.Width/2 + testWidth) % testWidth
				y := (i/testWidth - j/k.Width + k.Height/2 + testHeight) % testHeight
				sum += tap * complex(image[y*testWidth+x], 0)
			}
			stacked = append(stacked, sum)
		}
	}
	return stacked
}

// bruteForce is complex PCA by one-sided Jacobi rotations of the centred
// vectors. It shares nothing with the code under test.
func bruteForce(vectors [][]complex128) (mean []complex128, basis [][]complex128, variances []float64) {
	mean = make([]complex128, len(vectors[0]))
	for _, v := range vectors {
		cmplxs.AddScaled(mean, complex(1/float64(len(vectors)), 0), v)
	}
	for _, v := range vectors {
		basis = append(basis, cmplxs.SubTo(make([]complex128, len(v)), v, mean))
	}
	for range 20 {
		for i, a := range basis {
			for _, b := range basis[:i] {
				size, phase := cmplx.Polar(cmplxs.Dot(a, b))
				sin, cos := math.Sincos(math.Atan2(2*size, real(cmplxs.Dot(a, a)-cmplxs.Dot(b, b))) / 2)
				turn := cmplx.Rect(1, -phase)
				for k := range a {
					a[k], b[k] = complex(cos, 0)*a[k]+complex(sin, 0)*turn*b[k], complex(cos, 0)*turn*b[k]-complex(sin, 0)*a[k]
				}
			}
		}
	}
	slices.SortFunc(basis, func(a, b []complex128) int { return int(math.Copysign(1, cmplxs.Norm(b, 2)-cmplxs.Norm(a, 2))) })
	for _, u := range basis {
		length := cmplxs.Norm(u, 2)
		variances = append(variances, length*length/float64(len(vectors)))
		cmplxs.ScaleReal(1/length, u)
	}
	return mean, basis, variances
}

type testBank struct {
	spec    filterbank.Spec
	kernels []filterbank.Kernel
	isReal  bool
}

func testBanks(rng *rand.Rand) map[string]testBank {
	var reals, complexes, gabors []filterbank.Kernel
	for range 5 {
		r, c := filterbank.Kernel{Width: 3, Height: 4}, filterbank.Kernel{Width: 5, Height: 3}
		for range 12 {
			r.Taps = append(r.Taps, complex(rng.NormFloat64(), 0))
		}
		for range 15 {
			c.Taps = append(c.Taps, complex(rng.NormFloat64(), rng.NormFloat64()))
		}
		reals, complexes = append(reals, r), append(complexes, c)
	}
	for n := range 8 {
		sigma, angle := float64(2+2*(n/4)), math.Pi*float64(n%4)/4
		k := filterbank.Kernel{Width: testWidth, Height: testHeight}
		for i := range testWidth * testHeight {
			x, y := float64(i%testWidth-testWidth/2), float64(i/testWidth-testHeight/2)
			wave := cmplx.Rect(1, math.Pi/sigma*(x*math.Cos(angle)+y*math.Sin(angle))) - complex(math.Exp(-math.Pi*math.Pi/2), 0)
			k.Taps = append(k.Taps, wave*complex(math.Exp(-(x*x+y*y)/(2*sigma*sigma))/(2*math.Pi*sigma*sigma), 0))
		}
		gabors = append(gabors, k)
	}
	return map[string]testBank{
		"intensity": {filterbank.Spec{Kind: filterbank.Intensity}, []filterbank.Kernel{{Width: 1, Height: 1, Taps: []complex128{1}}}, true},
		"real":      {filterbank.Spec{Kind: filterbank.Custom, Kernels: reals}, reals, true},
		"complex":   {filterbank.Spec{Kind: filterbank.Custom, Kernels: complexes}, complexes, false},
		"gabor":     {filterbank.Spec{Scales: 2, Orientations: 4, MinScale: 2, MaxScale: 4}, gabors, false},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPCAMatchesBruteForceOnStackedResponses(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	images := slices.Collect(slices.Chunk(gaussian[float64](rng, 15*testWidth*testHeight), testWidth*testHeight))
	training, probes := images[:12], images[12:]
	for name, c := range testBanks(rng) {
		bank := must(c.spec.Bank(testWidth, testHeight))
		if bank.IsReal() != c.isReal {
			t.Fatalf("%s: IsReal is %v", name, bank.IsReal())
		}
		var stacked [][]complex128
		for _, image := range training {
			stacked = append(stacked, responses(image, c.kernels))
		}
		mean, basis, variances := bruteForce(stacked)

		for _, run := range []struct{ components, batch, rank int }{{5, 12, 5}, {20, 12, 11}, {20, 5, 11}, {20, 1, 11}} {
			pca := NewPCA(bank, run.components)
			for batch := range slices.Chunk(training, run.batch) {
				if err := pca.Learn(batch, 1); err != nil {
					t.Fatal(err)
				}
			}
			if pca.Rank() != run.rank {
				t.Fatalf("%s %v: rank %d", name, run, pca.Rank())
			}
			check := func(what string, got, want complex128) {
				if !(cmplx.Abs(got-want) <= 1e-8*min(1, cmplx.Abs(want))) {
					t.Errorf("%s %v: %s is %v, want %v", name, run, what, got, want)
				}
			}
			for k, variance := range pca.Eigenvalues() {
				check("an eigenvalue", complex(variance, 0), complex(variances[k], 0))
			}
			phases := make([]complex128, run.rank) // fixed by the first probe, then binding on the others
			for n, probe := range probes {
				rest := responses(probe, c.kernels)
				cmplxs.Sub(rest, mean)
				for k, got := range must(pca.Embed(probe)) {
					want := cmplxs.Dot(basis[k], rest)
					cmplxs.AddScaled(rest, -want, basis[k])
					if n == 0 {
						phases[k] = cmplx.Rect(1, cmplx.Phase(want/got))
					}
					check("a coordinate", got*phases[k], want)
				}
				check("the error", complex(must(pca.ReconstructionError(probe)), 0), cmplxs.Dot(rest, rest))
			}
		}
	}
}

// All shifts of an impulse have the eigenvalues H(k)/pixels, which a bank of
// one real tap pair and one imaginary one repeats down each column.
func TestComplexPCAWithRepeatedEigenvalues(t *testing.T) {
	kernel := filterbank.Kernel{Width: 2, Height: 1, Taps: []complex128{1, 0.5i}}
	bank := must(filterbank.Spec{Kind: filterbank.Custom, Kernels: []filterbank.Kernel{kernel}}.Bank(12, 8))
	var images [][]float64
	for i := range 96 {
		images = append(images, make([]float64, 96))
		images[i][i] = 1
	}
	pca := NewPCA(bank, 10)
	if err := pca.Learn(images, 1); err != nil {
		t.Fatal(err)
	}
	want := slices.Sorted(slices.Values(bank.Gain()[1:]))
	slices.Reverse(want)
	if pca.Rank() != 10 || orthonormalityError(pca.model) > 1e-10 {
		t.Fatalf("rank %d, orthonormal to %g", pca.Rank(), orthonormalityError(pca.model))
	}
	for k, got := range pca.Eigenvalues() {
		if want := want[k] * want[k] * bank.Energy() / 96; math.Abs(got-want) > 1e-10 {
			t.Errorf("eigenvalue %d is %g, want %g", k, got, want)
		}
	}
}

func TestPCARefusesBadImages(t *testing.T) {
	pca := NewPCA(must(filterbank.Spec{}.Bank(2, 2)), 2)
	for _, image := range [][]float64{{1, 2, 3}, {1, 2, 3, math.NaN()}} {
		_, embedErr := pca.Embed(image)
		_, residualErr := pca.ReconstructionError(image)
		if pca.Learn([][]float64{image}, 1) == nil || embedErr == nil || residualErr == nil {
			t.Errorf("%v was accepted", image)
		}
	}
}
