// Command match times the matchers on one core, beside OpenCV where it does the same job.
// Its arguments choose among the tables templates, pca, poses and methods.
package main

import (
	"context"
	"flag"
	"fmt"
	"image"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/video"
)

var runs = flag.Int("runs", 7, "each time is the best of this many")

// bench is a scratch folder, the command built in it, and the picture that scenes are made of.
type bench struct {
	dir, command, python string
	picture              *frame.Frame
	table                *tabwriter.Writer
}

func main() {
	flag.Parse()
	dir := must(os.MkdirTemp("", "eigentrack-bench-"))
	defer func() { check(os.RemoveAll(dir)) }()
	b := &bench{dir, filepath.Join(dir, "eigentrack.exe"), must(needs.Python(context.Background(), "cv2")), picture(), tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)}
	output(exec.Command("go", "build", "-o", b.command, "github.com/eigentrack/eigentrack/cmd/eigentrack"))
	runtime.GOMAXPROCS(1)
	fmt.Printf("Times are in ms, the best of %d, on one core. \"command\" is search_ms in a new process.\n", *runs)
	fmt.Println("\"differs\" is the median and the 99th percentile of the difference between the two maps.")
	sections := map[string]func(){"templates": b.templates, "pca": b.subspaces, "poses": b.poses, "methods": b.methods}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"templates", "pca", "poses", "methods"}
	}
	for _, name := range names {
		if sections[name] == nil {
			log.Panicf("no table is called %q; there are templates, pca, poses and methods", name)
		}
		sections[name]()
		check(b.table.Flush())
	}
}

// picture returns a photograph from the data folder, or a rendered scene if there is none.
func picture() *frame.Frame {
	if paths, err := video.List(filepath.Join(os.Getenv("EIGENTRACK_DATA"), "tracking", "Dudek573")); err == nil {
		return frame.FromImage(must(video.ReadImage(paths[0])))
	}
	log.Print("EIGENTRACK_DATA has no tracking/Dudek573, so the scenes are rendered")
	return frame.FromImage(synth.Demo(720, 480, 1).Render(0))
}

// scene returns the picture stretched to a size.
func (b *bench) scene(width, height int) *image.Gray {
	step := min(float64(b.picture.Size().X)/float64(width), float64(b.picture.Size().Y)/float64(height))
	return match.Resample(b.picture, geom.Scaling(step, step), image.Pt(width, height)).Gray()
}

// patch returns the i-th of a run of overlapping squares of scene.
func patch(scene *image.Gray, side, i int) image.Image {
	corner := image.Pt(scene.Rect.Dx()/4+i%8, scene.Rect.Dy()/3+i/8%8)
	return scene.SubImage(image.Rectangle{corner, corner.Add(image.Pt(side, side))})
}

func train(scene *image.Gray, side, examples int, o match.Options) *match.Model {
	trainer := must(match.NewTrainer(o))
	for i := range examples {
		check(trainer.AddPatch(frame.FromImage(patch(scene, side, i)), ""))
	}
	return must(trainer.Train(context.Background(), nil))
}

func (b *bench) poses() {
	fmt.Fprint(b.table, "\nA 64×64 template over angles and scales.\nscene\t±15°\tall angles\tand scales 0.5 to 2\t\n")
	for _, size := range []image.Point{{640, 480}, {1920, 1080}} {
		scene := b.scene(size.X, size.Y)
		template, circle := must(match.NewTemplate(frame.FromImage(patch(scene, 64, 0)), nil)), match.Range{Min: -180, Max: 180}
		fmt.Fprintf(b.table, "%d×%d\t", size.X, size.Y)
		for _, s := range []match.Search{{Angles: match.Range{Min: -15, Max: 15}}, {Angles: circle}, {Angles: circle, Scales: match.Range{Min: 0.5, Max: 2}}} {
			fmt.Fprintf(b.table, "%.0f\t", best(2, func() { must(template.Find(context.Background(), frame.FromImage(scene), s)) }))
		}
		fmt.Fprintln(b.table)
	}
}

func (b *bench) methods() {
	fmt.Fprint(b.table, "\nEach method, with 32×32 patches. Training is timed once.\nmethod\ttrain on 50\ttrain on 500\tsearch 640×480\t\n")
	scene := b.scene(640, 480)
	for _, method := range match.Methods {
		var model *match.Model
		many := best(1, func() { train(scene, 32, 500, match.Options{Method: method}) })
		few := best(1, func() { model = train(scene, 32, 50, match.Options{Method: method}) })
		search := best(3, func() { must(model.Find(context.Background(), frame.FromImage(scene), match.Search{})) })
		fmt.Fprintf(b.table, "%s\t%.0f\t%.0f\t%.1f\t\n", method, few, many, search)
	}
}

// best returns the least of several times, in milliseconds.
func best(runs int, job func()) float64 {
	least := math.Inf(1)
	for range runs {
		start := time.Now()
		job()
		least = min(least, time.Since(start).Seconds()*1e3)
	}
	return least
}

func output(command *exec.Cmd) []byte {
	command.Stderr = os.Stderr
	return must(command.Output())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
