package eval

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
)

// Summary describes a sample. Spread is its standard deviation, NaN for a
// single value.
type Summary struct{ Mean, Spread, Median, Min, Max float64 }

// Summarise describes the values that are not NaN. If there are none, every
// figure is NaN.
func Summarise(values []float64) Summary {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	n := len(known)
	if n == 0 {
		nan := math.NaN()
		return Summary{nan, nan, nan, nan, nan}
	}
	slices.Sort(known)
	mean, spread := stat.MeanStdDev(known, nil)
	return Summary{mean, spread, (known[(n-1)/2] + known[n/2]) / 2, known[0], known[n-1]}
}

// Share returns the share of the values, NaN left out, that pass.
func Share(values []float64, pass func(float64) bool) float64 {
	var passed, known float64
	for _, value := range values {
		if !math.IsNaN(value) {
			known++
			if pass(value) {
				passed++
			}
		}
	}
	return passed / known
}

// ROCArea returns the chance that a positive scores above a negative, with
// ties counting a half. It is NaN if either sample is empty.
func ROCArea(positives, negatives []float64) float64 {
	sorted := slices.Sorted(slices.Values(negatives))
	var wins float64
	for _, score := range positives {
		below := sort.SearchFloat64s(sorted, score)
		notAbove := sort.Search(len(sorted), func(i int) bool { return sorted[i] > score })
		wins += float64(below+notAbove) / 2
	}
	return wins / float64(len(positives)) / float64(len(negatives))
}

// Honesty gathers, over any number of runs, how well a tracker's state and
// confidence tell whether it holds the target (overlap above 0.5) or has
// missed it (below 0.1).
type Honesty struct {
	held, missed []float64
	heldButLost  int
}

// Add takes in a run that has states and confidences, and its score.
func (h *Honesty) Add(run Run, score Score) {
	for i := 1; i < len(run.Confidence); i++ {
		switch {
		case score.Overlaps[i] > 0.5:
			h.held = append(h.held, run.Confidence[i])
			if run.Lost[i] {
				h.heldButLost++
			}
		case score.Overlaps[i] < 0.1:
			h.missed = append(h.missed, run.Confidence[i])
		}
	}
}

// FalseLost returns the share of held frames that were called lost.
func (h *Honesty) FalseLost() float64 { return float64(h.heldButLost) / float64(len(h.held)) }

// ROCArea returns how well confidence separates held frames from missed ones.
func (h *Honesty) ROCArea() float64 { return ROCArea(h.held, h.missed) }

// Frames returns the numbers of held and missed frames.
func (h *Honesty) Frames() (held, missed int) { return len(h.held), len(h.missed) }

// Format returns "mean ± spread" to the given decimals, only the mean of a
// single value, and "–" for no value.
func (s Summary) Format(decimals int) string {
	switch {
	case math.IsNaN(s.Mean):
		return "–"
	case math.IsNaN(s.Spread):
		return fmt.Sprintf("%.*f", decimals, s.Mean)
	}
	return fmt.Sprintf("%.*f ± %.*f", decimals, s.Mean, decimals, s.Spread)
}
