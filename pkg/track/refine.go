package track

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// normalised returns filtered patches with zero mean and unit norm.
func (g *guided) normalised(b *batch, v *view, maps []geom.Affine) []float32 {
	patches, dim := g.space.filtered(b, v, maps), g.space.dim
	for patch := range slices.Chunk(patches, dim) {
		mean, _ := kernel.Moments(patch)
		kernel.Blend(patch, 1, patch, 0, patch, -mean, dim)
		kernel.Multiply(patch, patch, g.focus, 1, dim)
		// The floor, half a grey level a pixel, keeps noise on a flat patch small.
		scale := float32(1 / math.Sqrt(squaredNorm(patch)+float64(dim)/(510*510)))
		kernel.Blend(patch, scale, patch, 0, patch, 0, dim)
	}
	return patches
}

// misfit writes two vectors for each map: the patch's residual from the eigenspace,
// and its difference from the first patch. Each pixel saturates, so that an
// occluder costs no more than its area.
func (g *guided) misfit(dst []float32, b *batch, v *view, maps []geom.Affine) {
	dim := g.space.dim
	patches := g.normalised(b, v, maps)
	knee := float32(residualKnee / float64(g.space.side))
	for i := range maps {
		drift := dst[(2*i+1)*dim:][:dim]
		kernel.Blend(drift, 1, patches[i*dim:], -1, g.anchor, 0, dim)
		kernel.Saturate(drift, drift, knee*float32(anchorKnee), dim)
		kernel.Blend(drift, float32(anchorWeight), drift, 0, drift, 0, dim)
	}
	explained := b.spare[:len(patches)]
	kernel.Combine(explained, g.space.project(b, patches), g.space.model.Basis, dim)
	for i := range maps {
		residual := dst[2*i*dim:][:dim]
		kernel.Blend(residual, 1, patches[i*dim:], -1, explained[i*dim:], 0, dim)
		kernel.Saturate(residual, residual, knee, dim)
	}
}

// surprise is the negative log-likelihood of a misfit whose noise level is unknown:
// it is sharp for a rigid target and mild for one that deforms.
func (g *guided) surprise(squares float64) float64 {
	return evidence * math.Log(squares/float64(g.space.dim)+misfitFloor)
}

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

// refine returns the likeliest pose near a proposal, by annealed Condensation and
// then Gauss-Newton steps. It leaves the scene's view on that pose.
func (g *guided) refine(s scene, belief prior) pose {
	best, length := s.allowed.clamp(belief.mean), 2*g.space.dim
	g.swarm.gather(best, g.config.Particles)
	g.watch(s, best)
	spread, least := particleSpread, math.Inf(1)
	for layer := range int(layers) {
		g.swarm.advance(g.rng, g.config.Temperature, pose{}.plus(spread, belief.sigma), &s.near)
		if layer == 0 {
			g.swarm.poses[0], g.swarm.maps[0] = best, best.affine()
		}
		s.score(g.workers(), g.swarm.maps, g.swarm.costs, func(b *batch, maps []geom.Affine, costs []float64) {
			b.misfits = resize(b.misfits, batchSize*length)
			g.misfit(b.misfits, b, &s.view, maps)
			for i := range maps {
				costs[i] = g.surprise(squaredNorm(b.misfits[i*length:][:length]))
			}
		})
		for i, p := range g.swarm.poses {
			if g.swarm.costs[i] += belief.cost(p); g.swarm.costs[i] < least {
				best, least = p, g.swarm.costs[i]
			}
		}
		spread *= annealing
	}
	return g.polish(s, best, belief)
}

// watch loads the view round a pose, and sets the limits that keep patches inside it.
func (g *guided) watch(s scene, p pose) {
	side := p.side()
	reach := pose{0.25 * side, 0.25 * side, 0.12, 0.25, 0.1, 0.1}
	s.near = limits{s.allowed.clamp(p.plus(-1, reach)), s.allowed.clamp(p.plus(1, reach))}
	// A corner moves by no more than the sum of what each parameter can move it.
	m := p.affine()
	low, high := m.Quad().Bounds()
	radius := low.Distance(high) / 2
	growth := math.Exp(reach[poseScale] + reach[poseAspect] + 2*probe)
	margin := reach[poseX] + probe*side + radius*(2*(growth-1)+growth*(reach[poseAngle]+1.5*reach[poseSkew]+3*probe))
	area := geom.Box(low.X-margin, low.Y-margin, high.X-low.X+2*margin, high.Y-low.Y+2*margin)
	g.space.focus(&s.view, s.frame, []geom.Affine{area.Affine()}, side)
}

// probe is the step of the finite differences, as a share of the target's side.
const probe = 0.02

// polish takes Gauss-Newton steps on the cost that the particles were weighed by.
func (g *guided) polish(s scene, p pose, belief prior) pose {
	const n = len(p)
	length := 2 * g.space.dim
	s.errors = resize(s.errors, (n+1+batchSize)*length)
	jacobian, misfit, probes := s.errors[:n*length], s.errors[n*length:][:length], s.errors[(n+1)*length:]
	step := pose{probe * p.side() / 2, probe * p.side() / 2, probe, probe, probe, probe}
	for i := 0; i < n; i += 2 {
		var maps [batchSize]geom.Affine
		for j := range maps {
			q := p
			q[i+j/2] += float64(1-j%2*2) * step[i+j/2]
			maps[j] = q.affine()
		}
		g.misfit(probes, &s.batch, &s.view, maps[:])
		for j := range 2 {
			// Parameters are counted in prior deviations, so one with none stays put.
			k := float32(belief.sigma[i+j] / (2 * step[i+j]))
			kernel.Blend(jacobian[(i+j)*length:], k, probes[2*j*length:], -k, probes[(2*j+1)*length:], 0, length)
		}
	}
	var gram [n * n]float32
	kernel.Dots(gram[:], jacobian, jacobian, length)

	best, least := p, math.Inf(1)
	for round := 0; ; round++ {
		g.misfit(misfit, &s.batch, &s.view, []geom.Affine{p.affine()})
		squares := squaredNorm(misfit)
		cost := g.surprise(squares) + belief.cost(p)
		if !(cost < least) {
			return best
		}
		if best, least = p, cost; round == int(polishRounds) {
			return best
		}
		var slope [n]float32
		kernel.Dots(slope[:], misfit, jacobian, length)
		weight := 2 * evidence / (squares + misfitFloor*float64(g.space.dim))
		curvature, downhill := mat.NewSymDense(n, nil), mat.NewVecDense(n, nil)
		for i := range n {
			for j := range i {
				curvature.SetSym(i, j, weight*float64(gram[i*n+j]))
			}
			curvature.SetSym(i, i, 1+weight*float64(gram[i*n+i]))
			downhill.SetVec(i, (belief.mean[i]-p[i])/max(belief.sigma[i], 1e-9)-weight*float64(slope[i]))
		}
		var factor mat.Cholesky
		if !factor.Factorize(curvature) || factor.SolveVecTo(downhill, downhill) != nil {
			return best
		}
		for i := range p {
			p[i] += overshoot * belief.sigma[i] * downhill.AtVec(i)
		}
		p = s.near.clamp(p)
	}
}
