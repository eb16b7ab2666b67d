package servertest

import (
	"errors"
	"io"
	"testing"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// Video is a rendered clip, held as raw grey frames.
type Video struct {
	*synth.Clip
	raw []frame.Raw
}

// NewVideo renders every frame of a clip.
func NewVideo(clip *synth.Clip) *Video {
	v := &Video{Clip: clip}
	for i := range clip.Frames {
		f := frame.FromImage(clip.Render(i))
		luma := f.Luma(0, f.Bounds(0))
		v.raw = append(v.raw, frame.Raw{Format: frame.Gray8, Width: clip.Width, Height: clip.Height, Stride: luma.Stride, Data: luma.Pix})
	}
	return v
}

// Frame returns frame i, starting again after the last.
func (v *Video) Frame(i int) client.Frame {
	return client.Frame{ID: uint64(i), Raw: v.raw[i%len(v.raw)]}
}

// Commands returns what to send with frame i: on the first, every target of the clip.
func (v *Video) Commands(i int, config track.Config) (commands []client.Command) {
	if i == 0 {
		for id, target := range v.Targets {
			commands = append(commands, client.Add(uint32(id), target.Region, config))
		}
	}
	return commands
}

// Open starts a stream that is closed when the test ends.
func Open(t testing.TB, c *client.Client, options client.TrackOptions) *client.Stream {
	t.Helper()
	stream, err := c.Track(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stream.Close)
	return stream
}

// Step sends one frame and returns its result.
func Step(t testing.TB, stream *client.Stream, f client.Frame, commands ...client.Command) *client.Result {
	t.Helper()
	if err := stream.Send(f, commands...); err != nil {
		t.Fatal(err)
	}
	result, err := stream.Recv()
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Play calls send for frames 0 to count−1 while it collects the results, and
// calls each, unless it is nil, with their number so far.
func Play(stream *client.Stream, count int, send func(i int) error, each func(received int)) ([]*client.Result, error) {
	sent := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < count && err == nil; i++ {
			err = send(i)
		}
		stream.CloseSend()
		sent <- err
	}()
	var results []*client.Result
	for {
		result, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return results, <-sent
		} else if err != nil {
			return results, err
		}
		if results = append(results, result); each != nil {
			each(len(results))
		}
	}
}
