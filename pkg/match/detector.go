package match

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// detector is the form that every method takes: preprocess the picture, give
// each window zero mean and unit norm, project it on some filters, and let a
// head turn the projections into a response for each class.
type detector struct {
	// step is the pattern's own pixels per window pixel; over 1 if it was reduced.
	step    float64
	prepare preprocess
	*correlator
	head    head
	classes int
}

// head turns projections into responses. A response grows with the fit.
type head interface {
	// respond fills row c of dst with class c's response to each column of
	// projections, which it may overwrite. work has workRows rows of scratch.
	respond(dst, projections, work matrix)
	link() link
	// fits reports whether the head, as read from a file, suits these counts.
	fits(filters, classes int) bool
}

const workRows = 2

// noResponse is the response of a flat window, and of a class with no filter.
const noResponse = -1e30

// link is the increasing function from a response to a score. Maps hold
// responses, which are cheaper and better fitted by a parabola near a peak.
type link int

const (
	linkCorrelation link = iota // the response, from −1 to 1
	linkDistance                // 1/(1+d), for the response −d²
	linkGaussian                // exp(−d²/2), for the response −d²
	linkLogistic                // 1/(1+e^(−z/4)), for the log odds z; the 4 keeps scores from crowding at 1
)

func (l link) score(response float32) float64 {
	r := float64(response)
	switch {
	case !(response > noResponse):
		return 0
	case l == linkDistance:
		return 1 / (1 + math.Sqrt(max(-r, 0)))
	case l == linkGaussian:
		return math.Exp(min(r, 0) / 2)
	case l == linkLogistic:
		return 1 / (1 + math.Exp(-r/4))
	}
	return min(max(r, -1), 1)
}

// response is the inverse of score, kept above noResponse.
func (l link) response(score float64) float32 {
	r, positive := score, max(score, 0)
	switch l {
	case linkCorrelation:
	case linkDistance:
		distance := 1/positive - 1
		r = -distance * distance
	case linkGaussian:
		r = 2 * math.Log(positive)
	case linkLogistic:
		r = 4 * math.Log(positive/(1-positive))
	}
	return float32(max(r, noResponse/2))
}

// responses returns each class's response (rows) to each normalised patch (columns).
func responses(filters matrix, h head, classes int, patches matrix) matrix {
	dst := newMatrix(classes, patches.rows)
	h.respond(dst, filters.products(patches), newMatrix(workRows, patches.rows))
	return dst
}

// respondTo normalises one window of a preprocessed picture, in place, and
// returns each class's response.
func (d *detector) respondTo(window []float32) []float32 {
	if !normalise(window, d.mask) {
		flat := make([]float32, d.classes)
		kernel.Fill(flat, noResponse)
		return flat
	}
	return responses(d.filters, d.head, d.classes, matrixOf(len(window), window)).data
}

// viewSize is the size of a picture that holds the window with a margin, and
// the context that preprocessing needs.
func (d *detector) viewSize(margin int) image.Point {
	border := 2 * (margin + d.prepare.reach())
	return d.window.Add(image.Pt(border, border))
}
