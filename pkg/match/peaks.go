package match

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// peak is a local maximum of a response map.
type peak struct {
	at       image.Point
	response float32
}

// peaks returns the local maxima of m above floor, highest first, and at most limit.
func peaks(m *Image, floor float32, limit int) []peak {
	const run = 128 // pixels that one vector test can pass over
	var found []peak
	trim := func() {
		slices.SortStableFunc(found, func(a, b peak) int { return cmp.Compare(b.response, a.response) })
		if len(found) > limit {
			found, floor = found[:limit], found[limit].response
		}
	}
	for y := range m.Height {
		row := m.row(y)
		if !kernel.Exceeds(row, floor) {
			continue
		}
		above, below := m.row(max(y-1, 0)), m.row(min(y+1, m.Height-1))
		for start := 0; start < len(row); start += run {
			part := row[start:min(start+run, len(row))]
			if !kernel.Exceeds(part, floor) {
				continue
			}
			for i, v := range part {
				if x := start + i; v > floor && v >= above[x] && v >= below[x] && isPeak(m, x, y) {
					found = append(found, peak{image.Pt(x, y), v})
				}
			}
		}
		if len(found) > 2*limit {
			trim()
		}
	}
	trim()
	return found
}

// isPeak reports whether no neighbour is higher. Of equal neighbours, the first wins.
func isPeak(m *Image, x, y int) bool {
	index := y*m.Width + x
	for j := max(y-1, 0); j <= min(y+1, m.Height-1); j++ {
		for i := max(x-1, 0); i <= min(x+1, m.Width-1); i++ {
			if other := j*m.Width + i; m.Pix[other] > m.Pix[index] || m.Pix[other] == m.Pix[index] && other < index {
				return false
			}
		}
	}
	return true
}

// subpixel returns the offset from a peak to the top of the quadratic through its
// neighbours. Along an axis on which a neighbour is missing or flat, it is 0.
func subpixel(m *Image, p image.Point) geom.Point {
	at := func(dx, dy int) float64 {
		if q := p.Add(image.Pt(dx, dy)); q.In(image.Rectangle{Max: m.size()}) && m.row(q.Y)[q.X] > noResponse {
			return float64(m.row(q.Y)[q.X])
		}
		return math.NaN()
	}
	gx, gy := (at(1, 0)-at(-1, 0))/2, (at(0, 1)-at(0, -1))/2
	xx, yy := 2*at(0, 0)-at(1, 0)-at(-1, 0), 2*at(0, 0)-at(0, 1)-at(0, -1)
	xy := (at(1, -1) + at(-1, 1) - at(1, 1) - at(-1, -1)) / 4
	if det := xx*yy - xy*xy; det > 0 {
		if offset := (geom.Point{X: (gx*yy - gy*xy) / det, Y: (gy*xx - gx*xy) / det}); math.Hypot(offset.X, offset.Y) < 1 {
			return offset
		}
	}
	var offset geom.Point
	if xx > 0 {
		offset.X = gx / xx
	}
	if yy > 0 {
		offset.Y = gy / yy
	}
	return offset
}
