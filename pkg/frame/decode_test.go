package frame

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFiles(t testing.TB, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		must(t, err)
		files[path] = data
	}
	return files
}

func mustDecode(t testing.TB, data []byte) *Frame {
	t.Helper()
	f, err := Decode(data, 0)
	must(t, err)
	return f
}

func encodeJPEG(t testing.TB, img image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	must(t, jpeg.Encode(&file, img, &jpeg.Options{Quality: 90}))
	return file.Bytes()
}

// difference returns the greatest and the mean difference within a level.
func difference(a, b *Frame, level int) (worst int, mean float64) {
	bounds := a.Bounds(level)
	others := planes(b, level, bounds)
	for channel, p := range planes(a, level, bounds) {
		for y := range bounds.Max.Y {
			for x, value := range p.Row(y) {
				d := int(value) - int(others[channel].At(x, y))
				worst, mean = max(worst, d, -d), mean+float64(max(d, -d))
			}
		}
	}
	return worst, mean / float64(3*bounds.Dx()*bounds.Dy())
}

func checkAgainstStandardLibrary(t *testing.T, files map[string][]byte) {
	t.Helper()
	for name, data := range files {
		img, err := jpeg.Decode(bytes.NewReader(data))
		must(t, err)
		got, want := mustDecode(t, data), FromImage(img)
		if isLazy := got.coded != nil; isLazy == strings.Contains(name, "other-") || got.Colour() != want.Colour() {
			t.Errorf("%s: lazy %v, colour %v", name, isLazy, got.Colour())
		}
		// From level 3 on, block means stand in for samples: unclamped, and at full weight on the edges.
		for level := range 6 {
			if worst, mean := difference(got, want, level); level < 3 && worst > 1 || mean > 1.5 {
				t.Errorf("%s level %d: off by up to %d, %.2f on average", name, level, worst, mean)
			}
		}
		whole, err := DecodeImage(data, 0)
		must(t, err)
		if worst, _ := difference(got, FromImage(whole), 0); worst != 0 {
			t.Errorf("%s: Decode and DecodeImage differ by %d", name, worst)
		}
		checkRegionsAgree(t, got, mustDecode(t, data))
	}
}

func TestJPEGMatchesTheStandardLibrary(t *testing.T) {
	checkAgainstStandardLibrary(t, readFiles(t, "testdata/*.jpg"))
}

func TestRealJPEGsMatchTheStandardLibrary(t *testing.T) {
	root := os.Getenv("EIGENTRACK_DATA")
	if root == "" {
		t.Skip("EIGENTRACK_DATA is not set")
	}
	checkAgainstStandardLibrary(t, readFiles(t, filepath.Join(root, "tracking/*/img/*0031.jpg")))
}

func TestWebcamHabitsChangeNothing(t *testing.T) {
	data := readFiles(t, "testdata/422-restart.jpg")["testdata/422-restart.jpg"]
	tables, restart := bytes.Index(data, []byte{0xff, 0xc4}), bytes.Index(data, []byte{0xff, 0xdd})
	body, end := data[:len(data)-2], data[len(data)-2:]
	for name, variant := range map[string][]byte{
		"no Huffman tables":    slices.Concat(data[:tables], data[restart:]),
		"no end marker":        body,
		"bytes before the end": slices.Concat(body, make([]byte, 40), []byte{0xff}, end),
		"bytes after the end":  slices.Concat(data, make([]byte, 4000)),
	} {
		if worst, _ := difference(mustDecode(t, variant), mustDecode(t, data), 0); worst != 0 {
			t.Errorf("%s: off by %d", name, worst)
		}
	}
}

func TestCutFilesAreRefusedAtOnce(t *testing.T) {
	for name, data := range readFiles(t, "testdata/4*.jpg") {
		for length := 2; length < len(data)-40; length += 61 {
			for _, tail := range [][]byte{nil, {0xff, 0xd9}, make([]byte, 100_000)} {
				if _, err := Decode(slices.Concat(data[:length], tail), 0); !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrDimensions) {
					t.Fatalf("%s cut to %d bytes, with %d more: %v", name, length, len(tail), err)
				}
			}
		}
	}
}

func TestSizeIsCheckedBeforeDecoding(t *testing.T) {
	img := image.NewGray(image.Rect(0, 0, 300, 200))
	var asPNG bytes.Buffer
	must(t, png.Encode(&asPNG, img))
	for _, data := range [][]byte{encodeJPEG(t, img), asPNG.Bytes()} {
		if _, err := Decode(data[:len(data)-30], 59_999); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "300×200") {
			t.Errorf("over the limit: %v", err)
		}
		_, err := Decode(data, 60_000)
		must(t, err)
	}
	if _, err := Decode([]byte("GIF89a"), 0); !errors.Is(err, ErrFormat) {
		t.Errorf("a GIF gave %v", err)
	}
}

func withOrientation(data []byte, orientation int) []byte {
	var order binary.AppendByteOrder = binary.LittleEndian
	name := "II"
	if orientation%2 == 0 {
		order, name = binary.BigEndian, "MM"
	}
	exif := order.AppendUint32(order.AppendUint16([]byte("\xff\xe1\x00\x22Exif\x00\x00"+name), 42), 8)
	exif = order.AppendUint32(order.AppendUint16(order.AppendUint16(order.AppendUint16(exif, 1), 0x0112), 3), 1)
	exif = append(order.AppendUint16(exif, uint16(orientation)), make([]byte, 6)...)
	return slices.Concat(data[:2], exif, data[2:])
}

func TestEXIFOrientationIsUndone(t *testing.T) {
	files := readFiles(t, "testdata/*.jpg")
	even := bytes.Clone(files["testdata/422-restart.jpg"])
	even[bytes.Index(even, []byte{0xff, 0xc0})+8]++ // the width, from 149 to 150
	files["even"] = even
	for name, data := range files {
		stored := mustDecode(t, data).RGBA(0)
		for orientation := 1; orientation <= 8; orientation++ {
			got := mustDecode(t, withOrientation(data, orientation)).RGBA(0)
			for n := 0; n < len(stored.Pix)/4; n += 7 {
				x, y := n%stored.Rect.Dx(), n/stored.Rect.Dx()
				right, up := stored.Rect.Dx()-1-x, stored.Rect.Dy()-1-y
				p := [...]image.Point{1: {x, y}, 2: {right, y}, 3: {right, up}, 4: {x, up}, 5: {y, x}, 6: {up, x}, 7: {up, right}, 8: {y, right}}[orientation]
				a, b := got.RGBAAt(p.X, p.Y), stored.RGBAAt(x, y)
				if d := []int{int(a.R) - int(b.R), int(a.G) - int(b.G), int(a.B) - int(b.B), int(a.A) - 255}; slices.Min(d) < -4 || slices.Max(d) > 4 {
					t.Fatalf("%s, orientation %d: %v at %v, want %v", name, orientation, a, p, b)
				}
			}
		}
	}
}

func TestOnlyWhatIsAskedForIsDecoded(t *testing.T) {
	f := mustDecode(t, encodeJPEG(t, image.NewRGBA(image.Rect(0, 0, 640, 480))))
	f.Luma(1, image.Rect(16, 16, 32, 24))
	tiles := (*f.coded.decoded[luma].buffer)[640*480:]
	if made := bytes.Count(tiles, []byte{1}); made != 4 || f.coded.decoded[blue].buffer != nil {
		t.Errorf("%d tiles were decoded, want 4 and no chroma", made)
	}
}

func TestCoarsenedFilesAreSmallerAndAlike(t *testing.T) {
	for name, data := range readFiles(t, "testdata/[4g]*.jpg") {
		for factor, tolerance := range map[float64]float64{1: 0, 3: 10} {
			coarse := CoarsenJPEG(data, factor)
			img, err := jpeg.Decode(bytes.NewReader(coarse))
			must(t, err)
			original, err := jpeg.Decode(bytes.NewReader(data))
			must(t, err)
			if _, mean := difference(FromImage(img), FromImage(original), 0); mean > tolerance || factor > 1 && len(coarse) > len(data)*4/5 {
				t.Errorf("%s × %g: %d bytes from %d, off by %.2f", name, factor, len(coarse), len(data), mean)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, data := range readFiles(f, "testdata/*.jpg") {
		f.Add(data)
		f.Add(withOrientation(data, 6))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := Decode(data, 1<<18)
		if err != nil {
			return
		}
		for level := range 6 {
			if p := planes(frame, level, frame.Bounds(level)); p[red].Rect.Empty() {
				t.Errorf("level %d is empty", level)
			}
		}
		frame.Release()
		mustDecode(t, CoarsenJPEG(data, 2)).Release()
	})
}
