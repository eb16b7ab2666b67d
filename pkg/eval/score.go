package eval

import (
	"math"
	"time"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// The thresholds of the OTB benchmark: overlaps 0, 0.05, … 1, and centre
// errors 0, 1, … 50 px, of which 20 px is the one quoted.
const (
	SuccessSteps    = 21
	PrecisionSteps  = 51
	PrecisionPixels = 20
)

// Score measures a run. A figure is NaN where its labels are missing.
type Score struct {
	// Overlaps, CentreErrors and PointErrors have an entry for every frame.
	// Errors are in pixels, and a frame's point error is an RMS distance.
	Overlaps, CentreErrors, PointErrors []float64
	// Success is the share of labelled frames whose overlap exceeds each
	// threshold, and Precision the share whose centre error is within each.
	Success   [SuccessSteps]float64
	Precision [PrecisionSteps]float64
	// AUC is the mean of Success.
	AUC float64
	// PointError is the mean of PointErrors after the first frame.
	PointError float64
	// Milliseconds is the mean tracking time after the first frame.
	Milliseconds float64
}

// Score measures run, which must have a box for every labelled frame.
func (t Truth) Score(run Run) Score {
	var s Score
	pose := geom.Identity()
	for i, box := range run.Boxes {
		if run.Poses != nil {
			pose = run.Poses[i]
		} else if Labelled(box) {
			pose = box.Affine().Mul(run.Boxes[0].Affine().Inverse())
		}
		overlap, centreError := math.NaN(), math.NaN()
		if i < len(t.Boxes) && Labelled(t.Boxes[i]) {
			overlap, centreError = geom.Overlap(box, t.Boxes[i]), box.Centre().Distance(t.Boxes[i].Centre())
			if !Labelled(box) {
				centreError = math.Inf(1)
			}
		}
		s.Overlaps = append(s.Overlaps, overlap)
		s.CentreErrors = append(s.CentreErrors, centreError)
		s.PointErrors = append(s.PointErrors, t.pointError(i, pose))
	}
	for k := range s.Success {
		s.Success[k] = Share(s.Overlaps, func(overlap float64) bool { return overlap > float64(k)/(SuccessSteps-1) })
	}
	for k := range s.Precision {
		s.Precision[k] = Share(s.CentreErrors, func(pixels float64) bool { return pixels <= float64(k) })
	}
	s.AUC = Summarise(s.Success[:]).Mean
	s.PointError = Summarise(s.PointErrors[min(1, len(s.PointErrors)):]).Mean
	s.Milliseconds = meanMilliseconds(run.Times)
	return s
}

// meanMilliseconds leaves out the first frame, on which a tracker starts up.
func meanMilliseconds(times []time.Duration) float64 {
	times = times[min(1, len(times)):]
	var total time.Duration
	for _, spent := range times {
		total += spent
	}
	return 1000 * total.Seconds() / float64(len(times))
}

// pointError is the RMS distance from frame i's points to the first frame's
// carried by pose, over the points labelled in both.
func (t Truth) pointError(i int, pose geom.Affine) float64 {
	if i >= len(t.Points) {
		return math.NaN()
	}
	var sum, count float64
	for k, point := range t.Points[i] {
		if first := t.Points[0][k]; !math.IsNaN(first.X) && !math.IsNaN(point.X) {
			distance := pose.Apply(first).Distance(point)
			sum += distance * distance
			count++
		}
	}
	return math.Sqrt(sum / count)
}

// CornerError returns the mean distance between matching corners.
func CornerError(a, b geom.Quad) float64 {
	return (a[0].Distance(b[0]) + a[1].Distance(b[1]) + a[2].Distance(b[2]) + a[3].Distance(b[3])) / 4
}
