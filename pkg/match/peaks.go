package match

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
	"github.com/eigentrack/eigentrack/pkg/internal/parallel"
)

// peak is a local maximum of a detector's response.
type peak struct {
	// at is the window's top-left pixel, and offset the step from there to the true top.
	at       image.Point
	offset   geom.Point
	response float32
}

// highest returns the limit highest of found, in order.
func highest(found []peak, limit int) []peak {
	slices.SortStableFunc(found, func(a, b peak) int { return cmp.Compare(b.response, a.response) })
	return found[:min(len(found), limit)]
}

// peaks returns the highest local maxima, above floor, of the best class's response
// in a preprocessed picture. One near the edge of a tile may come twice. If whole is
// not nil, it is set to every response, each at its window's top-left corner.
func (d *detector) peaks(ctx context.Context, src source, workers int, floor float32, limit int, whole *Image) ([]peak, error) {
	job := d.plan(src)
	if whole != nil {
		whole.resize(job.all.Max)
	}
	found := make([][]peak, len(job.parts))
	err := parallel.For(ctx, workers, job.batches(), func(batch int) {
		job.run(batch, true, func(b *block, spare *matrix) {
			responses := d.respond(b, spare)
			if whole != nil {
				b.paste(whole, responses.Pix)
			}
			if limit == 0 {
				return
			}
			// Two tiles may round a tie across their border differently, so each looks one pixel over it.
			tops := highest(maxima(responses, b.own.Inset(1-apron).Intersect(b.area).Sub(b.area.Min), floor), limit)
			for i, p := range tops {
				tops[i] = peak{p.at.Add(b.area.Min), subpixel(responses, p.at), p.response}
			}
			found[b.index] = tops
		})
	})
	return highest(slices.Concat(found...), limit), err
}

// respond returns the best class's response to each window of a block, in spare's memory.
func (d *detector) respond(b *block, spare *matrix) *Image {
	n := b.projections.cols
	spare.reshape(d.classes+workRows, n)
	classes := matrixOf(n, spare.data[:d.classes*n])
	d.head.respond(classes, b.projections, matrixOf(n, spare.data[d.classes*n:]))
	best := &Image{b.width, b.area.Dy(), classes.row(0)}
	for c := 1; c < d.classes; c++ {
		kernel.Raise(best.Pix, classes.row(c))
	}
	kernel.MarkZeros(best.Pix, b.weights.data, -2*noResponse)
	for y := range best.Height {
		kernel.Fill(best.row(y)[b.area.Dx():], noResponse)
	}
	return best
}

// maxima returns the local maxima of m that lie in r and are above floor.
func maxima(m *Image, r image.Rectangle, floor float32) (found []peak) {
	if !kernel.Exceeds(m.Pix, floor) {
		return nil
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := m.row(y)
		if !kernel.Exceeds(row, floor) {
			continue
		}
		above, below := m.row(max(y-1, 0)), m.row(min(y+1, m.Height-1))
		for x := r.Min.X; x < r.Max.X; x++ {
			if v := row[x]; v > floor && v >= above[x] && v >= below[x] && isPeak(m, x, y) {
				found = append(found, peak{at: image.Pt(x, y), response: v})
			}
		}
	}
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
