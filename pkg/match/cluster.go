package match

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// clusters divides unit-norm patches into at most k groups by k-means, seeded by
// k-means++. No group is empty, so there are fewer if patches repeat.
func clusters(patches matrix, k int, random *rand.Rand) [][]int {
	var groups [][]int
	centres := seeds(patches, k, random)
	for range 15 {
		next := make([][]int, centres.rows)
		for i := range patches.rows {
			c := nearest(centres, patches.row(i))
			next[c] = append(next[c], i)
		}
		next = slices.DeleteFunc(next, func(group []int) bool { return len(group) == 0 })
		if slices.EqualFunc(groups, next, slices.Equal) {
			break
		}
		groups, centres = next, matrix{}
		for _, group := range groups {
			centres.add(patches.pick(group).mean())
		}
	}
	return groups
}

// seeds draws each centre with odds in proportion to its squared distance from the earlier ones.
func seeds(patches matrix, k int, random *rand.Rand) matrix {
	centres := patches.pick([]int{random.IntN(patches.rows)})
	distance := make([]float32, patches.rows)
	kernel.Fill(distance, 4)
	for centres.rows < k {
		next, soonest := -1, math.Inf(1)
		for i := range distance {
			distance[i] = min(distance[i], 2-2*kernel.Inner(patches.row(i), centres.row(centres.rows-1)))
			if wait := random.ExpFloat64() / float64(distance[i]); distance[i] > 1e-5 && wait < soonest {
				next, soonest = i, wait
			}
		}
		if next < 0 {
			break
		}
		centres.add(patches.row(next))
	}
	return centres
}

// nearest returns the row of candidates that is nearest to v.
func nearest(candidates matrix, v []float32) int {
	best, least := 0, float32(math.Inf(1))
	for i := range candidates.rows {
		row := candidates.row(i)
		if distance := kernel.Inner(row, row) - 2*kernel.Inner(row, v); distance < least {
			best, least = i, distance
		}
	}
	return best
}

// medoids returns the patch nearest the centre of each of at most k clusters.
func medoids(patches matrix, k int, random *rand.Rand) []int {
	var chosen []int
	for _, group := range clusters(patches, k, random) {
		members := patches.pick(group)
		chosen = append(chosen, group[nearest(members, members.mean())])
	}
	return chosen
}
