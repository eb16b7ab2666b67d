package track

import "slices"

// Basis returns a copy of the eigenspace's orthonormal vectors, strongest first.
// Unlike Appearance it keeps their full precision.
func (t *Tracker) Basis() [][]float32 {
	return slices.Collect(slices.Chunk(slices.Clone(t.space.model.Basis), t.space.dim))
}
