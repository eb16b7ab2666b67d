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

func (s samples) plane() Plane { return Plane{s.pix, s.stride, image.Rectangle{Max: s.size}} }

// footprint returns the samples, of the given shift and size, that lie under a
// region of a level.
func footprint(r image.Rectangle, level int, shift, size image.Point) image.Rectangle {
	return image.Rect(r.Min.X<<level>>shift.X, r.Min.Y<<level>>shift.Y,
		min(ceilShift(r.Max.X<<level, shift.X), size.X), min(ceilShift(r.Max.Y<<level, shift.Y), size.Y))
}

// resample fills one region of a level with block means, dst[i] from src[i].
// The sources differ only in their mix.
//
// For each row it averages the source rows as plain bytes, then converts, then
// averages across. Conversion is linear, so any order would do; this one
// converts only one row in 2^level and writes no level but the one asked for.
func resample(dst []Plane, src []samples, level int) {
	s, r := &src[0], dst[0].Rect
	under := footprint(r, level, s.shift, s.size)
	count, step, across := under.Dx(), max(s.mix.Step, 1), level-s.shift.X

	scratch := bytePool.Get(count*(step+1) + rows.Slack)
	defer bytePool.Put(scratch)
	converted, averaged := (*scratch)[:count], (*scratch)[count:]

	for y := r.Min.Y; y < r.Max.Y; y++ {
		top := y << level >> s.shift.Y
		source := s.pix[top*s.stride+under.Min.X*step:]
		if height := min(1<<level>>s.shift.Y, s.size.Y-top); height > 1 {
			rows.MeanDown(averaged[:count*step], source, s.stride, height)
			source = averaged
		}
		for i := range dst {
			out, line := dst[i].Row(y), source
			if mix := &src[i].mix; mix.Step != 0 {
				if across == 0 {
					mix.Apply(out, source)
					continue
				}
				mix.Apply(converted, source)
				line = converted
			}
			if across < 0 {
				rows.Repeat(out, line, -across) // tiles start on a whole sample
			} else {
				rows.MeanAcross(out, line[:count], across)
			}
		}
	}
}
