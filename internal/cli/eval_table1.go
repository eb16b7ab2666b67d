package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/track"
)

const table1Seeds = 10

// table1 is the paper's mean RMS point error on the Dudek sequence, in pixels.
var table1 = []struct {
	bank      string
	published float64
}{{"intensity", 7.44}, {"gabor", 7.12}, {"gaussian", 6.32}}

// printTable1 runs the paper's tracker with each of its banks.
func (e *evalCommand) printTable1(cmd *cobra.Command, sequences []*eval.Sequence) ([]eval.Result, error) {
	sequence := sequences[0]
	if len(sequences) > 1 || !sequence.IsDudek() {
		return nil, fmt.Errorf("--table1 needs the Dudek sequence alone, with its seven labelled points; got %d targets, the first %s", len(sequences), sequence.Name)
	}
	var trials []trial
	for _, column := range table1 {
		e.tracker.preset, e.tracker.bank = track.PresetPaper.String(), column.bank
		config, err := e.tracker.config(cmd)
		if err != nil {
			return nil, err
		}
		trials = append(trials, trial{column.bank, sequence, config})
	}
	out := evalRecords{w: cmd.OutOrStdout(), format: e.format}
	const layout = "%-9s  %5s  %11s  %13s  %14s  %8s\n"
	header := fmt.Sprintf("Mean RMS point error in px on %s: %d frames from %v, %d particles, %d seeds.\n"+layout,
		printable(sequence.Name), sequence.Len(), sequence.RoundedStart(), trials[0].config.Particles, e.seeds,
		"bank", "paper", "ours median", "mean", "range", "ms/frame")
	var results []eval.Result
	err := e.runTrials(cmd, trials, func(i int, result eval.Result) error {
		results = append(results, result)
		figures := eval.Headline(result)
		pixels := figures.PointError
		if e.format != "text" {
			return out.write(
				evalField{"bank", result.Tracker}, evalField{"paper", table1[i].published}, evalField{"median", pixels.Median},
				evalField{"mean", pixels.Mean}, evalField{"sd", pixels.Spread}, evalField{"min", pixels.Min}, evalField{"max", pixels.Max},
				evalField{"seeds", e.seeds}, evalField{"track_ms", figures.Milliseconds.Mean}, evalField{"start", sequence.RoundedStart().String()})
		}
		_, err := fmt.Fprintf(out.w, "%s"+layout, header, result.Tracker, fmt.Sprintf("%.2f", table1[i].published), fmt.Sprintf("%.2f", pixels.Median),
			pixels.Format(2), fmt.Sprintf("%.2f to %.2f", pixels.Min, pixels.Max), meanOnly(figures.Milliseconds).Format(2))
		header = ""
		return err
	})
	return results, err
}
