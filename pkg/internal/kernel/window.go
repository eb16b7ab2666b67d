package kernel

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Spread holds, at each position, the mean of a group of values that starts there
// and their sum of squares about it.
type Spread struct{ Mean, Squares []float32 }

func (s Spread) from(i int) Spread { return Spread{s.Mean[i:], s.Squares[i:]} }

// merge sets n positions of s to the union of groups a and b, of the given sizes.
// Merging means and squares pairwise (Chan's update) never subtracts large sums,
// so a faint pattern on a bright ground keeps float32's full precision.
func (s Spread) merge(a Spread, aSize int, b Spread, bSize, n int) {
	share := float32(bSize) / float32(aSize+bSize)
	mergeMoments(s.Mean, s.Squares, a.Mean, a.Squares, b.Mean, b.Squares, (n+15)&^15, share, share*float32(aSize))
}

// Pool sets position i < n of s to the union of src's groups i, i+gap, …, count
// of them, each of the given size. It takes about log₂(count) passes. s and src are
// distinct, and each is n + (count−1)·gap + 15 long or more.
func (s Spread) Pool(src Spread, size, count, gap, n int) {
	if count == 1 {
		copy(s.Mean[:n], src.Mean)
		copy(s.Squares[:n], src.Squares)
		return
	}
	half, part := count/2, src
	if half > 1 {
		s.Pool(src, size, half, gap, n+half*gap)
		part = s
	}
	s.merge(part, half*size, part.from(half*gap), half*size, n)
	if count%2 == 1 {
		s.merge(s, 2*half*size, src.from(2*half*gap), size, n)
	}
}

// WarpFloats sets dst[j·size.X+i] to the bilinear sample of src at grid(i, j), in
// coordinates where pixel centres are whole numbers. src's edge pixels repeat. It may
// write 15 elements more, if dst has them, and is faster then.
func WarpFloats(dst []float32, size image.Point, src []float32, srcSize image.Point, grid geom.Affine) {
	magnitude := 0.0
	for _, v := range grid.Array() {
		magnitude += math.Abs(v)
	}
	// float32 holds coordinates under 2²⁴ exactly, and NaN fails the comparison.
	if !(magnitude < 1e15) || min(srcSize.X, srcSize.Y) < 1 || max(srcSize.X, srcSize.Y) >= 1<<24 ||
		srcSize.X*srcSize.Y > min(len(src), math.MaxInt32) || len(dst) < size.X*size.Y {
		panic("kernel: WarpFloats is out of bounds")
	}
	rows := func(run func([]float32, int, int, int, []float32, int, float32, float32, float32, float32, float32, float32, float32, float32),
		first, count, width int) {
		if start := grid.Apply(geom.Point{Y: float64(first)}); count > 0 {
			run(dst[first*size.X:], size.X, width, count, src, srcSize.X, float32(srcSize.X-1), float32(srcSize.Y-1),
				float32(grid.A), float32(grid.B), float32(start.X), float32(grid.C), float32(grid.D), float32(start.Y))
		}
	}
	// The last rows are left to the twin if whole vectors would overrun dst.
	width := (size.X + 15) &^ 15
	safe := min(size.Y, (len(dst)-width)/size.X+1)
	if active == Go || len(dst) < width {
		safe = 0
	}
	rows(warpFloats, 0, safe, width)
	rows(warpFloatsGo, safe, size.Y-safe, size.X)
}
