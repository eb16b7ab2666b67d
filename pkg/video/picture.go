package video

import (
	"bytes"
	"image"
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
	// StudioRange marks YUV samples in which black is 16 and white 235. Tracking
	// does not mind; RGBA corrects for it.
	StudioRange bool
	// Path names the file of a frame from a folder.
	Path string
}

// Clone returns a picture with bytes of its own.
func (p Picture) Clone() Picture {
	p.Encoded, p.Raw.Data = bytes.Clone(p.Encoded), bytes.Clone(p.Raw.Data)
	return p
}

// RGBA returns a copy of the picture, to draw on or to show.
func (p Picture) RGBA() (*image.RGBA, error) {
	f, err := p.Frame()
	if err != nil {
		return nil, err
	}
	defer f.Release()
	img := f.RGBA(0)
	if p.StudioRange {
		// One gain for luma and chroma overstates saturation by 224/219.
		var full [256]byte
		for v := range full {
			full[v] = byte(min(max((v-16)*255+109, 0)/219, 255))
		}
		for i, v := range img.Pix {
			img.Pix[i] = full[v]
		}
	}
	return img, nil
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
