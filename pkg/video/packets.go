package video

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

// packetOutput has ffmpeg write, for each frame, a line with its time and
// length (the framecrc format) and then its bytes. The usual containers would
// either lose the time or hold a frame back until the next one comes.
var packetOutput = []string{"-f", "tee", "[f=framecrc:flush_packets=1]pipe:1|[f=rawvideo:flush_packets=1]pipe:1"}

// packetReader reads what packetOutput writes.
type packetReader struct {
	reader *bufio.Reader
	codec  string
	size   image.Point
	tick   float64 // seconds
	buffer []byte
}

var errOtherCodec = errors.New("the frames are not JPEG")

func (r *packetReader) next() (Picture, error) {
	for {
		line, err := r.reader.ReadSlice('\n')
		if err != nil {
			return Picture{}, err
		}
		if line[0] != '#' {
			return r.readFrame(string(line))
		}
		switch key, value, _ := strings.Cut(strings.TrimSpace(string(line)), " 0: "); key {
		case "#codec_id":
			r.codec = value
		case "#dimensions":
			_, err = fmt.Sscanf(value, "%dx%d", &r.size.X, &r.size.Y)
		case "#tb":
			var over, under int
			_, err = fmt.Sscanf(value, "%d/%d", &over, &under)
			r.tick = float64(over) / float64(max(under, 1))
		}
		if err != nil {
			return Picture{}, fmt.Errorf("ffmpeg wrote the header %q: %w", line, err)
		}
	}
}

func (r *packetReader) readFrame(line string) (Picture, error) {
	var stream, dts, pts, duration, length int
	if _, err := fmt.Sscanf(line, "%d, %d, %d, %d, %d,", &stream, &dts, &pts, &duration, &length); err != nil {
		return Picture{}, fmt.Errorf("ffmpeg wrote %.80q in place of a frame's time and length: %w", line, err)
	}
	if r.codec != "mjpeg" && r.codec != "rawvideo" {
		return Picture{}, errOtherCodec
	}
	if err := frame.CheckSize(r.size.X, r.size.Y, MaxPixels); err != nil {
		return Picture{}, err
	}
	if length < 1 || length > 4*r.size.X*r.size.Y+1<<24 {
		return Picture{}, fmt.Errorf("ffmpeg announced %d bytes for a frame of %d×%d", length, r.size.X, r.size.Y)
	}
	r.buffer = slices.Grow(r.buffer[:0], length)[:length]
	if _, err := io.ReadFull(r.reader, r.buffer); err != nil {
		return Picture{}, fmt.Errorf("ffmpeg stopped within a frame: %w", io.ErrUnexpectedEOF)
	}
	seconds := float64(pts) * r.tick
	p := Picture{HasTime: -1e9 < seconds && seconds < 4e9} // an unknown time is the least int64
	if p.HasTime {
		p.Time = time.Duration(seconds * 1e9).Round(time.Microsecond)
	}
	if r.codec == "mjpeg" {
		p.Encoded = r.buffer
	} else {
		p.Raw, p.StudioRange = frame.Raw{Format: frame.I420, Width: r.size.X, Height: r.size.Y, Data: r.buffer}, true
	}
	return p, nil
}
