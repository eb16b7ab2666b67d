package experiment

import (
	"context"
	"fmt"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
)

// Object is a class and its views, in order of pose.
type Object struct {
	Name  string
	Views []*frame.Frame
}

// Objects trains on the first, third, fifth… view of each object and returns the
// percentage of the other views that are classified correctly, and their number.
func Objects(ctx context.Context, objects []Object, o match.Options) (percent float64, tested int, err error) {
	o.Threshold = 0.5 // classification uses none, so none is calibrated
	trainer, err := match.NewTrainer(o)
	if err != nil {
		return 0, 0, err
	}
	for _, object := range objects {
		for i := 0; i < len(object.Views); i += 2 {
			if err := trainer.AddPatch(object.Views[i], object.Name); err != nil {
				return 0, 0, fmt.Errorf("%s, view %d: %w", object.Name, i+1, err)
			}
		}
	}
	model, err := trainer.Train(ctx, nil)
	if err != nil {
		return 0, 0, err
	}
	correct := 0
	for _, object := range objects {
		for i := 1; i < len(object.Views); i += 2 {
			scores, err := model.Classify(object.Views[i], geom.Region{})
			if err != nil {
				return 0, 0, fmt.Errorf("%s, view %d: %w", object.Name, i+1, err)
			}
			if tested++; scores[0].Class == object.Name {
				correct++
			}
		}
	}
	if tested == 0 {
		return 0, 0, fmt.Errorf("%w: no object has a second view to test on", match.ErrTooFew)
	}
	return 100 * float64(correct) / float64(tested), tested, nil
}
