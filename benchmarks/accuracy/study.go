package main

import (
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// study says how trials are run.
type study struct {
	config           track.Config
	seeds, jobs, cut int
}

// findings holds what was measured, target by target.
type findings struct {
	// variants has results by the name of a variant of the clips.
	variants map[string][]eval.Result
	// fromPaperStart has the Dudek sequence, begun from the paper's region.
	fromPaperStart []eval.Result
	recoveries     []recovery
	spins          []spin
}

// measure runs the named sections on each of the chosen sequences, decoding it
// once. The other scenes of recovery trials come from scenery.
func (s study) measure(chosen, scenery []*eval.Sequence, sections []string) (*findings, error) {
	if s.seeds < 1 || s.jobs < 1 || s.cut < 1 {
		return nil, fmt.Errorf("seeds, jobs and cut must be at least 1; got %d, %d and %d", s.seeds, s.jobs, s.cut)
	}
	found := &findings{variants: map[string][]eval.Result{}}
	for _, sequence := range chosen {
		frames, err := s.decode(sequence, sequence.Len())
		if err != nil {
			return nil, err
		}
		original := clip{sequence.Truth, frames}
		for _, section := range sections {
			switch {
			case section == "recovery":
				err = s.measureRecovery(found, sequence, original, scenery)
			case section == "spin":
				err = s.measureSpin(found, sequence, frames[0])
			case slices.Contains(variantNames, section):
				err = s.measureVariant(found, section, sequence, original)
			default:
				return nil, fmt.Errorf("no part is called %q; choose from %q, recovery and spin", section, variantNames)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", sequence.Name, section, err)
			}
		}
		release(frames)
	}
	return found, nil
}

// parallel returns do(0), … do(n−1).
func parallel[T any](jobs, n int, do func(i int) (T, error)) ([]T, error) {
	results := make([]T, n)
	var group errgroup.Group
	group.SetLimit(jobs)
	for i := range n {
		group.Go(func() (err error) {
			results[i], err = do(i)
			return err
		})
	}
	return results, group.Wait()
}

func (s study) decode(sequence *eval.Sequence, count int) ([]*frame.Frame, error) {
	return parallel(s.jobs, count, func(i int) (*frame.Frame, error) {
		picture, err := sequence.Picture(i)
		if err != nil {
			return nil, err
		}
		return picture.Frame()
	})
}

func release(frames []*frame.Frame) {
	for _, f := range frames {
		f.Release()
	}
}

// follow tracks from start through the frames, and returns each seed's estimates.
func (s study) follow(frames []*frame.Frame, start geom.Region) ([][]track.Estimate, error) {
	return parallel(s.jobs, s.seeds, func(k int) ([]track.Estimate, error) {
		config := s.config
		config.Seed += uint64(k)
		config.Workers = 1
		tracker, err := track.New(frames[0], start, config)
		if err != nil {
			return nil, err
		}
		estimates := []track.Estimate{tracker.Estimate()}
		for _, f := range frames[1:] {
			estimates = append(estimates, tracker.Update(f))
		}
		return estimates, nil
	})
}
