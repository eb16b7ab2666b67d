package match_test

import (
	"context"
	"fmt"
	"image"
	"log"

	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/match"
)

func ExampleTemplate_Find() {
	scene := synth.Demo(320, 240, 1).Render(0)
	template, err := match.NewTemplate(frame.FromImage(scene.SubImage(image.Rect(130, 90, 194, 154))), nil)
	if err != nil {
		log.Fatal(err)
	}
	found, err := template.Find(context.Background(), frame.FromImage(scene), match.Search{})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range found.Matches {
		fmt.Printf("%.1f,%.1f scores %.2f\n", m.Centre.X, m.Centre.Y, m.Score)
	}
	// Output: 162.0,122.0 scores 1.00
}
