package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/eigentrack/eigentrack/pkg/eval"
)

func (f *findings) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(table, f.overlapTable()+f.recoveryTable()+f.spinTable()); err != nil {
		return err
	}
	return table.Flush()
}

func row(cells ...string) string { return strings.Join(cells, "\t") + "\n" }

func honesty(results ...eval.Result) *eval.Honesty {
	var h eval.Honesty
	for _, result := range results {
		for k, run := range result.Runs {
			h.Add(run, result.Scores[k])
		}
	}
	return &h
}

func (f *findings) overlapTable() string {
	names := slices.DeleteFunc(slices.Clone(variantNames), func(name string) bool { return f.variants[name] == nil })
	if len(names) == 0 {
		return ""
	}
	first := f.variants[names[0]]
	// line reports targets from up to to.
	line := func(name string, from, to int) string {
		cells, all := []string{name}, 0.0
		for _, variant := range names {
			auc := eval.Headline(f.variants[variant][from:to]...).AUC
			cells, all = append(cells, auc.Format(3)), all+auc.Mean/float64(len(names))
		}
		h := honesty(first[from:to]...)
		held, missed := h.Frames()
		return row(append(cells, fmt.Sprintf("%.3f\t%s\t%d\t%d\t%.2f%%\t%.3f",
			all, eval.Headline(first[from:to]...).Precision.Format(3), held, missed, 100*h.FalseLost(), h.ROCArea()))...)
	}
	text := fmt.Sprintf("\nSuccess AUC, mean ± standard deviation over seeds. The last five columns are for %s clips:\n", names[0]) +
		"held frames overlap above 0.5, missed ones below 0.1, and the ROC area is of confidence between the two.\n" +
		row("target", strings.Join(names, "\t"), "all", "precision", "held", "missed", "held but lost", "ROC area")
	for i, result := range first {
		text += line(result.Sequence.Name, i, i+1)
	}
	text += line("mean", 0, len(first)) + "\n"
	for start, results := range [][]eval.Result{f.variants["plain"], f.fromPaperStart} {
		for _, result := range results {
			if pixels := eval.Headline(result).PointError; !math.IsNaN(pixels.Mean) {
				text += fmt.Sprintf("%s point error from %s: %s px (%.2f to %.2f)\n", result.Sequence.Name,
					[]string{"the first label", "the paper's region"}[start], pixels.Format(2), pixels.Min, pixels.Max)
			}
		}
	}
	return text
}

func (f *findings) recoveryTable() string {
	if f.recoveries == nil {
		return ""
	}
	text := fmt.Sprintf("\nRecovery: %d frames of another scene and a return elsewhere; %d black frames and a return in place.\n", swapFrames, blackFrames) +
		"Frames of delay for each seed (– never, ? not held beforehand); fooled counts frames called tracking while the target is away.\n" +
		row("target", "scene: lost", "found", "fooled", "black: lost", "found", "fooled")
	for _, r := range f.recoveries {
		text += row(r.name, delays(r.swap), delays(r.black))
	}
	totals := func(t tally) string {
		return fmt.Sprintf("%d/%d in %d\t%d/%d in %d\t%d", t.lost, t.trials, lostWithin, t.found, t.trials, foundWithin, t.fooled)
	}
	swap, black := f.tallies()
	return text + row("all", totals(swap), totals(black))
}

func (f *findings) tallies() (swap, black tally) {
	var swaps, blacks []trial
	for _, r := range f.recoveries {
		swaps, blacks = append(swaps, r.swap...), append(blacks, r.black...)
	}
	return count(swaps), count(blacks)
}

func delays(trials []trial) string {
	var lost, found string
	for _, t := range trials {
		if !t.held {
			lost, found = lost+"? ", found+"? "
			continue
		}
		lost, found = lost+fmt.Sprint(t.lost, " "), found+fmt.Sprint(t.found, " ")
	}
	return strings.ReplaceAll(fmt.Sprintf("%s\t%s\t%d", lost, found, count(trials).fooled), "+Inf", "–")
}

func (f *findings) spinTable() string {
	if f.spins == nil {
		return ""
	}
	text := "\nThe first frame turned a full circle at 2° a frame, its scale swinging by ±30%.\n" + row("target", "mean corner error, px")
	for _, spin := range f.spins {
		text += row(spin.name, eval.Summarise(spin.errors).Format(2))
	}
	return text
}
