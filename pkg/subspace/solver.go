package subspace

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/eigentrack/eigentrack/internal/pool"
)

// smallStack is the number of rows up to which the whole Gram matrix is always factorised.
const smallStack = 128

// solver finds the leading right singular vectors of a stack of weighted rows.
// It holds only scratch.
type solver[T Float] struct {
	squaredLengths []float64 // of the rows last given to principal, unweighted
	products       []T
	found          components[T]
	eigen
}

// components are singular vectors, each still a combination of rows.
type components[T Float] struct {
	singular []float64
	mix      []T // a row of coefficients for each singular value
	rows     []T
	// growth is the most by which a combination magnifies the Gram matrix's rounding.
	growth float64
}

// principal returns at most rank components whose squared singular value is
// above floor. It may overwrite rows. The result is valid until the next call.
func (s *solver[T]) principal(rows []T, weights []float64, dim, rank int, floor float64) (*components[T], error) {
	n := len(weights)
	s.squaredLengths = pool.Resized(s.squaredLengths, n)
	if n > smallStack && (n > 10*rank || n > dim) {
		return s.byKrylov(rows, weights, dim, rank, floor)
	}
	return s.byGram(rows, weights, dim, rank, floor)
}

// byGram factorises K = W A Aᵀ W = V Λ Vᵀ, for rows A and weights W; the
// components are Λ^−½ Vᵀ W A. The old basis's products with itself are measured,
// not taken to be I, so each update undoes the rounding of the one before.
func (s *solver[T]) byGram(rows []T, weights []float64, dim, rank int, floor float64) (*components[T], error) {
	n := len(weights)
	s.products = pool.Resized(s.products, n*n)
	dots(s.products, rows, rows, dim)
	gram := s.matrix(n)
	for i, left := range weights {
		s.squaredLengths[i] = float64(s.products[i*n+i])
		for j, right := range weights {
			gram[i*n+j] = left * right * float64(s.products[i*n+j])
		}
	}
	if err := s.factorise(); err != nil {
		return nil, err
	}

	epsilon, _ := precision[T]()
	found := s.reset(rows)
	for k := 0; k < n && len(found.singular) < rank && s.stands(k, floor); k++ {
		singular, start := math.Sqrt(s.value(k)), len(found.mix)
		var growth float64
		for i, weight := range weights {
			coefficient := s.vector(k, i) * weight / singular
			growth += coefficient * coefficient * s.squaredLengths[i]
			found.mix = append(found.mix, T(coefficient))
		}
		if growth*epsilon > 0.01 { // long rows that all but cancel: only rounding is left
			found.mix = found.mix[:start]
			continue
		}
		found.singular = append(found.singular, singular)
		found.growth = max(found.growth, growth, s.value(0)/s.value(k)*0x1p-52/epsilon)
	}
	return found, nil
}

func (s *solver[T]) reset(rows []T) *components[T] {
	s.found = components[T]{singular: s.found.singular[:0], mix: s.found.mix[:0], rows: rows}
	return &s.found
}

// assemble writes the components to basis, and orthonormalises them once more
// if cancellation may have cost them two digits. It overwrites found.rows.
func (s *solver[T]) assemble(basis []T, found *components[T], dim int) {
	combine(basis, found.mix, found.rows, dim)
	if found.growth < 100 {
		return
	}
	// With B Bᵀ = L Lᵀ, the rows of L⁻¹B are orthonormal, and each is changed only by stronger ones.
	n := len(found.singular)
	rows, products := found.rows[:len(basis)], s.products[:n*n]
	copy(rows, basis)
	dots(products, rows, rows, dim)
	gram := s.matrix(n)
	for i, product := range products {
		gram[i] = float64(product)
	}
	lower, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: gram})
	if !ok || !lapack64.Trtri(lower) {
		return // unreachable while byGram keeps B Bᵀ near I
	}
	clear(products)
	for i := range n {
		for j := range i + 1 {
			products[i*n+j] = T(gram[i*n+j])
		}
	}
	combine(basis, products, rows, dim)
}

// eigen factorises symmetric matrices in reused memory.
type eigen struct {
	n                  int
	data, values, work []float64
}

// matrix returns the n×n matrix for the caller to fill.
func (e *eigen) matrix(n int) []float64 {
	const blockSize = 32 // of gonum's tridiagonal reduction
	e.n, e.data, e.values, e.work = n, pool.Resized(e.data, n*n), pool.Resized(e.values, n), pool.Resized(e.work, (blockSize+2)*n)
	return e.data
}

func (e *eigen) factorise() error {
	var trace float64
	for i := range e.n {
		trace += e.data[i*e.n+i]
	}
	if !(trace <= math.MaxFloat64) {
		return ErrNotFinite
	}
	matrix := blas64.Symmetric{Uplo: blas.Lower, N: e.n, Stride: e.n, Data: e.data}
	if !lapack64.Syev(lapack.EVCompute, matrix, e.values, e.work, len(e.work)) {
		return errors.New("subspace: the eigendecomposition did not converge")
	}
	return nil
}

// value returns the kth largest eigenvalue.
func (e *eigen) value(k int) float64 { return e.values[e.n-1-k] }

// vector returns element i of the kth largest eigenvalue's eigenvector.
func (e *eigen) vector(k, i int) float64 { return e.data[i*e.n+e.n-1-k] }

// stands reports whether the kth eigenvalue is above both floor and the factorisation's own error.
func (e *eigen) stands(k int, floor float64) bool { return e.value(k) > max(floor, 1e-13*e.value(0)) }
