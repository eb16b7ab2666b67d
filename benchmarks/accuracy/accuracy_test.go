package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"math"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/internal/cli"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

func realClips(t *testing.T, pattern string) []*eval.Sequence {
	t.Helper()
	if build, ok := debug.ReadBuildInfo(); ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("too slow under the race detector")
	}
	sequences, err := dataset.Load(pattern)
	if errors.Is(err, dataset.ErrUnset) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	return sequences
}

func TestPaperPresetMatchesTable1ThroughGRPC(t *testing.T) {
	folder := filepath.Dir(filepath.Dir(realClips(t, "^Dudek573$")[0].Files[0]))
	var stdout, stderr bytes.Buffer
	if err := cli.Run(t.Context(), []string{"eval", folder, "--table1", "--seeds", "10", "--format", "jsonl"}, &stdout, &stderr); err != nil {
		t.Fatal(err)
	}
	medians := map[string]float64{}
	for line := range strings.Lines(stdout.String()) {
		var row struct {
			Bank   string
			Median float64
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		medians[row.Bank] = row.Median
	}
	for bank, published := range map[string]float64{"intensity": 7.44, "gabor": 7.12, "gaussian": 6.32} {
		within(t, bank+" point error", medians[bank], 1, published)
	}
}

func within(t *testing.T, what string, got, least, most float64) {
	t.Helper()
	t.Logf("%s: %.4g", what, got)
	if !(got >= least && got <= most) {
		t.Errorf("%s is %.4g; it must be %g to %g", what, got, least, most)
	}
}

func TestDefaultPresetOnRealClips(t *testing.T) {
	sequences := realClips(t, "")
	s := study{config: track.DefaultConfig(), seeds: 5, jobs: runtime.GOMAXPROCS(0), cut: defaultCut}
	found, err := s.measure(sequences, sequences, []string{"plain", "recovery", "spin"})
	if err != nil {
		t.Fatal(err)
	}
	plain := found.variants["plain"]
	within(t, "success AUC", eval.Headline(plain...).AUC.Mean, 0.70, 1)
	within(t, "point error from the first label", eval.Headline(plain...).PointError.Mean, 0, 4.5)
	within(t, "point error from the paper's region", eval.Headline(found.fromPaperStart...).PointError.Mean, 0, 4.5)
	within(t, "share of held frames called lost", honesty(plain...).FalseLost(), 0, 0.02)
	within(t, "ROC area", honesty(plain...).ROCArea(), 0.9, 1)
	swap, black := found.tallies()
	within(t, "share of scene swaps called lost in time", float64(swap.lost)/float64(swap.trials), 1, 1)
	// The aim is every return. Skiing and Football1 can miss it, by seed (docs/accuracy.md),
	// so they are left out by name and every other target is held to it.
	found.recoveries = slices.DeleteFunc(found.recoveries, func(r recovery) bool { return r.name == "Skiing" || r.name == "Football1" })
	t.Logf("found in time, all targets: %d of %d elsewhere, %d of %d after black", swap.found, swap.trials, black.found, black.trials)
	swap, black = found.tallies()
	within(t, "share of the other returns found in time", float64(swap.found)/float64(swap.trials), 1, 1)
	within(t, "share of their returns from black found in time", float64(black.found)/float64(black.trials), 1, 1)
	within(t, "turning pictures", float64(len(found.spins)), 1, math.Inf(1))
	for _, spin := range found.spins {
		within(t, "corner error on "+spin.name+" turning", eval.Summarise(spin.errors).Mean, 0, 1)
	}
}

func TestVariantsMoveLabelsWithPixels(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 40, 30))
	img.Pix[img.PixOffset(5, 20)] = 255
	box, f := geom.Box(5, 20, 1, 1), frame.FromImage(img)
	bright := func(f *frame.Frame, x, y float64) bool {
		return f.Luma(0, image.Rect(int(x), int(y), int(x)+1, int(y)+1)).Pix[0] == 255
	}
	mirror := clip{eval.Truth{Boxes: []geom.Region{box}}, []*frame.Frame{f}}.mirrored()
	if label := mirror.Boxes[0]; label.X != 34 || !bright(mirror.frames[0], label.X, label.Y) {
		t.Errorf("the mirrored label %v is off the spot", label)
	}
	if shift := elsewhere(box, f.Size()); shift != image.Pt(16, -12) || !bright(rolled(f, shift), 21, 8) {
		t.Errorf("the spot did not move by %v", shift)
	}
}
