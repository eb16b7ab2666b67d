package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// liveWindow is how many live frames may await a remote server's answer. On a
// slow link a checkpoint delays answers by several frames, which must not stop
// frames going the other way.
const liveWindow = 10

type trackCommand struct {
	conn          connectFlags
	tracker       trackerFlags
	source        video.Options
	videos        trackVideoFlags
	boxes         []string
	format, size  string
	start, frames int
}

func newTrackCommand() *cobra.Command {
	t := new(trackCommand)
	cmd := &cobra.Command{
		Use:   "track INPUT --box x,y,w,h[,degrees]",
		Short: "Follow targets through images, a video, a camera or a stream",
		Long: `Follow targets and print one row for each frame and target.

INPUT is a folder of images (or one with img/ in it), a video file, a camera (camera,
camera:1, camera:NAME, /dev/video0) or the URL of an RTSP or MJPEG stream. All but
folders need ffmpeg. Cameras and streams drop frames rather than fall behind.

Each --box marks a target in the first frame, in pixels from the top-left corner; targets
are numbered from 0. Without --box you draw them in the browser. Ctrl-C stops the run and
completes all output.`,
		Example: `  eigentrack track clip.mp4 --box 132,126,110,130 > poses.csv
  eigentrack track frames/ --box 40,60,80,80 --box 300,90,50,120,-10 --format jsonl
  eigentrack track clip.mov --annotate marked.mp4 --stabilise steady.mp4
  eigentrack track camera --size 1280x720
  eigentrack track rtsp://10.0.0.5/live --box 600,300,90,160 --server tracker.example:7447`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("track takes one INPUT (a folder, a video, a camera or a URL), got %d; see %s --help", len(args), cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return t.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&t.boxes, "box", nil, "a target's `x,y,w,h[,degrees]` in the first frame; repeat for more")
	flags.StringVar(&t.format, "format", "csv", "csv or jsonl")
	flags.IntVar(&t.start, "start", 0, "begin at this `frame`, to which --box then refers")
	flags.IntVar(&t.frames, "frames", 0, "stop after this many frames (default all)")
	flags.StringVar(&t.size, "size", "", "capture or scale at `WxH`; coordinates refer to that size")
	flags.Float64Var(&t.source.Rate, "fps", 0, "frame `rate` to ask of a camera, and of written videos (default the input's, or 30)")
	flags.IntVar(&t.source.Quality, "quality", 0, "send frames as JPEG of this quality, 1 to 100 (default: live input to --server adapts to the link)")
	flags.DurationVar(&t.source.Stall, "stall", video.DefaultStall, "reopen a camera or stream that is silent for this long")
	flags.DurationVar(&t.source.Retry, "retry", video.DefaultRetry, "give up reopening it after this long")
	flags.BoolVar(&t.source.Follow, "follow", false, "also reopen a stream that its sender has closed")
	t.videos.register(flags)
	t.tracker.register(cmd)
	t.conn.register(cmd)
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "stabilize", "stabilise", 1))
	})
	complete(cmd, "format", "csv", "jsonl")
	return cmd
}

// check validates the flags and returns the regions that they give.
func (t *trackCommand) check(cmd *cobra.Command) (regions []geom.Region, err error) {
	switch {
	case t.format != "csv" && t.format != "jsonl":
		return nil, fmt.Errorf("--format is %q; it must be csv or jsonl", t.format)
	case t.start < 0 || t.frames < 0:
		return nil, fmt.Errorf("--start is %d and --frames is %d; neither may be negative", t.start, t.frames)
	case cmd.Flags().Changed("fps") && !(t.source.Rate >= 0.01 && t.source.Rate <= 10000):
		return nil, fmt.Errorf("--fps is %g; it must be 0.01 to 10000", t.source.Rate)
	case cmd.Flags().Changed("quality") && (t.source.Quality < 1 || t.source.Quality > 100):
		return nil, fmt.Errorf("--quality is %d; it must be 1 to 100", t.source.Quality)
	case t.source.Stall <= 0 || t.source.Retry <= 0:
		return nil, fmt.Errorf("--stall is %v and --retry is %v; both must be positive, such as 5s", t.source.Stall, t.source.Retry)
	case !(t.videos.margin >= 0 && t.videos.margin <= 4):
		return nil, fmt.Errorf("--margin is %g; it must be 0 to 4", t.videos.margin)
	case len(t.boxes) == 0 && !isTerminal(cmd.ErrOrStderr()):
		return nil, errors.New("no target was given; add --box x,y,w,h, or run in a terminal to draw one in the browser")
	}
	if t.size != "" {
		if t.source.Size, err = parseFrameSize(t.size); err != nil {
			return nil, err
		}
	}
	for _, text := range t.boxes {
		region, err := geom.ParseRegion(text)
		if err != nil {
			return nil, fmt.Errorf("--box: %w", err)
		}
		regions = append(regions, region)
	}
	return regions, nil
}

func parseFrameSize(text string) (size image.Point, err error) {
	const longest = 8192
	plain := strings.NewReplacer("X", "x", "×", "x", ",", "x", " ", "").Replace(text)
	if _, err := fmt.Sscanf(plain+"\n", "%dx%d\n", &size.X, &size.Y); err != nil || min(size.X, size.Y) < 16 || max(size.X, size.Y) > longest {
		return size, fmt.Errorf("--size is %q; give a width and height of 16 to %d, such as 1280x720", text, longest)
	}
	return size, nil
}

func (t *trackCommand) run(cmd *cobra.Command, input string) error {
	regions, err := t.check(cmd)
	if err != nil {
		return err
	}
	config, err := t.tracker.config(cmd)
	if err != nil {
		return err
	}
	connection, closeAll, err := t.conn.connect(cmd)
	if err != nil {
		return err
	}
	defer closeAll()

	ctx, stopReading := context.WithCancel(cmd.Context())
	defer stopReading()
	t.source.Compress = t.conn.remote()
	t.source.Notify = func(message string) { cmd.PrintErrln(message) }
	source, err := video.Open(ctx, input, t.source)
	if err != nil {
		return err
	}
	defer source.Close()
	first, err := t.firstPicture(source, input)
	if err != nil {
		return err
	}
	if len(regions) == 0 {
		if regions, err = pickRegions(cmd, first); err != nil {
			return err
		}
	}
	info := source.Info()
	videos, err := t.videos.create(input, regions, cmp.Or(t.source.Rate, info.Rate, video.DefaultRate))
	if err != nil {
		return err
	}
	options := t.conn.streamOptions(cmd)
	if options.Live = info.Live; info.Live && t.conn.remote() {
		options.InFlight = liveWindow
	}
	// Ctrl-C stops the reading only: frames already sent still get their rows.
	stream, err := connection.Track(context.WithoutCancel(ctx), options)
	if err != nil {
		return err
	}
	run := trackRun{
		source: source, stream: stream, stopReading: stopReading, start: t.start, limit: t.frames,
		rows: newTrackRows(cmd.OutOrStdout(), t.format), videos: videos,
	}
	if info.Live && t.conn.remote() && t.source.Quality == 0 {
		run.throttle = &video.Throttle{Notify: t.source.Notify}
	}
	for id, region := range regions {
		run.adds = append(run.adds, client.Add(uint32(id), region, config))
	}
	err = run.play(cmd, first)
	if info.Live && errors.Is(err, context.Canceled) {
		err = nil // Ctrl-C is how a live run ends
	}
	if failure := videos.close(); failure != nil && (err == nil || errors.Is(err, context.Canceled)) {
		return failure
	}
	return err
}

// firstPicture returns the frame in which the targets are marked.
func (t *trackCommand) firstPicture(source video.Source, input string) (video.Picture, error) {
	for index := 0; ; index++ {
		picture, err := source.Next()
		_, isFrameError := errors.AsType[*video.FrameError](err)
		switch {
		case errors.Is(err, io.EOF):
			return picture, fmt.Errorf("--start is %d, but %s has only %d frames", t.start, input, index)
		case isFrameError && index == t.start:
			return picture, unusableFirstFrame(index, err)
		case err != nil && !isFrameError, index == t.start:
			return picture, err
		}
	}
}

func unusableFirstFrame(index int, cause error) error {
	return fmt.Errorf("frame %d: %w; the targets are marked in this frame, so mend it or choose another with --start", index, cause)
}

func pickRegions(cmd *cobra.Command, first video.Picture) ([]geom.Region, error) {
	img, err := first.RGBA()
	if err != nil {
		return nil, err
	}
	return drawRegions(cmd, img)
}

func isSameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}
