package frame

import (
	"image"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/frame/internal/pool"
)

const (
	tileWidth, tileHeight = 16, 8
	// Levels up to lastDirectLevel are made straight from the source, in one
	// pass. Coarser ones are made from that level, which is 256 times smaller.
	lastDirectLevel = 4
)

var bytePool pool.Pool[byte]

// layer caches one channel at one level.
type layer struct {
	mu     sync.Mutex
	buffer *[]byte // the pixels, then a byte for each tile: 1 once it is made
}

func (l *layer) release() {
	bytePool.Put(l.buffer)
	l.buffer = nil
}

func (f *Frame) plane(channel, level int, r image.Rectangle) Plane {
	bounds := f.Bounds(level)
	if r = r.Intersect(bounds); r.Empty() {
		return Plane{}
	}
	if s := &f.channels[channel]; s.isLevel(level) {
		return Plane{s.pix, s.stride, bounds}.crop(r)
	}
	columns := (bounds.Max.X + tileWidth - 1) / tileWidth
	tiles := columns * ((bounds.Max.Y + tileHeight - 1) / tileHeight)
	area := tiles * tileWidth * tileHeight

	l := &f.layers[level][channel]
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.buffer == nil {
		l.buffer = bytePool.Get(area + tiles)
		clear((*l.buffer)[area:])
	}
	whole := Plane{(*l.buffer)[:area], columns * tileWidth, bounds}
	forMissingTiles((*l.buffer)[area:], columns, r, func(missing image.Rectangle) {
		f.fill(whole.crop(missing.Intersect(bounds)), channel, level)
	})
	return whole.crop(r)
}

// forMissingTiles calls fill with rectangles that cover the tiles under r not
// yet marked in made, and marks them.
func forMissingTiles(made []byte, columns int, r image.Rectangle, fill func(image.Rectangle)) {
	var pending image.Rectangle // runs of equal extent are joined downward
	last := (r.Max.X - 1) / tileWidth
	for y := r.Min.Y / tileHeight; y*tileHeight < r.Max.Y; y++ {
		row := made[y*columns:][:columns]
		for x := r.Min.X / tileWidth; x <= last; x++ {
			start := x
			for ; x <= last && row[x] == 0; x++ {
				row[x] = 1
			}
			if x == start {
				continue
			}
			run := image.Rect(start*tileWidth, y*tileHeight, x*tileWidth, (y+1)*tileHeight)
			if run.Min.X == pending.Min.X && run.Max.X == pending.Max.X && run.Min.Y == pending.Max.Y {
				pending.Max.Y = run.Max.Y
				continue
			}
			if !pending.Empty() {
				fill(pending)
			}
			pending = run
		}
	}
	if !pending.Empty() {
		fill(pending)
	}
}

// fill computes the pixels of dst.
func (f *Frame) fill(dst Plane, channel, level int) {
	switch {
	case channel != luma && !f.colour:
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			row := dst.Row(y)
			for x := range row {
				row[x] = 128
			}
		}
	case level > lastDirectLevel:
		f.fillFromLevel(dst, channel, level, lastDirectLevel)
	default:
		f.channels[channel].resample(dst, level)
	}
}

// fillFromLevel computes dst by reducing a finer level of the same channel.
func (f *Frame) fillFromLevel(dst Plane, channel, level, finer int) {
	scale := 1 << (level - finer)
	src := f.plane(channel, finer, image.Rectangle{dst.Rect.Min.Mul(scale), dst.Rect.Max.Mul(scale)})
	s := samples{pix: src.Pix, stride: src.Stride, size: src.Rect.Size(), shift: image.Pt(finer, finer)}
	dst.Rect = dst.Rect.Sub(dst.Rect.Min)
	s.resample(dst, level)
}
