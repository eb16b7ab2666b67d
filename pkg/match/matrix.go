package match

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/internal/pool"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// matrix holds vectors as rows: patches, filters, or one plane of projections a filter.
type matrix struct {
	rows, cols int
	data       []float32
}

func newMatrix(rows, cols int) matrix {
	return matrix{rows, cols, make([]float32, rows*cols)}
}

func matrixOf(cols int, data []float32) matrix { return matrix{len(data) / cols, cols, data} }

func (m matrix) row(i int) []float32 { return m.data[i*m.cols:][:m.cols:m.cols] }

// reshape gives m another shape and undefined contents, reusing its memory if it can.
func (m *matrix) reshape(rows, cols int) {
	m.rows, m.cols, m.data = rows, cols, pool.Resized(m.data, rows*cols)
}

// add appends a copy of row.
func (m *matrix) add(row []float32) {
	m.rows, m.cols, m.data = m.rows+1, len(row), append(m.data, row...)
}

// pick returns a copy of the given rows.
func (m matrix) pick(rows []int) matrix {
	picked := newMatrix(len(rows), m.cols)
	for i, row := range rows {
		copy(picked.row(i), m.row(row))
	}
	return picked
}

// mean returns the mean row.
func (m matrix) mean() []float32 {
	mean := make([]float32, m.cols)
	for i := range m.rows {
		kernel.AddScaled(mean, m.row(i), 1/float32(m.rows))
	}
	return mean
}

// products returns the inner product of every row of m with every row of n.
func (m matrix) products(n matrix) matrix {
	products := newMatrix(m.rows, n.rows)
	kernel.Dots(products.data, m.data, n.data, m.cols)
	return products
}

func (m matrix) dense() *mat.Dense { return mat.NewDense(m.rows, m.cols, convert[float64](m.data)) }

func convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}

// flatEnergy is the Σ(x − mean)², in grey levels squared, under which a window
// is flat. One pixel that is off by one level gives just under 1.
const flatEnergy = 0.25

// normalise gives the pixels of v that mask keeps (all, if it is nil) zero mean
// and unit norm, and clears the rest. A flat v is cleared and reported as false.
func normalise(v, mask []float32) bool {
	energy := centre(v, mask)
	if !(energy >= flatEnergy) {
		clear(v)
		return false
	}
	kernel.Rescale(v, v, float32(1/math.Sqrt(float64(energy))), 0)
	return true
}

// centre removes the mean of the pixels that mask keeps and returns their energy.
func centre(v, mask []float32) float32 {
	if mask == nil {
		kernel.Rescale(v, v, 1, -kernel.Total(v)/float32(len(v)))
	} else {
		kernel.Rescale(v, v, 1, -kernel.Inner(v, mask)/kernel.Total(mask))
		kernel.Weigh(v, mask)
	}
	return kernel.Inner(v, v)
}

// indices returns 0, 1, … n−1.
func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
