package track

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// probe is the step of the finite differences, as a share of the target's side.
const probe = 0.02

// prior is a Gaussian belief about the pose.
type prior struct{ mean, sigma pose }

func (p *prior) cost(q pose) (cost float64) {
	for i, sigma := range p.sigma {
		if sigma > 0 {
			d := (q[i] - p.mean[i]) / sigma
			cost += d * d / 2
		}
	}
	return cost
}

// refine returns the likeliest pose near a proposal and its mean residual. Annealed
// Condensation chooses the basin, and Gauss-Newton steps go to its bottom. The
// scene's view is left watching that pose.
func (g *guided) refine(s scene, belief prior) (best pose, fit float64) {
	best, length, swarm := s.allowed.clamp(belief.mean), 2*g.space.dim, &g.swarm
	g.watch(s, best)
	swarm.gather(best, g.config.Particles)
	for _, spread := range []float64{particleSpread, 0.6 * particleSpread} {
		swarm.advance(g.rng, g.config.Temperature, pose{}.plus(spread, belief.sigma), &s.near)
		swarm.poses[0], swarm.maps[0] = best, best.affine()
		s.score(g.workers(), swarm.maps, swarm.costs, func(b *batch, maps []geom.Affine, costs []float64) {
			b.misfits = resize(b.misfits, batchSize*length)
			g.misfit(b.misfits, b, &s.view, maps)
			for i := range maps {
				costs[i], _ = g.surprise(squaredNorm(b.misfits[i*length:][:length]))
			}
		})
		for i, p := range swarm.poses {
			swarm.costs[i] += belief.cost(p)
		}
		best = swarm.poses[swarm.best()]
	}
	return g.polish(s, best, belief)
}

// watch loads the view round a pose, and sets the limits that keep patches inside it.
func (g *guided) watch(s scene, p pose) {
	side := p.side()
	reach := pose{0.15 * side, 0.15 * side, 0.08, 0.15, 0.04, 0.05}
	s.near = limits{s.allowed.clamp(p.plus(-1, reach)), s.allowed.clamp(p.plus(1, reach))}
	// A corner moves by no more than the sum of what each parameter can move it. Its
	// distance from the centre is at most radius, whatever the skew.
	radius := side * (math.Exp(p[poseAspect]) + math.Exp(-p[poseAspect])*(1+math.Abs(p[poseSkew]))) / 2
	growth := math.Exp(reach[poseScale] + reach[poseAspect] + probe)
	margin := reach[poseX] + probe*side + radius*(growth-1+growth*(reach[poseAngle]+reach[poseSkew]+probe))
	low, high := p.affine().Quad().Bounds()
	area := geom.Box(low.X-margin, low.Y-margin, high.X-low.X+2*margin, high.Y-low.Y+2*margin)
	g.space.focus(&s.view, s.frame, []geom.Affine{area.Affine()}, side)
}

// jacobian sets row i to the misfit's change for one prior deviation of parameter
// i, by central differences. A parameter with no deviation thus stays put.
func (g *guided) jacobian(dst []float32, s scene, p, sigma pose) {
	length, b := 2*g.space.dim, &s.batch
	b.misfits = resize(b.misfits, batchSize*length)
	step := pose{probe * p.side() / 2, probe * p.side() / 2, probe, probe, probe, probe}
	for first := 0; first < len(p); first += batchSize / 2 {
		var maps [batchSize]geom.Affine
		for j := range maps {
			q, i := p, first+j/2
			q[i] += float64(1-j%2*2) * step[i]
			maps[j] = q.affine()
		}
		g.misfit(b.misfits, b, &s.view, maps[:])
		for j := range batchSize / 2 {
			k := float32(sigma[first+j] / (2 * step[first+j]))
			kernel.Blend(dst[(first+j)*length:], k, b.misfits[2*j*length:], -k, b.misfits[(2*j+1)*length:], 0, length)
		}
	}
}

// polish takes Gauss-Newton steps on the particles' cost, for as long as they lower it.
func (g *guided) polish(s scene, p pose, belief prior) (best pose, fit float64) {
	const n = len(p)
	dim, length := g.space.dim, 2*g.space.dim
	s.linearised = resize(s.linearised, (n+1)*length)
	jacobian, misfit := s.linearised[:n*length], s.linearised[n*length:]
	g.jacobian(jacobian, s, p, belief.sigma)
	var gram [n * n]float32
	kernel.Dots(gram[:], jacobian, jacobian, length)

	curvature, step, factor := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil), new(mat.Cholesky)
	best, fit, least := p, 1, math.Inf(1)
	for round := 0; ; round++ {
		g.misfit(misfit, &s.batch, &s.view, []geom.Affine{p.affine()})
		cost, slope := g.surprise(squaredNorm(misfit))
		if cost += belief.cost(p); !(cost < least) {
			return best, fit
		}
		if best, fit, least = p, squaredNorm(misfit[:dim])/float64(dim), cost; round == polishRounds {
			return best, fit
		}
		var gradient [n]float32
		kernel.Dots(gradient[:], misfit, jacobian, length)
		for i := range n {
			for j := range i {
				curvature.SetSym(i, j, 2*slope*float64(gram[i*n+j]))
			}
			curvature.SetSym(i, i, 1+2*slope*float64(gram[i*n+i]))
			step.SetVec(i, (belief.mean[i]-p[i])/max(belief.sigma[i], 1e-9)-2*slope*float64(gradient[i]))
		}
		if !factor.Factorize(curvature) || factor.SolveVecTo(step, step) != nil {
			return best, fit
		}
		for i := range p {
			p[i] += overshoot * belief.sigma[i] * step.AtVec(i)
		}
		p = s.near.clamp(p)
	}
}
