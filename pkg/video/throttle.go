package video

import (
	"fmt"
	"math"
	"sync"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

const (
	throttleWindow = 10    // results between decisions
	headroom       = 0.8   // share of the measured capacity to use
	regrowth       = 1.003 // of the budget, for each window without a drop
	coarsest       = 6.0   // greatest factor on the quantiser
)

// Throttle fits a live source's JPEG frames to a link. They pass untouched
// until frames are dropped; then their quality falls until they get through,
// and creeps back up. The zero value is ready, and safe for concurrent use.
type Throttle struct {
	// Notify, if set, is told when quality is first lowered.
	Notify func(message string)

	mu       sync.Mutex
	budget   float64 // bytes a frame; 0 for no limit
	coarsen  float64 // logarithm of the factor on the quantiser
	size     float64 // running mean of the bytes sent a frame
	results  int     // in this window
	drops    int     // in this window
	earlier  int     // drops in the window before
	settling int     // results still to come from before the last cut
}

// Fit returns the file to send in place of the given one.
func (t *Throttle) Fit(file []byte) []byte {
	t.mu.Lock()
	factor := math.Exp(t.coarsen)
	t.mu.Unlock()
	if factor > 1 {
		file = frame.CoarsenJPEG(file, factor)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	size := float64(len(file))
	if t.size == 0 {
		t.size = size
	}
	t.size += (size - t.size) / 4
	if t.budget > 0 && size > 0 {
		// Size falls about as the factor's square root, so this halves the error.
		t.coarsen = min(max(t.coarsen+math.Log(size/t.budget), 0), math.Log(coarsest))
	}
	return file
}

// Report tells what became of a frame, in the order sent.
func (t *Throttle) Report(dropped bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.settling > 0 {
		t.settling--
		return
	}
	if dropped {
		if t.drops++; t.drops == 1 {
			t.results = 0 // the share that gets through is measured from here
		}
	}
	if t.results++; t.results < throttleWindow {
		return
	}
	switch {
	case t.drops+t.earlier >= 2: // one alone is a hiccup
		if t.budget == 0 && t.Notify != nil {
			t.Notify(fmt.Sprintf("frames of %.0f KB are being dropped; lowering their JPEG quality to fit", t.size/1000))
		}
		// Drops may come from a stall that smaller frames would not cure, so one cut is bounded.
		t.budget = headroom * t.size * max(1-float64(t.drops)/throttleWindow, 0.6)
		t.drops, t.settling = 0, 2*throttleWindow
	case t.drops == 0:
		t.budget *= regrowth
	}
	t.results, t.drops, t.earlier = 0, 0, t.drops
}
