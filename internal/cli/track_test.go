package cli_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/eigentrack/eigentrack/internal/cli"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/videotest"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/video"
)

var (
	trackClip     = synth.Demo(320, 240, 30)
	trackPictures = sync.OnceValue(func() (pictures []*image.RGBA) {
		for i := range trackClip.Frames {
			pictures = append(pictures, trackClip.Render(i))
		}
		return pictures
	})
)

// clipFolder writes the clip as 1.ext, 2.ext and so on.
func clipFolder(t *testing.T, extension string, encode func(image.Image) []byte) string {
	t.Helper()
	dir := t.TempDir()
	for i, picture := range trackPictures() {
		writeEvalFile(t, filepath.Join(dir, fmt.Sprint(i+1, extension)), encode(picture))
	}
	return dir
}

func pngOf(img image.Image) []byte {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img)
	return file.Bytes()
}

// printedRow is a row as a user's program would read it.
type printedRow struct {
	Frame, Target int
	State, Reason string
	Affine        [6]float64
	Box           [4]float64
}

func (r printedRow) region() geom.Region { return geom.Box(r.Box[0], r.Box[1], r.Box[2], r.Box[3]) }

func parseRows(t *testing.T, output string) (rows []printedRow) {
	t.Helper()
	for line := range strings.Lines(output) {
		var row printedRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		rows = append(rows, row)
	}
	return rows
}

func trackArguments(input string, more ...string) []string {
	return append([]string{"track", input, "--box", trackClip.Region().String(), "--format", "jsonl"}, more...)
}

func trackOutput(t *testing.T, input string, more ...string) []printedRow {
	t.Helper()
	return parseRows(t, outputOf(t, trackArguments(input, more...)...))
}

// rowSignal passes output on and says how many lines have come.
type rowSignal struct {
	bytes.Buffer
	lines chan int
}

func (s *rowSignal) Write(p []byte) (int, error) {
	n, err := s.Buffer.Write(p)
	s.lines <- bytes.Count(s.Bytes(), []byte("\n"))
	return n, err
}

// trackStreamed tracks the clip as a Motion JPEG stream. Each frame is sent
// once the one before has its row, so none is dropped however busy the machine
// is, and any frame that was held back would stop the stream.
func trackStreamed(t *testing.T, more ...string) []printedRow {
	t.Helper()
	videotest.NeedFFmpeg(t)
	output := &rowSignal{lines: make(chan int, trackClip.Frames)}
	camera := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, picture := range trackPictures() {
			_ = videotest.SendPart(w, videotest.JPEG(picture))
			select {
			case <-output.lines:
			case <-r.Context().Done():
				return
			}
		}
	}))
	defer camera.Close()
	if err := cli.Run(t.Context(), trackArguments(camera.URL, more...), output, t.Output()); err != nil {
		t.Fatal(err)
	}
	return parseRows(t, output.String())
}

func TestEveryFormOfAClipGivesTheSameTrack(t *testing.T) {
	pngs := clipFolder(t, ".png", pngOf)
	want := trackOutput(t, pngs)
	for i, row := range want {
		if overlap := geom.Overlap(row.region(), trackClip.Corners(i).Box()); overlap < 0.85 {
			t.Fatalf("frame %d overlaps the truth by %.2f", i, overlap)
		}
	}
	encode := func(t *testing.T, filter string) string {
		path := filepath.Join(t.TempDir(), "clip.mp4")
		videotest.FFmpeg(t, "-i", filepath.Join(pngs, "%d.png"), "-vf", filter, "-pix_fmt", "yuv420p", path)
		return path
	}
	for name, run := range map[string]func(*testing.T) []printedRow{
		"JPEG": func(t *testing.T) []printedRow { return trackOutput(t, clipFolder(t, ".JPG", videotest.JPEG)) },
		"table-less JPEG": func(t *testing.T) []printedRow {
			return trackOutput(t, clipFolder(t, ".jpg", func(img image.Image) []byte { return videotest.WithoutTables(videotest.JPEG(img)) }))
		},
		"MP4":          func(t *testing.T) []printedRow { return trackOutput(t, encode(t, "null")) },
		"rotated MP4":  func(t *testing.T) []printedRow { return trackOutput(t, markTurned(t, encode(t, "transpose=cclock"))) },
		"MJPEG stream": func(t *testing.T) []printedRow { return trackStreamed(t) },
		"MJPEG stream to a server": func(t *testing.T) []printedRow {
			return trackStreamed(t, "--server", servertest.Start(t).Address)
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, least := run(t), 1.0
			if len(got) != trackClip.Frames {
				t.Fatalf("%d rows, want %d", len(got), trackClip.Frames)
			}
			for i, row := range got {
				least = min(least, geom.Overlap(row.region(), want[i].region()))
			}
			if t.Logf("least overlap %.3f", least); least < 0.85 {
				t.Fail()
			}
		})
	}
}

// markTurned sets an MP4's track matrix as a phone held upright does: to be
// shown turned a quarter clockwise.
func markTurned(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	matrix := data[bytes.LastIndex(data, []byte("tkhd"))+44:]
	copy(matrix, "\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\xff\xff\x00\x00\x00\x00\x00\x00")
	writeEvalFile(t, path, data)
	return path
}

func TestTrackGivesTheSamePosesLocallyAndRemotely(t *testing.T) {
	dir := clipFolder(t, ".jpg", videotest.JPEG)
	local := trackOutput(t, dir, "--box", "20,20,50,40,10", "--workers", "1")
	remote := trackOutput(t, dir, "--box", "20,20,50,40,10", "--server", servertest.Start(t).Address)
	if len(local) != 2*trackClip.Frames || local[3].Frame != 1 || local[3].Target != 1 || !slices.Equal(local, remote) {
		t.Errorf("local %v\nremote %v", local, remote)
	}
}

func TestUnreadableFramesGetRowsInBothFormats(t *testing.T) {
	dir := clipFolder(t, ".jpg", videotest.JPEG)
	writeEvalFile(t, filepath.Join(dir, "4.jpg"), videotest.JPEG(trackPictures()[3])[:2000])
	writeEvalFile(t, filepath.Join(dir, "5.jpg"), nil)
	rows := trackOutput(t, dir, "--start", "1", "--frames", "6")
	records, err := csv.NewReader(strings.NewReader(outputOf(t, trackArguments(dir, "--start", "1", "--frames", "6", "--format", "csv")...))).ReadAll()
	if err != nil || len(rows) != 6 || len(records) != 7 {
		t.Fatalf("%d rows and %d records, %v", len(rows), len(records), err)
	}
	for i, row := range rows {
		cell := func(name string) string { return records[i+1][slices.Index(records[0], name)] }
		isBad := row.Frame == 3 || row.Frame == 4
		if row.Frame != i+1 || isBad != (row.State == "error") || isBad != strings.Contains(row.Reason, fmt.Sprint(i+2, ".jpg")) {
			t.Errorf("row %d is %+v", i, row)
		}
		if cell("state") != row.State || cell("reason") != row.Reason || !isBad && cell("box_h") != fmt.Sprint(row.Box[3]) || isBad && cell("box_h") != "" {
			t.Errorf("CSV has %q for %+v", records[i+1], row)
		}
	}
}

func TestTrackNamesFaults(t *testing.T) {
	dir := clipFolder(t, ".jpg", videotest.JPEG)
	writeEvalFile(t, filepath.Join(dir, "2.jpg"), []byte("\xff\xd8 cut"))
	kept := filepath.Join(t.TempDir(), "kept.mp4")
	writeEvalFile(t, kept, []byte("precious"))
	for want, args := range map[string][]string{
		"add --box":           {"track", dir},
		"one INPUT":           {"track"},
		"--box:":              trackArguments(dir, "--box", "1,2,3"),
		"region":              trackArguments(dir, "--box", "5000,5000,30,30"),
		"csv or jsonl":        trackArguments(dir, "--format", "xml"),
		"such as 1280x720":    trackArguments(dir, "--size", "720p"),
		"read as they are":    trackArguments(dir, "--size", "640X480"),
		"only 30 frames":      trackArguments(dir, "--start", "30"),
		"choose another with": trackArguments(dir, "--start", "1"),
		"--overwrite":         trackArguments(dir, "--annotate", kept),
		"already the input":   trackArguments(dir, "--stabilize", dir, "--overwrite"),
	} {
		var output bytes.Buffer
		if err := cli.Run(t.Context(), args, &output, io.Discard); err == nil || !strings.Contains(err.Error(), want) || output.Len() > 0 {
			t.Errorf("%q gave %v and %q, want %q", args[1:], err, output.String(), want)
		}
	}
}

func readBack(t *testing.T, path string) (pictures []*image.RGBA) {
	t.Helper()
	source, err := video.Open(t.Context(), path, video.Options{Notify: func(message string) { t.Error(message) }})
	if err != nil {
		t.Fatal(err)
	}
	defer source.Close()
	for {
		picture, err := source.Next()
		if errors.Is(err, io.EOF) {
			return pictures
		}
		img, bad := picture.RGBA()
		if err = errors.Join(err, bad); err != nil {
			t.Fatal(err)
		}
		pictures = append(pictures, img)
	}
}

func TestWrittenVideosShowTheTarget(t *testing.T) {
	marked, steady := filepath.Join(t.TempDir(), "marked"), filepath.Join(t.TempDir(), "steady")
	trackOutput(t, clipFolder(t, ".png", pngOf), "--annotate", marked, "--stabilise", steady, "--margin", "0")
	last := trackClip.Frames - 1
	corner := trackClip.Corners(last)[2]
	outlined, plain := readBack(t, marked)[last], trackPictures()[last]
	around := image.Rect(-4, -4, 4, 4).Add(image.Pt(int(corner.X), int(corner.Y)))
	if meanDifference(outlined, plain, around) < 10 || meanDifference(outlined, plain, around.Add(image.Pt(20, 20))) > 2 {
		t.Error("the outline is not at the target's corner")
	}
	crops := readBack(t, steady)
	middle := crops[0].Rect.Inset(crops[0].Rect.Dx() / 4)
	if d := meanDifference(crops[0], crops[last], middle); d > 20 {
		t.Errorf("the first and last crops differ by %.1f", d)
	}
}

func meanDifference(a, b *image.RGBA, r image.Rectangle) (mean float64) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			d := float64(a.RGBAAt(x, y).G) - float64(b.RGBAAt(x, y).G)
			mean += max(d, -d) / float64(r.Dx()*r.Dy())
		}
	}
	return mean
}
