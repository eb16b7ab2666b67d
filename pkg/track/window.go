package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// A window's channels are orientations, tones and colour names, in that order.
// They go in pairs, as complex planes.
const (
	directions          = 6
	orientationChannels = 3 * directions
	planes              = (orientationChannels + toneChannels + nameChannels) / 2
	// Tones are sampled at twice the cells' resolution.
	toneSide    = 2 * windowSide
	toneSamples = toneSide * toneSide
)

const (
	toneBrightness = iota
	toneLikelihood // that a colour is the target's
	toneBlue
	toneRed
	toneChannels
)

type spectra [planes * 2 * cells]float32

// window computes the features of the area round a pose.
type window struct {
	spectra      spectra
	channels     spectra
	pixels       [(kernel.CellPixels*windowSide + 2) * kernel.CellPixels * windowSide]float32
	samples      [toneChannels][toneSamples]float32
	bins         [toneSamples]float32 // each sample's place in a colour histogram
	tones        [toneChannels][cells]float32
	planes       [4]plane // scratch
	view         view
	toFrame      geom.Affine
	orientations *kernel.Orientations
}

// read samples the frame; toFrame takes offsets from the target, in cells, to it.
func (w *window) read(f *frame.Frame, toFrame geom.Affine) {
	const pixel, half = 1.0 / kernel.CellPixels, windowSide / 2
	v := &w.view
	w.toFrame = toFrame
	v.aim(toFrame.Mul(geom.Scaling(windowSide+1, windowSide+1)).Quad(), pixel*math.Sqrt(toFrame.Det())/windowOversampling)
	reach := v.reach(f)
	v.load(f.Luma(v.level, reach), 0)
	for phase := range kernel.CellPixels {
		grid := geom.Affine{A: 1, TX: (float64(phase)+0.5)*pixel - half, D: pixel, TY: -pixel/2 - half}
		v.sample(w.pixels[phase*windowSide:], kernel.CellPixels*windowSide, windowSide, kernel.CellPixels*windowSide+2, toFrame.Mul(grid))
	}

	grid := toFrame.Mul(geom.Affine{A: 0.5, TX: -0.25 - half, D: 0.5, TY: -0.25 - half})
	y, cb, cr := w.samples[toneBrightness][:], w.samples[toneBlue][:], w.samples[toneRed][:]
	v.sample(y, toneSide, toneSide, toneSide, grid)
	if f.Colour() {
		blue, red := f.Chroma(v.level, reach)
		w.readChroma(cb, blue, grid)
		w.readChroma(cr, red, grid)
	} else {
		clear(cb)
		clear(cr)
	}
	kernel.ColourBins(w.bins[:], y, cb, cr, toneSamples)
}

func (w *window) readChroma(dst []float32, plane frame.Plane, grid geom.Affine) {
	w.view.load(plane, 0)
	w.view.sample(dst, toneSide, toneSide, toneSide, grid)
	kernel.Blend(dst, 1, dst, 0, dst, -128, toneSamples)
}

// describe turns what was read into channels, fades them, and sets their spectra.
func (w *window) describe(colours *palette, fade []float32) {
	if w.orientations == nil {
		w.orientations = kernel.NewOrientations(directions, gradientNoise, orientationLimit)
	}
	w.orientations.Compute(w.channels[:], w.pixels[:], windowSide)
	channel := func(i int) []float32 { return w.channels[(orientationChannels+i)*cells:][:cells] }

	kernel.Lookup(w.samples[toneLikelihood][:], colours.likelihood[:], w.bins[:], toneSamples)
	for i, tone := range [toneChannels]struct{ knee, weight float64 }{
		{brightnessKnee, brightnessWeight}, {1, likelihoodWeight}, {chromaKnee, chromaWeight}, {chromaKnee, chromaWeight},
	} {
		w.halve(w.tones[i][:], w.samples[i][:])
		lessMean(channel(i), w.tones[i][:])
		kernel.Saturate(channel(i), channel(i), float32(tone.knee), float32(tone.weight), cells)
	}

	bins := w.planes[0][:]
	kernel.ColourBins(bins, w.tones[toneBrightness][:], w.tones[toneBlue][:], w.tones[toneRed][:], cells)
	names := colourNames()
	for i := range names {
		kernel.Lookup(channel(toneChannels+i), names[i][:], bins, cells)
		lessMean(channel(toneChannels+i), channel(toneChannels+i))
	}

	for p := 0; p < len(w.spectra); p += 2 * cells {
		kernel.Multiply(w.channels[p:], w.channels[p:], fade, 2, cells)
		kernel.FFT(w.spectra[p:], w.channels[p:], windowSide)
	}
}

func lessMean(dst, src []float32) {
	mean, _ := kernel.Moments(src)
	kernel.Blend(dst, 1, src, 0, src, -mean, len(src))
}

// halve sets each cell to the mean of its four samples. Rows are paired, and
// columns too once a transposition has made them rows.
func (w *window) halve(dst, samples []float32) {
	a, b := w.planes[0][:], w.planes[1][:]
	kernel.HalveRows(a, samples, windowSide, toneSide)
	kernel.Transpose(b, windowSide, a, toneSide, windowSide, toneSide/4)
	kernel.HalveRows(a, b, windowSide, windowSide)
	kernel.Transpose(dst, windowSide, a, windowSide, windowSide, windowSide/4)
}
