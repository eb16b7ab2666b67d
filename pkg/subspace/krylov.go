package subspace

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigentrack/eigentrack/internal/pool"
)

// byKrylov is principal for stacks whose Gram matrix is too large to factorise.
// It grows an orthonormal basis V of the block Krylov space of AᵀA until the
// leading eigenvectors of V AᵀA Vᵀ stop drawing on the newest block, so its cost
// is linear in both the number of rows and their length. The block is as wide
// as the rank, so that repeated eigenvalues are found.
func (s *solver[T]) byKrylov(rows []T, weights []float64, dim, rank int, floor float64) (*components[T], error) {
	n := len(weights)
	var total float64
	for i, weight := range weights {
		row := rows[i*dim : (i+1)*dim]
		s.squaredLengths[i] = squaredNorm(row)
		total += s.squaredLengths[i] * weight * weight
		scale(row, weight)
	}
	if !(float64(T(total)) <= math.MaxFloat64) {
		return nil, ErrNotFinite
	}
	if total <= floor || rank == 0 {
		return s.reset(nil), nil
	}
	scale(rows, 1/math.Sqrt(total)) // keeps AᵀA's products in range

	rng := rand.New(rand.NewPCG(1, 1))
	images := make([]T, min(max(rank, 4), dim, n)*n) // A v for each v of the newest block
	for i := range images {
		images[i] = T(rng.NormFloat64())
	}
	var basis, allImages []T
	for size, nextCheck := 0, 4*rank; ; {
		block := make([]T, len(images)/n*dim)
		combine(block, images, rows, dim)
		basis = extend(basis, block, dim)
		oldSize := size
		size = len(basis) / dim
		images = images[:(size-oldSize)*n]
		dots(images, basis[oldSize*dim:], rows, dim)
		allImages = append(allImages, images...)
		if size > oldSize && size < nextCheck {
			continue
		}
		nextCheck = size + size/3
		found, settled, err := s.ritz(basis, allImages, dim, rank, oldSize, floor/total)
		if err != nil || settled {
			scale(s.found.singular, math.Sqrt(total))
			return found, err
		}
	}
}

// extend appends to an orthonormal basis the new directions among block's rows.
func extend[T Float](basis, block []T, dim int) []T {
	epsilon, _ := precision[T]()
	for v := range slices.Chunk(block, dim) {
		before := squaredNorm(v)
		reject(v, basis)
		reject(v, basis) // twice is enough to undo cancellation
		if after := squaredNorm(v); after > 1e3*epsilon*epsilon*before && len(basis) < dim*dim {
			scale(v, 1/math.Sqrt(after))
			basis = append(basis, v...)
		}
	}
	return basis
}

// ritz returns the best components within the span of basis, and whether they
// have settled: their residual is at most the largest eigenvalue times their
// coefficients on the rows from newest on.
func (s *solver[T]) ritz(basis, images []T, dim, rank, newest int, floor float64) (found *components[T], settled bool, err error) {
	size := len(basis) / dim
	s.products = pool.Resized(s.products, size*size)
	dots(s.products, images, images, len(images)/size)
	projected := s.matrix(size)
	for i, product := range s.products {
		projected[i] = float64(product)
	}
	if err := s.factorise(); err != nil {
		return nil, false, err
	}
	epsilon, _ := precision[T]()
	tolerance := max(1e-10, 100*epsilon)
	floor = max(floor, 10*epsilon*s.value(0))
	found, settled = s.reset(basis), true
	for k := 0; k < min(rank, size) && s.stands(k, floor); k++ {
		found.singular = append(found.singular, math.Sqrt(s.value(k)))
		for i := range size {
			found.mix = append(found.mix, T(s.vector(k, i)))
			settled = settled && (i < newest || math.Abs(s.vector(k, i)) < tolerance)
		}
	}
	return found, settled, nil
}
