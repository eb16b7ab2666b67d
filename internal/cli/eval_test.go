package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/gif"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/cli"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

func writeEvalFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// labelledFolder writes twelve frames in OTB's layout, with seven points. The
// target lies where the face does in the Dudek sequence.
func labelledFolder(t *testing.T, name string) string {
	t.Helper()
	dir, clip := filepath.Join(t.TempDir(), name), synth.Demo(376, 384, 12)
	var boxes, points []byte
	for i := range clip.Frames {
		var picture bytes.Buffer
		if err := jpeg.Encode(&picture, clip.Render(i), nil); err != nil {
			t.Fatal(err)
		}
		writeEvalFile(t, filepath.Join(dir, "img", fmt.Sprintf("%d.jpg", i+1)), picture.Bytes())
		box := clip.Corners(i).Box()
		boxes = fmt.Appendf(boxes, "%f,%f,%f,%f\n", box.X+1, box.Y+1, box.W, box.H)
		for k := range 7 {
			p := clip.Pose(i).Apply(geom.Point{X: 160 + 8*float64(k), Y: 170 + 20*float64(k%3)})
			points = fmt.Appendf(points, "%f %f ", p.X+0.5, p.Y+0.5)
		}
		points = append(points, '\n')
	}
	writeEvalFile(t, filepath.Join(dir, "groundtruth_rect.txt"), boxes)
	writeEvalFile(t, filepath.Join(dir, "points7.txt"), points)
	return dir
}

func outputOf(t *testing.T, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if err := cli.Run(t.Context(), args, &stdout, &stderr); err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return stdout.String()
}

type evalRow struct {
	Sequence, Tracker, Start, Bank string
	Seeds                          int
	AUC, Precision, Median, Paper  float64
	PointError                     float64 `json:"point_error"`
	Spread                         float64 `json:"point_error_sd"`
}

func evalRows(t *testing.T, args ...string) []evalRow {
	t.Helper()
	var rows []evalRow
	for line := range strings.Lines(outputOf(t, append([]string{"eval", "--format", "jsonl"}, args...)...)) {
		var row evalRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func TestEvalScoresKnownMotionAndItsOwnFiles(t *testing.T) {
	a, b, results := labelledFolder(t, "a"), labelledFolder(t, "b"), filepath.Join(t.TempDir(), "saved")
	rows := evalRows(t, a, b, "--seeds", "2", "--results", results)
	if len(rows) != 3 || rows[0].Sequence != "a" || rows[2].Sequence != "mean" || rows[0].Start != "140,136,96,113" {
		t.Fatalf("rows are %+v", rows)
	}
	if r := rows[2]; r.Seeds != 2 || r.AUC < 0.85 || r.Precision != 1 || r.PointError <= 0 || r.PointError > 2 {
		t.Errorf("the mean is %+v", r)
	}
	if again := evalRows(t, a, "--score", results)[0]; again.Tracker != "saved" || again.Seeds != 2 || again.AUC != rows[0].AUC {
		t.Errorf("the saved files score %+v, the run %+v", again, rows[0])
	}
	if serial := evalRows(t, a, "--seeds", "2", "--workers", "1")[0]; serial != rows[0] {
		t.Errorf("one worker gives %+v, all give %+v", serial, rows[0])
	}
	if perfect := evalRows(t, a, "--score", filepath.Join(a, "groundtruth_rect.txt"))[0]; perfect.AUC < 0.952 {
		t.Errorf("the labels themselves score %+v", perfect)
	}
}

func TestEvalTable1(t *testing.T) {
	rows := evalRows(t, labelledFolder(t, "face"), "--table1", "--seeds", "2", "--particles", "1000")
	if len(rows) != 3 || rows[2].Bank != "gaussian" || rows[2].Paper != 6.32 || rows[0].Start != eval.DudekStart().String() {
		t.Fatalf("rows are %+v", rows)
	}
	for i, row := range rows {
		if row.Median <= 0 || row.Median > 8 || row.Median == rows[(i+1)%3].Median {
			t.Errorf("%s has error %v; the others are %+v", row.Bank, row.Median, rows)
		}
	}
}

func TestEvalKeepsNamesAsText(t *testing.T) {
	const name = "=1+1&amp;'é"
	dir, page := labelledFolder(t, name), filepath.Join(t.TempDir(), "new", "report.html")
	records, err := csv.NewReader(strings.NewReader(outputOf(t, "eval", dir, "--format", "csv", "--report", page,
		"--compare", filepath.Join(dir, "groundtruth_rect.txt")))).ReadAll()
	if err != nil || len(records) != 3 || records[1][0] != "'"+name {
		t.Errorf("the CSV is %q (%v)", records, err)
	}
	html, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	if svg, jpg := bytes.Count(html, []byte(`"data:image/svg`)), bytes.Count(html, []byte(`"data:image/jpeg`)); svg != 3 || jpg != 4 ||
		bytes.Count(html, []byte("src=")) != 7 || !bytes.Contains(html, []byte("&amp;amp;&#39;é</h2>")) || !bytes.Contains(html, []byte("groundtruth_rect.txt")) {
		t.Errorf("the report has %d plots and %d pictures, or lacks a name", svg, jpg)
	}
}

func TestEvalNamesFaults(t *testing.T) {
	good, extra, broken := labelledFolder(t, "good"), labelledFolder(t, "extra"), labelledFolder(t, "broken")
	writeEvalFile(t, filepath.Join(extra, "img", "13.jpg"), nil)
	writeEvalFile(t, filepath.Join(broken, "img", "5.jpg"), []byte("\xff\xd8 cut"))
	for want, args := range map[string][]string{
		"12 label rows for 13 frames; say which": {extra},
		"5.jpg":                                  {broken},
		"region.width":                           {good, "--box", "10,10,0,20"},
		"write FIRST:LAST":                       {good, "--frames", "3-9"},
		"no results for good":                    {good, "--compare", t.TempDir()},
		"would share result files":               {good, good, "--results", t.TempDir()},
		"needs the Dudek sequence alone":         {good, good, "--table1"},
	} {
		var out bytes.Buffer
		if err := cli.Run(t.Context(), append([]string{"eval"}, args...), &out, &out); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a message with %q", err, want)
		}
	}
	if text := outputOf(t, "eval", extra, "--frames", "1:12"); !strings.Contains(text, "140,136,96,113 (first label), frames 1 to 12 of 13") {
		t.Errorf("the table does not name the start:\n%s", text)
	}
}

func TestDemoFollowsItsClip(t *testing.T) {
	path := filepath.Join(t.TempDir(), "demo.gif")
	text := outputOf(t, "demo", "--frames", "30", "--width", "320", "--height", "240", "--output", path)
	_, figures, _ := strings.Cut(text, "corner error")
	var pixels float64
	if _, err := fmt.Sscan(figures, &pixels); err != nil || pixels <= 0 || pixels > 2 {
		t.Errorf("the demo printed:\n%s", text)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if movie, err := gif.DecodeAll(bytes.NewReader(data)); err != nil || len(movie.Image) != 15 {
		t.Errorf("the animation is wrong: %v", err)
	}
}
