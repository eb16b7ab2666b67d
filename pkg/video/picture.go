package video

import (
	"time"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

// MaxPixels is the size of the largest image that this package decodes.
const MaxPixels = 1 << 27

// Picture is a frame in a form that a server accepts.
type Picture struct {
	// Encoded is a JPEG or PNG file. If it is nil, Raw holds the pixels.
	Encoded []byte
	Raw     frame.Raw
	// Time is the capture time, counted only if HasTime is set.
	Time    time.Duration
	HasTime bool
}

// Frame decodes or wraps the picture.
func (p Picture) Frame() (f *frame.Frame, err error) {
	if p.Encoded != nil {
		f, err = frame.Decode(p.Encoded, MaxPixels)
	} else {
		f, err = frame.FromRaw(p.Raw)
	}
	if err != nil {
		return nil, err
	}
	f.Time, f.HasTime = p.Time, p.HasTime
	return f, nil
}
