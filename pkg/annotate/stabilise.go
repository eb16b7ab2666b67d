package annotate

import (
	"image"
	"math"

	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Stabilise returns a crop of src in which a target stands still and upright.
// The target was region in its first frame and has moved by pose since. The
// crop has the region's size, with margin times that added on each side, made
// even and at most 4096 pixels a side. What lies off src is black.
func Stabilise(src *image.RGBA, region geom.Region, pose geom.Affine, margin float64) *image.RGBA {
	const longest = 4096
	w, h := region.W*(1+2*margin), region.H*(1+2*margin)
	zoom := min(1, longest/max(w, h))
	even := func(side float64) int { return 2 * max(1, int(math.Round(side*zoom/2))) }
	dst := image.NewRGBA(image.Rect(0, 0, even(w), even(h)))
	draw.Draw(dst, dst.Rect, image.Black, image.Point{}, draw.Src)
	toCrop := geom.Translation(float64(dst.Rect.Dx())/2, float64(dst.Rect.Dy())/2).
		Mul(geom.Scaling(zoom*region.W, zoom*region.H)).
		Mul(pose.Mul(region.Affine()).Inverse())
	if area := toCrop.Det(); area > 1e-6 && area < 1e6 {
		draw.BiLinear.Transform(dst, f64.Aff3(toCrop.Array()), src, src.Rect, draw.Src, nil)
	}
	return dst
}
