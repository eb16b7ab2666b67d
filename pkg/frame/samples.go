package frame

import (
	"image"

	"github.com/eigentrack/eigentrack/pkg/frame/internal/rows"
)

// samples is one channel as it lies in memory.
type samples struct {
	pix    []byte
	stride int
	size   image.Point
	shift  image.Point // a sample covers 2^shift pixels
	mix    rows.Mix    // how bytes make a sample; zero if each byte is one
}

func (s samples) mixed(mix rows.Mix) samples {
	s.mix = mix
	return s
}

// isLevel reports whether the bytes already are that level of the pyramid.
func (s *samples) isLevel(level int) bool {
	return s.pix != nil && s.mix.Step == 0 && s.shift == image.Pt(level, level)
}

// resample fills dst, a region of a level, with block means. For each row it
// averages the source rows as plain bytes, then converts and averages across.
// Conversion is linear, so the order does not matter, and this order converts
// only one row in 2^level and keeps every intermediate in the first cache.
func (s *samples) resample(dst Plane, level int) {
	down := image.Pt(max(level-s.shift.X, 0), max(level-s.shift.Y, 0))
	up := image.Pt(max(s.shift.X-level, 0), max(s.shift.Y-level, 0))
	left := dst.Rect.Min.X << down.X >> up.X
	count := min(ceilShift(dst.Rect.Max.X<<down.X, up.X), s.size.X) - left
	step := max(s.mix.Step, 1)

	scratch := bytePool.Get(count*(step+1) + rows.Slack)
	defer bytePool.Put(scratch)
	converted, averaged := (*scratch)[:count], (*scratch)[count:]

	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		out := dst.Row(y)
		top := y << down.Y >> up.Y
		line := s.pix[top*s.stride+left*step:]
		if height := min(1<<down.Y, s.size.Y-top); height > 1 {
			rows.MeanDown(averaged[:count*step], line, s.stride, height)
			line = averaged
		}
		if s.mix.Step != 0 {
			if level == s.shift.X {
				s.mix.Apply(out, line)
				continue
			}
			s.mix.Apply(converted, line)
			line = converted
		}
		if up.X > 0 {
			for x := range out {
				out[x] = line[(dst.Rect.Min.X+x)>>up.X-left]
			}
			continue
		}
		rows.MeanAcross(out, line[:count], down.X)
	}
}
