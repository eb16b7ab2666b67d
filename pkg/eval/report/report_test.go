package report

import (
	"math"
	"slices"
	"testing"
)

func TestWorstFramesAreApart(t *testing.T) {
	pixels := make([]float64, 100)
	pixels[20], pixels[21], pixels[50], pixels[70], pixels[95], pixels[5], pixels[35] = 9, 8, math.Inf(1), 3, 2, 1, math.NaN()
	if got := worstFrames(pixels); !slices.Equal(got, []int{20, 50, 70, 95}) {
		t.Errorf("worst frames are %v", got)
	}
}

func TestThinningKeepsThePeak(t *testing.T) {
	values := make([]float64, 50_000)
	values[31_234], values[31_235], values[7] = 42, math.Inf(1), math.NaN()
	points := peaks(values, 1)
	if peak := points[31_234/50]; len(points) != maxPlotted || peak.X != 31_235 || peak.Y != 42 {
		t.Errorf("%d points, with peak %v", len(points), peak)
	}
}
