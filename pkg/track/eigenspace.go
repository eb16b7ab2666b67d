package track

import (
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/field"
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
	blur        float64 // σ, in steps between samples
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
		return nil, field.In("bank", err)
	}
	side, dim := c.PatchSize, c.PatchSize*c.PatchSize
	e := &eigenspace{
		side: side, dim: dim, gain: make([]float32, dim), model: subspace.New[float32](dim, c.BasisSize),
		updateEvery: c.UpdateEvery, forgetting: c.Forgetting, blur: patchBlur,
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
		if m.TX-x < low.X || m.TY-y < low.Y || m.TX+x > high.X || m.TY+y > high.Y {
			low, high = geom.Point{X: min(low.X, m.TX-x), Y: min(low.Y, m.TY-y)}, geom.Point{X: max(high.X, m.TX+x), Y: max(high.Y, m.TY+y)}
		}
	}
	step := side / float64(e.side)
	v.aim(geom.Quad{low, high, low, high}, step/patchOversampling)
	v.load(f.Luma(v.level, v.reach(f)), e.blur*step)
}

// sample returns up to batchSize patches, in grey levels.
func (e *eigenspace) sample(b *batch, v *view, maps []geom.Affine) []float32 {
	b.patches = resize(b.patches, batchSize*e.dim)
	step := 1 / float64(e.side)
	grid := geom.Affine{A: step, TX: step/2 - 0.5, D: step, TY: step/2 - 0.5}
	for i, m := range maps {
		v.sample(b.patches[i*e.dim:], e.side, e.side, e.side, m.Mul(grid))
	}
	return b.patches[:len(maps)*e.dim]
}

// transform calls use with each two patches and their spectrum as one complex
// plane, destroying them. An odd patch is paired with zeros.
func (e *eigenspace) transform(b *batch, patches []float32, use func(pair, spectrum []float32)) {
	b.spectrum = resize(b.spectrum, 2*e.dim)
	for pair := range slices.Chunk(patches, 2*e.dim) {
		plane := pair
		if len(pair) == e.dim {
			b.spare = append(b.spare[:0], pair...)
			b.spare = append(b.spare, make([]float32, e.dim)...)
			plane = b.spare
		}
		kernel.FFT(b.spectrum, plane, e.side)
		use(plane, b.spectrum)
		if len(pair) == e.dim {
			copy(pair, plane)
		}
	}
}

// convolve filters patches in place. A real convolution leaves the real and
// imaginary parts of a plane apart.
func (e *eigenspace) convolve(b *batch, patches, gain []float32) []float32 {
	e.transform(b, patches, func(pair, spectrum []float32) {
		kernel.Multiply(spectrum, spectrum, gain, 2, e.dim)
		kernel.InverseFFT(pair, spectrum, e.side)
	})
	return patches
}

// filtered returns z = H^½f for up to batchSize patches f, taken in 0..1.
func (e *eigenspace) filtered(b *batch, v *view, maps []geom.Affine) []float32 {
	return e.convolve(b, e.sample(b, v, maps), e.gain)
}

// centre subtracts one vector from each patch, and returns their products with the rows of basis.
func (e *eigenspace) centre(b *batch, patches, origin, basis []float32) []float32 {
	for patch := range slices.Chunk(patches, e.dim) {
		kernel.Blend(patch, 1, patch, -1, origin, 0, e.dim)
	}
	coordinates := b.coordinates[:len(patches)/e.dim*len(basis)/e.dim]
	kernel.Dots(coordinates, patches, basis, e.dim)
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

func (e *eigenspace) forget() {
	e.model, e.pending = subspace.New[float32](e.dim, e.model.MaxRank), e.pending[:0]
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
