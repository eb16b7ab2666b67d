package match

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// correlationHead responds with the best correlation among a class's filters,
// which have zero mean and unit norm.
type correlationHead struct {
	// Class is each filter's class.
	Class []int `json:"class"`
}

func (h *correlationHead) respond(dst, projections, _ matrix) {
	for c := range dst.rows {
		kernel.Fill(dst.row(c), noResponse)
	}
	for i, c := range h.Class {
		kernel.Raise(dst.row(c), projections.row(i))
	}
}

func (*correlationHead) link() link { return linkCorrelation }

func (h *correlationHead) fits(filters, classes int) bool {
	return len(h.Class) == filters && slices.Min(h.Class) >= 0 && slices.Max(h.Class) < classes
}

func fitBestTemplate(_ context.Context, s samples, _ Options) (matrix, head, error) {
	return s.patches, &correlationHead{s.class}, nil
}

// onePerClass makes a fitter of a function from a class's patches to its filter.
func onePerClass(design func(patches matrix) []float32) fitter {
	return func(_ context.Context, s samples, _ Options) (matrix, head, error) {
		var filters matrix
		h := &correlationHead{}
		for class, members := range s.members() {
			filter := design(s.patches.pick(members))
			if !unit(filter) {
				return matrix{}, nil, fmt.Errorf("%w: the examples of a class cancel out; use %s", ErrFlat, BestTemplate)
			}
			filters.add(filter)
			h.Class = append(h.Class, class)
		}
		return filters, h, nil
	}
}

// unit scales v to unit norm, unless it is all but zero.
func unit(v []float32) bool {
	norm := math.Sqrt(float64(kernel.Inner(v, v)))
	if norm < 1e-5 {
		return false
	}
	kernel.Rescale(v, v, float32(1/norm), 0)
	return true
}

// dominantEigenvector returns the h that maximises Σ(h·x)², and so the class's
// mean signal-to-noise ratio, by power iteration on the uncentred correlation matrix.
func dominantEigenvector(patches matrix) []float32 {
	mean := patches.mean()
	h := slices.Clone(patches.row(0))
	kernel.AddScaled(h, mean, float32(patches.rows))
	unit(h)
	for range 200 {
		next := make([]float32, len(h))
		for i := range patches.rows {
			kernel.AddScaled(next, patches.row(i), kernel.Inner(patches.row(i), h))
		}
		unit(next)
		kernel.AddScaled(h, next, -1)
		settled := kernel.Inner(h, h) < 1e-11
		if h = next; settled {
			break
		}
	}
	if kernel.Inner(h, mean) < 0 {
		kernel.Rescale(h, h, -1, 0)
	}
	return h
}
