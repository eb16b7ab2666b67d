package frame

import (
	"image"
	"sync"

	"github.com/eigentrack/eigentrack/internal/pool"
)

// A tile is as wide as the row kernels' vectors and as high as a JPEG block.
const tileWidth, tileHeight = 16, 8

var bytePool pool.Pool[byte]

// layer caches up to three planes of one size, made tile by tile.
type layer struct {
	once   sync.Once
	buffer *[]byte // the planes, padded to whole tiles, then 1 for each tile made
	// Rows of tiles take these in turn, so goroutines that want different or
	// even the same regions mostly work side by side.
	locks [8]sync.Mutex
}

func (l *layer) release() {
	bytePool.Put(l.buffer)
	l.buffer = nil
}

// require returns the whole planes, after calling fill for each run of tiles
// under r that is not yet made. The region r must lie within size.
func (l *layer) require(size image.Point, count int, r image.Rectangle, fill func(dst [3]Plane)) (whole [3]Plane) {
	columns := (size.X + tileWidth - 1) / tileWidth
	tiles := columns * ((size.Y + tileHeight - 1) / tileHeight)
	area := tiles * tileWidth * tileHeight
	l.once.Do(func() {
		l.buffer = bytePool.Get(count*area + tiles)
		clear((*l.buffer)[count*area:])
	})
	for i := range count {
		whole[i] = Plane{(*l.buffer)[i*area:][:area], columns * tileWidth, image.Rectangle{Max: size}}
	}
	requireRow := func(y int) {
		lock := &l.locks[y%len(l.locks)]
		lock.Lock()
		defer lock.Unlock()
		made := (*l.buffer)[count*area+y*columns:][:(r.Max.X-1)/tileWidth+1]
		for x := r.Min.X / tileWidth; x < len(made); x++ {
			start := x
			for ; x < len(made) && made[x] == 0; x++ {
				made[x] = 1
			}
			if x > start {
				run := image.Rect(start*tileWidth, y*tileHeight, min(x*tileWidth, size.X), min((y+1)*tileHeight, size.Y))
				var dst [3]Plane
				for i := range count {
					dst[i] = whole[i].crop(run)
				}
				fill(dst)
			}
		}
	}
	for y := r.Min.Y / tileHeight; y*tileHeight < r.Max.Y; y++ {
		requireRow(y)
	}
	return whole
}
