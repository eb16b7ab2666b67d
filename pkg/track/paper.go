package track

import (
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// paper is the published tracker: one round of Condensation a frame, with the
// squared distance from the eigenspace as the cost.
type paper struct{ *core }

func (p paper) start(s scene) {
	p.swarm.gather(p.pose, p.config.Particles)
	maps := []geom.Affine{p.pose.affine()}
	p.space.focus(&s.view, s.frame, maps, p.pose.side())
	p.space.learn(p.space.filtered(&s.batch, &s.view, maps))
}

func (p paper) update(s scene, elapsed float64) {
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
	p.space.learn(patch)
}

// residuals sets each cost to ‖z−μ‖² − ‖Q(z−μ)‖².
func (p paper) residuals(b *batch, v *view, maps []geom.Affine, costs []float64) {
	patches := p.space.filtered(b, v, maps)
	coordinates, rank := p.space.project(b, patches), p.space.model.Rank()
	for i := range maps {
		cost := squaredNorm(patches[i*p.space.dim:][:p.space.dim])
		for _, c := range coordinates[i*rank:][:rank] {
			cost -= float64(c) * float64(c)
		}
		costs[i] = max(0, cost)
	}
}

func (p paper) rescale(_ scene, guesses []pose) {
	p.pose = guesses[0]
	p.swarm.gather(p.pose, p.config.Particles)
}

func (p paper) store(a *archive) {
	p.swarm.poses, p.swarm.costs = resize(p.swarm.poses, p.config.Particles), resize(p.swarm.costs, p.config.Particles)
	for i := range p.swarm.poses {
		a.floats(p.swarm.poses[i][:])
	}
	a.floats(p.swarm.costs)
}
