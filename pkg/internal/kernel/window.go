package kernel

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Spread holds, at each position, the mean of a group of values that starts there
// and their sum of squares about it.
type Spread struct{ Mean, Squares []float32 }

// pools are the one-pass merges, largest first.
var pools = []struct {
	groups int
	merge  func(mean, squares, srcMean, srcSquares []float32, gap, n int, size float32)
}{{8, pool8}, {4, pool4}, {3, pool3}, {2, pool2}}

// Pool sets position i < n of s to the union of src's groups i, i+gap, …, count
// of them, each of the given size. s and src are distinct, and each is
// n + (count−1)·gap + 15 long or more.
//
// Merging means and squares (Chan's update) never subtracts large sums, as a summed
// area table does, so a faint pattern on a bright ground keeps float32's precision.
func (s Spread) Pool(src Spread, size, count, gap, n int) {
	whole := (n + 15) &^ 15
	if count == 1 {
		copy(s.Mean[:n], src.Mean)
		copy(s.Squares[:n], src.Squares)
		return
	}
	for _, pool := range pools {
		if part := count / pool.groups; count%pool.groups == 0 {
			if part > 1 {
				s.Pool(src, size, part, gap, n+(count-part)*gap)
				src = s
			}
			pool.merge(s.Mean, s.Squares, src.Mean, src.Squares, part*gap, whole, float32(part*size))
			return
		}
	}
	s.Pool(src, size, count-1, gap, n)
	last, share := (count-1)*gap, 1/float32(count)
	mergeMoments(s.Mean, s.Squares, s.Mean, s.Squares, src.Mean[last:], src.Squares[last:], whole, share, share*float32((count-1)*size))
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
