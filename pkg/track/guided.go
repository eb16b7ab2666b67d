package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// guidedBytes bounds what the default preset keeps beside the core.
const guidedBytes = 600 << 10

// guided is the default preset: correlation filters propose the position, and
// Condensation on the eigenspace refines the whole pose.
type guided struct {
	// Arrays come first in this and other large structs, to start on cache lines.
	sdf     sdf
	colours palette
	outlook outlook
	*core
	judge    judge
	anchor   []float32  // the marked patch
	focus    []float32  // weights that favour a patch's middle
	extent   geom.Point // the target's size in cells
	marked   pose       // as the user last gave it
	trusted  pose       // the last one that was seen well
	velocity pose       // a frame
	age      int        // frames learned since it was marked
	scanned  int        // the last window of the whole-frame search
	guessed  int        // and of its search in other guises
}

func newGuided(c *core) *guided {
	g := &guided{core: c, anchor: make([]float32, c.space.dim), focus: make([]float32, c.space.dim)}
	side := c.space.side
	c.space.blur = guidedBlur
	for i := range g.focus {
		x, y := (float64(i%side)+0.5)/float64(side), (float64(i/side)+0.5)/float64(side)
		g.focus[i] = float32(math.Pow(math.Sin(math.Pi*x)*math.Sin(math.Pi*y), focusPower))
	}
	return g
}

// shape derives what depends on the marked region's proportions. Cells stretch
// with a long target, so that its window keeps room at both ends.
func (g *guided) shape() {
	stretch := math.Exp(windowAspect * min(max(g.marked[poseAspect], -1), 1))
	g.extent = geom.Point{X: targetCells * stretch, Y: targetCells / stretch}
	g.sdf.shape(g.extent)
	g.colours.shape(g.extent)
}

func (g *guided) cellsToFrame(p pose) geom.Affine {
	return p.affine().Mul(geom.Scaling(1/g.extent.X, 1/g.extent.Y))
}

func (g *guided) start(s scene) {
	g.marked, g.trusted, g.velocity, g.age = g.pose, g.pose, pose{}, 0
	g.shape()
	w := &s.window
	w.read(s.frame, g.cellsToFrame(g.pose))
	g.colours.learn(w, 1)
	w.describe(&g.colours, taper)
	g.colours.spread, _ = g.colours.measure(w, g.extent, geom.Point{})
	g.sdf.start(w)
	g.outlook.advance(w)
	_, heights := g.sdf.locate(w, identifying)
	g.judge = newJudge(heights)

	g.watch(s, g.pose)
	copy(g.anchor, g.patch(s))
	g.space.learn(g.anchor)
}

// patch returns the normalised patch at the current pose, which the view must be watching.
func (g *guided) patch(s scene) []float32 {
	return g.normalised(&s.batch, &s.view, []geom.Affine{g.pose.affine()})
}

func (g *guided) update(s scene, elapsed float64) {
	expected := s.allowed.clamp(g.pose.plus(elapsed, g.velocity))
	followed := g.look(s, expected, g.following(), taper)
	evidence := evidence{continuity: g.outlook.advance(&s.window)}
	followed = g.settle(s, followed)
	reshape := g.reshape(s, followed)

	var seen sighting
	if seen, evidence.jumped = g.search(s, expected, followed); seen == followed {
		seen.pose = seen.pose.plus(1, reshape)
	}
	evidence.cues = seen.cues
	found := g.pose
	if g.judge.phase != gone || seen.strength >= min(g.judge.needed(), foundAbove) {
		found, evidence.fit = g.refine(s, g.belief(seen.pose, elapsed))
	}

	wasLost := g.state == Lost
	g.state, g.confidence = g.judge.weigh(evidence)
	if wasLost || g.state == Lost || evidence.jumped {
		g.velocity = pose{}
	} else {
		for i, keep := range (pose{momentum, momentum, scaleMomentum, turnMomentum * g.judge.rigidity()}) {
			g.velocity[i] = (g.velocity[i] + keep*(found[i]-g.pose[i])/elapsed) / 2
		}
	}
	if g.state != Lost {
		g.pose = found
		if seen.pose.centre() != followed.pose.centre() {
			// The next frame is compared with the view from here.
			g.outlook.advance(g.observe(s, s.allowed.clamp(found), taper))
		}
	}
	if g.judge.phase == held {
		g.learn(s, seen)
	}
}

// reshape returns the step in scale and aspect that the spread of the target's
// colours asks for. It serves a target that deforms and whose colours stand out.
func (g *guided) reshape(s scene, seen sighting) pose {
	trust := min((seen.cues[cueColour]-blobFrom)/0.1, 1) * g.judge.softness()
	if !(trust > 0.01) {
		return pose{}
	}
	spread, ok := g.colours.measure(&s.window, g.extent, s.window.toFrame.Inverse().Apply(seen.pose.centre()))
	if !ok {
		return pose{}
	}
	growth := spread.Sub(g.colours.spread).Mul(trust / 2)
	return pose{poseScale: blobGain * (growth.X + growth.Y), poseAspect: blobAspect * (growth.X - growth.Y)}
}

// belief returns the prior round a proposal. Aspect, skew and angle are drawn back
// toward the marked ones, as they would otherwise wander on a target that deforms.
func (g *guided) belief(proposal pose, elapsed float64) prior {
	b := prior{proposal, pose{}.plus(math.Sqrt(elapsed), g.config.Noise.pose())}
	b.sigma[poseX], b.sigma[poseY] = g.config.Noise.X*proposal.side(), g.config.Noise.Y*proposal.side()
	b.mean[poseAspect] += aspectPull * (g.marked[poseAspect] - proposal[poseAspect])
	b.mean[poseSkew] -= skewPull * proposal[poseSkew]
	b.mean[poseAngle] += anglePull * g.judge.softness() * math.Sin(g.marked[poseAngle]-proposal[poseAngle])
	for i, sigma := range b.sigma {
		if i >= poseScale && sigma == 0 {
			b.mean[i] = g.pose[i] // no noise means no change
		}
	}
	return b
}

func (g *guided) learn(s scene, seen sighting) {
	strength, w := g.judge.last, &s.window
	if strength > trustAbove {
		g.trusted = g.pose
	}
	g.space.learn(g.patch(s))
	if g.age++; g.age > lastingEvery && g.age%learnEvery != 0 {
		return
	}
	toFrame := g.cellsToFrame(g.pose)
	w.read(s.frame, toFrame)
	g.colours.learn(w, strength*strength*colourRate)
	w.describe(&g.colours, taper)
	g.sdf.learnRecent(w, strength*strength)
	if g.age%lastingEvery != 0 || strength < lastingStrength || seen.cues[cueLasting] < lastingAbove {
		return
	}
	lessons := float64(g.age / lastingEvery)
	g.sdf.remember(w, max(lastingRate, 1/(lastingFirst+lessons)))
	// Steps of the golden angle go evenly round the target.
	aside := geom.Rotation(2.4 * lessons).Apply(geom.Point{X: asideCells})
	g.sdf.learnLasting(g.observe(s, g.pose.movedTo(toFrame.Apply(aside)), taper))
}

func (g *guided) rescale(s scene, guesses []pose) {
	best := math.Inf(-1)
	for _, guess := range guesses {
		if seen := g.look(s, guess, identifying, taper); seen.strength > best {
			g.pose, best = guess, seen.strength
		}
	}
	g.trusted, g.velocity = g.pose, pose{}
}

func (g *guided) store(a *archive) {
	a.poses(&g.marked, &g.trusted)
	a.floats(g.velocity[:])
	a.count(&g.age, math.MaxInt/2)
	a.count(&g.scanned, math.MaxInt/2)
	a.count(&g.guessed, math.MaxInt/2)
	g.judge.store(a)
	a.numbers(&g.colours.spread.X, &g.colours.spread.Y)
	a.planes(g.anchor, g.outlook[:], g.colours.target[:], g.colours.surround[:], g.colours.likelihood[:],
		g.sdf.recent[:], g.sdf.lasting[:], g.sdf.average[:])
	if a.reading && a.err == nil {
		g.shape()
	}
}
