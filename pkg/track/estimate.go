package track

import "github.com/eigentrack/eigentrack/pkg/geom"

// State says how far a pose can be trusted.
type State int

const (
	// Tracking means that the target is in view and recognised.
	Tracking State = iota
	// Uncertain means that the pose is a best guess: the target is partly hidden or much changed.
	Uncertain
	// Lost means that the target was not found. The pose is the last one.
	Lost
)

// String returns "tracking", "uncertain" or "lost".
func (s State) String() string { return [...]string{"tracking", "uncertain", "lost"}[s] }

// Estimate is where the target is in one frame.
type Estimate struct {
	State State
	// Confidence runs from 0 to 1.
	Confidence float64
	// Affine takes a point of the target's first frame to this frame.
	Affine geom.Affine
	// Corners is the outline of the region, and Corners.Box its upright box.
	Corners geom.Quad
}
