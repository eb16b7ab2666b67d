package match

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// rejection is the number of standard deviations past which a value has no influence.
const rejection = 4

// tanhWeight is a redescending weight of the tanh-estimator family: flat near 0,
// then falling along a hyperbolic tangent to 0 at the rejection point.
func tanhWeight(z float64) float64 { return math.Tanh(1.5 * max(0, rejection-math.Abs(z))) }

// normalSpread is the weighted variance of a unit normal, which makes tanhScale consistent.
var normalSpread = sync.OnceValue(func() float64 {
	moment := func(power float64) float64 {
		return quad.Fixed(func(z float64) float64 { return math.Pow(z, power) * tanhWeight(z) * distuv.UnitNormal.Prob(z) }, 0, rejection, 64, nil, 0)
	}
	return moment(2) / moment(0)
})

// tanhScale returns an M-estimate of the standard deviation that outliers do not
// inflate. It reweights from the median absolute deviation until that settles.
func tanhScale(values []float32) float64 {
	median, deviations := quantile(values, 0.5), make([]float32, len(values))
	for i, v := range values {
		deviations[i] = max(v-median, median-v)
	}
	// The upper median, so that two values have a scale.
	scale := float64(quantile(deviations, 0.501)) / distuv.UnitNormal.Quantile(0.75)
	for round := 0; round < 20 && scale > 0; round++ {
		var squares, weights float64
		for _, d := range deviations {
			weight := tanhWeight(float64(d) / scale)
			squares, weights = squares+weight*float64(d*d), weights+weight
		}
		previous := scale
		if scale = math.Sqrt(squares / weights / normalSpread()); math.Abs(scale-previous) < 1e-3*scale {
			break
		}
	}
	return scale
}
