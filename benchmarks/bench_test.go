package main

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/eigentrack/eigentrack/internal/synth"
)

// A timing means nothing unless both sides track the target, from the same
// start and in the same pixels.
func TestBothSidesFollowTheSameClip(t *testing.T) {
	b := bench{python: "/usr/bin/python3"}
	if exec.Command(b.python, "-c", "import cv2").Run() != nil {
		t.Skip("needs Debian's python3-opencv")
	}
	rendered := synth.Flock(320, 240, 10, 1, 64)
	files, err := writeFrames(rendered, filepath.Join(t.TempDir(), "clip"))
	if err != nil {
		t.Fatal(err)
	}
	c, err := b.openCV(files, regions(rendered), "CSRT")
	if err != nil {
		t.Fatal(err)
	}
	for i := range files {
		c.Boxes = append(c.Boxes, rendered.Corners(i).Box())
	}
	f, err := c.throughLibrary(c.raw)
	if err != nil {
		t.Fatal(err)
	}
	if ours, csrt := c.Score(f.run).AUC, c.Score(c.peers["CSRT"]).AUC; ours < 0.8 || csrt < 0.8 {
		t.Errorf("success AUC is %.3f for ours and %.3f for CSRT", ours, csrt)
	}
	if _, err := c.throughGRPC(c.jpeg); err != nil {
		t.Error(err)
	}
}
