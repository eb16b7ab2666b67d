package match

import (
	"cmp"
	"context"
	"image"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	minibatch = 128
	// miningPixels is how much background each round searches for false alarms.
	miningPixels = 600_000
)

// learner trains a network.
type learner struct {
	*network
	random *rand.Rand
	*batcher
}

// fitNetwork trains at half resolution, then at full resolution on the false
// alarms of the network so far. Each stage ends when the loss on held-out pictures
// stops falling; those then join in while the pace slows to nothing.
func (r *training) fitNetwork(ctx context.Context) (*detector, error) {
	l := &learner{batcher: r.newBatcher(), random: r.random()}
	heldOut := make([]bool, len(r.pictures))
	for i, fold := range r.samples.folds(6) {
		heldOut[r.samples.picture[i]] = heldOut[r.samples.picture[i]] || fold == 2
	}
	study, check := l.lesson(func(i int) bool { return !heldOut[i] }), l.lesson(func(i int) bool { return heldOut[i] })
	if len(check.positives) == 0 || len(study.positives) < r.samples.classes {
		study = l.lesson(func(int) bool { return true })
		check = l.lesson(func(int) bool { return true })
	}
	l.start()
	if err := l.untilNoBetter(ctx, "training at half resolution", Range{0.05, 0.15}, 2, 6, study, check); err != nil {
		return nil, err
	}
	l.doubleResolution()
	if err := l.untilNoBetter(ctx, "training on false alarms", Range{0.15, 0.7}, 6, 16, study, check); err != nil {
		return nil, err
	}
	all := l.lesson(func(int) bool { return true })
	all.hard = study.hard
	const rounds = 8
	for round := range rounds {
		r.progress("settling", 0.7+0.2*float64(round)/float64(rounds))
		if err := l.round(ctx, all, 1-(float64(round)+0.5)/float64(rounds)); err != nil {
			return nil, err
		}
	}
	return l.current(), nil
}

func (l *learner) current() *detector { return l.detector(l.filters.value, l.head()) }

// start takes the first filters from the patterns that a least squares SDF would
// be built of, with a little noise so that no two are alike.
func (l *learner) start() {
	gaussian := l.Method == GaussianNetwork
	patterns := l.samples.patches.pick(medoids(l.samples.patches, l.Units, l.random))
	units, count, gain := l.Units, l.Units, 2.0
	if gaussian {
		count, gain = min(units, max(16, l.samples.classes)), 0.5
	}
	var filters, centres matrix
	for i := range units {
		centres.add(halve(patterns.row(i%patterns.rows), l.window))
	}
	for i := range count {
		filter := slices.Clone(centres.row(i))
		for k := range filter {
			filter[k] = float32(gain * (float64(filter[k]) + l.random.NormFloat64()/math.Sqrt(float64(len(filter)))))
		}
		filters.add(filter)
	}
	shifts, weights := newMatrix(units, 1), newMatrix(l.samples.classes, units+1)
	if gaussian {
		shifts = centres.products(filters)
	}
	for i := range weights.data {
		weights.data[i] = float32(0.2 * l.random.NormFloat64())
	}
	l.coarse = true
	l.network = &network{gaussian: gaussian, filters: newParameter(filters), shifts: newParameter(shifts), weights: newParameter(weights)}
}

// halve returns the sums of a patch's 2×2 blocks, at unit norm.
func halve(patch []float32, size image.Point) []float32 {
	width := (size.X + 1) / 2
	half := make([]float32, width*((size.Y+1)/2))
	for y := range size.Y {
		row := half[y/2*width:]
		for x, v := range patch[y*size.X:][:size.X] {
			row[x>>1] += v
		}
	}
	unit(half)
	return half
}

// doubleResolution repeats each tap over its block, halved so that a smooth patch's projection is unchanged.
func (l *learner) doubleResolution() {
	fine, width := newMatrix(l.filters.value.rows, area(l.window)), (l.window.X+1)/2
	for i := range fine.rows {
		for k := range fine.cols {
			fine.row(i)[k] = l.filters.value.row(i)[k/l.window.X/2*width+k%l.window.X/2] / 2
		}
	}
	l.filters, l.coarse = newParameter(fine), false
}

// untilNoBetter runs least to most rounds, and stops once three in a row have
// not lowered the loss on check.
func (l *learner) untilNoBetter(ctx context.Context, stage string, share Range, least, most int, study, check *lesson) error {
	best, bestRound := math.Inf(1), 0
	for round := 0; round < most && (round < least || round <= bestRound+3); round++ {
		l.progress(stage, share.Min+share.span()*float64(round)/float64(most))
		check.hard = nil
		if err := cmp.Or(l.round(ctx, study, 1), l.mine(ctx, check)); err != nil {
			return err
		}
		// The same draws each time, so that losses compare.
		same := l.Options.random()
		l.refresh(check, same)
		l.draw(check, 8*minibatch, same)
		if loss := l.forward(l.patches, l.classes); loss < best {
			best, bestRound = loss, round
		}
	}
	return nil
}

// mine adds the present network's worst false alarms to a lesson.
func (l *learner) mine(ctx context.Context, part *lesson) error {
	if l.coarse {
		return nil
	}
	return l.falseAlarms(ctx, l.current(), part.pictures, miningPixels, l.random, func(s site, _ float32) { part.hard = append(part.hard, s) })
}

// round mines, then trains on fresh distortions.
func (l *learner) round(ctx context.Context, part *lesson, pace float64) error {
	if err := l.mine(ctx, part); err != nil {
		return err
	}
	l.refresh(part, l.random)
	for range max(64, 4*l.samples.classes, l.samples.patches.rows/minibatch) {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.draw(part, minibatch, l.random)
		l.forward(l.patches, l.classes)
		l.backward(l.patches)
		l.step(pace)
	}
	return nil
}
