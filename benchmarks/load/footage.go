package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/track"
)

const (
	width, height = 640, 480
	jpegQuality   = 80
	// footageFrames are rendered, then played forward and backward in turn.
	footageFrames = 60
)

// footage is a clip held in one wire format.
type footage struct {
	clip   *synth.Clip
	frames []client.Frame
}

func demoFootage(format string) (*footage, error) {
	return newFootage(synth.Demo(width, height, footageFrames), format)
}

func newFootage(clip *synth.Clip, format string) (*footage, error) {
	f := &footage{clip: clip}
	for i := range clip.Frames {
		encoded, err := encode(clip.Render(i), format)
		if err != nil {
			return nil, err
		}
		f.frames = append(f.frames, encoded)
	}
	return f, nil
}

func encode(img *image.RGBA, format string) (client.Frame, error) {
	raw := frame.Raw{Width: img.Rect.Dx(), Height: img.Rect.Dy()}
	switch format {
	case "jpeg":
		var file bytes.Buffer
		err := jpeg.Encode(&file, img, &jpeg.Options{Quality: jpegQuality})
		return client.Frame{Encoded: file.Bytes()}, err
	case "bgr":
		raw.Format, raw.Data = frame.BGR, make([]byte, 0, len(img.Pix)/4*3)
		for i := 0; i < len(img.Pix); i += 4 {
			raw.Data = append(raw.Data, img.Pix[i+2], img.Pix[i+1], img.Pix[i])
		}
	case "i420":
		f := frame.FromImage(img)
		defer f.Release()
		cb, cr := f.Chroma(1, f.Bounds(1))
		raw.Format = frame.I420
		for _, plane := range []frame.Plane{f.Luma(0, f.Bounds(0)), cb, cr} {
			for y := range plane.Rect.Dy() {
				raw.Data = append(raw.Data, plane.Row(y)...)
			}
		}
	default:
		return client.Frame{}, fmt.Errorf("there is no format %q; choose from i420, bgr and jpeg", format)
	}
	return client.Frame{Raw: raw}, nil
}

// position returns which of the clip's frames is shown at step i.
func (f *footage) position(i int) int {
	period := 2 * (len(f.frames) - 1)
	return min(i%period, period-i%period)
}

// send sends step i, adding every target at step 0.
func (f *footage) send(stream *client.Stream, i int, config track.Config) error {
	var commands []client.Command
	if i == 0 {
		for id, target := range f.clip.Targets {
			commands = append(commands, client.Add(uint32(id), target.Region, config))
		}
	}
	picture := f.frames[f.position(i)]
	picture.ID = uint64(i)
	return stream.Send(picture, commands...)
}

// held reports whether a result has every target, each centred within a quarter of its width.
func (f *footage) held(result *client.Result) bool {
	for i, got := range result.Targets {
		target := f.clip.Targets[i]
		want := target.Pose(f.position(int(result.FrameID))).Apply(target.Region.Centre())
		if got.Corners.Centre().Distance(want) > target.Region.W/4 {
			return false
		}
	}
	return len(result.Targets) == len(f.clip.Targets)
}
