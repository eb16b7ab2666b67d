// Command jpeg times reading JPEG files for a tracker, beside cv2.imread and
// image/jpeg, on the clips in $EIGENTRACK_DATA/tracking.
package main

import (
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"image"
	"image/jpeg"
	"log"
	"math"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

//go:embed imread.py
var imreadScript string

var (
	frames = flag.Int("frames", 20, "frames of each clip")
	rounds = flag.Int("rounds", 5, "repetitions, of which the fastest counts")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	runtime.GOMAXPROCS(1)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	python, err := needs.Python(context.Background(), "cv2")
	if err != nil {
		return err
	}
	sequences, err := dataset.Load("")
	if err != nil {
		return err
	}
	fmt.Println("µs a frame from file to pixels, one core. \"region\" is 200×200 of luma and chroma round the target, at the level")
	fmt.Println("where it is 32 to 64 px; \"check\" is the part of that spent before any pixel is asked for.")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = fmt.Fprintln(table, "clip\tcv2.imread\tin grey\timage/jpeg\twhole\tregion\tcheck\timread/region\t")
	logRatios := 0.0
	for _, s := range sequences {
		t, err := measure(s, python)
		if err != nil {
			return err
		}
		logRatios += math.Log(t.imread / t.region)
		_, _ = fmt.Fprintf(table, "%s\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.0f\t%.1f×\t\n",
			s.Name, t.imread, t.grey, t.standard, t.whole, t.region, t.check, t.imread/t.region)
	}
	_, _ = fmt.Fprintf(table, "geometric mean\t\t\t\t\t\t\t%.1f×\t\n", math.Exp(logRatios/float64(len(sequences))))
	return table.Flush()
}

// timings are in µs a frame.
type timings struct{ imread, grey, standard, whole, region, check float64 }

func measure(s *eval.Sequence, python string) (t timings, err error) {
	files := s.Files[:min(*frames, len(s.Files))]
	perFrame := 1e6 / float64(len(files))
	peer := exec.Command(python, "-c", imreadScript, strconv.Itoa(*rounds))
	peer.Stdin, peer.Stderr = strings.NewReader(strings.Join(files, "\n")), os.Stderr
	output, err := peer.Output()
	if err != nil {
		return t, fmt.Errorf("running cv2 with %s: %w", python, err)
	}
	if _, err := fmt.Sscan(string(output), &t.imread, &t.grey); err != nil {
		return t, err
	}
	t.imread, t.grey = t.imread*perFrame, t.grey*perFrame

	lazily := func(ask func(*frame.Frame)) func([]byte) error {
		return func(data []byte) error {
			f, err := frame.Decode(data, 0)
			if err == nil {
				ask(f)
				f.Release()
			}
			return err
		}
	}
	for result, decode := range map[*float64]func([]byte) error{
		&t.standard: func(data []byte) error { _, err := jpeg.Decode(bytes.NewReader(data)); return err },
		&t.whole:    func(data []byte) error { _, err := frame.DecodeImage(data, 0); return err },
		&t.region:   lazily(func(f *frame.Frame) { askAround(f, s.Start) }),
		&t.check:    lazily(func(*frame.Frame) {}),
	} {
		seconds, err := bestTime(files, decode)
		if err != nil {
			return t, err
		}
		*result = seconds * perFrame
	}
	return t, nil
}

func bestTime(files []string, decode func([]byte) error) (float64, error) {
	best := math.Inf(1)
	for range *rounds {
		start := time.Now()
		for _, path := range files {
			data, err := os.ReadFile(path)
			if err == nil {
				err = decode(data)
			}
			if err != nil {
				return 0, err
			}
		}
		best = min(best, time.Since(start).Seconds())
	}
	return best, nil
}

func askAround(f *frame.Frame, target geom.Region) {
	level := max(0, int(math.Log2(math.Sqrt(target.W*target.H)/32)))
	x, y := int(target.Centre().X)>>level, int(target.Centre().Y)>>level
	r := image.Rect(x-100, y-100, x+100, y+100)
	f.Luma(level, r)
	f.Chroma(level, r)
}
