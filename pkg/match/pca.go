package match

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
	"github.com/eigentrack/eigentrack/pkg/subspace"
)

// subspaceHead responds with minus a squared distance from the nearest of a class's subspaces.
type subspaceHead struct {
	Distance  Method  `json:"distance"`
	Subspaces []space `json:"subspaces"`
	// External and Internal are the squared distances that count as 1: d_e0², and
	// that of the method's distance within the subspace.
	External float32 `json:"external"`
	Internal float32 `json:"internal"`
}

// space is one principal subspace. Its filters are its mean μ, then its basis Q.
type space struct {
	Class int `json:"class"`
	// Energy is ‖μ‖².
	Energy float32 `json:"energy"`
	// Centre is Qμ, and Weights are the inverse variances along Q.
	Centre  []float32 `json:"centre"`
	Weights []float32 `json:"weights"`
}

// distances fills the two rows of dst with the squared distances from and within
// the subspace. For a unit x, ‖x−μ‖² = 1 + ‖μ‖² − 2μ·x, so both need only projections.
func (s space) distances(dst, projections matrix, first int) {
	external, internal := dst.row(0), dst.row(1)
	kernel.Rescale(external, projections.row(first), -2, 1+s.Energy)
	clear(internal)
	for i, centre := range s.Centre {
		kernel.AddSquares(external, projections.row(first+1+i), centre, -1)
		kernel.AddSquares(internal, projections.row(first+1+i), centre, s.Weights[i])
	}
}

func (h *subspaceHead) respond(dst, projections, work matrix) {
	kernel.Fill(dst.data, noResponse)
	first, external, internal := 0, work.row(0), work.row(1)
	for _, s := range h.Subspaces {
		s.distances(work, projections, first)
		response := projections.row(first)
		first += 1 + len(s.Centre)
		switch h.Distance {
		case PCAExternal:
			kernel.Rescale(response, external, -1/h.External, 0)
		case PCACombined:
			kernel.Rescale(external, external, 1/h.External, 0)
			kernel.Rescale(internal, internal, 1/h.Internal, 0)
			kernel.Raise(external, internal)
			kernel.Rescale(response, external, -1, 0)
		case PCAProbability:
			// Past the residual's limit the probability falls steeply, but in order.
			const steepness = 100
			clear(response)
			kernel.Rescale(external, external, steepness/h.External, -steepness)
			kernel.Raise(response, external)
			kernel.AddScaled(response, internal, 1)
			kernel.Rescale(response, response, -1, 0)
		default:
			kernel.Rescale(response, internal, -1/h.Internal, 0)
		}
		kernel.Raise(dst.row(s.Class), response)
	}
}

func (h *subspaceHead) link() link {
	if h.Distance == PCAProbability {
		return linkGaussian
	}
	return linkDistance
}

func (h *subspaceHead) fits(filters, classes int) bool {
	for _, s := range h.Subspaces {
		if filters -= 1 + len(s.Centre); s.Class < 0 || s.Class >= classes || len(s.Weights) != len(s.Centre) {
			return false
		}
	}
	return filters == 0 && h.Distance.isPCA() && h.External > 0 && h.Internal > 0
}

// Floors on spreads, as shares of a patch's unit energy. Without them, examples
// that are all alike would accept nothing but themselves.
const (
	leastResidual = 0.05
	leastVariance = 1e-3
)

func fitPCA(ctx context.Context, s samples, o Options) (matrix, head, error) {
	for _, members := range s.members() {
		if len(members) < 2 {
			return matrix{}, nil, fmt.Errorf("%w: a class has 1 example and PCA needs 2; add more, or use %s", ErrTooFew, MeanTemplate)
		}
	}
	filters, h, dropped, err := fitSubspaces(ctx, s, o)
	if err != nil {
		return matrix{}, nil, err
	}
	// In-sample residuals shrink toward 0 as components are added, so the 99% points
	// come from patches held out. All classes share them, to stay comparable.
	distances := newMatrix(2, s.patches.rows)
	h.measure(distances, filters, s, func(int) bool { return true })
	err = s.crossValidate(5, func(rest samples, heldOut func(int) bool) error {
		filters, partial, _, err := fitSubspaces(ctx, rest, o)
		if err == nil {
			partial.measure(distances, filters, s, heldOut)
		}
		return err
	})
	h.External, h.Internal = max(quantile(distances.row(0), 0.99), leastResidual), max(quantile(distances.row(1), 0.99), leastResidual)
	if o.ResidualFactor > 0 {
		h.External = float32(max(o.ResidualFactor*dropped, 1e-4))
	}
	return filters, h, err
}

// measure sets the wanted columns of dst to each patch's two distances from its class's nearest subspace.
func (h *subspaceHead) measure(dst, filters matrix, s samples, wanted func(int) bool) {
	projections, work := filters.products(s.patches), newMatrix(2, dst.cols)
	first, measured := 0, make([]bool, dst.cols)
	for _, space := range h.Subspaces {
		space.distances(work, projections, first)
		first += 1 + len(space.Centre)
		for i, class := range s.class {
			if class == space.Class && wanted(i) && (!measured[i] || work.row(0)[i] < dst.row(0)[i]) {
				dst.row(0)[i], dst.row(1)[i], measured[i] = work.row(0)[i], work.row(1)[i], true
			}
		}
	}
}

// fitSubspaces also returns the sum of the dropped eigenvalues, averaged over the patches.
func fitSubspaces(ctx context.Context, s samples, o Options) (filters matrix, h *subspaceHead, dropped float64, err error) {
	h = &subspaceHead{Distance: o.Method}
	random := o.random()
	for class, members := range s.members() {
		patches := s.patches.pick(members)
		for _, group := range clusters(patches, o.Clusters, random) {
			local, model := patches.pick(group), subspace.New[float32](patches.cols, o.Components)
			if err := cmp.Or(ctx.Err(), model.Learn(local.data, 1)); err != nil {
				return matrix{}, nil, 0, err
			}
			basis := matrixOf(model.Dim, model.Basis[:model.Rank()*model.Dim])
			space := space{Class: class, Energy: kernel.Inner(model.Mean, model.Mean)}
			filters.add(model.Mean)
			dropped += model.Scatter / float64(s.patches.rows)
			for i, variance := range model.Eigenvalues() {
				dropped -= variance * float64(len(group)) / float64(s.patches.rows)
				if o.Method == PCAInternal {
					variance = 1
				} else if o.Method != PCAProbability {
					variance = math.Pow(tanhScale(matrixOf(model.Dim, basis.row(i)).products(local).data), 2)
				}
				filters.add(basis.row(i))
				space.Centre = append(space.Centre, kernel.Inner(basis.row(i), model.Mean))
				space.Weights = append(space.Weights, float32(1/max(variance, leastVariance)))
			}
			h.Subspaces = append(h.Subspaces, space)
		}
	}
	return filters, h, dropped, nil
}

func quantile(values []float32, share float64) float32 {
	sorted := convert[float64](values)
	slices.Sort(sorted)
	return float32(stat.Quantile(share, stat.Empirical, sorted, nil))
}
