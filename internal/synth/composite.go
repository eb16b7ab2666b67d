package synth

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// composite draws texture, carried by toFrame, over dst. Each pixel is the mean
// of n×n bilinear samples at most one texel apart, which keeps out aliasing.
func composite(dst, texture *image.RGBA, toFrame geom.Affine) {
	w, h := float64(texture.Rect.Dx()), float64(texture.Rect.Dy())
	low, high := geom.Box(-1, -1, w+2, h+2).Corners().Transform(toFrame).Bounds()
	area := image.Rect(int(low.X)-1, int(low.Y)-1, int(high.X)+2, int(high.Y)+2).Intersect(dst.Rect)
	toTexture := toFrame.Inverse()
	n := max(2, int(math.Ceil(max(math.Hypot(toTexture.A, toTexture.C), math.Hypot(toTexture.B, toTexture.D)))))
	offsets := make([]geom.Point, n*n)
	for k := range offsets {
		within := geom.Point{X: (float64(k%n) + 0.5) / float64(n), Y: (float64(k/n) + 0.5) / float64(n)}
		offsets[k] = toTexture.Apply(within).Sub(toTexture.Apply(geom.Point{}))
	}
	total := uint64(n * n * 256)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			corner := toTexture.Apply(geom.Point{X: float64(x), Y: float64(y)})
			var redBlue, greenAlpha uint64
			for _, offset := range offsets {
				sample := bilinear(texture, corner.Add(offset))
				redBlue += sample & 0xffff_0000_ffff
				greenAlpha += sample >> 16 & 0xffff_0000_ffff
			}
			alpha := greenAlpha >> 32
			if alpha == 0 {
				continue
			}
			pixel := dst.Pix[dst.PixOffset(x, y):]
			for c, sum := range [3]uint64{redBlue & 0xffff_ffff, greenAlpha & 0xffff_ffff, redBlue >> 32} {
				behind := uint64(pixel[c]) * (255*total - alpha) / 255
				pixel[c] = uint8(min(255, (sum+behind+total/2)/total))
			}
		}
	}
}

// bilinear returns 256 times the premultiplied colour at p, as four 16-bit
// fields with red lowest. The texture is transparent beyond its edges.
func bilinear(texture *image.RGBA, p geom.Point) uint64 {
	const low = 0x00ff_00ff_00ff_00ff
	x, y := int(math.Floor((p.X-0.5)*256+0.5)), int(math.Floor((p.Y-0.5)*256+0.5))
	fx, fy := uint64(x&255), uint64(y&255)
	x, y = x>>8, y>>8
	const half = 0x0080_0080_0080_0080
	top := (texel(texture, x, y)*(256-fx) + texel(texture, x+1, y)*fx + half) >> 8 & low
	bottom := (texel(texture, x, y+1)*(256-fx) + texel(texture, x+1, y+1)*fx + half) >> 8 & low
	return top*(256-fy) + bottom*fy
}

func texel(texture *image.RGBA, x, y int) uint64 {
	if uint(x) >= uint(texture.Rect.Max.X) || uint(y) >= uint(texture.Rect.Max.Y) {
		return 0
	}
	p := texture.Pix[y*texture.Stride+4*x:][:4]
	return uint64(p[0]) | uint64(p[1])<<16 | uint64(p[2])<<32 | uint64(p[3])<<48
}
