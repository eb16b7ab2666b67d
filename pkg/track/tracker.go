package track

import (
	"image"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Tracker follows one target. It is not safe for concurrent use, but different
// trackers may work on the same frame at once.
type Tracker struct {
	core
	method method
	clock  clock
	size   image.Point // of the last frame
	first  pose
}

// core is what both presets work on.
type core struct {
	config     Config
	source     rand.PCG
	rng        *rand.Rand
	space      *eigenspace
	swarm      swarm
	pose       pose
	state      State
	confidence float64
}

// method is a preset's way of moving the core from frame to frame.
type method interface {
	// start learns the target at the core's pose, which the user has given.
	start(s scene)
	// update finds the target, the given number of frame intervals on.
	update(s scene, elapsed float64)
	// rescale moves to one of the poses that a change of resolution may have given.
	rescale(s scene, guesses []pose)
	store(a *archive)
}

// scene is a frame, with the scratch for working on it.
type scene struct {
	*workspace
	frame   *frame.Frame
	allowed limits
}

func enter(f *frame.Frame) scene {
	return scene{workspaces.Get().(*workspace), f, limitsIn(f.Size())}
}

func (s scene) leave() { workspaces.Put(s.workspace) }

// New starts tracking a region of the first frame. A setting or region that
// cannot be used gives a *FieldError.
func New(first *frame.Frame, region geom.Region, config Config) (*Tracker, error) {
	t, err := newTracker(config)
	if err != nil {
		return nil, err
	}
	if err := t.Correct(first, region); err != nil {
		return nil, err
	}
	t.first = t.pose
	return t, nil
}

func newTracker(config Config) (*Tracker, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	space, err := newEigenspace(config)
	if err != nil {
		return nil, err
	}
	t := &Tracker{core: core{config: config, space: space}}
	t.source.Seed(config.Seed, 0x9e3779b97f4a7c15)
	t.rng = rand.New(&t.source)
	if config.Preset == PresetPaper {
		t.method = newPaper(&t.core)
	} else {
		t.method = newGuided(&t.core)
	}
	return t, nil
}

// Update finds the target in the next frame, which may differ in size from the
// last. If frames carry times, it allows for those that were dropped.
func (t *Tracker) Update(f *frame.Frame) Estimate {
	s := enter(f)
	defer s.leave()
	if f.Size() != t.size {
		t.method.rescale(s, t.rescaled(s))
		t.size = f.Size()
	}
	t.method.update(s, t.clock.tick(f))
	return t.Estimate()
}

// rescaled returns the pose as it would be if the picture had been stretched to
// its new size, or scaled about its centre to fit the new width or height.
func (t *Tracker) rescaled(s scene) []pose {
	size := s.frame.Size()
	w, h := float64(t.size.X), float64(t.size.Y)
	x, y := float64(size.X)/w, float64(size.Y)/h
	var guesses []pose
	for _, scaling := range []geom.Affine{geom.Scaling(x, y), geom.Scaling(x, x), geom.Scaling(y, y)} {
		m := geom.Translation(x*w/2, y*h/2).Mul(scaling).Mul(geom.Translation(-w/2, -h/2))
		guesses = append(guesses, s.allowed.clamp(poseOf(m.Mul(t.pose.affine()))))
	}
	return slices.Compact(guesses)
}

// Correct tells the tracker where the target is in a frame, in place of Update.
// What was learned is forgotten, or it would draw the pose back to where it was.
// Estimates still map from the first frame, taking its region to this one. After
// an error, which is a *FieldError, the tracker is unchanged.
func (t *Tracker) Correct(f *frame.Frame, region geom.Region) error {
	p, err := regionPose(region, f.Size())
	if err != nil {
		return err
	}
	t.pose, t.state, t.confidence, t.size = p, Tracking, 1, f.Size()
	t.clock.tick(f)
	t.space.forget()
	s := enter(f)
	defer s.leave()
	t.method.start(s)
	return nil
}

// Estimate returns the latest estimate.
func (t *Tracker) Estimate() Estimate {
	now, motion := t.pose.affine(), geom.Identity()
	if t.pose != t.first {
		motion = now.Mul(t.first.affine().Inverse())
	}
	return Estimate{State: t.state, Confidence: t.confidence, Affine: motion, Corners: now.Quad()}
}

// Appearance returns what the tracker has learned: the mean filtered patch and
// the eigenvectors, strongest first, each stretched over the grey levels.
func (t *Tracker) Appearance() (mean *image.Gray, eigenimages []*image.Gray) {
	for vector := range slices.Chunk(t.space.model.Basis, t.space.dim) {
		eigenimages = append(eigenimages, t.space.picture(vector))
	}
	return t.space.picture(t.space.model.Mean), eigenimages
}

// Basis returns a copy of the eigenspace's orthonormal vectors, strongest first.
// Unlike Appearance it keeps their full precision.
func (t *Tracker) Basis() [][]float32 {
	return slices.Collect(slices.Chunk(slices.Clone(t.space.model.Basis), t.space.dim))
}

// Config returns the tracker's settings.
func (t *Tracker) Config() Config { return t.config }

// SetWorkers changes Config.Workers, which never changes a pose.
func (t *Tracker) SetWorkers(n int) { t.config.Workers = max(n, 0) }

func (c *core) workers() int {
	if c.config.Workers == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return c.config.Workers
}
