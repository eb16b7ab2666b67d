package main

import (
	"path/filepath"
	"testing"

	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/internal/synth"
)

// A timing means nothing unless both sides track the target, from the same
// start and in the same pixels.
func TestBothSidesFollowTheSameClip(t *testing.T) {
	python, err := needs.Python(t.Context(), "cv2")
	needs.OrSkip(t, err)
	b := bench{python: python}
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
