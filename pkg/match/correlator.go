package match

import (
	"image"
	"math"
	"slices"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// correlator correlates pictures with a set of filters by overlap-save FFT.
// A complex transform carries two real ones: two filters or, if there is only
// one filter, two tiles. It is safe for concurrent use.
type correlator struct {
	window  image.Point
	filters matrix
	// mask is 1 where a pixel of the window counts and 0 elsewhere, or nil if all
	// count. There is then one filter, which is 0 outside the mask.
	mask []float32

	mu     sync.Mutex
	recent []*spectra // latest first
}

// spectra are a correlator's filters transformed for one shape of tile. Each
// plane holds a pair of filters; a mask's plane follows its filter's.
type spectra struct {
	tile   kernel.Tile
	planes matrix
}

func newCorrelator(window image.Point, filters []float32) *correlator {
	return &correlator{window: window, filters: matrixOf(area(window), filters)}
}

// pairsTiles reports whether a transform's two parts carry two tiles.
func (c *correlator) pairsTiles() bool { return c.filters.rows == 1 && c.mask == nil }

// positions returns how many windows fit across and down a picture or a tile.
func (c *correlator) positions(size image.Point) image.Point {
	return size.Sub(c.window).Add(image.Pt(1, 1))
}

// chooseTile returns the tile that covers a picture at the least estimated cost.
// Small tiles waste their overlap, and large ones fall out of cache.
func (c *correlator) chooseTile(size image.Point) kernel.Tile {
	const cached, maxBytes = 128 * 128, 32 << 20 // pixels of a tile that fits L2; bytes of spectra
	// Touching a tile's memory for the first time costs about as much as this many transforms.
	const firstUse = 32
	positions, pairs := c.positions(size), (c.filters.rows+1)/2
	best, least := kernel.Tile{}, math.Inf(1)
	for _, width := range kernel.TileSides {
		for _, height := range kernel.TileSides {
			step := image.Pt(advance(width, c.window.X, positions.X), advance(height, c.window.Y, positions.Y))
			if step.X < 1 || step.Y < 1 {
				continue
			}
			tiles := ((positions.X + step.X - 1) / step.X) * ((positions.Y + step.Y - 1) / step.Y)
			transforms := tiles * (1 + pairs)
			if c.pairsTiles() {
				transforms = (tiles + 1) &^ 1
			}
			pixels := float64((width + 16) * height)
			cost := float64(transforms+tiles+pairs+firstUse) * pixels * math.Sqrt(math.Sqrt(max(1, pixels/cached)))
			excess := max(1, 8*pixels*float64(pairs-1)/maxBytes)
			cost *= excess * excess * excess
			if cost < least {
				best, least = kernel.Tile{Width: width, Height: height}, cost
			}
		}
	}
	return best
}

// spectraFor returns the filters' spectra, and keeps those of the last two tiles.
func (c *correlator) spectraFor(tile kernel.Tile) *spectra {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.recent, func(s *spectra) bool { return s.tile == tile }); i >= 0 {
		return c.recent[i]
	}
	parts := make([][]float32, c.filters.rows, c.filters.rows+2)
	for i := range parts {
		parts[i] = c.filters.row(i)
	}
	if c.mask != nil {
		parts = append(parts, nil, c.mask)
	}
	n := tile.Len()
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	w.planes.reshape(3, 2*n)
	s, plane := &spectra{tile, newMatrix((len(parts)+1)/2, 2*n)}, w.planes.row(0)
	for pair := range s.planes.rows {
		clear(plane)
		for half, taps := range parts[2*pair : min(2*pair+2, len(parts))] {
			// Correlation conjugates the filter, so the imaginary one goes in negated.
			gain := float32(1-2*half) / float32(tile.Width*tile.Height)
			for y := range len(taps) / c.window.X {
				kernel.Rescale(plane[half*n+y*tile.Stride():][:c.window.X], taps[y*c.window.X:], gain, 0)
			}
		}
		tile.Forward(s.planes.row(pair), plane)
	}
	c.recent = append([]*spectra{s}, c.recent[:min(1, len(c.recent))]...)
	return s
}

// filter returns the plain correlation of m with the one filter, at every place where it fits.
func (c *correlator) filter(m *Image) *Image {
	size, gain := c.positions(m.size()), kernel.Total(c.filters.data)
	dst, job := NewImage(size.X, size.Y), c.plan(m)
	for batch := range job.batches() {
		job.run(batch, false, func(b *block, _ *matrix) {
			kernel.Rescale(b.projections.data, b.projections.data, 1, gain*b.offset)
			b.paste(dst, b.projections.data)
		})
	}
	return dst
}
