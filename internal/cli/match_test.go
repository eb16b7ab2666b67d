package cli_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/cli"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// matchRow has the fields of every match command's rows.
type matchRow struct {
	X, Y, Angle, Scale, Score  float64
	SearchMS                   float64 `json:"search_ms"`
	Class, Name, Method        string
	Hit8, Hit3, Hit2, Accuracy float64
	Eyes, Width                int
}

func matchRows(t *testing.T, args ...string) (rows []matchRow) {
	t.Helper()
	for line := range strings.Lines(outputOf(t, append([]string{"match"}, append(args, "--format", "jsonl")...)...)) {
		var row matchRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// matchFolder enters a new folder with scene.png, and part.png cut from it about (162, 122).
func matchFolder(t *testing.T) *image.RGBA {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("EIGENTRACK_MODEL_DIR", "stored")
	scene := synth.Demo(320, 240, 1).Render(0)
	writeEvalFile(t, "scene.png", pngOf(scene))
	writeEvalFile(t, "part.png", pngOf(scene.SubImage(image.Rect(130, 90, 194, 154))))
	return scene
}

func TestMatchFindOverAnglesAndScales(t *testing.T) {
	scene, centre := matchFolder(t), geom.Point{X: 162, Y: 122}
	turn := synth.About(centre, geom.Rotation(37*math.Pi/180).Mul(geom.Scaling(1.4, 1.4)))
	turned := synth.Moving(scene, geom.Box(130, 90, 64, 64), 2, func(i int) geom.Affine { return []geom.Affine{geom.Identity(), turn}[i] })
	writeEvalFile(t, "turned.png", pngOf(turned.Render(1)))
	rows := matchRows(t, "find", "turned.png", "--template", "part.png", "--angles", "-180:180", "--scales", "0.8:2")
	if len(rows) != 1 || centre.Distance(geom.Point{X: rows[0].X, Y: rows[0].Y}) > 0.1 ||
		math.Abs(rows[0].Angle-37) > 0.2 || math.Abs(rows[0].Scale-1.4) > 0.005 || rows[0].Score < 0.95 || rows[0].SearchMS <= 0 {
		t.Errorf("%+v", rows)
	}
	if got := outputOf(t, "match", "find", "turned.png", "--template", "part.png"); got != "x,y,angle,scale,score,search_ms\n" {
		t.Errorf("with no match it prints %q", got)
	}
}

func TestMatchFindSavesPictures(t *testing.T) {
	scene := matchFolder(t)
	matchRows(t, "find", "scene.png", "--template", "part.png", "--heat-map", "heat.png", "--annotate", "found.png")
	heat, heatErr := video.ReadImage("heat.png")
	found, err := video.ReadImage("found.png")
	if heatErr != nil || err != nil {
		t.Fatal(heatErr, err)
	}
	shade := func(m image.Image, x, y int) uint8 { return color.GrayModel.Convert(m.At(x, y)).(color.Gray).Y }
	if heat.Bounds() != scene.Rect || shade(heat, 162, 122) < 250 || shade(heat, 170, 122) > 220 || shade(heat, 5, 5) != 0 {
		t.Errorf("the heat map is %d at the match, %d beside it and %d in the corner", shade(heat, 162, 122), shade(heat, 170, 122), shade(heat, 5, 5))
	}
	if shade(found, 160, 154) == shade(scene, 160, 154) || shade(found, 160, 130) != shade(scene, 160, 130) {
		t.Error("the match is not outlined")
	}
}

func TestMatchTrainsFromTablesAndFolders(t *testing.T) {
	scene := matchFolder(t)
	writeEvalFile(t, "data/boxes.csv", []byte("My labels\r\nFile;Class;X;Y;Width;Height\r\n..\\scene.png;=top;140;90;40,0;30\r\n\r\n../scene.png;low;140;130;40;30\r\n"))
	writeEvalFile(t, "points.csv", []byte("file,x,y,label\nscene.png,160,105,=top\nscene.png,160,145,low\n"))
	writeEvalFile(t, "patches/=top/1.png", pngOf(scene.SubImage(image.Rect(140, 90, 180, 120))))
	writeEvalFile(t, "patches/low/1.PNG", pngOf(scene.SubImage(image.Rect(140, 130, 180, 160))))
	writeEvalFile(t, "patches/low/Thumbs.db", nil)
	for _, examples := range [][]string{{"data/boxes.csv"}, {"points.csv", "--window", "40x30"}, {"patches"}} {
		outputOf(t, append([]string{"match", "train", "--method", "mean-template", "--output", "parts.etmodel", "--replace"}, examples...)...)
		rows := matchRows(t, "find", "scene.png", "--model", "parts.etmodel", "--region", "100,80,120,45", "--max-matches", "1")
		if len(rows) != 1 || math.Hypot(rows[0].X-160, rows[0].Y-105) > 0.3 || rows[0].Class != "=top" {
			t.Errorf("from %v: %+v", examples, rows)
		}
	}
	if got := outputOf(t, "match", "classify", "patches/=top", "--model", "parts.etmodel"); !strings.Contains(got, "1.png,'=top,") {
		t.Errorf("classify prints %q", got)
	}

	outputOf(t, "match", "models", "import", "parts", "parts.etmodel")
	outputOf(t, "match", "models", "export", "parts", "copy.etmodel")
	if rows := matchRows(t, "models", "list"); len(rows) != 1 || rows[0].Name != "parts" || rows[0].Width != 40 {
		t.Errorf("the list is %+v", rows)
	}
	for _, source := range [][]string{{"--name", "parts"}, {"--model", "copy.etmodel"}} {
		if rows := matchRows(t, append([]string{"classify", "scene.png", "--box", "140,130,40,30", "--top", "5"}, source...)...); len(rows) != 2 || rows[0].Class != "low" {
			t.Errorf("%v: %+v", source, rows)
		}
	}
	outputOf(t, "match", "models", "delete", "parts")
	if rows := matchRows(t, "models", "list"); len(rows) != 0 {
		t.Errorf("after deleting, the list is %+v", rows)
	}
}

func TestMatchFailuresNameTheCause(t *testing.T) {
	matchFolder(t)
	writeEvalFile(t, "flat.png", pngOf(image.NewGray(image.Rect(0, 0, 9, 9))))
	writeEvalFile(t, "points.csv", []byte("file,x,y\nscene.png,160,105\n"))
	writeEvalFile(t, "half.csv", []byte("file,x,y,w\nscene.png,160,105,9\n"))
	writeEvalFile(t, "swapped.csv", []byte("file,person,left_x,left_y,right_x,right_y\nscene.png,a,180,100,140,100\n"))
	writeEvalFile(t, "few.csv", []byte("file,person,left_x,left_y,right_x,right_y\nscene.png,a,140,100,180,100\n"))
	for line, cause := range map[string]string{
		"find scene.png":                                            "--template",
		"find scene.png --template flat.png":                        "one shade",
		"find part.png --template scene.png":                        "does not fit",
		"find scene.png --template absent.png":                      "absent.png",
		"find scene.png --model part.png":                           "not an eigentrack model",
		"find scene.png --template part.png --angles wide":          "MIN:MAX",
		"find scene.png --template part.png --scales 0":             "scales",
		"find scene.png --template part.png --format xml":           "csv, jsonl",
		"find scene.png --template part.png --heat-map ./scene.png": "is an input",
		"train part.png":                                            "--output",
		"train part.png --output scene.png":                         "--replace",
		"train part.png scene.png --output m":                       "scene.png: mismatched sizes",
		"train part.png --output m --method pca-external":           "too few",
		"train points.csv --output m":                               "--window",
		"train half.csv --output m":                                 "no column named h",
		"train part.png --name ../m":                                "name",
		"eval swapped.csv":                                          "image's left",
		"eval few.csv":                                              "1 people",
		"eval few.csv --methods magic":                              "sigmoid-network",
		"search":                                                    "unknown command",
	} {
		if err := cli.Run(t.Context(), strings.Fields("match "+line), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v, want an error about %q", line, err, cause)
		}
	}
}

// writeFaces draws faces of many sizes and tilts, whose only dark spots are their eyes.
func writeFaces(t *testing.T, people int) {
	t.Helper()
	table := "file,person,left_x,left_y,right_x,right_y\n"
	for i := range people {
		pose := geom.Translation(100, 90).Mul(geom.Rotation(0.02 * float64(i-10))).Mul(geom.Scaling(15+float64(i), 15+float64(i)))
		face, back := image.NewGray(image.Rect(0, 0, 200, 240)), pose.Inverse()
		for k := range face.Pix {
			p := back.Apply(geom.Point{X: float64(k%200) + 0.5, Y: float64(k/200) + 0.5})
			face.Pix[k] = uint8(200 + 9*math.Sin(float64(i%5+1)*p.X+3*p.Y) - 170*math.Exp(-8*math.Pow(math.Abs(p.X)-1, 2)-20*p.Y*p.Y))
		}
		writeEvalFile(t, fmt.Sprintf("faces/%d.png", i), pngOf(face))
		left, right := pose.Apply(geom.Point{X: -1}), pose.Apply(geom.Point{X: 1})
		table += fmt.Sprintf("%d.png,p%d,%f,%f,%f,%f\n", i, i, left.X, left.Y, right.X, right.Y)
	}
	writeEvalFile(t, "faces/eyes.csv", []byte(table))
}

func TestMatchEvalOnDrawnFaces(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFaces(t, 20)
	rows := matchRows(t, "eval", "faces/eyes.csv", "--methods", "mean-template,pca-combined", "--plots", "plots")
	if len(rows) != 2 || rows[0].Method != "mean-template" || rows[0].Eyes != 5*2*2 || rows[0].Hit2 != 100 || rows[1].Hit8 != 100 {
		t.Errorf("%+v", rows)
	}
	for name, text := range map[string]string{"components.png": "PNG", "patterns.png": "PNG", "patterns.csv": "floor 0.1", "components.csv": "pca-combined,3,100,"} {
		if file, err := os.ReadFile(filepath.Join("plots", name)); !strings.Contains(string(file), text) {
			t.Errorf("%s lacks %q: %v", name, text, err)
		}
	}
}

func TestMatchEvalOnRealData(t *testing.T) {
	data := os.Getenv("EIGENTRACK_DATA")
	if data == "" {
		t.Skip("set EIGENTRACK_DATA to a folder with faces/muct and objects/coil20")
	}
	eyes := matchRows(t, "eval", filepath.Join(data, "faces", "muct", "eyes.csv"), "--methods", "mean-template,"+string(match.SigmoidNetwork))
	if math.Abs(eyes[0].Hit8-82.2) > 2 || eyes[1].Hit8 < 93 || eyes[1].Eyes != 5*132*3*2 {
		t.Errorf("MUCT: %+v", eyes)
	}
	if objects := matchRows(t, "eval", filepath.Join(data, "objects", "coil20"), "--methods", string(match.SigmoidNetwork)); objects[0].Accuracy < 97 {
		t.Errorf("COIL-20: %+v", objects)
	}
}

func TestMatchTrainWarnsOfLookalikeClasses(t *testing.T) {
	matchFolder(t)
	writeEvalFile(t, "boxes.csv", []byte("file,class,x,y,w,h\nscene.png,Eye,140,90,40,30\nscene.png,eye.,140,130,40,30\n"))
	var stderr strings.Builder
	err := cli.Run(t.Context(), strings.Fields("match train boxes.csv --method sdf --output m"), io.Discard, &stderr)
	if err != nil || !strings.Contains(stderr.String(), `"Eye" and "eye." count as two classes`) {
		t.Errorf("%q, %v", stderr.String(), err)
	}
}
