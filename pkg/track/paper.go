package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// paper is the published tracker: one round of Condensation a frame, with the
// squared distance from the eigenspace as the cost.
//
// That distance is ‖z−μ‖² − ‖Q(z−μ)‖² for z = H^½f. With H^½m = μ and d = f − m it
// is ‖H^½d‖² − ‖(QH^½)d‖², which needs no inverse transform for each particle.
type paper struct {
	*core
	energy   *kernel.PairEnergy
	unfilter []float32 // the inverse of the gain, where it has one
	origin   []float32 // m
	probes   []float32 // QH^½
	stale    bool      // origin and probes are behind the model
}

func newPaper(c *core) *paper {
	e := c.space
	p, power := &paper{core: c, unfilter: make([]float32, e.dim), stale: true}, make([]float32, e.dim)
	dim := float64(e.dim)
	for k, scaled := range e.gain {
		// The floor is a gain of 10⁻⁴, below which μ holds only rounding error.
		gain, floor := float64(scaled)*dim, 1e-4/255
		power[k], p.unfilter[k] = float32(gain*gain/dim), float32(gain/(gain*gain+floor*floor)/dim)
	}
	p.energy = kernel.NewPairEnergy(power, e.side)
	return p
}

func (p *paper) start(s scene) {
	p.swarm.gather(p.pose, p.config.Particles)
	maps := []geom.Affine{p.pose.affine()}
	p.space.focus(&s.view, s.frame, maps, p.pose.side())
	p.learn(p.space.filtered(&s.batch, &s.view, maps))
}

func (p *paper) learn(patch []float32) {
	p.space.learn(patch)
	p.stale = p.stale || len(p.space.pending) == 0
}

func (p *paper) update(s scene, elapsed float64) {
	if e := p.space; p.stale {
		p.origin = e.convolve(&s.batch, append(p.origin[:0], e.model.Mean...), p.unfilter)
		p.probes, p.stale = e.convolve(&s.batch, append(p.probes[:0], e.model.Basis...), e.gain), false
	}
	// A random walk spreads as the square root of time.
	noise := pose{}.plus(math.Sqrt(elapsed), p.config.Noise.pose())
	p.swarm.advance(p.rng, p.config.Temperature, noise, &s.allowed)
	p.space.focus(&s.view, s.frame, p.swarm.maps, p.pose.side())
	s.score(p.workers(), p.swarm.maps, p.swarm.costs, func(b *batch, maps []geom.Affine, costs []float64) {
		p.residuals(b, &s.view, maps, costs)
	})

	best := p.swarm.best()
	patch := p.space.filtered(&s.batch, &s.view, p.swarm.maps[best:best+1])
	_, contrast := kernel.Moments(patch)
	p.pose, p.confidence = p.swarm.poses[best], max(0, 1-p.swarm.costs[best]/(float64(contrast)+1e-9))
	p.learn(patch)
}

func (p *paper) residuals(b *batch, v *view, maps []geom.Affine, costs []float64) {
	patches, rank := p.space.sample(b, v, maps), p.space.model.Rank()
	coordinates := p.space.centre(b, patches, p.origin, p.probes)
	energies := make([]float32, 0, batchSize)
	p.space.transform(b, patches, func(_, spectrum []float32) {
		first, second := p.energy.Of(spectrum)
		energies = append(energies, first, second)
	})
	for i := range costs {
		residual := energies[i]
		for _, c := range coordinates[i*rank:][:rank] {
			residual -= c * c
		}
		// The comparison also drops NaN.
		if costs[i] = 0; residual > 0 {
			costs[i] = min(float64(residual), maxStored)
		}
	}
}

func (p *paper) rescale(_ scene, guesses []pose) {
	p.pose = guesses[0]
	p.swarm.gather(p.pose, p.config.Particles)
}

func (p *paper) store(a *archive) {
	p.swarm.poses, p.swarm.costs = resize(p.swarm.poses, p.config.Particles), resize(p.swarm.costs, p.config.Particles)
	for i := range p.swarm.poses {
		a.floats(p.swarm.poses[i][:])
	}
	a.floats(p.swarm.costs)
}
