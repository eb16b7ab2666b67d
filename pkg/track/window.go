package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// The search window is a square of cells, with the target on cell (side/2, side/2).
const (
	windowSide = 32
	cells      = windowSide * windowSide
	directions = 6
	// Channels go in pairs, as complex planes: signed and unsigned orientations,
	// brightness with target colour, and the two colour differences.
	orientationChannels = 3 * directions
	planes              = orientationChannels/2 + 2
	// Colour is sampled at twice the cells' resolution.
	colourSide    = 2 * windowSide
	colourSamples = colourSide * colourSide
)

// spectra holds one complex plane for each pair of channels.
type spectra [planes * 2 * cells]float32

// window computes the features of the area round a pose.
type window struct {
	view         view
	orientations *kernel.Orientations
	pixels       [(kernel.CellPixels*windowSide + 2) * kernel.CellPixels * windowSide]float32
	channels     spectra
	y, cb, cr    [colourSamples]float32
	bins         [colourSamples]float32 // each sample's place in a colour histogram
	likelihood   [colourSamples]float32
	halves       [2][colourSamples / 2]float32
}

// taper fades the window out toward its edges, which the DFT joins.
var taper = cellMap(func(x, y float64) float64 {
	return math.Pow(math.Cos(math.Pi*x/windowSide)*math.Cos(math.Pi*y/windowSide), taperPower)
})

// cellMap returns a function of the offset from the target, on every cell.
func cellMap(f func(x, y float64) float64) []float32 {
	values := make([]float32, cells)
	for i := range values {
		values[i] = float32(f(float64(i%windowSide-windowSide/2), float64(i/windowSide-windowSide/2)))
	}
	return values
}

// read samples the frame; toFrame takes offsets from the target, in cells, to it.
func (w *window) read(f *frame.Frame, toFrame geom.Affine) {
	const pixel, half = 1.0 / kernel.CellPixels, windowSide / 2
	v := &w.view
	v.aim(toFrame.Mul(geom.Scaling(windowSide+1, windowSide+1)).Quad(), pixel*math.Sqrt(toFrame.Det())/windowOversampling)
	reach := v.reach(f)
	v.load(f.Luma(v.level, reach), 0)
	for phase := range kernel.CellPixels {
		grid := geom.Affine{A: 1, TX: (float64(phase)+0.5)*pixel - half, D: pixel, TY: -pixel/2 - half}
		v.sample(w.pixels[phase*windowSide:], kernel.CellPixels*windowSide, windowSide, kernel.CellPixels*windowSide+2, toFrame.Mul(grid))
	}

	grid := toFrame.Mul(geom.Affine{A: 0.5, TX: -0.25 - half, D: 0.5, TY: -0.25 - half})
	v.sample(w.y[:], colourSide, colourSide, colourSide, grid)
	if f.Colour() {
		cb, cr := f.Chroma(v.level, reach)
		w.readChroma(w.cb[:], cb, grid)
		w.readChroma(w.cr[:], cr, grid)
	} else {
		clear(w.cb[:])
		clear(w.cr[:])
	}
	kernel.ColourBins(w.bins[:], w.y[:], w.cb[:], w.cr[:], colourSamples)
}

func (w *window) readChroma(dst []float32, plane frame.Plane, grid geom.Affine) {
	w.view.load(plane, 0)
	w.view.sample(dst, colourSide, colourSide, colourSide, grid)
	kernel.Blend(dst, 1, dst, 0, dst, -128, colourSamples)
}

// describe writes the spectra of the channels of what was read.
func (w *window) describe(dst *spectra, colours *palette) {
	if w.orientations == nil {
		w.orientations = kernel.NewOrientations(directions, gradientNoise, orientationLimit)
	}
	w.orientations.Compute(w.channels[:], w.pixels[:], windowSide)
	kernel.Lookup(w.likelihood[:], colours.likelihood[:], w.bins[:], colourSamples)
	for i, source := range []struct {
		samples      []float32
		knee, weight float64
	}{
		{w.y[:], brightnessKnee, brightnessWeight}, {w.likelihood[:], 1, likelihoodWeight},
		{w.cb[:], chromaKnee, chromaWeight}, {w.cr[:], chromaKnee, chromaWeight},
	} {
		channel := w.channels[(orientationChannels+i)*cells:][:cells]
		w.halve(channel, source.samples)
		mean, _ := kernel.Moments(channel)
		kernel.Blend(channel, 1, channel, 0, channel, -mean, cells)
		kernel.Saturate(channel, channel, float32(source.knee), cells)
		kernel.Blend(channel, float32(source.weight), channel, 0, channel, 0, cells)
	}
	kernel.Multiply(w.channels[:], w.channels[:], taper, 2*planes, cells)
	for p := 0; p < len(dst); p += 2 * cells {
		kernel.FFT(dst[p:], w.channels[p:], windowSide)
	}
}

// halve sets each cell to the mean of its four colour samples. Rows are summed,
// and columns too once a transposition has made them rows.
func (w *window) halve(dst, samples []float32) {
	a, b := w.halves[0][:], w.halves[1][:]
	sumRows := func(src []float32, width int) {
		for row := range windowSide {
			kernel.Blend(a[row*width:], 0.5, src[2*row*width:], 0.5, src[(2*row+1)*width:], 0, width)
		}
	}
	sumRows(samples, colourSide)
	kernel.Transpose(b, windowSide, a, colourSide, windowSide, colourSide/4)
	sumRows(b, windowSide)
	kernel.Transpose(dst, windowSide, a, windowSide, windowSide, windowSide/4)
}
