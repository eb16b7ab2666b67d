package cli

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/image/draw"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/annotate"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// trackVideoFlags ask for videos of the result.
type trackVideoFlags struct {
	annotate, stabilise string
	margin              float64
	overwrite           bool
}

func (f *trackVideoFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.annotate, "annotate", "", "write the video with targets outlined to this `file`, or as PNGs to a folder")
	flags.StringVar(&f.stabilise, "stabilise", "", "write a crop in which the target stays still to this `file` or folder, numbered if there are several")
	flags.Float64Var(&f.margin, "margin", 0.25, "room on each side of the stabilised target, as a `share` of its size")
	flags.BoolVar(&f.overwrite, "overwrite", false, "let --annotate and --stabilise replace existing files")
}

// trackVideos writes one frame of each video for every frame of the input.
type trackVideos struct {
	annotated video.Writer
	crops     []video.Writer
	regions   []geom.Region
	margin    float64

	// The latest of each stands in when a frame is dropped or unreadable.
	picture video.Picture
	targets []client.Target
	size    image.Point // of the first frame
}

func (f *trackVideoFlags) create(input string, regions []geom.Region, rate float64) (*trackVideos, error) {
	taken := map[string]bool{}
	create := func(path string) (video.Writer, error) {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		if taken[absolute] || isSameFile(path, input) {
			return nil, fmt.Errorf("%s is already the input or another output; choose another name", path)
		}
		taken[absolute] = true
		writer, err := video.Create(path, rate, f.overwrite)
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%w; choose another name, or add --overwrite", err)
		}
		return writer, err
	}
	v := &trackVideos{regions: regions, margin: f.margin}
	var err error
	if f.annotate != "" {
		if v.annotated, err = create(f.annotate); err != nil {
			return nil, err
		}
	}
	for id := 0; id < len(regions) && f.stabilise != ""; id++ {
		path := filepath.Clean(f.stabilise)
		if extension := filepath.Ext(path); len(regions) > 1 {
			path = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, extension), id, extension)
		}
		crop, err := create(path)
		if err != nil {
			return nil, err
		}
		v.crops = append(v.crops, crop)
	}
	return v, nil
}

func (v *trackVideos) isWanted() bool { return v.annotated != nil || len(v.crops) > 0 }

func (v *trackVideos) write(result *client.Result, picture video.Picture) error {
	if !v.isWanted() {
		return nil
	}
	if len(result.Targets) > 0 {
		v.picture, v.targets = picture, result.Targets
	}
	img, err := v.picture.RGBA()
	if err != nil {
		return err
	}
	for _, target := range v.targets {
		if int(target.ID) < len(v.crops) {
			if err := v.crops[target.ID].Write(annotate.Stabilise(img, v.regions[target.ID], target.Affine, v.margin)); err != nil {
				return err
			}
		}
	}
	if v.annotated == nil {
		return nil
	}
	for _, target := range v.targets {
		markTarget(img, target)
	}
	if v.size == (image.Point{}) {
		v.size = img.Rect.Size()
	}
	if img.Rect.Size() != v.size {
		scaled := image.NewRGBA(image.Rectangle{Max: v.size})
		draw.BiLinear.Scale(scaled, scaled.Rect, img, img.Rect, draw.Src, nil)
		img = scaled
	}
	return v.annotated.Write(img)
}

// markTarget outlines a target in its own colour, or in amber or red if it is
// uncertain or lost.
func markTarget(img *image.RGBA, target client.Target) {
	colour, text := annotate.Colour(int(target.ID)), fmt.Sprintf("%d: %.2f", target.ID, target.Confidence)
	if target.State != track.Tracking {
		colour, text = color.RGBA{255, 176, 32, 255}, fmt.Sprintf("%d: %v", target.ID, target.State)
	}
	if target.State == track.Lost {
		colour = color.RGBA{220, 40, 40, 255}
	}
	width := max(2, float64(min(img.Rect.Dx(), img.Rect.Dy()))/300)
	annotate.Outline(img, target.Corners, colour, width)
	topLeft, _ := target.Corners.Bounds()
	annotate.Label(img, topLeft.Sub(geom.Point{X: width / 2, Y: width}), text, colour)
}

func (v *trackVideos) close() (err error) {
	for _, writer := range append(v.crops, v.annotated) {
		if writer != nil {
			err = errors.Join(err, writer.Close())
		}
	}
	return err
}
