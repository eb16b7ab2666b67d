package match

import (
	"image"
	"math"
	"math/rand/v2"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// clutter returns pictures of background that the user did not supply, from the
// dead leaves model: overlapping shapes whose sizes have density 1/r³, which gives
// the edges and the power spectrum of photographs.
func clutter(window image.Point, count int, random *rand.Rand) []picture {
	pictures := make([]picture, count)
	size := window.Add(image.Pt(128, 128))
	for i := range pictures {
		smallest := math.Ldexp(3, i%4)
		canvas := frame.FromImage(deadLeaves(size.Mul(2), smallest, random))
		pictures[i].Image = Resample(canvas, geom.Scaling(2, 2), size)
	}
	return pictures
}

func deadLeaves(size image.Point, smallest float64, random *rand.Rand) *image.Gray {
	canvas := image.NewGray(image.Rectangle{Max: size})
	for painted := 0; painted < 4*area(size); {
		radius := min(smallest/math.Sqrt(1-random.Float64()), float64(size.X)/3)
		centre := image.Pt(random.IntN(size.X), random.IntN(size.Y))
		toLeaf := geom.Scaling(1/radius, (1+3*random.Float64()*random.Float64())/radius).Mul(geom.Rotation(math.Pi * random.Float64()))
		shade, slope, round := 30+195*random.Float64(), 20*random.NormFloat64(), random.IntN(2) == 0
		box := image.Rectangle{centre, centre}.Inset(-int(1.5 * radius)).Intersect(canvas.Rect)
		for y := box.Min.Y; y < box.Max.Y; y++ {
			for x := box.Min.X; x < box.Max.X; x++ {
				p := toLeaf.Apply(geom.Point{X: float64(x - centre.X), Y: float64(y - centre.Y)})
				if p.X*p.X <= 1 && p.Y*p.Y <= 1 && (!round || p.X*p.X+p.Y*p.Y <= 1) {
					canvas.Pix[y*size.X+x] = uint8(min(max(shade+slope*p.Y+6*random.Float64(), 0), 255))
					painted++
				}
			}
		}
	}
	return canvas
}
