package eval

import (
	"time"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// Run is one pass of a tracker over a sequence, with an entry for every frame,
// the first included. Only Boxes is required.
type Run struct {
	Boxes []geom.Region
	// Poses carry the first frame to each frame. Without them, points are
	// carried by the boxes' shift and stretch.
	Poses      []geom.Affine
	Lost       []bool
	Confidence []float64
	Times      []time.Duration
}

// Add appends the next frame's estimate, and the time it took.
func (r *Run) Add(estimate track.Estimate, spent time.Duration) {
	r.Boxes = append(r.Boxes, estimate.Corners.Box())
	r.Poses = append(r.Poses, estimate.Affine)
	r.Lost = append(r.Lost, estimate.State == track.Lost)
	r.Confidence = append(r.Confidence, estimate.Confidence)
	r.Times = append(r.Times, spent)
}
