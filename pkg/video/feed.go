package video

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"runtime"
	"strings"
	"time"
)

// feed is a Source that reads through ffmpeg, and restarts it if a live input
// fails.
type feed struct {
	ctx     context.Context
	plan    plan
	decoder *decoder
	first   *Picture // read by Open, not yet returned
	err     error    // what ended the feed

	// Times run on across a restart: the last one, when it came, and what is
	// added to those of the present run.
	last    time.Duration
	arrival time.Time
	offset  time.Duration
}

func openFeed(ctx context.Context, in input, options Options) (_ Source, err error) {
	options.Stall, options.Retry = cmp.Or(options.Stall, DefaultStall), cmp.Or(options.Retry, DefaultRetry)
	if in.kind == camera && runtime.GOOS == "windows" {
		if in.address, err = directShowName(ctx, in.address); err != nil {
			return nil, err
		}
	}
	mayBeJPEG := in.kind == camera && runtime.GOOS != "darwin" || in.kind == stream && in.isHTTP()
	f := &feed{ctx: ctx, plan: plan{input: in, options: options, copyJPEG: mayBeJPEG && options.Quality == 0}}
	first, err := f.connect(f.patience(max(options.Stall, options.Retry, DefaultStall)))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", in.label, err)
	}
	f.first, f.offset = &first, -first.Time
	return f, nil
}

// patience returns limit, except for a local file, which may take any time.
func (f *feed) patience(limit time.Duration) time.Duration {
	if strings.HasPrefix(f.plan.address, "file:") {
		return 0
	}
	return limit
}

// connect starts ffmpeg and returns its first frame. Until a frame has come,
// it changes the plan when the input or ffmpeg turns out not to suit it.
func (f *feed) connect(patience time.Duration) (Picture, error) {
	d, err := startDecoder(f.ctx, f.plan)
	if err != nil {
		return Picture{}, err
	}
	picture, err := d.read(patience)
	size, isFirst := f.plan.options.Size, f.decoder == nil
	if err == nil && f.plan.copyJPEG && (picture.Encoded == nil || size != (image.Point{}) && size != d.size) {
		d.stop()
		err = errOtherCodec
	}
	switch {
	case err == nil:
		f.decoder = d
		return picture, nil
	case f.plan.copyJPEG && (errors.Is(err, errOtherCodec) || isFirst && f.plan.kind == camera && !errors.As(err, new(silenceError))):
		f.plan.copyJPEG = false
	case !f.plan.oldFFmpeg && strings.Contains(err.Error(), "fps_mode"):
		f.plan.oldFFmpeg = true
	case strings.Contains(err.Error(), "matches no streams"):
		return Picture{}, errors.New("it has no video")
	case errors.Is(err, io.EOF):
		return Picture{}, d.log.explain(errors.New("it has no frames"))
	default:
		return Picture{}, err
	}
	return f.connect(patience)
}

func (f *feed) Info() Info {
	seconds, rate := f.decoder.log.timing()
	info := Info{Live: f.plan.isLive(), Frames: -1, Rate: rate}
	if seconds*rate >= 1 && !info.Live {
		info.Frames = int(math.Round(seconds * rate))
	}
	return info
}

func (f *feed) Close() { f.decoder.stop() }

func (f *feed) Next() (picture Picture, err error) {
	switch {
	case f.err != nil:
		return Picture{}, f.err
	case f.first != nil:
		picture, f.first = *f.first, nil
	default:
		limit := f.plan.options.Stall
		if !f.plan.isLive() {
			limit += f.plan.options.Retry
		}
		if picture, err = f.decoder.read(f.patience(limit)); err != nil {
			if picture, f.err = f.recover(err); f.err != nil {
				return Picture{}, f.err
			}
		}
	}
	if picture.HasTime {
		picture.Time += f.offset
		// ffmpeg nudges a missing or repeated time forward by a tick, which a
		// tracker would take for the frame interval.
		if (picture.Time - f.last).Abs() < 20*time.Microsecond {
			picture.Time = f.last
		}
		f.last = picture.Time
	}
	f.arrival = time.Now()
	return picture, nil
}

// recover decides what the end of a run means, and if the input is live tries
// to get its next frame from a new one.
func (f *feed) recover(cause error) (Picture, error) {
	isEnd := errors.Is(cause, io.EOF)
	switch {
	case f.ctx.Err() != nil:
		return Picture{}, f.ctx.Err()
	case !f.plan.isLive() && !isEnd:
		return Picture{}, fmt.Errorf("%s breaks off after %.2f s: %w", f.plan.label, f.last.Seconds(), cause)
	case !f.plan.isLive():
		if text := f.decoder.log.complaints(); text != "" {
			f.notify("%s is damaged, so frames may be missing or wrong; ffmpeg: %s", f.plan.label, text)
		}
		return Picture{}, io.EOF
	case isEnd && f.plan.kind == stream && !f.plan.options.Follow:
		f.notify("%s was closed by its sender", f.plan.label)
		return Picture{}, io.EOF
	case isEnd:
		cause = f.decoder.log.explain(errors.New("it ended"))
	}
	options := f.plan.options
	f.notify("%s stopped (%v); retrying for %v", f.plan.label, cause, options.Retry)
	deadline, failure := time.Now().Add(options.Retry), cause
	for pause := 100 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, time.Second) {
		select {
		case <-f.ctx.Done():
			return Picture{}, f.ctx.Err()
		case <-time.After(pause):
		}
		var picture Picture
		if picture, failure = f.connect(max(time.Until(deadline), options.Stall)); failure == nil {
			f.notify("%s is back", f.plan.label)
			f.offset = f.last + time.Since(f.arrival) - picture.Time
			return picture, nil
		}
	}
	return Picture{}, fmt.Errorf("%s stopped (%w) and did not come back within %v: %w", f.plan.label, cause, options.Retry, failure)
}

func (f *feed) notify(format string, args ...any) {
	if f.plan.options.Notify != nil {
		f.plan.options.Notify(fmt.Sprintf(format, args...))
	}
}
