package match

import (
	"context"
	"image"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// envelope returns T_k = N·max(|X_1k|², …, |X_Nk|², floor·peak) for N patches.
func envelope(patches matrix, size image.Point, floor float64) []float64 {
	bound := newTransformer(size).mergedPower(patches, math.Max)
	noise := floor * floats.Max(bound)
	for k := range bound {
		bound[k] = float64(patches.rows) * max(bound[k], noise)
	}
	return bound
}

// shapedBase returns, for each filter, h₀ with spectrum T⁻¹AF: the filter whose
// correlation planes are nearest a Gaussian F when nothing constrains it. A is
// Σ uᵢXᵢ, so each patch's Gaussian is as high as its wanted output.
func shapedBase(s samples, wanted *mat.Dense, power []float64, width float64) matrix {
	peak := make([]float32, area(s.window))
	for k := range peak {
		x, y := k%s.window.X, k/s.window.X
		r := math.Hypot(float64(min(x, s.window.X-x)), float64(min(y, s.window.Y-y))) / width
		peak[k] = float32(math.Exp(-r * r / 2))
	}
	shape := spectrum(peak, s.window)
	var base matrix
	for f := range wanted.RawMatrix().Cols {
		total := make([]float32, s.patches.cols)
		for i := range s.patches.rows {
			kernel.AddScaled(total, s.patches.row(i), float32(wanted.At(i, f)))
		}
		product := spectrum(total, s.window)
		for k := range product {
			product[k] *= shape[k] / complex(power[k], 0)
		}
		base.add(synthesise(product, s.window))
	}
	return base
}

// fitExpansion builds H = Φ/max(|Φ|², noise) for each class's mean Φ. Its output
// is the coefficient of each shifted copy of Φ in an expansion of the scene: with
// no noise, 1 on the pattern and 0 beside it.
func fitExpansion(ctx context.Context, s samples, o Options) (matrix, head, error) {
	filters, _, err := onePerClass(matrix.mean)(ctx, s, o)
	if err != nil {
		return matrix{}, nil, err
	}
	for class, members := range s.members() {
		mean := s.patches.pick(members).mean()
		filter := newTransformer(s.window).divided(mean, envelope(matrixOf(len(mean), mean), s.window, o.NoiseFloor))
		kernel.Rescale(filter, filter, 1/kernel.Inner(filter, mean), 0)
		copy(filters.row(class), filter)
	}
	return filters, &targetHead{Outputs: PerClass.outputs(s.classes), Own: true}, nil
}
