package match

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// targetHead responds with −‖outputs − wanted outputs‖².
type targetHead struct {
	// Outputs holds, for each class, the output wanted of each filter.
	Outputs [][]float32 `json:"outputs"`
	// Own says that only filter c counts for class c.
	Own bool `json:"own,omitempty"`
}

func (h *targetHead) respond(dst, projections, _ matrix) {
	for c, outputs := range h.Outputs {
		clear(dst.row(c))
		for i, output := range outputs {
			if !h.Own || i == c {
				kernel.AddSquares(dst.row(c), projections.row(i), output, -1)
			}
		}
	}
}

func (*targetHead) link() link { return linkDistance }

func (h *targetHead) fits(filters, classes int) bool { return isTable(h.Outputs, classes, filters) }

func isTable(table [][]float32, rows, cols int) bool {
	return len(table) == rows && !slices.ContainsFunc(table, func(row []float32) bool { return len(row) != cols })
}

// outputs returns each class's code. None is all zero, which is what background gives.
func (c Coding) outputs(classes int) [][]float32 {
	outputs := make([][]float32, classes)
	for class := range outputs {
		switch c {
		case Single:
			outputs[class] = []float32{float32(class + 1)}
		case Binary:
			for bit := range bits.Len(uint(classes)) {
				outputs[class] = append(outputs[class], float32((class+1)>>bit&1))
			}
		default:
			outputs[class] = make([]float32, classes)
			outputs[class][class] = 1
		}
	}
	return outputs
}

// sdf is a variant of the synthetic discriminant function. With X the patches
// and u the wanted outputs, all are h = h₀ + Y(XᵀY)†(u − Xᵀh₀). The directions Y
// are the building patches, divided by the spectral envelope T if there is one;
// h₀ is zero unless the peak is shaped.
type sdf struct{ leastSquares, envelope, shaped bool }

const (
	// maxBuilding bounds the side of the matrix that an SDF inverts.
	maxBuilding = 512
	// maxSolve bounds building² × examples, the cost of a step that cannot be cancelled.
	maxSolve = 1 << 30
)

func (v sdf) fit(ctx context.Context, s samples, o Options) (matrix, head, error) {
	h := &targetHead{Outputs: o.Coding.outputs(s.classes)}
	wanted := mat.NewDense(s.patches.rows, len(h.Outputs[0]), nil)
	for i, class := range s.class {
		wanted.SetRow(i, convert[float64](h.Outputs[class]))
	}
	count := s.patches.rows
	if v.leastSquares {
		count = min(count, o.Building*s.classes)
	}
	if allowed := min(maxBuilding, int(math.Sqrt(maxSolve/float64(s.patches.rows)))); count > allowed {
		return matrix{}, nil, fmt.Errorf("%w: an SDF of %d patterns, allowed %d; use %s with fewer building patterns",
			ErrLimit, count, allowed, LeastSquaresSDF)
	}
	system := sdfSystem{patches: s.patches, wanted: wanted, direction: s.patches.row}
	base := newMatrix(len(h.Outputs[0]), s.patches.cols)
	if v.envelope {
		power, t := envelope(s.patches, s.window, o.NoiseFloor), newTransformer(s.window)
		system.direction = func(i int) []float32 { return t.divided(s.patches.row(i), power) }
		if v.shaped {
			base = shapedBase(s, wanted, power, o.PeakWidth)
			wanted.Sub(wanted, s.patches.products(base).dense())
		}
	}
	if err := system.build(ctx, s, v.leastSquares, o); err != nil {
		return matrix{}, nil, err
	}
	weights, _, err := system.solve()
	if err != nil {
		return matrix{}, nil, err
	}
	for f := range base.rows {
		for j := range system.directions.rows {
			kernel.AddScaled(base.row(f), system.directions.row(j), float32(weights.At(j, f)))
		}
	}
	return base, h, nil
}

// sdfSystem is the equations XᵀY·b = u as directions are added to Y.
type sdfSystem struct {
	patches    matrix
	wanted     *mat.Dense
	direction  func(i int) []float32
	directions matrix
	outputs    matrix // YᵀX
}

func (e *sdfSystem) add(i int) {
	direction := e.direction(i)
	unit(direction)
	e.directions.add(direction)
	e.outputs.add(matrixOf(len(direction), direction).products(e.patches).data)
}

// solve returns the least squares b, of least norm if examples repeat, and each
// patch's squared error.
func (e *sdfSystem) solve() (*mat.Dense, []float64, error) {
	var svd mat.SVD
	outputs := e.outputs.dense().T()
	if !svd.Factorize(outputs, mat.SVDThin) || svd.Rank(1e-6) == 0 {
		return nil, nil, errors.New("the SDF's equations could not be solved")
	}
	var weights, residual mat.Dense
	svd.SolveTo(&weights, e.wanted, svd.Rank(1e-6))
	residual.Mul(outputs, &weights)
	residual.Sub(&residual, e.wanted)
	squares := make([]float64, e.patches.rows)
	for i := range squares {
		squares[i] = floats.Dot(residual.RawRowView(i), residual.RawRowView(i))
	}
	return &weights, squares, nil
}

// build adds the building patches: all of them, or o.Building from each class.
func (e *sdfSystem) build(ctx context.Context, s samples, subset bool, o Options) error {
	random, classes := o.random(), s.members()
	for class, members := range classes {
		count := min(o.Building, len(members))
		switch {
		case !subset:
			count = len(members)
		case o.Selection == Random:
			random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		case o.Selection == Worst:
			count = 1
		default:
			chosen := medoids(s.patches.pick(members), count, random)
			for i, k := range chosen {
				chosen[i] = members[k]
			}
			members, count = chosen, len(chosen)
		}
		for _, i := range members[:count] {
			if err := ctx.Err(); err != nil {
				return err
			}
			e.add(i)
		}
		classes[class] = members[count:]
	}
	if subset && o.Selection == Worst {
		return e.addWorst(ctx, classes, o.Building-1)
	}
	return nil
}

// addWorst adds, in each round, the worst-matched of each class's unused patches.
func (e *sdfSystem) addWorst(ctx context.Context, unused [][]int, rounds int) error {
	for range rounds {
		_, squares, err := e.solve()
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		for class, members := range unused {
			worst, largest := -1, math.Inf(-1)
			for k, i := range members {
				if squares[i] > largest {
					worst, largest = k, squares[i]
				}
			}
			if worst >= 0 {
				e.add(members[worst])
				unused[class] = slices.Delete(members, worst, worst+1)
			}
		}
	}
	return nil
}
