package track

import (
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// normalised returns filtered patches with their mean removed, their middle
// favoured, and unit norm.
func (g *guided) normalised(b *batch, v *view, maps []geom.Affine) []float32 {
	patches, dim := g.space.filtered(b, v, maps), g.space.dim
	for patch := range slices.Chunk(patches, dim) {
		lessMean(patch, patch)
		kernel.Multiply(patch, patch, g.focus, 1, dim)
		// The floor, half a grey level a pixel, keeps noise on a flat patch small.
		scale := float32(1 / math.Sqrt(squaredNorm(patch)+float64(dim)/(510*510)))
		kernel.Blend(patch, scale, patch, 0, patch, 0, dim)
	}
	return patches
}

// misfit writes two vectors for each map: the patch's residual from the eigenspace,
// and its difference from the marked patch, which resists drift. Each pixel
// saturates, so that an occluder costs no more than its area.
func (g *guided) misfit(dst []float32, b *batch, v *view, maps []geom.Affine) {
	e, dim := g.space, g.space.dim
	patches, knee := g.normalised(b, v, maps), float32(residualKnee/float64(e.side))
	saturatedDifference := func(half int, patch, reference []float32, weight float64) {
		dst := dst[half*dim:]
		kernel.Blend(dst, 1, patch, -1, reference, 0, dim)
		kernel.Saturate(dst, dst, knee, float32(weight), dim)
	}
	for i := range maps {
		saturatedDifference(2*i+1, patches[i*dim:], g.anchor, anchorWeight)
	}
	b.spare = resize(b.spare, len(patches))
	kernel.Combine(b.spare, e.centre(b, patches, e.model.Mean, e.model.Basis), e.model.Basis, dim)
	for i := range maps {
		saturatedDifference(2*i, patches[i*dim:], b.spare[i*dim:], 1)
	}
}

// surprise returns the negative log-likelihood of a misfit with the given sum of
// squares, and its slope in that sum. The noise level is taken as unknown, hence
// the logarithm, and a target that deforms gives less evidence.
func (g *guided) surprise(squares float64) (cost, slope float64) {
	weight := softEvidence + (rigidEvidence-softEvidence)*g.judge.rigidity()
	squares += misfitFloor * float64(g.space.dim)
	return weight * math.Log(squares), weight / squares
}
