package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// plan is one way to have ffmpeg read an input.
type plan struct {
	input
	options   Options
	copyJPEG  bool // pass the source's own JPEG frames through
	oldFFmpeg bool // before 5.1, -fps_mode was -vsync
}

func (p plan) arguments() []string {
	return slices.Concat(p.inputArguments(), []string{"-map", "0:V:0"}, p.codecArguments(), packetOutput)
}

func (p plan) inputArguments() []string {
	var args []string
	if p.isLive() {
		// Measuring the frame rate, and decoding frames in parallel, both hold frames back.
		args = []string{"-fpsprobesize", "0", "-thread_type", "slice"}
	}
	if p.kind == camera {
		return append(args, cameraArguments(runtime.GOOS, p.address, p.options, p.copyJPEG)...)
	}
	if strings.HasPrefix(p.address, "rtsp") {
		args = append(args, "-rtsp_flags", "prefer_tcp") // UDP loses parts of frames
	}
	return append(args, "-i", p.address)
}

func (p plan) codecArguments() []string {
	if p.copyJPEG {
		return []string{"-c:v", "copy"}
	}
	args := []string{"-fps_mode", "passthrough", "-enc_time_base", "1:90000"}
	if p.oldFFmpeg {
		args[0] = "-vsync"
	}
	scale, quality := "scale=", p.options.Quality
	if size := p.options.Size; size != (image.Point{}) {
		scale += fmt.Sprintf("w=%d:h=%d:flags=area:", size.X, size.Y)
	}
	if quality == 0 && p.options.Compress && p.isLive() {
		quality = DefaultQuality
	}
	if quality == 0 {
		// Most video is in studio range, and leaving it so halves the cost of reading it.
		return append(args, "-vf", scale+"out_range=tv", "-pix_fmt", "yuv420p", "-c:v", "rawvideo")
	}
	// The encoder gives up at a time that does not increase.
	const increasing = ",settb=1/90000,setpts='if(N,max(PTS,PREV_OUTPTS+1),PTS)'"
	return append(args, "-vf", scale+"out_range=pc"+increasing, "-pix_fmt", "yuvj420p", "-c:v", "mjpeg",
		"-threads", "1", "-qmin", "1", "-q:v", fmt.Sprint(quantiser(quality)))
}

// quantiser maps libjpeg's scale of quality, roughly, to ffmpeg's of 31 to 1.
func quantiser(quality int) int {
	percent := 200 - 2*quality
	if quality < 50 {
		percent = 5000 / quality
	}
	return min(max((11*percent+50)/100, 1), 31)
}

// decoder is one run of ffmpeg.
type decoder struct {
	packetReader
	cmd  *exec.Cmd
	log  *ffmpegLog
	ctx  context.Context
	kill context.CancelCauseFunc
}

func startDecoder(ctx context.Context, p plan) (*decoder, error) {
	d := new(decoder)
	d.ctx, d.kill = context.WithCancelCause(ctx)
	var output io.Reader
	var err error
	if d.cmd, d.log, err = ffmpegCommand(d.ctx, p.arguments()); err == nil {
		if output, err = d.cmd.StdoutPipe(); err == nil {
			err = d.cmd.Start()
		}
	}
	if err != nil {
		d.kill(nil)
		return nil, err
	}
	d.reader = bufio.NewReader(output)
	return d, nil
}

// silenceError says for how long no frame came.
type silenceError time.Duration

func (e silenceError) Error() string {
	return fmt.Sprintf("no frame came for %v", time.Duration(e).Round(100*time.Millisecond))
}

// brokenInput matches complaints after which ffmpeg still exits with status 0.
var brokenInput = regexp.MustCompile(`(?i)partial file|file ended prematurely|connection reset|timed out|no such device`)

// read waits for a frame, for ever if patience is 0. After any error, io.EOF
// for an orderly end, ffmpeg is gone.
func (d *decoder) read(patience time.Duration) (Picture, error) {
	if patience > 0 {
		defer time.AfterFunc(patience, func() { d.kill(silenceError(patience)) }).Stop()
	}
	picture, err := d.next()
	if err == nil {
		return picture, nil
	}
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		d.kill(err)
	}
	defer d.kill(nil)
	exit := d.cmd.Wait()
	switch {
	case d.ctx.Err() != nil:
		err = context.Cause(d.ctx)
	case exit != nil:
		err = d.log.explain(fmt.Errorf("ffmpeg: %w", exit))
	case brokenInput.MatchString(d.log.complaints()):
		err = d.log.explain(nil)
	}
	return Picture{}, err
}

func (d *decoder) stop() {
	d.kill(nil)
	_ = d.cmd.Wait() // it was killed, or has been waited for
}
