package track_test

import (
	"fmt"
	"log"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/track"
)

func Example() {
	clip := synth.Demo(320, 240, 20)
	tracker, err := track.New(frame.FromImage(clip.Render(0)), clip.Region(), track.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	for i := 1; i < clip.Frames; i++ {
		tracker.Update(frame.FromImage(clip.Render(i)))
	}
	estimate := tracker.Estimate()
	fmt.Println(estimate.State, estimate.Corners.Centre().Distance(clip.Corners(19).Centre()) < 1)
	// Output: tracking true
}
