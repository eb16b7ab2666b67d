package match

import (
	"context"
	"image"
	"math/rand/v2"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// site is a window in one of the training pictures.
type site struct {
	picture int
	mark
}

// background is the class of a window that shows no pattern.
const background = -1

// isBackground reports whether a window centred at p would be a wrong answer:
// more than a fifth of its side from every mark.
func (p picture) isBackground(centre geom.Point, window image.Point) bool {
	return !slices.ContainsFunc(p.marks, func(m mark) bool { return m.centre.Distance(centre) < 0.2*side(window)*m.step })
}

// falseAlarms calls visit with the highest peaks of d that lie on background, in
// about budget pixels of the given pictures. Past the budget, it samples them.
func (r *training) falseAlarms(ctx context.Context, d *detector, pictures []int, budget int, random *rand.Rand, visit func(site, float32)) error {
	const pixelsPerPeak = 400
	for _, k := range random.Perm(len(pictures)) {
		p := r.pictures[pictures[k]]
		part := image.Pt(min(p.Width, r.window.X+224), min(p.Height, r.window.Y+224))
		if p.isPatch || part.X < r.window.X || part.Y < r.window.Y {
			continue
		}
		// A large picture gets its share of the budget, in parts.
		for range max(1, min(area(p.size()), budget/len(pictures))/area(part)) {
			corner := image.Pt(random.IntN(p.Width-part.X+1), random.IntN(p.Height-part.Y+1))
			peaks, err := d.peaks(ctx, crop(p, image.Rectangle{corner, corner.Add(part)}), 1, noResponse, 2+area(part)/pixelsPerPeak, nil)
			for _, peak := range peaks {
				if centre := middle(r.window).Add(point(corner.Add(peak.at))); p.isBackground(centre, r.window) {
					visit(site{pictures[k], mark{placement{centre: centre, step: 1}, background}}, peak.response)
				}
			}
			if budget -= area(part); err != nil || budget <= 0 {
				return err
			}
		}
	}
	return nil
}
