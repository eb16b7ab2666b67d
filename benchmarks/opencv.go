package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/video"
)

//go:embed opencv_trackers.py
var peerScript string

// clip is JPEG files that OpenCV has decoded and tracked. Our trackers get the
// very pixels that OpenCV's did.
type clip struct {
	eval.Truth
	files  []string
	starts []geom.Region
	pixels []frame.Raw
	// peers holds OpenCV's runs on the first target, by tracker.
	peers map[string]eval.Run
	// imread is OpenCV's time to read and decode one file, in milliseconds.
	imread  float64
	version string
}

func (c *clip) peerTime(name string) float64 { return c.Score(c.peers[name]).Milliseconds }

// openCV runs the named trackers on the files, from the first of the starts.
func (b *bench) openCV(files []string, starts []geom.Region, trackers ...string) (*clip, error) {
	start := starts[0]
	request, err := json.Marshal(map[string]any{"files": files, "box": []float64{start.X, start.Y, start.W, start.H}, "trackers": trackers})
	if err != nil {
		return nil, err
	}
	command := exec.Command(b.python, "-c", peerScript)
	command.Env = append(os.Environ(), "OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1")
	command.Stdin, command.Stderr = bytes.NewReader(request), os.Stderr
	// Room for the pixels, so that gigabytes are not copied as the buffer grows.
	first, err := video.ReadImage(files[0])
	if err != nil {
		return nil, err
	}
	output := bytes.NewBuffer(make([]byte, 0, len(files)*(3*first.Bounds().Dx()*first.Bounds().Dy()+1024)))
	command.Stdout = output
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("running OpenCV with %s: %w; install Debian's python3-opencv, or set -python", b.python, err)
	}
	header, pixels, _ := bytes.Cut(output.Bytes(), []byte("\n"))
	var reply struct {
		Version       string
		Width, Height int
		Read          time.Duration
		Runs          map[string]struct {
			Times []time.Duration
			Boxes [][4]float64
		}
	}
	if err := json.Unmarshal(header, &reply); err != nil {
		return nil, err
	}
	frameBytes := 3 * reply.Width * reply.Height
	if len(pixels) != frameBytes*len(files) {
		return nil, fmt.Errorf("the frames after %s are not all of its size", files[0])
	}
	c := &clip{files: files, starts: starts, peers: map[string]eval.Run{}, imread: milliseconds(reply.Read), version: reply.Version}
	for data := range slices.Chunk(pixels, frameBytes) {
		c.pixels = append(c.pixels, frame.Raw{Format: frame.BGR, Width: reply.Width, Height: reply.Height, Data: data})
	}
	for name, peer := range reply.Runs {
		run := eval.Run{Times: peer.Times}
		for _, box := range peer.Boxes {
			run.Boxes = append(run.Boxes, geom.Box(box[0], box[1], box[2], box[3]))
		}
		c.peers[name] = run
	}
	return c, nil
}
