package track

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/geom"
)

// swarm is Condensation's set of weighted particles.
type swarm struct {
	poses []pose
	costs []float64 // a particle's weight is exp(−cost/temperature)
	maps  []geom.Affine
	drawn []pose
}

// Noise comes from a randomly shifted Kronecker sequence: each particle's step is
// Gaussian, and together they leave fewer gaps than independent draws.
var (
	// strides[d] are 2³²/φ, 2³²/φ², … for d parameters, where φ^(d+1) = φ + 1.
	strides = func() (all [len(pose{}) + 1][]uint32) {
		for d := range all {
			phi := 1.5
			for range 40 {
				phi = math.Pow(1+phi, 1/float64(d+1))
			}
			for k := range d {
				all[d] = append(all[d], uint32(math.Ldexp(math.Pow(phi, float64(-k-1)), 32)))
			}
		}
		return all
	}()
	quantiles = func() (q [4096]float64) {
		for i := range q {
			q[i] = math.Sqrt2 * math.Erfinv(float64(2*i+1)/float64(len(q))-1)
		}
		return q
	}()
)

// gather puts n particles of equal weight on one pose.
func (s *swarm) gather(p pose, n int) {
	s.poses, s.costs = resize(s.poses, n), resize(s.costs, n)
	for i := range s.poses {
		s.poses[i], s.costs[i] = p, 0
	}
}

// advance draws a new generation in proportion to weight, by systematic
// resampling, and moves each particle by Gaussian noise. The caller then sets
// the costs of the new maps.
func (s *swarm) advance(rng *rand.Rand, temperature float64, noise pose, allowed *limits) {
	least, total, cumulative := slices.Min(s.costs), 0.0, s.costs
	for i, cost := range s.costs {
		// Past 40 the weight is lost in rounding.
		if excess := (cost - least) / temperature; excess < 40 {
			total += math.Exp(-excess)
		}
		cumulative[i] = total
	}
	n := len(s.poses)
	s.drawn, s.maps = resize(s.drawn, n), resize(s.maps, n)
	var phase, stride [len(noise)]uint32
	moving := slices.DeleteFunc([]int{0, 1, 2, 3, 4, 5}, func(j int) bool { return noise[j] == 0 })
	for k, j := range moving {
		phase[j], stride[j] = rng.Uint32(), strides[len(moving)][k]
	}
	offset, spacing, parent := rng.Float64(), total/float64(n), 0
	for i := range s.drawn {
		for parent < n-1 && cumulative[parent] <= (float64(i)+offset)*spacing {
			parent++
		}
		p := s.poses[parent]
		for _, j := range moving {
			phase[j] += stride[j]
			p[j] += noise[j] * quantiles[phase[j]>>20]
		}
		s.drawn[i] = allowed.clamp(p)
		s.maps[i] = s.drawn[i].affine()
	}
	s.poses, s.drawn = s.drawn, s.poses
}

// best returns the index of the particle with the least cost.
func (s *swarm) best() int { return max(0, slices.Index(s.costs, slices.Min(s.costs))) }
