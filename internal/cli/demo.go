package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/animation"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
)

type demoCommand struct {
	connection            connectFlags
	tracker               trackerFlags
	output                string
	width, height, frames int
}

func newDemoCommand() *cobra.Command {
	var d demoCommand
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Track a rendered clip and write an animation of the result",
		Long: `Render a clip whose motion is known, stream it through a tracking server over
gRPC, print the error and the speed, and write the result as an animated GIF.
It needs no files and no other programs.`,
		Example: `  eigentrack demo
  eigentrack demo --preset paper --output paper.gif
  eigentrack demo --width 1920 --height 1080 --output ""`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	cmd.Flags().StringVarP(&d.output, "output", "o", "eigentrack-demo.gif", `the GIF to write; "" for none`)
	cmd.Flags().IntVar(&d.width, "width", 640, "the clip's width in pixels")
	cmd.Flags().IntVar(&d.height, "height", 480, "the clip's height in pixels")
	cmd.Flags().IntVar(&d.frames, "frames", synth.Period, "the clip's length")
	d.tracker.register(cmd)
	d.connection.register(cmd)
	return cmd
}

func (d *demoCommand) check() error {
	const minSide, maxSide, maxFrames = 64, 4096, 10 * synth.Period
	switch {
	case min(d.width, d.height) < minSide || max(d.width, d.height) > maxSide:
		return fmt.Errorf("the clip is %d×%d; --width and --height must be %d to %d", d.width, d.height, minSide, maxSide)
	case d.frames < 2 || d.frames > maxFrames:
		return fmt.Errorf("--frames is %d; it must be 2 to %d", d.frames, maxFrames)
	case d.output != "" && !strings.EqualFold(filepath.Ext(d.output), ".gif"):
		return fmt.Errorf("--output is %q; the animation is a GIF, so end its name in .gif", d.output)
	}
	return nil
}

func (d *demoCommand) run(cmd *cobra.Command) error {
	if err := d.check(); err != nil {
		return err
	}
	config, err := d.tracker.config(cmd)
	if err != nil {
		return err
	}
	connection, closeAll, err := d.connection.connect(cmd)
	if err != nil {
		return err
	}
	defer closeAll()
	stream, err := connection.Track(cmd.Context(), d.connection.streamOptions(cmd))
	if err != nil {
		return err
	}
	defer stream.Close()

	clip := synth.Demo(d.width, d.height, d.frames)
	// Every other frame of a clip at 30 frames a second.
	movie := animation.GIF{Centiseconds: 6}
	var cornerErrors, tracking, roundTrip []float64
	bar := newProgress(cmd, d.frames, "tracking")
	commands := []client.Command{client.Add(0, clip.Region(), config)}
	for i := range d.frames {
		img := clip.Render(i)
		began := time.Now()
		if err := stream.Send(client.Frame{ID: uint64(i), Raw: frame.RawFromImage(img)}, commands...); err != nil {
			return err
		}
		target, err := receiveOnlyTarget(stream)
		if err != nil {
			return fmt.Errorf("frame %d: %w", i, err)
		}
		if commands = nil; i > 0 {
			roundTrip = append(roundTrip, 1000*time.Since(began).Seconds())
			tracking = append(tracking, 1000*target.TrackTime.Seconds())
			cornerErrors = append(cornerErrors, eval.CornerError(target.Corners, clip.Corners(i)))
		}
		if d.output != "" && i%2 == 0 {
			markTarget(img, target)
			movie.Add(img)
		}
		bar.Add(1)
	}
	bar.Finish()

	pixels, perFrame := eval.Summarise(cornerErrors), eval.Summarise(tracking).Mean
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), `Tracked %d frames of %d×%d over gRPC, preset %v.
  corner error  %.2f px on average, %.2f px at worst
  tracking      %.2f ms a frame (%.0f frames a second)
  round trip    %.2f ms a frame, with raw pixels
`, d.frames, d.width, d.height, config.Preset, pixels.Mean, pixels.Max, perFrame, 1000/perFrame, eval.Summarise(roundTrip).Mean); err != nil || d.output == "" {
		return err
	}
	var file bytes.Buffer
	if err := errors.Join(movie.Encode(&file), os.WriteFile(d.output, file.Bytes(), 0o644)); err != nil {
		return fmt.Errorf("%w; choose another place with --output", err)
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. To track with your own camera, run \"eigentrack serve\" and open the page it names.\n", d.output)
	return err
}
