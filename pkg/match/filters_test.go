package match

import (
	"fmt"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

var variantSize = image.Pt(variantSide, variantSide)

// correlationPlane returns Σ h(p)·x(p + shift), wrapping round, for every shift.
func correlationPlane(h, x []float32) []float64 {
	const n = variantSide
	plane := make([]float64, n*n)
	for shift := range plane {
		for p, tap := range h {
			plane[shift] += float64(tap * x[(p/n+shift/n)%n*n+(p+shift)%n])
		}
	}
	return plane
}

func TestEigenvectorIsTheFirstSingularVector(t *testing.T) {
	model, patches := trained(t, Options{Method: Eigenvector}, 1, 9)
	var svd mat.SVD
	var v mat.Dense
	svd.Factorize(patches.dense(), mat.SVDThin)
	svd.VTo(&v)
	filter := model.detector.filters.data
	near(t, "alignment", math.Abs(float64(kernel.Inner(filter, convert[float32](mat.Col(nil, 0, &v))))), 1, 1e-5)
	near(t, "correlation with an example", float64(kernel.Inner(filter, patches.row(0))), 1, 0.2)
}

func TestMeanAndBestTemplate(t *testing.T) {
	model, patches := trained(t, Options{Method: MeanTemplate}, 1, 5)
	mean := patches.mean()
	near(t, "alignment with the mean", float64(kernel.Inner(model.detector.filters.data, mean)), math.Sqrt(float64(kernel.Inner(mean, mean))), 1e-5)
	model, _ = trained(t, Options{Method: BestTemplate}, 1, 5)
	for _, response := range responses(model.detector.filters, model.detector.head, 1, patches).data {
		near(t, "an example's best correlation", float64(response), 1, 1e-5)
	}
}

func TestSDFsGiveTheirWantedOutputs(t *testing.T) {
	wanted := map[Coding][][]float64{
		PerClass: {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Single: {{1}, {2}, {3}}, Binary: {{1, 0}, {0, 1}, {1, 1}},
	}
	for _, method := range []Method{SDF, EnvelopeSDF, ShapedSDF, LeastSquaresSDF, LeastSquaresEnvelopeSDF} {
		for coding, outputs := range wanted {
			model, patches := trained(t, Options{Method: method, Coding: coding, Building: 4}, 3, 4)
			got := patches.products(model.detector.filters)
			for i := range patches.rows {
				for f, want := range outputs[i/4] {
					near(t, fmt.Sprint(method, " ", coding), float64(got.row(i)[f]), want, 1e-3)
				}
			}
		}
	}
}

// The error of a least squares solution is orthogonal to the outputs of whatever it is built of.
func TestLeastSquaresSDFIsTheBestInItsSpan(t *testing.T) {
	for _, selection := range []Selection{Random, Cluster, Worst} {
		model, patches := trained(t, Options{Method: LeastSquaresSDF, Selection: selection, Building: 3}, 1, 12)
		filter := model.detector.filters
		var weights mat.Dense
		if err := weights.Solve(patches.dense().T(), filter.dense().T()); err != nil {
			t.Fatal(err)
		}
		errors, used := filter.products(patches).data, 0
		kernel.Rescale(errors, errors, 1, -1)
		for i := range patches.rows {
			if math.Abs(weights.At(i, 0)) > 1e-3 {
				used++
				near(t, string(selection), float64(kernel.Inner(errors, patches.pick([]int{i}).products(patches).data)), 0, 1e-4)
			}
		}
		if used != 3 {
			t.Errorf("%s: built of %d examples, want 3", selection, used)
		}
	}
}

func TestWorstSelectionAddsTheOutlier(t *testing.T) {
	_, patches := trained(t, Options{Method: MeanTemplate}, 2, 8)
	s := samples{window: variantSize, classes: 1}
	for i := range 9 {
		s.add(patches.row(i), 0, i)
	}
	filter, _, err := sdf{leastSquares: true}.fit(t.Context(), s, Options{Building: 2, Selection: Worst})
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the outlier's output", float64(kernel.Inner(filter.data, patches.row(8))), 1, 0.05)
}

// At the constrained minimum of H⁺TH, the gradient TH lies in the span of the examples.
func TestEnvelopeSDFMinimisesItsEnergy(t *testing.T) {
	const floor = 0.01
	model, patches := trained(t, Options{Method: EnvelopeSDF, NoiseFloor: floor}, 1, 5)
	power := make([]float64, patches.cols)
	for i := range patches.rows {
		for k, v := range spectrum(patches.row(i), variantSize) {
			power[k] = max(power[k], math.Pow(cmplx.Abs(v), 2))
		}
	}
	gradient, noise := spectrum(model.detector.filters.data, variantSize), floor*slices.Max(power)
	for k := range gradient {
		gradient[k] *= complex(max(power[k], noise), 0)
	}
	var weights, rest mat.Dense
	g := matrixOf(1, synthesise(gradient, variantSize)).dense()
	if err := weights.Solve(patches.dense().T(), g); err != nil {
		t.Fatal(err)
	}
	rest.Mul(patches.dense().T(), &weights)
	rest.Sub(&rest, g)
	near(t, "share of the gradient outside the span", rest.Norm(2)/g.Norm(2), 0, 1e-4)
}

func TestALowerNoiseFloorSharpensThePeak(t *testing.T) {
	previous := math.Inf(1)
	for _, floor := range []float64{1, 0.03, 0.001} {
		model, patches := trained(t, Options{Method: EnvelopeSDF, NoiseFloor: floor}, 1, 3)
		plane := correlationPlane(model.detector.filters.data, patches.row(0))
		if slices.Max(plane) != plane[0] || plane[1] > previous-0.05 {
			t.Errorf("floor %g: the peak is %g of %g, and its neighbour %g after %g", floor, plane[0], slices.Max(plane), plane[1], previous)
		}
		previous = plane[1]
	}
}

func TestPeakShapes(t *testing.T) {
	gaussian := func(width float64) func(r float64) float64 {
		return func(r float64) float64 { return math.Exp(-r * r / (2 * width * width)) }
	}
	for name, c := range map[string]struct {
		options   Options
		examples  int
		shape     func(r float64) float64
		tolerance float64
	}{
		"expansion":     {Options{Method: Expansion, NoiseFloor: 1e-9}, 1, gaussian(1e-3), 0.01},
		"narrow":        {Options{Method: ShapedSDF, NoiseFloor: 1e-9, PeakWidth: 1}, 1, gaussian(1), 0.03},
		"wide":          {Options{Method: ShapedSDF, NoiseFloor: 1e-9, PeakWidth: 2}, 1, gaussian(2), 0.07},
		"many examples": {Options{Method: ShapedSDF, NoiseFloor: 1e-4}, 3, gaussian(1.5), 0.3},
	} {
		model, patches := trained(t, c.options, 1, c.examples)
		plane := correlationPlane(model.detector.filters.data, patches.row(0))
		near(t, name+": the peak", plane[0], slices.Max(plane), 0)
		for k, v := range plane {
			x, y := k%variantSide, k/variantSide
			near(t, name, v, c.shape(math.Hypot(float64(min(x, variantSide-x)), float64(min(y, variantSide-y)))), c.tolerance)
		}
	}
}

func TestWhiteningFindsAPatternInColouredNoise(t *testing.T) {
	random := seeded(5)
	pattern := noisy(boxMean(noisy(NewImage(20, 20), 60, random), 3), 4, random)
	sample := func() *Image {
		m := boxMean(boxMean(noisy(uniform(120, 120, 128), 250, random), 2), 2)
		for y := range 20 {
			kernel.AddScaled(m.row(50 + y)[50:70], pattern.row(y), 1)
		}
		return m
	}
	hits := map[Method]int{}
	for _, method := range []Method{MeanTemplate, Whitened} {
		trainer := must(NewTrainer(Options{Method: method, Width: 20, Height: 20, Threshold: 0.1}))
		for range 40 {
			if err := trainer.AddImage(sample().frame(), []Label{{Region: geom.Region{X: 60, Y: 60}}}); err != nil {
				t.Fatal(err)
			}
		}
		model := must(trainer.Train(t.Context(), nil))
		for range 30 {
			if m := must(model.Responses(t.Context(), sample())); m.row(50)[50] == slices.Max(m.Pix) {
				hits[method]++
			}
		}
	}
	if hits[Whitened] < hits[MeanTemplate]+8 {
		t.Errorf("exact hits of 30: %v", hits)
	}
}
