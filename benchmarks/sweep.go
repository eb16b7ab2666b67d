package main

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

const (
	sweepFrames = 30
	// commandFrames is enough to make the command's start-up a small part.
	commandFrames = 150
)

// scene is a rendered clip's frame size, target side and number of targets.
type scene struct{ width, height, side, targets int }

func (s scene) String() string {
	return fmt.Sprintf("%d×%d, %d × %d px", s.width, s.height, s.targets, s.side)
}

func (s scene) clip() *synth.Clip {
	return synth.Flock(s.width, s.height, sweepFrames, s.targets, s.side)
}

func regions(c *synth.Clip) []geom.Region {
	var all []geom.Region
	for _, target := range c.Targets {
		all = append(all, target.Region)
	}
	return all
}

func (b *bench) sweep() error {
	dir, err := os.MkdirTemp("", "eigentrack-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary, err := servertest.Build()
	if err != nil {
		return err
	}
	fmt.Printf("%d frames; times are for each target. JPEG includes reading the file. The command runs %d frames and includes\n", sweepFrames, commandFrames)
	fmt.Println("start-up. CSRT follows the first target, and overlap is our mean on that one.")
	t := newTable("frame, targets", "library raw", "JPEG", "gRPC raw", "JPEG", "command", "CSRT", "imread", "CSRT/library", "OpenCV/command", "overlap")
	for k, s := range []scene{
		{320, 240, 64, 1}, {640, 480, 64, 1}, {1920, 1080, 64, 1}, {3840, 2160, 64, 1},
		{640, 480, 16, 1}, {1280, 720, 200, 1}, {1920, 1080, 600, 1},
		{1280, 720, 64, 4}, {1280, 720, 64, 16}, {1920, 1080, 64, 64},
	} {
		row, err := b.measureScene(s, filepath.Join(dir, fmt.Sprint(k)), binary)
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		t.row(s.String(), row...)
	}
	return nil
}

func (b *bench) measureScene(s scene, dir, binary string) ([]float64, error) {
	rendered := s.clip()
	files, err := writeFrames(rendered, dir)
	if err != nil {
		return nil, err
	}
	c, err := b.openCV(files, regions(rendered), "CSRT")
	if err != nil {
		return nil, err
	}
	for i := range files {
		c.Boxes = append(c.Boxes, rendered.Corners(i).Box())
	}
	raw, rawErr := c.throughLibrary(c.raw)
	encoded, encodedErr := c.throughLibrary(c.jpeg)
	remoteRaw, remoteRawErr := c.throughGRPC(c.raw)
	remoteEncoded, remoteEncodedErr := c.throughGRPC(c.jpeg)
	command, commandErr := throughCommand(binary, dir, c.starts)
	if err := errors.Join(rawErr, encodedErr, remoteRawErr, remoteEncodedErr, commandErr); err != nil {
		return nil, err
	}
	n, csrt := float64(s.targets), c.peerTime("CSRT")
	return []float64{
		raw.perFrame() / n, encoded.perFrame() / n, remoteRaw / n, remoteEncoded / n, command / n, csrt, c.imread / n,
		n * csrt / raw.perFrame(), (n*csrt + c.imread) / command, eval.Summarise(c.Score(raw.run).Overlaps).Mean,
	}, nil
}

// writeFrames fills dir with the clip played back and forth, and returns the
// files of its first pass.
func writeFrames(c *synth.Clip, dir string) ([]string, error) {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	var files []string
	for i := range commandFrames {
		files = append(files, filepath.Join(dir, fmt.Sprintf("%d.jpg", i)))
		var err error
		if i < c.Frames {
			var encoded bytes.Buffer
			err = errors.Join(jpeg.Encode(&encoded, c.Render(i), &jpeg.Options{Quality: 85}), os.WriteFile(files[i], encoded.Bytes(), 0o644))
		} else {
			err = os.Link(files[bounce(i, c.Frames)], files[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return files[:c.Frames], nil
}

// throughCommand returns the CPU milliseconds a frame of "eigentrack track".
func throughCommand(binary, dir string, starts []geom.Region) (float64, error) {
	command := exec.Command(binary, "track", dir, "--workers", "1")
	for _, start := range starts {
		command.Args = append(command.Args, "--box", start.String())
	}
	command.Env = append(os.Environ(), "GOMAXPROCS=1")
	var complaints bytes.Buffer
	command.Stderr = &complaints
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%w: %s", err, &complaints)
	}
	return milliseconds(command.ProcessState.UserTime()+command.ProcessState.SystemTime()) / commandFrames, nil
}
