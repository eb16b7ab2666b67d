package track

import "math"

// phase is a finer State.
type phase int

const (
	held      phase = iota // recognised, and the only phase that learns
	faint                  // weaker than usual
	suspect                // so weak that it is lost unless it recovers soon
	jolted                 // weak just as the whole view changed, which may be a cut
	gone                   // searched for over the whole frame
	probation              // found again, while the search goes on for a better match
)

var phaseStates = [...]State{held: Tracking, faint: Uncertain, suspect: Uncertain, jolted: Uncertain, gone: Lost, probation: Tracking}

// evidence is what one frame says about the target.
type evidence struct {
	cues       cues
	fit        float64 // the eigenspace's mean saturated residual, 0 to 1
	continuity float64 // the view's correlation with the last frame's
	jumped     bool    // the sighting came from the search of the whole frame
}

// judge decides whether the target is still in view.
type judge struct {
	phase           phase
	frames          int  // spent in this phase
	usual           cues // running means, while the target is followed
	usualFit        float64
	usualContinuity float64
	samples         int     // in those means
	lately          float64 // its mean over the last few frames held
	caution         float64 // added to the strength that finding the target takes
	last            float64 // the latest strength, 0 to 1
}

// newJudge takes the cues of the marked frame, which later frames seldom match.
func newJudge(marked cues) judge {
	usual := cues{firstUsual * marked[cueRecent], firstUsual * marked[cueLasting], marked[cueColour]}
	return judge{usual: usual, usualFit: rigidAt, usualContinuity: 0.5, lately: 1}
}

// score weighs a sighting's cues. A blob of the right colour makes up for little
// more than the target's own colour usually gives.
func (j *judge) score(c cues) float64 {
	c[cueColour] = min(c[cueColour], 1.1*j.usual[cueColour])
	return c.dot(identifying)
}

// strength is a sighting's score over the usual one.
func (j *judge) strength(c cues) float64 { return j.score(c) / max(j.usual.dot(identifying), minUsual) }

// rigidity is near 1 for a target that the eigenspace explains, and near 0 for one that deforms.
func (j *judge) rigidity() float64 { return 1 / (1 + j.usualFit*j.usualFit/(rigidAt*rigidAt)) }

// softness is the square of its complement, for aids that a rigid target must not feel.
func (j *judge) softness() float64 { return (1 - j.rigidity()) * (1 - j.rigidity()) }

// needed returns the strength at which a lost target counts as found.
func (j *judge) needed() float64 { return foundAbove + j.caution }

// recognises says whether a sighting is good enough to end a loss. While it is
// wary, the judge wants the target's colours as well as its shape.
func (j *judge) recognises(c cues, strength float64) bool {
	return strength >= j.needed() && j.score(c) >= foundScore+j.caution/2 &&
		(j.caution < cutCaution/2 || c[cueColour] >= 0.75*j.usual[cueColour]-0.03)
}

func (j *judge) next(e evidence, strength float64, cut bool) phase {
	// wait stays in a doubtful phase for a few frames, and then gives up.
	wait := func(doubt phase) phase {
		if j.phase == doubt && j.frames >= patience {
			return gone
		}
		return doubt
	}
	switch {
	case j.phase == gone && !j.recognises(e.cues, strength), strength < goneBelow:
		return gone
	case j.phase == gone, e.jumped && (j.phase != jolted || j.recognises(e.cues, strength)):
		return probation
	case cut && strength < cutSurvives, j.phase == jolted && strength < j.needed():
		return wait(jolted)
	case strength < suspectBelow, j.phase == suspect && strength < clearAbove:
		return wait(suspect)
	case j.phase == probation && j.frames < sweepFrames:
		return probation
	case strength < learnAbove:
		return faint
	}
	return held
}

// weigh takes in a frame's evidence.
func (j *judge) weigh(e evidence) (state State, confidence float64) {
	strength := j.strength(e.cues) * (1 - fitPenalty*max(0, e.fit-j.usualFit))
	if !(strength > 0) {
		strength = 0
	}
	cut := e.continuity < min(cutBelow, cutShare*j.usualContinuity)
	// After a cut, a likeness is probably clutter in another scene. After one more, the
	// target may well be back.
	switch {
	case cut && j.phase == gone && j.frames > patience:
		j.caution = -returnTrust - latelyTrust*(1-j.lately)
	case cut && strength < cutSurvives:
		j.caution = cutCaution
	case j.phase == held:
		j.caution = 0
	case j.caution < 0:
		j.caution *= 0.95
	default:
		j.caution *= 0.99
	}
	next := j.next(e, strength, cut)
	if j.frames++; next != j.phase {
		j.phase, j.frames = next, 1
	}
	j.last = min(strength, 1)
	if next == held {
		j.lately += 0.3 * (j.last - j.lately)
	}
	j.usualContinuity += 0.3 * (e.continuity - j.usualContinuity)
	// The score says how target-like the sighting is, and the strength how like itself.
	confidence = 1 / (1 + math.Exp((evenOdds-j.score(e.cues)-j.last/2)/oddsScale))
	state = phaseStates[next]
	switch {
	case next == gone:
		confidence /= 4 // it speaks of the pose repeated, not of this sighting
	case next == jolted, next == probation && strength < foundAbove-returnTrust:
		state, confidence = Uncertain, confidence/2
	}
	if !(confidence > 0) {
		confidence = 0
	}
	if next == held || next == faint {
		j.samples++
		rate := max(usualRate, 1/float64(j.samples+3))
		for i, cue := range e.cues {
			j.usual[i] += rate * (cue - j.usual[i])
		}
		j.usualFit += max(fitRate, rate) * (e.fit - j.usualFit)
	}
	return state, confidence
}

func (j *judge) store(a *archive) {
	a.count((*int)(&j.phase), len(phaseStates)-1)
	a.count(&j.frames, math.MaxInt/2)
	a.count(&j.samples, math.MaxInt/2)
	a.floats(j.usual[:])
	a.numbers(&j.usualFit, &j.usualContinuity, &j.caution, &j.lately, &j.last)
}
