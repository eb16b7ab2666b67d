package track

// These constants serve every clip. They were chosen together, on real clips played
// forward, backward, mirrored and from late starts.

// Sampling. A step is the distance between two samples.
const (
	patchOversampling  = 1.5  // least level pixels in a patch's step
	patchBlur          = 0.29 // the paper preset's σ in steps: 1/√12, that of a mean over the step
	guidedBlur         = 0.46 // the default preset's, smoother for its finite differences
	windowOversampling = 0.8  // least level pixels in a window's step
)

// The window and its channels. A knee is where a channel begins to saturate.
const (
	targetCells      = 9.5  // the side of a square target
	windowAspect     = 0.6  // share of a target's log aspect that its extent in cells takes on
	taperPower       = 0.75 // of the cosine window
	gradientNoise    = 2.5  // grey levels
	orientationLimit = 0.58 // of a normalised bin
	brightnessKnee   = 50.0 // grey levels
	chromaKnee       = 12.0 // chroma levels
	nameKnee         = 10.0 // the chroma at which a colour is half hue, half grey
	brightnessWeight = 0.4
	likelihoodWeight = 0.7
	chromaWeight     = 0.6
	nameGrey         = 0.7
	nameWeight       = 0.95
)

// The colour histograms. A reach is in half-sizes of the target.
const (
	targetReach   = 0.97
	surroundReach = 2.8
	colourFloor   = 0.0003 // share of samples below which a colour counts as unseen
	colourRate    = 0.09
	blobSurround  = 0.6  // weight of the surround against the box
	blobReach     = 1.6  // of the colour whose spread is measured
	blobLevel     = 0.5  // the likelihood above which a sample counts for it
	blobFrom      = 0.25 // the colour cue from which that spread is trusted
	blobGain      = 0.16 // share of its growth taken into scale, a frame
	blobAspect    = 0.2  // and into aspect
)

// The correlation filters. See lesson for inertia.
const (
	peakWidth         = 0.11 // σ, as a share of the target's side
	supportReach      = 1.5  // half-sizes at which a filter is half kept
	filterDecay       = 0.01 // a round
	firstInertia      = 30.0
	inertia           = 800.0
	averageInertia    = 50.0
	backgroundInertia = 300.0
	asideCells        = 20.0 // from the target to a background window
	lastingRate       = 0.02 // least share of a window in the average
	lastingFirst      = 4.0  // the marked window's weight there
	lastingStrength   = 0.68 // least strength that adds to it
	lastingAbove      = 0.15 // and least response of the lasting filter
)

// Mixes of cues. A soft share is added as far as the target deforms.
const (
	lastingMix  = 0.12 // to follow
	softLasting = 0.3
	blobWeight  = 0.45
	softBlob    = 1.0
	seekMix     = 0.7 // to identify: the lasting filter's share
	seekBlob    = 0.6
)

// Refinement on the eigenspace.
const (
	focusPower     = 0.85 // of the sine window over a patch
	residualKnee   = 1.6  // in RMS values of a patch
	anchorWeight   = 0.42
	misfitFloor    = 0.005 // the mean square below which a fit is no better
	rigidAt        = 0.08  // the mean square of a target that is half rigid
	rigidEvidence  = 55.0  // half the independent samples that a patch counts as
	softEvidence   = 20.0
	particleSpread = 0.7 // prior deviations, in the first round
	overshoot      = 1.4 // saturation makes Gauss-Newton steps fall short
)

// Motion, in shares a frame.
const (
	momentum      = 0.35 // of the last step, carried on
	scaleMomentum = 0.3
	turnMomentum  = 0.5
	aspectPull    = 0.05 // of the way back to the marked value
	skewPull      = 0.05
	anglePull     = 0.08
)

// Searching. Distances are in cells; thresholds are strengths unless they say score.
const (
	recentreCells = 3.0
	ringCells     = 9.0
	scanCells     = 19.0 // between windows of the whole-frame search
	promising     = 0.7  // share of the strength needed that earns a closer look
	searchBelow   = 0.6  // look beside the expected pose
	jumpAbove     = 0.6  // and go there
	jumpFactor    = 1.3  // if also this much stronger
	patrolBelow   = 0.6  // search one more window of the frame
	doubtBelow    = 0.3  // the score that does the same
	farAbove      = 0.75 // and go there
	farFactor     = 1.4  // if also this much stronger
	trustAbove    = 0.75 // search from this pose if the target is lost
)

// Judging. Thresholds are strengths unless they say score or correlation.
const (
	firstUsual   = 0.6 // share of the marked frame's response expected later
	minUsual     = 0.3 // score
	usualRate    = 0.02
	fitRate      = 0.04
	fitPenalty   = 0.8 // strength lost for each unit of unusual misfit
	learnAbove   = 0.46
	suspectBelow = 0.32
	clearAbove   = 0.5
	goneBelow    = 0.2
	foundAbove   = 0.68
	foundScore   = 0.36
	cutBelow     = 0.29 // a cut's correlation is below this
	cutShare     = 0.47 // and below this share of the usual one
	cutSurvives  = 0.9
	cutCaution   = 0.25 // added to foundAbove after a cut
	returnTrust  = 0.12 // taken from it after another
	latelyTrust  = 0.3  // and more, as far as the target was weak before
	evenOdds     = 0.52 // score + strength/2 at which confidence is ½
	oddsScale    = 0.12 // and the rise that multiplies its odds by e
)

// Budgets, counted in work so that poses never depend on time.
const (
	firstRounds    = 10 // of fitting the marked window
	learnEvery     = 3  // frames between lessons for the recent filter
	lastingEvery   = 6  // and for the lasting one
	polishRounds   = 3  // most Gauss-Newton steps
	patience       = 3  // frames of doubt before a target is lost
	sweepFrames    = 6  // to search the whole frame, budget permitting
	maxScanWindows = 48 // that budget, a frame
	guiseWindows   = 5  // searched besides, at other scales and angles
	hurriedWindows = 12 // least of each kind just after a cut
)
