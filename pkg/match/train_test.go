package match

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// A distance within the subspace says nothing of how far a window is from it.
func ignoresTheResidual(m Method) bool { return m == PCAInternal || m == PCAMahalanobis }

func everyVariation() []Options {
	all := []Options{
		{Method: MeanTemplate, LocalContrast: true}, {Method: PCAExternal, Clusters: 2},
		{Method: PCACombined, Bank: &filterbank.Spec{}}, {Method: PCAExternal, Bank: &filterbank.Spec{Kind: filterbank.Gaussian}},
	}
	for _, method := range Methods {
		all = append(all, Options{Method: method})
	}
	return all
}

// labelledScene returns a photograph with one variant of each class in it.
func labelledScene(seed uint64, classes int, scale float64) (*Image, []Label) {
	scene, random := photograph(seed, int(scale*130), int(scale*70)), seeded(seed)
	var labels []Label
	for class := range classes {
		x, y, size := scale*float64(25+40*class), scale*float64(20+random.IntN(30)), scale*variantSide
		plant(scene, variant(class, random), x, y, 0, scale, nil)
		labels = append(labels, Label{classNames[class], geom.Box(x-size/2, y-size/2, size, size)})
	}
	return scene, labels
}

func sceneTrainer(t *testing.T, o Options, classes int, scales ...float64) *Trainer {
	t.Helper()
	trainer := must(NewTrainer(o))
	for i := range 12 {
		scene, labels := labelledScene(uint64(i), classes, scales[i%len(scales)])
		if err := trainer.AddImage(scene.frame(), labels); err != nil {
			t.Fatal(err)
		}
	}
	return trainer
}

func expectLabels(t *testing.T, matches []Match, labels []Label, pixels float64) {
	t.Helper()
	for _, label := range labels {
		if !slices.ContainsFunc(matches, func(m Match) bool { return m.Class == label.Class && m.Centre.Distance(label.Region.Centre()) < pixels }) {
			t.Errorf("%v is not among %+v", label, matches)
		}
	}
}

func TestEveryMethodFindsItsClassesWithItsOwnThreshold(t *testing.T) {
	for _, o := range everyVariation() {
		t.Run(string(o.Method), func(t *testing.T) {
			t.Parallel()
			trained := must(sceneTrainer(t, o, 2, 1).Train(t.Context(), nil))
			model := must(ParseModel(must(trained.MarshalBinary())))
			flat := must(model.Find(t.Context(), uniform(60, 60, 255).frame(), Search{ScoreMap: true}))
			if len(flat.Matches) > 0 || slices.ContainsFunc(flat.Map.Scores, func(v float32) bool { return v != 0 }) {
				t.Errorf("a flat scene gives %+v", flat.Matches)
			}
			scene, labels := labelledScene(77, 2, 1)
			found := must(model.Find(t.Context(), scene.frame(), Search{ScoreMap: true}))
			if slices.ContainsFunc(found.Map.Scores, func(v float32) bool { return !(v >= -1 && v <= 1) }) {
				t.Error("a score is out of range")
			}
			if !slices.Equal(found.Matches, must(trained.Find(t.Context(), scene.frame(), Search{})).Matches) {
				t.Error("the model's file finds other matches")
			}
			if ignoresTheResidual(o.Method) {
				return
			}
			expectLabels(t, found.Matches, labels, 1)
			falseAlarms := 0
			if o.Method == Expansion { // its filter has a large norm, so clutter too can give an output of 1
				falseAlarms = 1
			}
			if len(found.Matches) > len(labels)+falseAlarms {
				t.Errorf("%d matches at threshold %g: %+v", len(found.Matches), model.Info().Threshold, found.Matches)
			}
			for _, label := range labels {
				if scores := must(model.Classify(scene.frame(), label.Region)); scores[0].Class != label.Class {
					t.Errorf("%v is classified %v", label, scores)
				}
			}
		})
	}
}

func TestTheDefaultMethodLearnsFromPatchesAlone(t *testing.T) {
	trainer, _ := patchTrainer(t, Options{}, 1, 6)
	var fractions []float64
	model := must(trainer.Train(t.Context(), func(_ string, fraction float64) { fractions = append(fractions, fraction) }))
	if len(fractions) < 10 || !slices.IsSorted(fractions) || fractions[len(fractions)-1] != 1 {
		t.Errorf("progress was %v", fractions)
	}
	if !bytes.Equal(must(model.MarshalBinary()), must(must(trainer.Train(t.Context(), nil)).MarshalBinary())) {
		t.Error("one seed gave two models")
	}
	scene := photograph(50, 200, 150)
	expectMatches(t, must(model.Find(t.Context(), scene.frame(), Search{})).Matches, 0)
	plant(scene, variant(0, seeded(9)), 120, 70, 65, 1.5, nil)
	expectMatches(t, must(model.Find(t.Context(), scene.frame(), Search{Angles: Range{0, 90}, Scales: Range{1, 2}, MaxMatches: 1})).Matches, 3, [4]float64{120, 70, 65, 1.5})
}

func TestBoxesOfManySizesSetTheDefaultScales(t *testing.T) {
	model := must(sceneTrainer(t, Options{Method: PCAExternal, Resolution: 20}, 1, 3, 2, 4).Train(t.Context(), nil))
	scene, labels := labelledScene(77, 1, 2.3)
	found := must(model.Find(t.Context(), scene.frame(), Search{}))
	centre := labels[0].Region.Centre()
	expectMatches(t, found.Matches, 1.5, [4]float64{centre.X, centre.Y, 0, 2.3 / 3})
}

func TestDuplicateExamplesTrain(t *testing.T) {
	patch := variant(0, seeded(1))
	scene := photograph(50, 90, 70)
	plant(scene, patch, 40, 30, 0, 1, nil)
	for _, o := range everyVariation() {
		t.Run(string(o.Method), func(t *testing.T) {
			t.Parallel()
			trainer := must(NewTrainer(o))
			for range 5 {
				if err := trainer.AddPatch(patch.frame(), "a"); err != nil {
					t.Fatal(err)
				}
			}
			model := must(ParseModel(must(must(trainer.Train(t.Context(), nil)).MarshalBinary())))
			if score := must(model.Classify(patch.frame(), geom.Region{}))[0].Score; !(score >= model.Info().Threshold) {
				t.Errorf("the example scores %g, under the threshold of %g", score, model.Info().Threshold)
			}
			if !ignoresTheResidual(o.Method) {
				expectLabels(t, must(model.Find(t.Context(), scene.frame(), Search{})).Matches, []Label{{"a", geom.Region{X: 40, Y: 30}}}, 1)
			}
		})
	}
}

func TestTrainingCanBeCancelled(t *testing.T) {
	for _, method := range Methods {
		trainer, _ := patchTrainer(t, Options{Method: method}, 1, 3)
		ctx, cancel := context.WithCancel(t.Context())
		_, err := trainer.Train(ctx, func(_ string, fraction float64) {
			if fraction > 0 {
				cancel()
			}
		})
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", method, err)
		}
	}
}

func TestTrainingRefusals(t *testing.T) {
	one, _ := patchTrainer(t, Options{Method: PCACombined}, 1, 1)
	many, patches := patchTrainer(t, Options{Method: SDF}, 1, 1)
	for range maxBuilding {
		_ = many.AddPatch(patches[0].frame(), "a")
	}
	scene := photograph(50, 90, 70).frame()
	second := func(_ any, err error) error { return err }
	for i, c := range []struct{ got, want error }{
		{second(must(NewTrainer(Options{})).Train(t.Context(), nil)), ErrTooFew},
		{second(one.Train(t.Context(), nil)), ErrTooFew},
		{second(many.Train(t.Context(), nil)), ErrLimit},
		{one.AddPatch(scene, "a"), ErrSize},
		{one.AddPatch(uniform(variantSide, variantSide, 9).frame(), "new"), ErrFlat},
		{must(NewTrainer(Options{})).AddPatch(photograph(1, 90, 2).frame(), ""), ErrSize},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: %v, want %v", i, c.got, c.want)
		}
	}
	if one.examples != 1 || len(one.classes) != 1 {
		t.Error("a refused example was kept")
	}
	for field, err := range map[string]error{
		"method":           second(NewTrainer(Options{Method: "magic"})),
		"noise_floor":      second(NewTrainer(Options{NoiseFloor: math.NaN()})),
		"label":            one.AddImage(scene, []Label{{Region: geom.Box(500, 5, 20, 20)}}),
		"class":            one.AddPatch(patches[0].frame(), strings.Repeat("x", 101)),
		"width and height": must(NewTrainer(Options{})).AddImage(scene, []Label{{Region: geom.Region{X: 5, Y: 5}}}),
	} {
		if refusal, ok := errors.AsType[*FieldError](err); !ok || refusal.Field != field {
			t.Errorf("%v, want a refusal of %s", err, field)
		}
	}
}

// Any window, pictures and labels give a refusal or a model that its own file rebuilds.
func TestOddTrainingSets(t *testing.T) {
	random, all, models := seeded(10), everyVariation(), 0
	for n := range 2 * len(all) {
		o := all[n%len(all)]
		o.Width, o.Height, o.Resolution = 3+random.IntN(30), 3+random.IntN(9), 8+random.IntN(6)
		o.Mirror, o.Units, o.Clusters, o.Components = n%2 == 0, 2+random.IntN(3), 1+random.IntN(4), 1+random.IntN(20)
		trainer, err := NewTrainer(o)
		if err != nil {
			continue
		}
		for range 1 + random.IntN(5) {
			m := noisy(uniform(4+random.IntN(60), 4+random.IntN(60), 128), 40, random)
			var labels []Label
			for range random.IntN(4) {
				size := 2 + 20*random.Float64()
				box := geom.Box(random.Float64()*float64(m.Width)-size/2, random.Float64()*float64(m.Height)-size/2, size, size)
				box.Degrees = float64(random.IntN(2)) * 400 * random.NormFloat64()
				labels = append(labels, Label{classNames[random.IntN(2)], box})
			}
			_ = trainer.AddImage(m.frame(), labels) // a refused image is left out
		}
		model, err := trainer.Train(t.Context(), nil)
		if errors.Is(err, ErrTooFew) {
			continue
		}
		models++
		if _, err := ParseModel(must(must(model, err).MarshalBinary())); err != nil {
			t.Errorf("%+v: %v", o, err)
		}
	}
	if models < len(all) {
		t.Errorf("only %d sets trained", models)
	}
}
