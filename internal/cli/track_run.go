package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// trackRun sends a source's frames on one goroutine and reports their results
// on another.
type trackRun struct {
	source       video.Source
	stopReading  context.CancelFunc
	stream       *client.Stream
	adds         []client.Command
	start, limit int             // the first frame's index; how many frames, or 0 for all
	throttle     *video.Throttle // nil unless frames may be made smaller
	rows         *trackRows
	videos       *trackVideos

	frames, dropped, unreadable int
}

// play runs until the source ends, is cancelled or fails. Every frame that was
// sent is reported, unless the stream or the output fails.
func (r *trackRun) play(cmd *cobra.Command, first video.Picture) error {
	// A picture waits here for its result. With its pixels, it takes room.
	waiting := 1024
	if r.videos.isWanted() {
		waiting = 32
	}
	sent := make(chan video.Picture, waiting)
	var sendError error
	go func() {
		defer close(sent)
		defer r.stream.CloseSend()
		sendError = r.send(first, sent)
	}()

	total := r.source.Info().Frames - r.start
	if r.limit > 0 && (total <= 0 || r.limit < total) {
		total = r.limit
	}
	var bar progress
	if !isTerminal(cmd.OutOrStdout()) { // or the rows show the progress
		bar = newProgress(cmd, total, "tracking")
	}
	began := time.Now()
	err := r.receive(sent, bar)
	bar.Finish()
	if err != nil {
		r.stopReading()
	}
	r.stream.Close()
	for range sent { // lets the sender finish
	}
	if err == nil {
		r.summarise(cmd, time.Since(began))
	}
	return cmp.Or(err, sendError)
}

func (r *trackRun) send(picture video.Picture, sent chan<- video.Picture) error {
	var unreadable error
	for count, commands := 0, r.adds; ; commands = nil {
		id := uint64(r.start + count)
		var err error
		if unreadable != nil {
			err = r.stream.Skip(id, unreadable)
		} else {
			frame := client.Frame{ID: id, Encoded: picture.Encoded, Raw: picture.Raw, Time: picture.Time, HasTime: picture.HasTime}
			if r.throttle != nil {
				frame.Encoded = r.throttle.Fit(frame.Encoded)
			}
			err = r.stream.Send(frame, commands...)
		}
		if err != nil {
			return err
		}
		if !r.videos.isWanted() {
			picture.Encoded, picture.Raw.Data = nil, nil
		}
		sent <- picture.Clone()
		if count++; count == r.limit {
			return nil
		}
		picture, unreadable = r.source.Next()
		if errors.Is(unreadable, io.EOF) {
			return nil
		}
		if _, isFrameError := errors.AsType[*video.FrameError](unreadable); unreadable != nil && !isFrameError {
			return unreadable
		}
	}
}

func (r *trackRun) receive(sent <-chan video.Picture, bar progress) error {
	for picture := range sent {
		result, err := r.stream.Recv()
		if err != nil {
			return err
		}
		if result.Err != nil && picture.Path != "" {
			result.Err = fmt.Errorf("%s: %w", picture.Path, result.Err)
		}
		switch {
		case result.Err != nil && r.frames == 0:
			return unusableFirstFrame(r.start, result.Err)
		case len(result.Refused) > 0:
			return errors.Join(result.Refused...)
		case result.Err != nil:
			r.unreadable++
		case result.Dropped:
			r.dropped++
		}
		r.frames++
		if r.throttle != nil {
			r.throttle.Report(result.Dropped)
		}
		if err := r.rows.write(result, picture); err != nil {
			return err
		}
		if err := r.videos.write(result, picture); err != nil {
			return err
		}
		bar.Add(1)
	}
	return nil
}

// summarise always tells of frames without a pose, and on a terminal of the speed.
func (r *trackRun) summarise(cmd *cobra.Command, took time.Duration) {
	if isTerminal(cmd.ErrOrStderr()) {
		cmd.PrintErrf("%d frames in %.1f s, %.0f a second\n", r.frames, took.Seconds(), float64(r.frames)/took.Seconds())
	}
	if r.unreadable > 0 {
		cmd.PrintErrf("%d of %d frames could not be read; their rows give the reason\n", r.unreadable, r.frames)
	}
	if r.dropped > 0 {
		cmd.PrintErrf("%d of %d frames were dropped to keep up; a lower --size or --quality makes frames cheaper\n", r.dropped, r.frames)
	}
}
