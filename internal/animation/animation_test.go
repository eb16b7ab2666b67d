package animation_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/gif"
	"math"
	"testing"

	"github.com/eigentrack/eigentrack/internal/animation"
	"github.com/eigentrack/eigentrack/internal/synth"
)

func TestPlaysBackTheFrames(t *testing.T) {
	clip, order := synth.Demo(160, 120, 0), []int{0, 20, 20, 50}
	movie := animation.GIF{Centiseconds: 4}
	for _, i := range order {
		movie.Add(clip.Render(i))
	}
	var file bytes.Buffer
	if err := movie.Encode(&file); err != nil {
		t.Fatal(err)
	}
	decoded, err := gif.DecodeAll(&file)
	if err != nil || len(decoded.Image) != len(order) {
		t.Fatalf("decoding gave %v", err)
	}
	screen := image.NewRGBA(image.Rect(0, 0, 160, 120))
	for k, part := range decoded.Image {
		draw.Draw(screen, part.Rect, part, part.Rect.Min, draw.Over)
		var worst float64
		for i, want := range clip.Render(order[k]).Pix {
			worst = max(worst, math.Abs(float64(want)-float64(screen.Pix[i])))
		}
		if worst > 48 || k > 0 && part.Rect.Dy() == 120 {
			t.Errorf("frame %d covers %v and is off by up to %v", k, part.Rect, worst)
		}
	}
}
