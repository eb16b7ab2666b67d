package match

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func respondToPatch(m *Model, patch []float32) float64 {
	return float64(responses(m.detector.filters, m.detector.head, 1, matrixOf(len(patch), patch)).data[0])
}

func TestPCADistancesFollowTheirDefinitions(t *testing.T) {
	const rank, count = 3, 30
	_, patches := trained(t, Options{Method: MeanTemplate}, 1, count)
	var pc stat.PC
	var vectors mat.Dense
	pc.PrincipalComponents(patches.dense(), nil)
	pc.VectorsTo(&vectors)
	variances := pc.VarsTo(nil)
	floats.Scale((count-1.0)/count, variances)

	probe := variant(0, seeded(9)).Pix
	normalise(probe, nil)
	centred := convert[float64](probe)
	floats.Sub(centred, convert[float64](patches.mean()))
	var internal, gaussian, robust float64
	for i := range rank {
		axis := mat.Col(nil, i, &vectors)
		x, scale := floats.Dot(centred, axis), tanhScale(matrixOf(len(axis), convert[float32](axis)).products(patches).data)
		internal, gaussian, robust = internal+x*x, gaussian+x*x/max(variances[i], leastVariance), robust+x*x/max(scale*scale, leastVariance)
	}
	external := floats.Dot(centred, centred) - internal

	for method, want := range map[Method]func(e0, i0 float64) float64{
		PCAExternal:    func(e0, _ float64) float64 { return external / e0 },
		PCAInternal:    func(_, i0 float64) float64 { return internal / i0 },
		PCAMahalanobis: func(_, i0 float64) float64 { return robust / i0 },
		PCACombined:    func(e0, i0 float64) float64 { return max(external/e0, robust/i0) },
		PCAProbability: func(_, _ float64) float64 { return gaussian },
	} {
		model, _ := trained(t, Options{Method: method, Components: rank}, 1, count)
		h := model.detector.head.(*subspaceHead)
		near(t, string(method), -respondToPatch(model, probe)/want(float64(h.External), float64(h.Internal)), 1, 5e-3)
	}

	model, _ := trained(t, Options{Method: PCAExternal, Components: rank, ResidualFactor: 2}, 1, count)
	near(t, "the residual over its limit", -respondToPatch(model, probe), external/(2*floats.Sum(variances[rank:])), 2e-3)
}

func TestTheResidualLimitComesFromHeldOutExamples(t *testing.T) {
	// Eleven components rebuild twelve examples exactly.
	model, _ := trained(t, Options{Method: PCACombined, Components: 11}, 1, 12)
	random, accepted := seeded(9), 0
	for range 50 {
		probe := variant(0, random).Pix
		if normalise(probe, nil) && respondToPatch(model, probe) > -1 {
			accepted++
		}
	}
	if accepted < 40 {
		t.Errorf("%d of 50 new examples are within the 99%% points", accepted)
	}
}

func TestLocalSubspacesRejectWhatLiesBetweenClusters(t *testing.T) {
	_, patches := trained(t, Options{Method: MeanTemplate}, 2, 10)
	s := samples{window: variantSize, classes: 1}
	for i := range patches.rows {
		s.add(patches.row(i), 0, i%10)
	}
	between := patches.mean()
	unit(between)
	for count, wantAccepted := range map[int]bool{1: true, 2: false} {
		filters, h, err := fitPCA(t.Context(), s, Options{Method: PCAExternal, Components: 1, Clusters: count})
		if err != nil {
			t.Fatal(err)
		}
		if response := responses(filters, h, 1, matrixOf(len(between), between)).data[0]; response > -1.5 != wantAccepted {
			t.Errorf("%d clusters: the response is %g", count, response)
		}
	}
}

func TestTanhScaleIgnoresOutliers(t *testing.T) {
	values := noisy(uniform(4000, 1, 5), 3, seeded(1)).Pix
	near(t, "scale of a normal", tanhScale(values), 3, 0.1)
	for i := range 200 {
		values[i] = float32(math.Copysign(500, float64(i%2)-0.5))
	}
	near(t, "scale with 5% outliers", tanhScale(values), 3, 0.1)
}
