// Package experiment measures the matchers on labelled data: the eye-location
// experiment of Brunelli and Poggio's paper, and classification of objects.
package experiment

import (
	"context"
	"fmt"
	"image"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
)

// The eye experiment's protocol.
const (
	folds         = 5
	peoplePerFold = 18
	maskX, maskY  = 12, 8 // centres this near the other eye are not searched
)

var (
	faceSize  = image.Pt(80, 96)
	eyeWindow = image.Pt(24, 16)
	// eyePixels are where the pupils lie; each is pixel (12, 8) of its window.
	eyePixels = [2]image.Point{{26, 36}, {54, 36}}
	// tolerances are the distances, in pixels, within which an eye counts as found.
	tolerances = [3]float64{8, 3, 2}
)

// Face is a picture of a person, warped so that the eyes lie on standard pixels.
type Face struct {
	Person string
	frame  *frame.Frame
	pixels *match.Image
}

// NewFace warps a picture, given the pupils on its left and its right. It does not keep the picture.
func NewFace(person string, picture *frame.Frame, left, right geom.Point) (Face, error) {
	size := picture.Size()
	for _, p := range []geom.Point{left, right} {
		if !(p.X >= 0 && p.Y >= 0 && p.X <= float64(size.X) && p.Y <= float64(size.Y)) {
			return Face{}, fmt.Errorf("the eye at %g,%g is outside the %d×%d image", p.X, p.Y, size.X, size.Y)
		}
	}
	if right.X-left.X < 2 {
		return Face{}, fmt.Errorf("left_x is %g and right_x %g; left means the image's left, so it must be the smaller", left.X, right.X)
	}
	axis := right.Sub(left).Mul(1 / float64(eyePixels[1].X-eyePixels[0].X))
	pose := geom.Affine{A: axis.X, B: -axis.Y, TX: left.X, C: axis.Y, D: axis.X, TY: left.Y}.
		Mul(geom.Translation(-float64(eyePixels[0].X)-0.5, -float64(eyePixels[0].Y)-0.5))
	face := Face{Person: person, frame: frame.FromImage(match.Resample(picture, pose, faceSize).Gray())}
	face.pixels = match.Resample(face.frame, geom.Identity(), faceSize)
	return face, nil
}

// EyeResult is one method's result over all folds.
type EyeResult struct {
	// Hits is the percentage of eyes found within 8, 3 and 2 pixels.
	Hits [3]float64
	// Eyes is the number searched for.
	Eyes int
	// Train is the mean time to train a fold, and Search that to search a face.
	Train, Search time.Duration
}

// Eyes runs the eye experiment for one method. With P people in order of first
// appearance, fold f of 5 trains one model for both eyes on people (18f + j) mod P,
// j < 18, and searches the faces of all the others.
func Eyes(ctx context.Context, faces []Face, o match.Options, workers int) (EyeResult, error) {
	rank := map[string]int{}
	for _, face := range faces {
		if _, seen := rank[face.Person]; !seen {
			rank[face.Person] = len(rank)
		}
	}
	if len(rank) <= peoplePerFold {
		return EyeResult{}, fmt.Errorf("%w: %d people; each fold trains on %d and tests on the rest", match.ErrTooFew, len(rank), peoplePerFold)
	}
	var results [folds]EyeResult
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(workers, 1))
	for fold := range folds {
		group.Go(func() (err error) {
			var train, test []Face
			for _, face := range faces {
				if j := (rank[face.Person] + (len(rank)-1)*peoplePerFold*fold) % len(rank); j < peoplePerFold {
					train = append(train, face)
				} else {
					test = append(test, face)
				}
			}
			results[fold], err = runFold(ctx, train, test, o)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return EyeResult{}, err
	}
	var total EyeResult
	for _, r := range results {
		total.Eyes, total.Train, total.Search = total.Eyes+r.Eyes, total.Train+r.Train/folds, total.Search+r.Search/folds
	}
	for _, r := range results {
		for i, share := range r.Hits {
			total.Hits[i] += share * float64(r.Eyes) / float64(total.Eyes)
		}
	}
	return total, nil
}

func runFold(ctx context.Context, train, test []Face, o match.Options) (EyeResult, error) {
	start := time.Now()
	model, err := trainEyes(ctx, train, o)
	if err != nil {
		return EyeResult{}, err
	}
	result := EyeResult{Eyes: 2 * len(test), Train: time.Since(start)}
	for _, face := range test {
		responses, err := model.Responses(ctx, face.pixels)
		if err != nil {
			return EyeResult{}, err
		}
		for eye, truth := range eyePixels {
			miss := locate(responses, eyePixels[1-eye]).Sub(truth)
			for i, tolerance := range tolerances {
				if math.Hypot(float64(miss.X), float64(miss.Y)) <= tolerance {
					result.Hits[i] += 100 / float64(result.Eyes)
				}
			}
		}
	}
	result.Search = (time.Since(start) - result.Train) / time.Duration(len(test))
	return result, nil
}

func trainEyes(ctx context.Context, faces []Face, o match.Options) (*match.Model, error) {
	// Only the best response counts, so any threshold will do in place of a calibrated one.
	o.Width, o.Height, o.Threshold = eyeWindow.X, eyeWindow.Y, 0.5
	trainer, err := match.NewTrainer(o)
	if err != nil {
		return nil, err
	}
	var labels []match.Label
	for _, p := range eyePixels {
		labels = append(labels, match.Label{Region: geom.Region{X: float64(p.X), Y: float64(p.Y)}})
	}
	for _, face := range faces {
		if err := trainer.AddImage(face.frame, labels); err != nil {
			return nil, fmt.Errorf("person %s: %w", face.Person, err)
		}
	}
	return trainer.Train(ctx, nil)
}

// locate returns the centre of the best window that is clear of the other eye.
func locate(responses *match.Image, other image.Point) image.Point {
	masked := image.Rect(-maskX, -maskY, maskX+1, maskY+1).Add(other)
	best, highest := image.Point{}, float32(math.Inf(-1))
	for i, response := range responses.Pix {
		if response > highest {
			if p := image.Pt(i%responses.Width, i/responses.Width).Add(eyeWindow.Div(2)); !p.In(masked) {
				best, highest = p, response
			}
		}
	}
	return best
}
