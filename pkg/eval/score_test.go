package eval_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-9) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestBoxFigures(t *testing.T) {
	box := geom.Box(0, 0, 40, 40)
	score := eval.Truth{Boxes: []geom.Region{box, box, {}, box, box}}.Score(eval.Run{
		// Overlaps: 1, 1/3, unlabelled, 0, and 0 for a missing box.
		Boxes: []geom.Region{box, geom.Box(20, 0, 40, 40), box, geom.Box(0, 45, 40, 40), {W: math.NaN()}},
		Times: []time.Duration{time.Second, 1e6, 2e6, 3e6, 2e6},
	})
	near(t, "AUC", score.AUC, (20.0+7)/21/4)
	near(t, "precision at 19 px", score.Precision[19], 0.25)
	near(t, "precision at 20 px", score.Precision[20], 0.5)
	near(t, "precision at 50 px", score.Precision[50], 0.75)
	near(t, "milliseconds", score.Milliseconds, 2)
	if !math.IsNaN(score.PointError) {
		t.Errorf("point error without points is %v", score.PointError)
	}
}

func TestPointErrorSkipsTheFirstFrameAndGaps(t *testing.T) {
	gap := geom.Point{X: math.NaN(), Y: math.NaN()}
	truth := eval.Truth{Points: [][]geom.Point{{{X: 0}, {X: 10}}, {{X: 1, Y: 1}, {X: 21, Y: 7}}, {gap, gap}, {gap, {X: 13, Y: 4}}}}
	unit, wide := geom.Box(0, 0, 1, 1), geom.Box(1, 0, 2, 1)
	run := eval.Run{Boxes: []geom.Region{unit, wide, unit, unit}}
	near(t, "error from boxes", truth.Score(run).PointError, (5+5)/2)
	run.Poses = []geom.Affine{geom.Identity(), {A: 2, TX: 1, D: 1}, geom.Identity(), geom.Translation(3, 3)}
	near(t, "error from poses", truth.Score(run).PointError, (5+1)/2)
}

func TestROCAreaMatchesGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var positives, negatives []float64
	for range 200 {
		positives, negatives = append(positives, float64(3+random.IntN(10))), append(negatives, float64(random.IntN(10)))
	}
	scores, classes := slices.Concat(positives, negatives), append(slices.Repeat([]bool{true}, 200), make([]bool, 200)...)
	stat.SortWeightedLabeled(scores, classes, nil)
	truePositives, falsePositives, _ := stat.ROC(nil, scores, classes, nil)
	near(t, "area", eval.ROCArea(positives, negatives), integrate.Trapezoidal(falsePositives, truePositives))
}

func TestHonesty(t *testing.T) {
	var honesty eval.Honesty
	honesty.Add(
		eval.Run{Confidence: []float64{1, 0.9, 0.2, 0.3, 0.95, 0}, Lost: []bool{false, false, true, true, true, true}},
		eval.Score{Overlaps: []float64{1, 0.8, 0.6, 0.05, 0.3, math.NaN()}})
	near(t, "false lost", honesty.FalseLost(), 0.5)
	near(t, "ROC area", honesty.ROCArea(), 0.5)
}

func TestSpreadIsOverSeedsNotSequences(t *testing.T) {
	result := func(aucs ...float64) eval.Result {
		return eval.Result{Runs: make([]eval.Run, 2), Scores: []eval.Score{{AUC: aucs[0]}, {AUC: aucs[1]}}}
	}
	auc := eval.Headline(result(0.1, 0.3), result(0.7, 0.9)).AUC
	near(t, "median", auc.Median, 0.5)
	if got := auc.Format(3); got != "0.500 ± 0.141" {
		t.Errorf("AUC is %s", got)
	}
}
