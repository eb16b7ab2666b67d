package server

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/eigentrack/eigentrack/internal/wire"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

func TestLongJobsLeaveLightOnesATurnAndACore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 4
		threads := workers
		s := newScheduler(workers, func(n int) int { threads = n; return 0 })
		width := func(l lane) (given int) {
			if err := s.run(t.Context(), l, func(workers int) error { given = workers; return nil }); err != nil {
				t.Fatal(err)
			}
			return given
		}
		if alone, _, besideLight := width(laneBackground), width(laneLight), width(laneBackground); alone != workers || besideLight != workers-1 {
			t.Errorf("training gets %d cores alone and %d beside light work", alone, besideLight)
		}

		ctx, cancel := context.WithCancel(t.Context())
		var group sync.WaitGroup
		for _, l := range []lane{laneSlow, laneHeavy, laneBackground} {
			for range 10 {
				group.Go(func() { _ = s.run(ctx, l, func(int) error { <-ctx.Done(); return nil }) })
			}
		}
		synctest.Wait()
		width(laneLight) // synctest fails on a deadlock
		if s.running != 3*(workers-1) || threads != s.longCores+1 {
			t.Errorf("%d long jobs have %d cores, among %d threads", s.running, s.longCores, threads)
		}
		cancel()
		if group.Wait(); threads != workers {
			t.Errorf("%d threads are left", threads)
		}
	})
}

func TestAPanicOnAnyWorkerBecomesAnError(t *testing.T) {
	s := newScheduler(3, nil)
	for guilty := range 6 {
		err := s.spread(6, func(i int) error {
			return s.run(t.Context(), laneLight, func(int) error {
				if i == guilty {
					panic("out of range")
				}
				return nil
			})
		})
		if _, ok := errors.AsType[*panicError](err); !ok || wire.Reason(wire.Status(err)) != pb.Reason_REASON_INTERNAL || s.running != 0 {
			t.Errorf("got %v", err)
		}
	}
}
