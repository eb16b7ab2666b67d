package subspace

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/internal/pool"
)

// ErrNotFinite reports input with a NaN or an infinity, or whose squares overflow.
var ErrNotFinite = errors.New("subspace: the vectors hold a NaN, an infinity or values too large to square")

// Model is the mean and leading principal components of the vectors it has
// learned. Vectors are rows of flat slices. The exported fields are its whole
// state, so a model can be stored and rebuilt from them. Its other methods are
// safe for concurrent use between calls to Learn.
type Model[T Float] struct {
	Dim, MaxRank int
	Mean         []T       // Dim
	Basis        []T       // Rank×Dim, orthonormal, strongest first
	Singular     []float64 // Rank: singular values of the centred data
	Count        float64   // vectors learned, less what was forgotten
	Scatter      float64   // their total squared distance from Mean, inside the subspace or not

	// paired marks vectors as complex, written [Re; Im]; see complex.go.
	paired bool

	stack, shift, centre []T
	weights              []float64
	solver               solver[T]
}

// New returns an empty model of vectors with dim values that keeps at most
// maxRank components. It panics if dim < 1 or maxRank < 0.
func New[T Float](dim, maxRank int) *Model[T] {
	if dim < 1 || maxRank < 0 {
		panic(fmt.Sprintf("subspace: dimension %d and rank %d", dim, maxRank))
	}
	return &Model[T]{Dim: dim, MaxRank: maxRank, Mean: make([]T, dim)}
}

// Rank returns the number of components. It is less than MaxRank while the data
// has fewer directions that stand above rounding error.
func (m *Model[T]) Rank() int { return len(m.Singular) }

// Learn adds vectors, after scaling Singular and Count by forgetting, which is
// in (0, 1]. On an empty model it is batch PCA. Without truncation or
// forgetting, any split of the data into calls gives the batch result. After an
// error the model is unchanged.
func (m *Model[T]) Learn(vectors []T, forgetting float64) error {
	if len(vectors) == 0 || len(vectors)%m.Dim != 0 {
		return fmt.Errorf("subspace: got %d values; give one or more vectors of %d", len(vectors), m.Dim)
	}
	if !(forgetting > 0 && forgetting <= 1) {
		return fmt.Errorf("subspace: forgetting is %g; it must be above 0 and at most 1", forgetting)
	}
	origin := m.Mean
	if m.Count == 0 {
		origin = vectors[:m.Dim] // so that duplicates cancel exactly
	}
	kept, added := forgetting*m.Count, float64(len(vectors)/m.Dim)
	total := kept + added

	// With N old and M new vectors, and d the new mean less the old, scatter grows by
	// the new vectors' own plus NM/(N+M) ddᵀ. Both terms together are their scatter
	// about the point (1 − √(N/(N+M))) d from the old mean, which saves a row.
	m.sumOffsets(vectors, origin)
	m.centre = pool.Resized(m.centre, m.Dim)
	step(m.centre, origin, m.shift, (1-math.Sqrt(kept/total))/added)
	m.stackRows(vectors, forgetting)

	// Variation below the rounding of the vectors themselves is not signal.
	epsilon, tiny := precision[T]()
	floor := max(tiny, epsilon*epsilon*added*squaredNorm(m.centre))
	found, err := m.solver.principal(m.stack, m.weights, m.Dim, m.MaxRank, floor)
	if err != nil {
		return err
	}
	m.Scatter = forgetting * forgetting * m.Scatter
	for _, length := range m.solver.squaredLengths[m.Rank():] {
		m.Scatter += length
	}
	m.Basis = pool.Resized(m.Basis, len(found.singular)*m.Dim)
	m.Singular = append(m.Singular[:0], found.singular...)
	m.solver.assemble(m.Basis, found, m.Dim)
	step(m.Mean, origin, m.shift, 1/total)
	m.Count = total

	if m.paired {
		m.pairBasis()
	}
	if len(m.weights) > smallStack { // a large batch's scratch is not worth keeping
		m.stack, m.solver = nil, solver[T]{}
	}
	return nil
}

// sumOffsets sets m.shift to Σ (vector − origin).
func (m *Model[T]) sumOffsets(vectors, origin []T) {
	shift := pool.Resized(m.shift, len(origin))
	clear(shift)
	for vector := range slices.Chunk(vectors, len(origin)) {
		vector, shift := vector[:len(origin)], shift[:len(origin)]
		for i, x := range origin {
			shift[i] += vector[i] - x
		}
	}
	m.shift = shift
}

// step sets dst to origin + length × direction.
func step[T Float](dst, origin, direction []T, length float64) {
	for i := range dst {
		dst[i] = origin[i] + T(length)*direction[i]
	}
}

// stackRows lays out the basis and the centred vectors as weighted rows whose
// scatter is that of all the data.
func (m *Model[T]) stackRows(vectors []T, forgetting float64) {
	span := m.Dim
	if m.paired {
		span *= 2
	}
	m.stack = pool.Resized(m.stack, len(m.Basis)+len(vectors)/m.Dim*span)
	rows := m.stack[copy(m.stack, m.Basis):]
	for vector := range slices.Chunk(vectors, m.Dim) {
		subtract(rows[:m.Dim], vector, m.centre)
		if m.paired {
			timesI(rows[m.Dim:span], rows[:m.Dim])
		}
		rows = rows[span:]
	}
	m.weights = pool.Resized(m.weights, len(m.stack)/m.Dim)
	for i := range m.weights {
		m.weights[i] = 1
	}
	for i, singular := range m.Singular {
		m.weights[i] = forgetting * singular
	}
}

// Eigenvalues returns the variance along each component, Singular²/Count.
func (m *Model[T]) Eigenvalues() []float64 {
	values := make([]float64, m.Rank())
	for i, singular := range m.Singular {
		values[i] = singular * singular / m.Count
	}
	return values
}

// Embed sets the first Rank values of dst to Q(z−μ), the coordinates of z in
// the subspace. It panics if z does not have Dim values or dst is too short.
func (m *Model[T]) Embed(dst, z []T) {
	dots(dst[:m.Rank()], m.centred(z), m.Basis, m.Dim)
}

// Residual returns the squared distance from z to the subspace. It panics if z
// does not have Dim values.
func (m *Model[T]) Residual(z []T) float64 {
	offset := m.centred(z)
	reject(offset, m.Basis)
	return squaredNorm(offset)
}

func (m *Model[T]) centred(z []T) []T {
	if len(z) != m.Dim {
		panic(fmt.Sprintf("subspace: a vector of %d values for a model of %d", len(z), m.Dim))
	}
	offset := make([]T, m.Dim)
	subtract(offset, z, m.Mean)
	return offset
}
