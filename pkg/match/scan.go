package match

import (
	"context"
	"image"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// scan is one pass of a correlator over a picture.
type scan struct {
	*correlator
	*spectra
	src source
	// areas are the top-left corners of the windows that each tile yields.
	areas []image.Rectangle
}

func (c *correlator) plan(src source) scan {
	tile := c.chooseTile(src.size())
	s := scan{correlator: c, spectra: c.spectraFor(tile), src: src}
	all, step := image.Rectangle{Max: c.positions(src.size())}, c.positions(image.Pt(tile.Width, tile.Height))
	for y := 0; y < all.Max.Y; y += step.Y {
		for x := 0; x < all.Max.X; x += step.X {
			s.areas = append(s.areas, image.Rect(x, y, x+step.X, y+step.Y).Intersect(all))
		}
	}
	return s
}

func (s scan) tilesPerBatch() int {
	if s.pairsTiles() {
		return 2
	}
	return 1
}

// batches returns the number of forward transforms.
func (s scan) batches() int { return (len(s.areas) + s.tilesPerBatch() - 1) / s.tilesPerBatch() }

// block is one tile's result. Its planes have a row of width floats for each row of area.
type block struct {
	area  image.Rectangle
	width int
	// offset was taken from every pixel, so that rounding error in the FFT
	// follows the tile's contrast and not its brightness.
	offset float32
	// weights is 1/‖window − its mean‖, or 0 for a flat window.
	weights                    matrix
	projections, classes, work matrix
}

// paste copies one of the block's planes to its place in dst.
func (b *block) paste(dst *Image, plane []float32) {
	for y := range b.area.Dy() {
		copy(dst.row(b.area.Min.Y + y)[b.area.Min.X:b.area.Max.X], plane[y*b.width:])
	}
}

// workspace is the memory that one batch needs.
type workspace struct {
	planes matrix // three complex planes: pixels or results, spectrum, scratch
	zeros  []float32
	blocks [2]block
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// run transforms one batch and hands each of its blocks to visit. If normalised,
// projections are those of each window at zero mean and unit norm.
func (s scan) run(batch int, normalised bool, visit func(*block)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	n := s.tile.Len()
	w.planes.reshape(3, 2*n)
	pixels, spectrum, scratch := w.planes.row(0), w.planes.row(1), w.planes.row(2)

	areas := s.areas[batch*s.tilesPerBatch():]
	blocks := w.blocks[:min(len(areas), s.tilesPerBatch())]
	widest := 0
	for i := range blocks {
		b := &blocks[i]
		s.load(pixels[i*n:][:n], b, areas[i])
		widest = max(widest, b.width)
		if !normalised {
			kernel.Fill(b.weights.data, 1)
		} else if s.mask == nil {
			s.measureWindows(b, pixels[i*n:][:n], w)
		}
	}
	if len(blocks) == 1 {
		clear(pixels[n:])
	}
	if s.mask != nil {
		s.measureMaskedWindows(&blocks[0], w)
	} else {
		s.tile.Forward(spectrum, pixels)
	}

	if s.filters.rows <= 2 {
		scratch = spectrum
	}
	for pair := range (s.filters.rows + 1) / 2 {
		s.tile.Correlate(pixels, scratch, s.spectra.planes.row(pair), spectrum, widest)
		for half := range min(2, len(blocks)*s.filters.rows-2*pair) {
			b, filter := &blocks[half%len(blocks)], (2*pair+half)%s.filters.rows
			kernel.WeighRows(b.projections.row(filter), b.weights.data, pixels[half*n:], s.tile.Stride(), b.area.Dy(), b.width)
		}
	}
	for i := range blocks {
		visit(&blocks[i])
	}
}

// load starts a block, and fills plane with the pixels under its windows.
func (s scan) load(plane []float32, b *block, area image.Rectangle) {
	b.area, b.width = area, (area.Dx()+15)&^15
	b.weights.reshape(area.Dy(), b.width)
	b.projections.reshape(s.filters.rows, area.Dy()*b.width)

	size, stride := area.Size().Add(s.window).Sub(image.Pt(1, 1)), s.tile.Stride()
	s.src.read(plane[:size.X], area.Min.X, area.Min.Y+size.Y/2)
	b.offset = kernel.Total(plane[:size.X]) / float32(size.X)
	kernel.Fill(plane, b.offset)
	for y := range size.Y {
		s.src.read(plane[y*stride:][:size.X], area.Min.X, area.Min.Y+y)
	}
	kernel.Rescale(plane, plane, 1, -b.offset)
}

// measureWindows sets b's weights, by pooling pixels into columns and those into windows.
func (s scan) measureWindows(b *block, pixels []float32, w *workspace) {
	n, stride := len(pixels), s.tile.Stride()
	if len(w.zeros) < n {
		w.zeros = make([]float32, n)
	}
	columns := kernel.Spread{Mean: w.planes.row(1)[:n], Squares: w.planes.row(1)[n:]}
	windows := kernel.Spread{Mean: w.planes.row(2)[:n], Squares: w.planes.row(2)[n:]}
	last := (b.area.Dy()-1)*stride + b.area.Dx()
	columns.Pool(kernel.Spread{Mean: pixels, Squares: w.zeros}, 1, s.window.Y, stride, last+s.window.X-1)
	windows.Pool(columns, s.window.Y, s.window.X, 1, last)
	for y := range b.area.Dy() {
		kernel.InverseRoot(b.weights.row(y), windows.Squares[y*stride:], flatEnergy)
	}
}

// measureMaskedWindows sets b's weights by correlating x + i·x² with the mask,
// and leaves that plane's spectrum in the workspace.
func (s scan) measureMaskedWindows(b *block, w *workspace) {
	const shrink = 1.0 / 128 // brings x² to the size of x, since the two share their rounding error
	n, count := s.tile.Len(), kernel.Total(s.mask)
	pixels, spectrum, scratch := w.planes.row(0), w.planes.row(1), w.planes.row(2)
	kernel.AddSquares(pixels[n:], pixels, 0, shrink)
	// Σx² − (Σx)²/count cancels, so anything within rounding error of flat is flat.
	floor := max(flatEnergy, 2e-5*count*kernel.Total(pixels[n:])/shrink/float32(n))
	s.tile.Forward(spectrum, pixels)
	s.tile.Correlate(pixels, scratch, s.spectra.planes.row(1), spectrum, b.width)
	for y := range b.area.Dy() {
		row, start := b.weights.row(y), y*s.tile.Stride()
		kernel.Rescale(row, pixels[n+start:], 1/shrink, 0)
		kernel.AddSquares(row, pixels[start:], 0, -1/count)
		kernel.InverseRoot(row, row, floor)
	}
}

// responseMaps recycles the largest buffer of a search.
var responseMaps = sync.Pool{New: func() any { return new(Image) }}

// respond calls use with the best class's response to every window of a
// preprocessed picture. Pixel (x, y) of the map is the window whose top-left
// corner is there. The map is valid only during the call.
func (d *detector) respond(ctx context.Context, src source, workers int, use func(responses *Image)) error {
	dst, job := responseMaps.Get().(*Image).resize(d.positions(src.size())), d.plan(src)
	defer responseMaps.Put(dst)
	err := parallel(ctx, workers, job.batches(), func(batch int) {
		job.run(batch, true, func(b *block) {
			b.classes.reshape(d.classes, b.projections.cols)
			b.work.reshape(workRows, b.projections.cols)
			d.head.respond(b.classes, b.projections, b.work)
			best := b.classes.row(0)
			for c := 1; c < d.classes; c++ {
				kernel.Raise(best, b.classes.row(c))
			}
			kernel.MarkZeros(best, b.weights.data, -2*noResponse)
			b.paste(dst, best)
		})
	})
	if err == nil {
		use(dst)
	}
	return err
}
