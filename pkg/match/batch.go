package match

import (
	"image"
	"math/rand/v2"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// lesson is the part of the pictures that a network learns from, or is checked on.
type lesson struct {
	pictures []int
	// positives are grouped by class; hard are the false alarms found so far.
	positives [][]site
	hard      []site
}

func (r *training) lesson(includes func(picture int) bool) *lesson {
	part := &lesson{positives: make([][]site, r.samples.classes)}
	for i, p := range r.pictures {
		if includes(i) {
			part.pictures = append(part.pictures, i)
			for _, m := range p.marks {
				part.positives[m.class] = append(part.positives[m.class], site{i, m})
			}
		}
	}
	part.positives = slices.DeleteFunc(part.positives, func(sites []site) bool { return len(sites) == 0 })
	return part
}

// positive returns a random example. Every class is as likely, however few its examples.
func (l *lesson) positive(random *rand.Rand) site {
	sites := l.positives[random.IntN(len(l.positives))]
	return sites[random.IntN(len(sites))]
}

// batcher draws a network's training patches, each distorted afresh.
type batcher struct {
	*training
	coarse bool // whether patches are halved
	// overlays are windows of the user's background. Added faintly to a patch, one
	// stands in for reflections, shadows and things in the way.
	overlays matrix
	buffer   []float32

	patches matrix
	classes []int
}

func (r *training) newBatcher() *batcher {
	return &batcher{training: r, buffer: make([]float32, area(r.window)+16)}
}

// refresh draws new overlays from a lesson's whole images, if it has any.
func (b *batcher) refresh(part *lesson, random *rand.Rand) {
	whole := slices.DeleteFunc(slices.Clone(part.pictures), func(i int) bool { return i >= b.given || b.pictures[i].isPatch })
	b.overlays = matrix{data: b.overlays.data[:0]}
	for i := 0; i < 1024 && len(whole) > 0; i++ {
		b.overlays.add(b.distort(b.anywhere(whole, random), random))
	}
}

// draw fills the batch with positives, false alarms and random background.
func (b *batcher) draw(part *lesson, count int, random *rand.Rand) {
	b.patches, b.classes = matrix{data: b.patches.data[:0]}, b.classes[:0]
	positives := 0.4
	if b.samples.classes > 1 {
		positives = 0.7
	}
	for range count {
		var s site
		switch {
		case random.Float64() < positives:
			s = part.positive(random)
		case random.Float64() < 0.7 && len(part.hard) > 0:
			s = part.hard[random.IntN(len(part.hard))]
		default:
			s = b.anywhere(part.pictures, random)
		}
		patch := b.cut(s, random)
		if b.coarse {
			patch = halve(patch, b.window)
		}
		b.patches.add(patch)
		b.classes = append(b.classes, s.class)
	}
}

// anywhere returns a random window of background, or one that misses a patch's centre.
func (b *batcher) anywhere(pictures []int, random *rand.Rand) site {
	for range 10 {
		i := pictures[random.IntN(len(pictures))]
		p := b.pictures[i]
		centre := geom.Point{X: random.Float64() * float64(p.Width), Y: random.Float64() * float64(p.Height)}
		if p.isBackground(centre, b.window) {
			return site{i, mark{placement{centre: centre, step: 1}, background}}
		}
	}
	return b.anywhere([]int{b.given}, random) // clutter has no marks
}

// cut returns a site's window, distorted and overlaid. It is valid until the next call.
func (b *batcher) cut(s site, random *rand.Rand) []float32 {
	patch := b.distort(s, random)
	if b.overlays.rows > 0 {
		kernel.AddScaled(patch, b.overlays.row(random.IntN(b.overlays.rows)), float32(1.3*random.Float64()))
		unit(patch)
	}
	return patch
}

// distort returns a site's window after a small random affine change, normalised.
func (b *batcher) distort(s site, random *rand.Rand) []float32 {
	size, normal := b.window, random.NormFloat64
	shift, growth, stretch := 0.03*side(size), 0.08*normal(), 0.1*normal()
	change := geom.Translation(shift*normal(), shift*normal()).Mul(geom.Rotation(0.1 * normal())).
		Mul(geom.Scaling(1+growth+stretch, 1+growth-stretch))
	if b.Mirror && random.IntN(2) == 0 {
		change.A, change.C = -change.A, -change.C
	}
	half, patch := middle(size), b.buffer[:area(size)]
	b.pictures[s.picture].warp(b.buffer, size, s.pose(image.Point{}).Mul(change).Mul(geom.Translation(-half.X, -half.Y)))
	normalise(patch, nil)
	return patch
}
