package frame

import "image"

// Levels up to lastDirectLevel are made straight from the source, in one pass.
// Coarser ones are made from that level, which is 256 times smaller.
const lastDirectLevel = 4

// plane returns the part r of one channel at one level.
func (f *Frame) plane(channel, level int, r image.Rectangle) Plane {
	if r = r.Intersect(f.Bounds(level)); r.Empty() {
		return Plane{}
	}
	return f.wholeLevel(channel, level, r).crop(r)
}

// wholeLevel returns all of a level, in which at least r holds its values.
func (f *Frame) wholeLevel(channel, level int, r image.Rectangle) Plane {
	size := levelSize(f.size, level)
	if s := &f.channels[channel]; s.pix != nil && s.mix.Step == 0 && s.shift == image.Pt(level, level) {
		return Plane{s.pix, s.stride, image.Rectangle{Max: size}}
	}
	if f.coded != nil && f.coded.holds(channel, level) {
		return f.coded.samples(channel, level, r).plane()
	}
	first, count := f.group(channel, level)
	return f.layers[level][first].require(size, count, r, func(dst [3]Plane) {
		f.fill(dst[:count], first, level)
	})[channel-first]
}

// group returns the channels that are made together with the given one. Those
// that share their bytes share the pass over them: above level 0, that pass
// is worth converting colour that nobody may ask for.
func (f *Frame) group(channel, level int) (first, count int) {
	switch {
	case f.channels[channel].mix.Step == 0 || level > lastDirectLevel:
		return channel, 1
	case f.channels[luma].mix.Step >= 3 && level >= 1:
		return luma, 3
	case channel == luma:
		return luma, 1
	default:
		return blue, 2
	}
}

// fill computes one region of consecutive channels.
func (f *Frame) fill(dst []Plane, first, level int) {
	r := dst[0].Rect
	switch {
	case first != luma && !f.colour:
		top := dst[0].Row(r.Min.Y)
		for x := range top {
			top[x] = 128
		}
		for y := r.Min.Y + 1; y < r.Max.Y; y++ {
			copy(dst[0].Row(y), top)
		}
	case level > lastDirectLevel:
		shift := image.Pt(lastDirectLevel, lastDirectLevel)
		finer := f.wholeLevel(first, lastDirectLevel, footprint(r, level, shift, levelSize(f.size, lastDirectLevel)))
		resample(dst, []samples{{pix: finer.Pix, stride: finer.Stride, size: finer.Rect.Max, shift: shift}}, level)
	case f.coded != nil:
		resample(dst, []samples{f.coded.samples(first, level, r)}, level)
	default:
		resample(dst, f.channels[first:], level)
	}
}
