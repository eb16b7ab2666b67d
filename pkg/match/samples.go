package match

import (
	"context"
	"image"
	"math/rand/v2"
)

// samples are the normalised training patches, in the order they were given.
type samples struct {
	window  image.Point
	patches matrix
	class   []int
	// picture numbers the source of each patch, so that patches of one picture
	// are held out together.
	picture []int
	classes int
}

func (s *samples) add(patch []float32, class, picture int) {
	s.patches.add(patch)
	s.class, s.picture = append(s.class, class), append(s.picture, picture)
}

// where returns the samples for which keep is true.
func (s samples) where(keep func(i int) bool) samples {
	kept := samples{window: s.window, classes: s.classes}
	for i, class := range s.class {
		if keep(i) {
			kept.add(s.patches.row(i), class, s.picture[i])
		}
	}
	return kept
}

// members returns the indices of each class's samples.
func (s samples) members() [][]int {
	members := make([][]int, s.classes)
	for i, class := range s.class {
		members[class] = append(members[class], i)
	}
	return members
}

// folds assigns each sample to one of n folds for cross-validation, or to −1 if
// it is from its class's only picture. Neighbouring pictures tend to be alike,
// so each fold takes a run of them.
func (s samples) folds(n int) []int {
	folds := make([]int, len(s.class))
	for _, members := range s.members() {
		rank := map[int]int{}
		for _, i := range members {
			if _, seen := rank[s.picture[i]]; !seen {
				rank[s.picture[i]] = len(rank)
			}
		}
		for _, i := range members {
			folds[i] = rank[s.picture[i]] * n / len(rank)
			if len(rank) == 1 {
				folds[i] = -1
			}
		}
	}
	return folds
}

// crossValidate calls try with each fold's training samples, which cover every
// class, and a test for the indices held out.
func (s samples) crossValidate(n int, try func(rest samples, heldOut func(i int) bool) error) error {
	folds := s.folds(n)
	for fold := range n {
		rest := s.where(func(i int) bool { return folds[i] != fold })
		if len(rest.class) == len(s.class) {
			continue
		}
		if err := try(rest, func(i int) bool { return folds[i] == fold }); err != nil {
			return err
		}
	}
	return nil
}

// fitter builds a method's filters and head from patches alone.
type fitter func(ctx context.Context, s samples, o Options) (matrix, head, error)

func (o Options) random() *rand.Rand { return rand.New(rand.NewPCG(o.Seed, 0x6d61746368)) }
