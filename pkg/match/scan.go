package match

import (
	"image"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// scan is one pass of a correlator over a picture.
type scan struct {
	*correlator
	*spectra
	src source
	// all holds the top-left corner of every window, and parts divide it among the tiles.
	all   image.Rectangle
	parts []image.Rectangle
}

// apron is how far past its own part a tile's results reach, so that peaks can be
// found tile by tile and a search need not hold a map of the whole scene.
const apron = 2

func (c *correlator) plan(src source) scan {
	tile := c.chooseTile(src.size())
	s := scan{correlator: c, spectra: c.spectraFor(tile), src: src, all: image.Rectangle{Max: c.positions(src.size())}}
	width, height := advance(tile.Width, c.window.X, s.all.Max.X), advance(tile.Height, c.window.Y, s.all.Max.Y)
	for y := 0; y < s.all.Max.Y; y += height {
		for x := 0; x < s.all.Max.X; x += width {
			s.parts = append(s.parts, image.Rect(x, y, x+width, y+height).Intersect(s.all))
		}
	}
	return s
}

// advance returns how many of the positions along one axis each tile takes.
func advance(tile, window, positions int) int {
	if tile-window+1 >= positions {
		return positions
	}
	return tile - window + 1 - 2*apron
}

func (s scan) tilesPerBatch() int {
	if s.pairsTiles() {
		return 2
	}
	return 1
}

// batches returns the number of forward transforms.
func (s scan) batches() int { return (len(s.parts) + s.tilesPerBatch() - 1) / s.tilesPerBatch() }

// block is one tile's result. Its planes have a row of width floats for each row of area.
type block struct {
	index int
	// area is the tile's own part and its apron.
	own, area image.Rectangle
	width     int
	// offset was taken from every pixel, so that rounding error in the FFT
	// follows the tile's contrast and not its brightness.
	offset float32
	// weights is 1/‖window − its mean‖, or 0 for a flat window.
	weights     matrix
	projections matrix
}

// paste copies one of the block's planes to its place in dst.
func (b *block) paste(dst *Image, plane []float32) {
	for y := b.own.Min.Y; y < b.own.Max.Y; y++ {
		copy(dst.row(y)[b.own.Min.X:b.own.Max.X], plane[(y-b.area.Min.Y)*b.width+b.own.Min.X-b.area.Min.X:])
	}
}

// workspace is the memory that one batch needs.
type workspace struct {
	planes matrix // three complex planes: pixels or results, spectrum, scratch
	blocks [2]block
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// run transforms one batch and hands each of its blocks to visit. If normalised,
// projections are those of each window at zero mean and unit norm. visit may
// reshape and use spare.
func (s scan) run(batch int, normalised bool, visit func(b *block, spare *matrix)) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	n := s.tile.Len()
	w.planes.reshape(3, 2*n)
	pixels, spectrum, scratch := w.planes.row(0), w.planes.row(1), w.planes.row(2)

	first := batch * s.tilesPerBatch()
	blocks := w.blocks[:min(len(s.parts)-first, s.tilesPerBatch())]
	widest := 0
	for i := range blocks {
		b := &blocks[i]
		s.load(pixels[i*n:][:n], b, first+i)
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
		s.tile.Correlate(pixels, scratch, s.planes.row(pair), spectrum, widest)
		for half := range min(2, len(blocks)*s.filters.rows-2*pair) {
			b, filter := &blocks[half%len(blocks)], (2*pair+half)%s.filters.rows
			kernel.WeighRows(b.projections.row(filter), b.weights.data, pixels[half*n:], s.tile.Stride(), b.area.Dy(), b.width)
		}
	}
	for i := range blocks {
		visit(&blocks[i], &w.planes)
	}
}

// load starts a block, and fills plane with the pixels under its windows.
func (s scan) load(plane []float32, b *block, index int) {
	area := s.parts[index].Inset(-apron).Intersect(s.all)
	b.index, b.own, b.area, b.width = index, s.parts[index], area, (area.Dx()+15)&^15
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
	columns := kernel.Spread{Mean: w.planes.row(1)[:n], Squares: w.planes.row(1)[n:]}
	windows := kernel.Spread{Mean: w.planes.row(2)[:n], Squares: w.planes.row(2)[n:]}
	last := (b.area.Dy()-1)*stride + b.area.Dx()
	clear(windows.Squares) // stands for the pixels' own squares until it is needed
	columns.Pool(kernel.Spread{Mean: pixels, Squares: windows.Squares}, 1, s.window.Y, stride, last+s.window.X-1)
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
	s.tile.Correlate(pixels, scratch, s.planes.row(1), spectrum, b.width)
	for y := range b.area.Dy() {
		row, start := b.weights.row(y), y*s.tile.Stride()
		kernel.Rescale(row, pixels[n+start:], 1/shrink, 0)
		kernel.AddSquares(row, pixels[start:], 0, -1/count)
		kernel.InverseRoot(row, row, floor)
	}
}
