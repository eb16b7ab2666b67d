package cli

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"

	"github.com/eigentrack/eigentrack/pkg/match/experiment"
)

// sweep writes each of the paper's figures as a PNG plot and a CSV table.
func (f *matchEvalFlags) sweep(cmd *cobra.Command, faces []experiment.Face) error {
	if err := os.MkdirAll(f.plots, 0o777); err != nil {
		return err
	}
	for _, sweep := range experiment.Sweeps() {
		if err := f.plot(cmd, faces, sweep); err != nil {
			return err
		}
	}
	return nil
}

func (f *matchEvalFlags) plot(cmd *cobra.Command, faces []experiment.Face, sweep experiment.Sweep) error {
	bar := newProgress(cmd, len(sweep.Curves)*len(sweep.Values), sweep.Name)
	defer bar.Finish()
	var figures bytes.Buffer
	records, chart := evalRecords{w: &figures, format: "csv"}, plot.New()
	chart.Add(plotter.NewGrid())
	var lines []any
	for _, curve := range sweep.Curves {
		var points plotter.XYs
		curve.Options.Seed = f.seed
		for _, value := range sweep.Values {
			r, err := experiment.Eyes(cmd.Context(), faces, sweep.With(curve.Options, value), f.workers)
			if err == nil {
				err = records.write(evalField{"method", curve.Name}, evalField{sweep.Name, value},
					evalField{"hit8", r.Hits[0]}, evalField{"hit3", r.Hits[1]}, evalField{"hit2", r.Hits[2]})
			}
			if err != nil {
				return err
			}
			points = append(points, plotter.XY{X: float64(value), Y: r.Hits[0]})
			bar.Add(1)
		}
		lines = append(lines, curve.Name, points)
	}
	if err := plotutil.AddLinePoints(chart, lines...); err != nil {
		return err
	}
	// The legend gets the right third to itself.
	chart.X.Label.Text, chart.Y.Label.Text = sweep.Label, "eyes found within 8 px, %"
	chart.X.Min, chart.X.Max, chart.Y.Min, chart.Y.Max, chart.Legend.Top = 0, 1.5*chart.X.Max, 0, 100, true
	var ticks plot.ConstantTicks
	for _, value := range sweep.Values {
		ticks = append(ticks, plot.Tick{Value: float64(value), Label: fmt.Sprint(value)})
	}
	chart.X.Tick.Marker = ticks
	base := filepath.Join(f.plots, sweep.Name)
	if err := os.WriteFile(base+".csv", figures.Bytes(), 0o666); err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "writing %[1]s.png and %[1]s.csv\n", base)
	return chart.Save(640, 360, base+".png")
}
