package video

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"time"
)

// Defaults for Options.
const (
	DefaultQuality = 60
	DefaultStall   = 5 * time.Second
	DefaultRetry   = 15 * time.Second
	// DefaultRate is the frame rate taken for a source that states none.
	DefaultRate = 30
)

// Options say how to read a source. The zero value suits all of them.
type Options struct {
	// Size, if set, is the size that a camera is asked for, and to which a
	// video or stream is scaled.
	Size image.Point
	// Rate, if set, is the frames a second that a camera is asked for.
	Rate float64
	// Quality, from 1 to 100, has every frame encoded as JPEG.
	Quality int
	// Compress has a live source's frames encoded at DefaultQuality, unless
	// they are JPEG already.
	Compress bool
	// Stall is how long a live source may be silent before it is reopened.
	Stall time.Duration
	// Retry is how long to go on reopening it.
	Retry time.Duration
	// Follow also reopens a stream that its sender closed in good order.
	Follow bool
	// Notify, if set, is told of trouble that does not end the source.
	Notify func(message string)
}

// Source is a sequence of frames.
type Source interface {
	// Next returns the next frame, whose bytes are valid until the next call,
	// or io.EOF after the last. After a *FrameError there may be more frames.
	Next() (Picture, error)
	Info() Info
	// Close frees the source. To interrupt Next, cancel the context given to Open.
	Close()
}

// Info describes a source.
type Info struct {
	Live   bool    // frames come at their own pace: a camera or a stream
	Frames int     // exact for images, an estimate for videos, −1 if unknown
	Rate   float64 // frames a second, 0 if unknown
}

// FrameError reports one unreadable frame.
type FrameError struct{ error }

func (e *FrameError) Unwrap() error { return e.error }

// Open starts to read a folder of images (see List), a video file, a camera
// (camera, camera:N, camera:NAME or a device such as /dev/video0) or the URL of
// a stream. Videos come out upright, each frame exactly once, with their times.
func Open(ctx context.Context, name string, options Options) (Source, error) {
	if options.Quality < 0 || options.Quality > 100 {
		return nil, fmt.Errorf("the JPEG quality is %d; it must be 1 to 100", options.Quality)
	}
	in, err := classify(name)
	if err != nil {
		return nil, err
	}
	if in.kind != stills {
		return openFeed(ctx, in, options)
	}
	if options.Size != (image.Point{}) || options.Quality != 0 {
		return nil, errors.New("size and quality apply to videos, cameras and streams; images are read as they are")
	}
	return &folder{ctx: ctx, paths: in.paths}, nil
}

// folder is a Source of still images.
type folder struct {
	ctx    context.Context
	paths  []string
	next   int
	reader stillReader
}

func (f *folder) Info() Info { return Info{Frames: len(f.paths)} }
func (f *folder) Close()     {}

func (f *folder) Next() (Picture, error) {
	if err := f.ctx.Err(); err != nil {
		return Picture{}, err
	}
	if f.next == len(f.paths) {
		return Picture{}, io.EOF
	}
	path := f.paths[f.next]
	f.next++
	picture, err := f.reader.picture(path)
	if err != nil {
		return Picture{}, &FrameError{err}
	}
	picture.Path = path
	return picture, nil
}
