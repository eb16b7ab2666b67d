package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/palette/moreland"

	"github.com/eigentrack/eigentrack/pkg/annotate"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// checkPictureOutputs refuses an output that is not a PNG, or that would overwrite an input.
func checkPictureOutputs(outputs, inputs []string) error {
	for _, output := range outputs {
		if output != "" && !strings.EqualFold(filepath.Ext(output), ".png") {
			return fmt.Errorf("%s would be a PNG file; end its name in .png", output)
		}
		existing, _ := os.Stat(output)
		for _, input := range inputs {
			if source, err := os.Stat(input); err == nil && os.SameFile(source, existing) {
				return fmt.Errorf("%s is an input; save to another name", output)
			}
		}
	}
	return nil
}

func savePictures(scenePath string, found match.Result, heatPath, annotatedPath string) error {
	if heatPath == "" && annotatedPath == "" {
		return nil
	}
	scene, err := video.ReadImage(scenePath)
	if err != nil {
		return err
	}
	bounds := image.Rectangle{Max: scene.Bounds().Size()}
	if heatPath != "" {
		if err := savePNG(heatPath, heatMap(found.Map, bounds)); err != nil || annotatedPath == "" {
			return err
		}
	}
	canvas := image.NewRGBA(bounds)
	draw.Draw(canvas, bounds, scene, scene.Bounds().Min, draw.Src)
	for _, m := range slices.Backward(found.Matches) {
		annotate.Outline(canvas, m.Corners, annotate.Colour(0), 2)
		corner, _ := m.Corners.Bounds()
		annotate.Label(canvas, corner, strings.TrimSpace(fmt.Sprintf("%s %.2f", m.Class, m.Score)), annotate.Colour(0))
	}
	return savePNG(annotatedPath, canvas)
}

// heatMap shows at each pixel the score of a match centred there, from black for
// 0 or less to white for 1. It is black where the pattern does not fit.
func heatMap(scores *match.ScoreMap, bounds image.Rectangle) image.Image {
	scale := moreland.ExtendedBlackBody()
	scale.SetMax(1)
	heat := image.NewPaletted(bounds, color.Palette(scale.Palette(256).Colors()))
	for y := 0; y < bounds.Max.Y && scores != nil; y++ {
		j := int(math.Floor((float64(y)+0.5-scores.Origin.Y)/scores.Step + 0.499))
		for x := range bounds.Max.X {
			i := int(math.Floor((float64(x)+0.5-scores.Origin.X)/scores.Step + 0.499))
			if image.Pt(i, j).In(image.Rect(0, 0, scores.Width, scores.Height)) {
				heat.SetColorIndex(x, y, uint8(255*min(max(scores.Scores[j*scores.Width+i], 0), 1)+0.5))
			}
		}
	}
	return heat
}

func savePNG(path string, picture image.Image) error {
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
