package eval_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

type files = map[string]string

// folder writes labels, and one-pixel frames named by pattern from 0.
func folder(t *testing.T, name, pattern string, frames int, labels files) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	for i := range frames {
		labels[fmt.Sprintf(pattern, i)] = "P5 1 1 255\n" + string([]byte{byte(i)})
	}
	for name, text := range labels {
		data := []byte(text)
		if strings.HasSuffix(name, ".gz") {
			var packed bytes.Buffer
			writer := gzip.NewWriter(&packed)
			must(writer.Write(data))
			check(writer.Close())
			data = packed.Bytes()
		}
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
	return dir
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func dudekFiles(rows int) files {
	labels := files{}
	for k := range 7 {
		labels[fmt.Sprintf("origPointCoord_%d.dat.gz", k+1)] = strings.Repeat(fmt.Sprintf("%d 200\n", 160+k), rows-1) + "0 0\n"
	}
	return labels
}

func TestLayouts(t *testing.T) {
	const row = "11,21,30,40\n"
	for _, c := range []struct {
		name, pattern string
		frames        int
		labels        files
		covered       eval.Range
		want          string // each target's name, length, first frame's pixel and start
	}{
		{"OTB", "img/%d.pgm", 12, files{"groundtruth_rect.txt": strings.Repeat(row, 12)}, eval.Range{}, "OTB 12 0 [10 20 30 40 0];"},
		{"Two", "imgs/%d.pgm", 1, files{"groundtruth_rect.1.txt": row, "GroundTruth_rect.2.TXT": "2\t2\t3\t4\r\n"}, eval.Range{}, "Two.1 1 0 [10 20 30 40 0];Two.2 1 0 [1 1 3 4 0];"},
		{"Human4", "img/%d.pgm", 1, files{"groundtruth_rect.1.txt": "", "groundtruth_rect.2.txt": row}, eval.Range{}, "Human4 1 0 [10 20 30 40 0];"},
		{"VOT", "color/%d.pgm", 2, files{"groundtruth.txt": "3,0,9,8,5,11,-1,3\nNaN"}, eval.Range{}, "VOT 2 0 [0.3944 1.228 7.211 8.544 0];"},
		{"Beside", "%d.pgm", 1, files{"groundtruth.txt": row}, eval.Range{}, "Beside 1 0 [11 21 30 40 0];"},
		{"Late", "img/%d.pgm", 3, files{"groundtruth_rect.txt": "0,0,0,0\nNaN,NaN,NaN,NaN\n" + row}, eval.Range{}, "Late 1 2 [10 20 30 40 0];"},
		{"David", "img/%d.pgm", 770, files{"groundtruth_rect.txt": strings.Repeat(row, 471)}, eval.Range{}, "David 471 43 [10 20 30 40 0];"},
		{"Part", "img/%d.pgm", 5, files{"groundtruth_rect.txt": row + row}, eval.Range{First: 3, Last: 4}, "Part 2 2 [10 20 30 40 0];"},
		{"Face", "frame%04d.pgm.gz", 6, dudekFiles(4), eval.Range{}, "Face 4 0 [132.5 126.5 110 130 -4.58];"},
	} {
		var got []string
		for _, s := range must(eval.Load(folder(t, c.name, c.pattern, c.frames, c.labels), c.covered)) {
			got = append(got, fmt.Sprintf("%s %d %d %.4v;", s.Name, s.Len(), must(s.Picture(0)).Raw.Data[0], [5]float64{s.Start.X, s.Start.Y, s.Start.W, s.Start.H, s.Start.Degrees}))
		}
		if joined := strings.Join(got, ""); joined != c.want {
			t.Errorf("got %s, want %s", joined, c.want)
		}
	}
}

func TestDudekPoints(t *testing.T) {
	points := must(eval.Load(folder(t, "dudek", "frame%04d.pgm", 3, dudekFiles(2)), eval.Range{}))[0].Points
	if points[0][6] != (geom.Point{X: 165.5, Y: 199.5}) || !math.IsNaN(points[1][0].X) {
		t.Errorf("points are %v", points)
	}
}

func TestMATFiles(t *testing.T) {
	for _, name := range []string{"plain", "compressed"} {
		s := must(eval.Load("../internal/matfile/testdata/"+name+".mat", eval.Range{}))[0]
		img := must(s.Image(2)).(*image.Gray)
		if s.Len() != 3 || img.Rect.Size() != image.Pt(8, 6) || img.GrayAt(5, 1).Y != 200+8+5 || !bytes.Equal(must(s.Picture(2)).Raw.Data, img.Pix) {
			t.Errorf("%s: %d frames, the last %v", name, s.Len(), img)
		}
		if got := s.Points[2][3]; got != (geom.Point{X: 4.25, Y: 6.25}) {
			t.Errorf("%s: point 3 of frame 2 is %v", name, got)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, labels := range map[string]files{
		"groundtruth_rect.txt: 1 label rows for 2 frames": {"groundtruth_rect.txt": "1,1,5,5"},
		"3 label rows for 2 frames":                       {"points2.txt": "1 1 5 5\n1 1 5 5\n1 1 5 5"},
		"line 2: 3 numbers":                               {"groundtruth.txt": "1,1,5,5\n1,1,5"},
		"must be x, y, width, height":                     {"groundtruth.txt": "x1,y1,x2,y2\n1,1,5,5\n1,1,5,5"},
		"none of its 2 rows":                              {"groundtruth.txt": "0,0,0,0\n0,0,0,0"},
		"has no labels":                                   {},
		"2 rows of boxes but 1 rows of points":            {"groundtruth.txt": "1,1,5,5\n1,1,5,5", "points1.txt": "1 1"},
		"label the same target":                           {"groundtruth.txt": "1,1,5,5\n1,1,5,5", "groundtruth_rect.txt": "1,1,5,5\n1,1,5,5"},
		"has 1 rows, but":                                 {"origPointCoord_1.dat": "1 1\n1 1", "origPointCoord_2.dat": "1 1"},
	} {
		if _, err := eval.Load(folder(t, "clip", "img/%d.pgm", 2, labels), eval.Range{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
}

func TestFindLooksInsideADataSet(t *testing.T) {
	set := folder(t, "set", "", 0, files{"a/groundtruth.txt": "", "b.mat": "", "notes/todo.txt": ""})
	want := []string{filepath.Join(set, "a"), filepath.Join(set, "b.mat")}
	if got := eval.Find(set); !slices.Equal(got, want) || !slices.Equal(eval.Find(want[0]), want[:1]) {
		t.Errorf("found %v", got)
	}
}

func TestResultFiles(t *testing.T) {
	s := must(eval.Load(folder(t, "Clip", "img/%d.pgm", 3, files{"groundtruth_rect.txt": "0,0,0,0\n1,1,5,5\n2,2,5,5"}), eval.Range{}))[0]
	run := func(x float64) eval.Run {
		return eval.Run{Boxes: []geom.Region{s.Start, geom.Box(x, 2, 3, 4)}, Times: []time.Duration{time.Second, time.Second / 4}}
	}
	dir := filepath.Join(t.TempDir(), "ours")
	check(s.WriteResults(dir, []eval.Run{run(7), run(8), run(9)}))
	check(s.WriteResults(dir, []eval.Run{run(1.5), run(6)}))
	if got := string(must(os.ReadFile(filepath.Join(dir, "Clip.txt")))); got != "1.000,1.000,5.000,5.000\n1.000,1.000,5.000,5.000\n2.500,3.000,3.000,4.000\n" {
		t.Errorf("Clip.txt holds %q", got)
	}
	for _, layout := range []struct {
		path string
		runs int
	}{{"Clip", 2}, {"Clip.txt", 1}, {"Clip_ours.mat", 1}} {
		runs := must(s.ReadResults(dir))
		if len(runs) != layout.runs || !slices.Equal(runs[0].Boxes, run(1.5).Boxes) {
			t.Errorf("%s gave %v", layout.path, runs)
		}
		if layout.path != "Clip_ours.mat" {
			near(t, "milliseconds", s.Score(runs[0]).Milliseconds, 250)
		}
		check(os.RemoveAll(filepath.Join(dir, layout.path)))
	}
	if _, err := s.ReadResults(dir); err == nil || !strings.Contains(err.Error(), "no results for Clip") {
		t.Errorf("an empty folder gave %v", err)
	}
}
