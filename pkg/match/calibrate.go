package match

import (
	"context"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// threshold returns the score that best separates examples that were held out of
// training from the highest peaks on background.
func (r *training) threshold(ctx context.Context, d *detector) (float64, error) {
	switch {
	case r.Threshold != 0:
		return r.Threshold, nil
	case r.ResidualFactor > 0 && (r.Method == PCAExternal || r.Method == PCACombined):
		return 0.5, nil // the score at the residual's limit
	}
	r.progress("calibrating", 0.9)
	unseen := r.heldOutResponses
	if r.Method.isNetwork() {
		unseen = r.distortedResponses
	}
	positives, err := unseen(ctx, d)
	if err != nil {
		return 0, err
	}
	var negatives []float32
	err = r.falseAlarms(ctx, d, indices(len(r.pictures)), 1<<22, r.random(), func(_ site, response float32) {
		negatives = append(negatives, response)
	})
	return d.head.link().score(separate(positives, negatives)), err
}

// heldOutResponses returns each example's response under a fit made without its
// picture, or under d if that cannot be made. Examples are moved by a third of a
// pixel each way, as those in a scene lie between pixels.
func (r *training) heldOutResponses(ctx context.Context, d *detector) ([]float32, error) {
	s := r.samples
	moved := newMatrix(s.patches.rows, s.patches.cols)
	for i := range moved.rows {
		(&Image{r.window.X, r.window.Y, s.patches.row(i)}).warp(moved.row(i), r.window, geom.Translation(0.3, 0.3))
		normalise(moved.row(i), nil)
	}
	own := make([]float32, moved.rows)
	record := func(filters matrix, h head, wanted func(int) bool) {
		all := responses(filters, h, s.classes, moved)
		for i, class := range s.class {
			if wanted(i) {
				own[i] = all.row(class)[i]
			}
		}
	}
	record(d.filters, d.head, func(int) bool { return true })
	err := s.crossValidate(3, func(rest samples, heldOut func(int) bool) error {
		if filters, h, err := fitters[r.Method](ctx, rest, r.Options); err == nil {
			record(filters, h, heldOut)
		}
		return ctx.Err()
	})
	return own, err
}

// distortedResponses stands in for heldOutResponses where a second fit would take
// too long. It also adds clutter that the network has not learned to reject.
func (r *training) distortedResponses(ctx context.Context, d *detector) ([]float32, error) {
	random := Options{Seed: ^r.Seed}.random()
	for _, p := range clutter(r.window, 8, random) {
		r.pictures = append(r.pictures, picture{Image: r.prepare.apply(p.Image)})
	}
	all, own := r.lesson(func(int) bool { return true }), make([]float32, max(r.samples.patches.rows, 32))
	source := r.newBatcher()
	source.refresh(all, random)
	for i := range own {
		s := all.positive(random)
		patch := source.cut(s, random)
		own[i] = responses(d.filters, d.head, d.classes, matrixOf(len(patch), patch)).data[s.class]
	}
	return own, ctx.Err()
}

// separate returns the cut with the best F1 score, midway from the lowest positive
// that it accepts to the next negative below.
func separate(positives, negatives []float32) float32 {
	slices.Sort(positives)
	slices.Sort(negatives)
	cut, best := positives[0], 0.0
	for missed, lowest := range positives {
		rejected, _ := slices.BinarySearch(negatives, lowest)
		found := len(positives) - missed
		if f1 := 2 * float64(found) / float64(2*found+missed+len(negatives)-rejected); f1 > best {
			cut, best = lowest, f1
			if rejected > 0 {
				cut = (lowest + negatives[rejected-1]) / 2
			}
		}
	}
	return cut
}
