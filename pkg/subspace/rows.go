package subspace

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// Float is a precision in which a Model can work.
type Float interface{ float32 | float64 }

// dots sets dst[i·n+j] to the dot product of row i of a and row j of b, which
// has n rows. Rows have dim values.
func dots[T Float](dst, a, b []T, dim int) {
	m, n := len(a)/dim, len(b)/dim
	if m == 0 || n == 0 {
		return
	}
	switch dst := any(dst).(type) {
	case []float32:
		kernel.Dots(dst, any(a).([]float32), any(b).([]float32), dim)
	case []float64:
		blas64.Implementation().Dgemm(blas.NoTrans, blas.Trans, m, n, dim, 1, any(a).([]float64), dim, any(b).([]float64), dim, 0, dst, n)
	}
}

// combine sets row i of dst to Σ_j weights[i·n+j] × row j of rows, which has n
// rows. dst must not overlap rows.
func combine[T Float](dst, weights, rows []T, dim int) {
	m, n := len(dst)/dim, len(rows)/dim
	if m == 0 || n == 0 {
		clear(dst)
		return
	}
	switch dst := any(dst).(type) {
	case []float32:
		kernel.Combine(dst, any(weights).([]float32), any(rows).([]float32), dim)
	case []float64:
		blas64.Implementation().Dgemm(blas.NoTrans, blas.NoTrans, m, dim, n, 1, any(weights).([]float64), n, any(rows).([]float64), dim, 0, dst, dim)
	}
}

func subtract[T Float](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func scale[T Float](v []T, factor float64) {
	for i := range v {
		v[i] *= T(factor)
	}
}

func squaredNorm[T Float](v []T) float64 {
	var sum float64
	for _, x := range v {
		sum += float64(x) * float64(x)
	}
	return sum
}

// reject removes from v its components along the orthonormal rows of basis.
func reject[T Float](v, basis []T) {
	along, projection := make([]T, len(basis)/len(v)), make([]T, len(v))
	dots(along, v, basis, len(v))
	combine(projection, along, basis, len(v))
	subtract(v, v, projection)
}

// precision returns T's rounding unit, and the least squared length that its
// products can carry without underflow.
func precision[T Float]() (epsilon, tiny float64) {
	if _, single := any(T(0)).(float32); single {
		return 0x1p-23, 1e-28
	}
	return 0x1p-52, 1e-270
}
