package track

import (
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
	"github.com/eigentrack/eigentrack/pkg/subspace"
)

// batchSize is the number of patches scored together. It is fixed, because two
// patches share each FFT and so each other's rounding.
const batchSize = 4

// eigenspace is the target's appearance: a subspace of filtered patches.
type eigenspace struct {
	side, dim   int
	gain        []float32 // H^½/(255·dim), transposed like kernel.FFT's output
	model       *subspace.Model[float32]
	pending     []float32 // patches that await the next update
	updateEvery int
	forgetting  float64
}

// batch is one worker's scratch.
type batch struct {
	patches, spectrum, spare, misfits []float32
	coordinates                       [batchSize * MaxBasisSize]float32
}

func newEigenspace(c Config) (*eigenspace, error) {
	bank, err := c.Bank.Bank(c.PatchSize, c.PatchSize)
	if err != nil {
		return nil, inBank(err)
	}
	side, dim := c.PatchSize, c.PatchSize*c.PatchSize
	e := &eigenspace{
		side: side, dim: dim, gain: make([]float32, dim), model: subspace.New[float32](dim, c.BasisSize),
		updateEvery: c.UpdateEvery, forgetting: c.Forgetting,
	}
	for i, gain := range bank.RealGain() {
		e.gain[i%side*side+i/side] = float32(gain / float64(255*dim))
	}
	return e, nil
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// focus loads v with all that the given maps of the unit square cover, blurred
// so that patches of the given side, in frame pixels, do not alias.
func (e *eigenspace) focus(v *view, f *frame.Frame, maps []geom.Affine, side float64) {
	low, high := geom.Point{X: math.Inf(1), Y: math.Inf(1)}, geom.Point{X: math.Inf(-1), Y: math.Inf(-1)}
	for _, m := range maps {
		x, y := (math.Abs(m.A)+math.Abs(m.B))/2, (math.Abs(m.C)+math.Abs(m.D))/2
		low, high = geom.Point{X: min(low.X, m.TX-x), Y: min(low.Y, m.TY-y)}, geom.Point{X: max(high.X, m.TX+x), Y: max(high.Y, m.TY+y)}
	}
	step := side / float64(e.side)
	v.aim(geom.Quad{low, high, low, high}, step/patchOversampling)
	v.load(f.Luma(v.level, v.reach(f)), patchBlur*step)
}

// spectra samples up to batchSize patches, a pair to each complex plane, and
// calls use with each plane and its spectrum.
func (e *eigenspace) spectra(b *batch, v *view, maps []geom.Affine, use func(pair, spectrum []float32)) {
	b.patches, b.spectrum, b.spare = resize(b.patches, batchSize*e.dim), resize(b.spectrum, 2*e.dim), resize(b.spare, batchSize*e.dim)
	step := 1 / float64(e.side)
	grid := geom.Affine{A: step, TX: step/2 - 0.5, D: step, TY: step/2 - 0.5}
	for i := 0; i < len(maps); i += 2 {
		pair := b.patches[i*e.dim:][:2*e.dim]
		v.sample(pair, e.side, e.side, e.side, maps[i].Mul(grid))
		if i+1 < len(maps) {
			v.sample(pair[e.dim:], e.side, e.side, e.side, maps[i+1].Mul(grid))
		} else {
			clear(pair[e.dim:])
		}
		kernel.FFT(b.spectrum, pair, e.side)
		use(pair, b.spectrum)
	}
}

// filtered returns the patches under the bank: H^½ is a real convolution, so it
// filters the real and imaginary parts of a plane independently.
func (e *eigenspace) filtered(b *batch, v *view, maps []geom.Affine) []float32 {
	e.spectra(b, v, maps, func(pair, spectrum []float32) {
		kernel.Multiply(spectrum, spectrum, e.gain, 2, e.dim)
		kernel.InverseFFT(pair, spectrum, e.side)
	})
	return b.patches[:len(maps)*e.dim]
}

// project subtracts the mean from each patch and returns their coordinates in the subspace.
func (e *eigenspace) project(b *batch, patches []float32) []float32 {
	for patch := range slices.Chunk(patches, e.dim) {
		kernel.Blend(patch, 1, patch, -1, e.model.Mean, 0, e.dim)
	}
	coordinates := b.coordinates[:len(patches)/e.dim*e.model.Rank()]
	kernel.Dots(coordinates, patches, e.model.Basis, e.dim)
	return coordinates
}

// learn keeps a patch, and updates the subspace once there are enough. The
// first patch is learned at once.
func (e *eigenspace) learn(patch []float32) {
	e.pending = append(e.pending, patch...)
	if e.model.Count == 0 || len(e.pending) >= e.updateEvery*e.dim {
		// Learn refuses only values that are not finite, and then changes nothing.
		_ = e.model.Learn(e.pending, e.forgetting)
		e.pending = e.pending[:0]
	}
}

// picture stretches a vector over the grey levels.
func (e *eigenspace) picture(vector []float32) *image.Gray {
	picture := image.NewGray(image.Rect(0, 0, e.side, e.side))
	low := slices.Min(vector)
	span := max(slices.Max(vector)-low, 1e-6)
	for i, value := range vector {
		picture.Pix[i] = uint8(255*(value-low)/span + 0.5)
	}
	return picture
}

func squaredNorm(values []float32) float64 {
	mean, squares := kernel.Moments(values)
	return float64(squares) + float64(len(values))*float64(mean)*float64(mean)
}
