package match

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/parallel"
)

// fitters holds every method but the networks, which need whole pictures.
var fitters = map[Method]fitter{
	MeanTemplate:            onePerClass(matrix.mean),
	BestTemplate:            fitBestTemplate,
	Eigenvector:             onePerClass(dominantEigenvector),
	Whitened:                onePerClass(matrix.mean),
	Expansion:               fitExpansion,
	SDF:                     sdf{}.fit,
	LeastSquaresSDF:         sdf{leastSquares: true}.fit,
	EnvelopeSDF:             sdf{envelope: true}.fit,
	LeastSquaresEnvelopeSDF: sdf{leastSquares: true, envelope: true}.fit,
	ShapedSDF:               sdf{envelope: true, shaped: true}.fit,
	PCAExternal:             fitPCA,
	PCAInternal:             fitPCA,
	PCAMahalanobis:          fitPCA,
	PCACombined:             fitPCA,
	PCAProbability:          fitPCA,
}

// Progress is told what training is doing, and the share of it that is done.
type Progress func(stage string, fraction float64)

// training is one run of a Trainer.
type training struct {
	Options
	window  image.Point
	prepare preprocess
	// pictures are preprocessed: the given number of the user's, then synthetic clutter.
	pictures []picture
	given    int
	samples  samples
	progress Progress
}

// Train builds a model of the examples so far, on the calling goroutine. It stops
// early if ctx ends. progress may be nil.
func (t *Trainer) Train(ctx context.Context, progress Progress) (*Model, error) {
	if t.examples == 0 {
		return nil, fmt.Errorf("%w: there are none; give patches, or images with labels", ErrTooFew)
	}
	run := &training{Options: t.options.withDefaults(len(t.classes)), window: t.window, progress: progress}
	run.Method = cmp.Or(run.Method, SigmoidNetwork)
	if progress == nil {
		run.progress = func(string, float64) {}
	}
	run.progress("preparing", 0)
	if err := run.preparePictures(ctx, t.pictures); err != nil {
		return nil, err
	}
	if err := run.cutSamples(len(t.classes)); err != nil {
		return nil, err
	}
	d, err := run.fit(ctx)
	if err != nil {
		return nil, err
	}
	d.step = t.step
	threshold, err := run.threshold(ctx, d)
	if err != nil {
		return nil, err
	}
	run.progress("done", 1)
	return &Model{t.info(run.Method, threshold), d}, nil
}

func (t *Trainer) info(method Method, threshold float64) Info {
	info := Info{
		Method: method, Width: t.size.X, Height: t.size.Y, Classes: slices.Clone(t.classes),
		Examples: t.examples, Threshold: threshold, Scales: t.scales,
	}
	// Labels that differ by no more than a careful hand's error are of one size.
	if t.scales.Max < 1.15*t.scales.Min {
		info.Scales = Range{1, 1}
	}
	return info
}

// preparePictures chooses the preprocessing, and applies it to the pictures and to clutter.
func (r *training) preparePictures(ctx context.Context, pictures []picture) error {
	r.pictures, r.given = slices.Clone(pictures), len(pictures)
	if r.Method.isNetwork() || r.Method == Whitened || r.Threshold == 0 {
		r.pictures = append(r.pictures, clutter(r.window, 8, r.random())...)
	}
	apply := func(p preprocess) error {
		return parallel.For(ctx, 1, len(r.pictures), func(i int) { r.pictures[i].Image = p.apply(r.pictures[i].Image) })
	}
	if r.LocalContrast {
		r.prepare.contrast = max(2, int(side(r.window)/6))
		if err := apply(r.prepare); err != nil {
			return err
		}
	}
	var taps *Image
	switch {
	case r.Bank != nil:
		bank, err := r.Bank.Bank(r.window.X, r.window.Y)
		if err != nil {
			return err
		}
		taps = kernelOf(bank.RealGain(), r.window)
	case r.Method == Whitened:
		taps = whitener(r.backgrounds(), 0.3, r.random())
	case r.Method.isNetwork():
		// Only the strongest frequencies are flattened: the rest is for the network
		// to weigh, and stronger whitening finds fewer eyes.
		taps = whitener(r.backgrounds(), 30, r.random())
	default:
		return nil
	}
	r.prepare.taps = newCorrelator(taps.size(), taps.Pix)
	return apply(preprocess{taps: r.prepare.taps})
}

// wholeImages returns the indices of the user's pictures that have background.
func (r *training) wholeImages() []int {
	return slices.DeleteFunc(indices(r.given), func(i int) bool { return r.pictures[i].isPatch })
}

// backgrounds returns the user's whole images or, if there are none, the clutter.
func (r *training) backgrounds() (images []*Image) {
	chosen := r.wholeImages()
	if len(chosen) == 0 {
		chosen = indices(len(r.pictures))[r.given:]
	}
	for _, i := range chosen {
		images = append(images, r.pictures[i].Image)
	}
	return images
}

func (r *training) cutSamples(classes int) error {
	s := samples{window: r.window, classes: classes}
	patch := make([]float32, area(r.window))
	for i, p := range r.pictures {
		for _, m := range p.marks {
			if p.warp(patch, r.window, m.pose(r.window)); !normalise(patch, nil) {
				return fmt.Errorf("%w: picture %d has an example with no detail left after filtering; leave it out", ErrFlat, i+1)
			}
			s.add(patch, m.class, i)
			if r.Mirror {
				for row := range slices.Chunk(patch, r.window.X) {
					slices.Reverse(row)
				}
				s.add(patch, m.class, i)
			}
		}
	}
	r.samples = s
	return nil
}

// filterCount returns how many filters the method will make, at most.
func (r *training) filterCount() int {
	switch {
	case r.Method == BestTemplate:
		return r.samples.patches.rows
	case r.Method.isPCA():
		return min(r.samples.patches.rows, r.samples.classes*r.Clusters*(r.Components+1))
	case r.Method.isNetwork():
		return r.Units
	}
	return r.samples.classes
}

func (r *training) fit(ctx context.Context) (*detector, error) {
	if count, allowed := r.filterCount(), min(maxFilters, maxTaps/area(r.window)); count > allowed {
		return nil, fmt.Errorf("%w: %s needs %d filters here, allowed %d; lower the resolution or the counts, or use the default method",
			ErrLimit, r.Method, count, allowed)
	}
	if r.Method.isNetwork() {
		return r.fitNetwork(ctx)
	}
	r.progress("fitting", 0.2)
	filters, h, err := fitters[r.Method](ctx, r.samples, r.Options)
	if err != nil {
		return nil, err
	}
	return r.detector(filters, h), nil
}

// detector copies the filters without their means, which no normalised window responds to.
func (r *training) detector(filters matrix, h head) *detector {
	c := newCorrelator(r.window, slices.Clone(filters.data))
	for i := range c.filters.rows {
		centre(c.filters.row(i), nil)
	}
	return &detector{step: 1, prepare: r.prepare, correlator: c, head: h, classes: r.samples.classes}
}
