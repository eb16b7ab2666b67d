package report

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/eigentrack/eigentrack/pkg/annotate"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

const (
	momentCount = 4
	momentSide  = 480 // pixels
)

func (p palette) worstMoments(rivals []eval.Result) ([]picture, error) {
	name, pixels := errorsOf(rivals[0])
	var moments []picture
	for _, i := range worstFrames(pixels) {
		img, err := p.drawMoment(rivals, i)
		if err != nil {
			return nil, err
		}
		var encoded bytes.Buffer
		if err := jpeg.Encode(&encoded, img, &jpeg.Options{Quality: 85}); err != nil {
			return nil, err
		}
		caption := fmt.Sprintf("Frame %d: %s %.1f px", rivals[0].Sequence.First+i+1, name, pixels[i])
		if math.IsInf(pixels[i], 0) {
			caption = fmt.Sprintf("Frame %d: no box", rivals[0].Sequence.First+i+1)
		}
		moments = append(moments, inline("image/jpeg", encoded.Bytes(), caption))
	}
	return moments, nil
}

// worstFrames returns, in time order, the frames of greatest error that are a
// tenth of the sequence apart, so that they show different failures.
func worstFrames(pixels []float64) []int {
	var order, chosen []int
	for i, value := range pixels {
		if !math.IsNaN(value) {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(pixels[b], pixels[a]) })
	for _, i := range order {
		near := func(other int) bool { return max(i-other, other-i) <= len(pixels)/10 }
		if len(chosen) < momentCount && !slices.ContainsFunc(chosen, near) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	return chosen
}

// drawMoment returns frame i with its labels in white and each tracker's box
// and points in its colour.
func (p palette) drawMoment(rivals []eval.Result, i int) (*image.RGBA, error) {
	sequence := rivals[0].Sequence
	src, err := sequence.Image(i)
	if err != nil {
		return nil, err
	}
	size := src.Bounds().Size()
	zoom := momentSide / float64(max(size.X, size.Y))
	img := image.NewRGBA(image.Rect(0, 0, int(math.Ceil(zoom*float64(size.X))), int(math.Ceil(zoom*float64(size.Y)))))
	draw.BiLinear.Scale(img, img.Rect, src, src.Bounds(), draw.Src, nil)
	toImage := geom.Scaling(zoom, zoom)
	mark := func(box geom.Region, pointsOf int, pose geom.Affine, c color.Color) {
		if eval.Labelled(box) {
			annotate.Outline(img, box.Corners().Transform(toImage), c, 2.5)
		}
		if sequence.Points != nil && pointsOf >= 0 {
			for _, point := range sequence.Points[pointsOf] {
				annotate.Dot(img, toImage.Mul(pose).Apply(point), c, 2.5)
			}
		}
	}
	var label geom.Region
	if sequence.Boxes != nil {
		label = sequence.Boxes[i]
	}
	mark(label, i, geom.Identity(), color.White)
	for _, result := range slices.Backward(rivals) {
		if run := result.Runs[0]; run.Poses != nil {
			mark(run.Boxes[i], 0, run.Poses[i], p[result.Tracker])
		} else {
			mark(run.Boxes[i], -1, geom.Identity(), p[result.Tracker])
		}
	}
	return img, nil
}
