package cli

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// trial is one configuration on one sequence, to be run once for each seed.
type trial struct {
	tracker  string
	sequence *eval.Sequence
	config   track.Config
}

// runTrials gives every run a stream of its own, so that no run's time is
// shortened by another's pyramid, and runs one for each core. It calls done for
// each trial, in order, as soon as it can.
func (e *evalCommand) runTrials(cmd *cobra.Command, trials []trial, done func(int, eval.Result) error) error {
	connection, closeAll, err := e.connection.connect(cmd)
	if err != nil {
		return err
	}
	defer closeAll()
	frames := 0
	runs := make([]chan eval.Run, len(trials)*e.seeds)
	for k := range runs {
		frames += trials[k/e.seeds].sequence.Len()
		runs[k] = make(chan eval.Run, 1)
	}
	bar := newProgress(cmd, frames, "tracking")
	defer bar.Finish()

	const maxStreams = 16
	streams := min(maxStreams, runtime.GOMAXPROCS(0))
	if e.connection.workers > 0 {
		streams = min(streams, e.connection.workers)
	}
	group, ctx := errgroup.WithContext(cmd.Context())
	var taken atomic.Int64
	for range streams {
		group.Go(func() error {
			for k := int(taken.Add(1)) - 1; k < len(runs); k = int(taken.Add(1)) - 1 {
				t := trials[k/e.seeds]
				t.config.Seed += uint64(k % e.seeds)
				run, err := t.run(ctx, connection, e.connection.streamOptions(cmd), func() { bar.Add(1) })
				if err != nil {
					return fmt.Errorf("%s: %w", t.sequence.Name, err)
				}
				runs[k] <- run
			}
			return nil
		})
	}
	group.Go(func() error {
		for i, t := range trials {
			seeds := make([]eval.Run, e.seeds)
			for k := range seeds {
				select {
				case seeds[k] = <-runs[i*e.seeds+k]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			bar.erase()
			if err := done(i, t.sequence.Result(t.tracker, seeds)); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// run streams the sequence once. An unreadable frame ends it, since a score
// with gaps could not be compared with others.
func (t trial) run(ctx context.Context, connection *client.Client, options client.TrackOptions, tick func()) (eval.Run, error) {
	group, ctx := errgroup.WithContext(ctx)
	stream, err := connection.Track(ctx, options)
	if err != nil {
		return eval.Run{}, err
	}
	defer stream.Close()
	group.Go(func() error {
		commands := []client.Command{client.Add(1, t.sequence.Start, t.config)}
		for i := range t.sequence.Len() {
			picture, err := t.sequence.Picture(i)
			if err != nil {
				return err
			}
			if err := stream.Send(client.Frame{ID: uint64(i), Raw: picture.Raw, Encoded: picture.Encoded}, commands...); err != nil {
				return err
			}
			commands = nil
		}
		return nil
	})
	var run eval.Run
	group.Go(func() error {
		for i := range t.sequence.Len() {
			target, err := receiveOnlyTarget(stream)
			if err != nil && t.sequence.Files != nil {
				return fmt.Errorf("%s: %w", t.sequence.Files[i], err)
			} else if err != nil {
				return err
			}
			run.Add(target.Estimate, target.TrackTime)
			tick()
		}
		return nil
	})
	err = group.Wait()
	return run, err
}

// receiveOnlyTarget returns the next estimate of a stream that has one target.
func receiveOnlyTarget(stream *client.Stream) (client.Target, error) {
	result, err := stream.Recv()
	switch {
	case err != nil:
		return client.Target{}, err
	case result.Err != nil:
		return client.Target{}, result.Err
	case len(result.Refused) > 0:
		return client.Target{}, errors.Join(result.Refused...)
	case len(result.Targets) != 1:
		return client.Target{}, fmt.Errorf("the server answered with %d targets, not 1", len(result.Targets))
	}
	return result.Targets[0], nil
}

// erase clears the bar's line for a row of results. The next step redraws it.
func (p progress) erase() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
