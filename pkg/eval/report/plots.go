package report

import (
	"bytes"
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/eigentrack/eigentrack/pkg/eval"
)

// maxPlotted is about the width of a plot in pixels.
const maxPlotted = 1000

var (
	ink  = color.Gray{Y: 0xc8}
	rule = color.Gray{Y: 0x38}
)

// curves returns the success and precision plots, or none without box labels.
func (p palette) curves(trackers [][]eval.Result) ([]picture, error) {
	if math.IsNaN(eval.Headline(trackers[0]...).AUC.Mean) {
		return nil, nil
	}
	success, precision := newPlot("overlap threshold", "share of frames"), newPlot("centre error threshold, px", "share of frames")
	for _, own := range trackers {
		name, figures := own[0].Tracker, eval.Headline(own...)
		overlaps, distances := make(plotter.XYs, eval.SuccessSteps), make(plotter.XYs, eval.PrecisionSteps)
		for k := range overlaps {
			overlaps[k].X = float64(k) / (eval.SuccessSteps - 1)
			overlaps[k].Y = eval.OverSeeds(own, func(s *eval.Score) float64 { return s.Success[k] }).Mean
		}
		for k := range distances {
			distances[k].X = float64(k)
			distances[k].Y = eval.OverSeeds(own, func(s *eval.Score) float64 { return s.Precision[k] }).Mean
		}
		success.Legend.Add(fmt.Sprintf("%s  %.3f", name, figures.AUC.Mean), addLine(success, overlaps, p[name], 2))
		precision.Legend.Add(fmt.Sprintf("%s  %.3f", name, figures.Precision.Mean), addLine(precision, distances, p[name], 2))
	}
	success.Y.Max, precision.Y.Max = 1, 1
	success.X.Tick.Marker, success.Y.Tick.Marker = fifths(1), fifths(1)
	precision.X.Tick.Marker, precision.Y.Tick.Marker = fifths(eval.PrecisionSteps-1), fifths(1)
	// Set from the left, since a browser's font may be wider than the one measured.
	success.Legend.Left, success.Legend.XOffs = true, 10
	precision.Legend.Left, precision.Legend.XOffs = true, 160
	left, err := render(success, 400, 280, "Success: frames whose overlap exceeds the threshold. The legend gives the area under the curve.")
	if err != nil {
		return nil, err
	}
	right, err := render(precision, 400, 280, "Precision: frames whose centre is within the threshold. The legend gives the share at 20 px.")
	return []picture{left, right}, err
}

func fifths(top float64) plot.ConstantTicks {
	ticks := make(plot.ConstantTicks, 6)
	for k := range ticks {
		value := top * float64(k) / 5
		ticks[k] = plot.Tick{Value: value, Label: fmt.Sprint(value)}
	}
	return ticks
}

func (p palette) errorsOverTime(rivals []eval.Result) (picture, error) {
	name, _ := errorsOf(rivals[0])
	chart := newPlot("frame", name+", px")
	for i := len(rivals) - 1; i >= 0; i-- { // the first tracker goes on top
		_, pixels := errorsOf(rivals[i])
		addLine(chart, peaks(pixels, rivals[i].Sequence.First+1), p[rivals[i].Tracker], 1.2)
	}
	return render(chart, 820, 160, "Each tracker's "+name+" in its first run.")
}

// peaks returns at most maxPlotted points: the greatest finite value in each
// stretch, at its index plus offset.
func peaks(values []float64, offset int) plotter.XYs {
	var points plotter.XYs
	stretch := (len(values) + maxPlotted - 1) / maxPlotted
	for from := 0; from < len(values); from += stretch {
		peak := plotter.XY{Y: -1}
		for i := from; i < min(from+stretch, len(values)); i++ {
			if values[i] > peak.Y && !math.IsInf(values[i], 0) {
				peak = plotter.XY{X: float64(offset + i), Y: values[i]}
			}
		}
		if peak.Y >= 0 {
			points = append(points, peak)
		}
	}
	return points
}

func newPlot(xLabel, yLabel string) *plot.Plot {
	chart := plot.New()
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: 10}
	chart.BackgroundColor = color.Transparent
	chart.X.Label.Text, chart.Y.Label.Text, chart.Y.Min = xLabel, yLabel, 0
	for _, axis := range []*plot.Axis{&chart.X, &chart.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans, sans
		axis.Label.TextStyle.Color, axis.Tick.Label.Color, axis.Tick.Color, axis.Color = ink, ink, rule, rule
		axis.Label.Padding, axis.Padding = 6, 0
	}
	chart.Legend.TextStyle.Font, chart.Legend.TextStyle.Color, chart.Legend.Padding, chart.Legend.YOffs = sans, ink, 4, 10
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = rule, rule
	chart.Add(grid)
	return chart
}

func addLine(chart *plot.Plot, points plotter.XYs, c color.Color, width vg.Length) *plotter.Line {
	line := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c, Width: width}}
	chart.Add(line)
	return line
}

func render(chart *plot.Plot, width, height vg.Length, caption string) (picture, error) {
	canvas := vgsvg.New(width, height)
	chart.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -4))
	var svg bytes.Buffer
	_, err := canvas.WriteTo(&svg)
	return inline("image/svg+xml", svg.Bytes(), caption), err
}
