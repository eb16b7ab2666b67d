package subspace

import (
	"math"
	"slices"
)

// gonum has no complex eigensolver. Complex PCA of centred vectors {z} is real
// PCA of {z, iz} written as [Re; Im], with every eigenvalue twice. A paired
// Model keeps each complex component u as the two rows u and iu, whose products
// with z are the real and imaginary parts of uᴴz.

// timesI sets dst to i·z, both written as [Re; Im].
func timesI[T Float](dst, z []T) {
	half := len(z) / 2
	for k := range half {
		dst[k], dst[half+k] = -z[half+k], z[k]
	}
}

// pairBasis rewrites the basis as pairs (u, iu). The real solver returns any
// basis of each eigenspace; this is complex Gram-Schmidt over it.
func (m *Model[T]) pairBasis() {
	var basis []T
	var singular []float64
	partner := make([]T, m.Dim)
	for k, u := range slices.Collect(slices.Chunk(m.Basis, m.Dim)) {
		reject(u, basis)
		// A direction still missing has squared length 2 in all over the rows, so
		// this threshold cannot pass it by.
		length := squaredNorm(u)
		if length < 0.5/float64(m.Rank()) || len(singular) == m.MaxRank {
			continue
		}
		scale(u, 1/math.Sqrt(length))
		timesI(partner, u)
		basis = append(append(basis, u...), partner...)
		singular = append(singular, m.Singular[k], m.Singular[k])
	}
	m.Basis, m.Singular = basis, singular
}
