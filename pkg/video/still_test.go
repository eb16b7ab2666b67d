package video

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"

	"github.com/eigentrack/eigentrack/pkg/frame"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t testing.TB, path string, data []byte) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func TestListFindsFramesInNumericOrder(t *testing.T) {
	want := []string{"1.JPG", "2.jpg", "09.png", "10.jpg", "clip é 3.tif", "Clip é 20.pgm.gz"}
	for _, sub := range []string{"", "img", "Imgs", "color"} {
		dir := filepath.Join(t.TempDir(), "my vidéo [1]")
		for _, name := range append([]string{"Thumbs.db", "._1.JPG", ".DS_Store", "groundtruth.txt", "2.jpg.gz", "old.jpg/x"}, want...) {
			writeFile(t, filepath.Join(dir, sub, name), nil)
		}
		got, err := List(dir)
		must(t, err)
		for i := range got {
			got[i] = filepath.Base(got[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("in %q: got %q", sub, got)
		}
	}
	if _, err := List(t.TempDir()); err == nil || !strings.Contains(err.Error(), "no images") {
		t.Errorf("an empty folder gave %v", err)
	}
}

func TestEveryStillFormatGivesTheSamePixels(t *testing.T) {
	ramp := image.NewGray(image.Rect(0, 0, 32, 8))
	var text, rgb, wide []byte
	for i := range ramp.Pix {
		ramp.Pix[i] = byte(i)
		text = fmt.Appendf(text, "%d\r\n", i)
		rgb = append(rgb, byte(i), byte(i), byte(i))
		wide = append(wide, byte(i>>6), byte(i<<2))
	}
	deep := func(shift int) image.Image {
		img := image.NewGray16(ramp.Rect)
		for i := range ramp.Pix {
			img.SetGray16(i%32, i/32, color.Gray16{Y: uint16(i << shift)})
		}
		return img
	}
	pnm := func(header string, body []byte) func(io.Writer) error {
		return func(w io.Writer) error { _, err := w.Write(append([]byte(header), body...)); return err }
	}
	for name, encode := range map[string]func(io.Writer) error{
		"a.jpg":      func(w io.Writer) error { return jpeg.Encode(w, ramp, &jpeg.Options{Quality: 100}) },
		"a.png":      func(w io.Writer) error { return png.Encode(w, ramp) },
		"png.jpg":    func(w io.Writer) error { return png.Encode(w, ramp) },
		"16.png":     func(w io.Writer) error { return png.Encode(w, deep(8)) },
		"12.png":     func(w io.Writer) error { return png.Encode(w, deep(4)) },
		"14.TIFF":    func(w io.Writer) error { return tiff.Encode(w, deep(6), nil) },
		"a.bmp":      func(w io.Writer) error { return bmp.Encode(w, ramp) },
		"a.pgm":      pnm("P5\n# a comment\n32 8\n255\n", ramp.Pix),
		"text.pgm":   pnm("P2 32 8 255\r\n", text),
		"10-bit.pgm": pnm("P5 32 8 1023\n", wide),
		"a.ppm":      pnm("P6 32 8 255\n", rgb),
		"a.pgm.gz": func(w io.Writer) error {
			z := gzip.NewWriter(w)
			return errors.Join(pnm("P5 32 8 255\n", ramp.Pix)(z), z.Close())
		},
	} {
		var file bytes.Buffer
		must(t, encode(&file))
		dir := t.TempDir()
		picture, err := ReadPicture(writeFile(t, filepath.Join(dir, name), file.Bytes()))
		must(t, err)
		f, err := picture.Frame()
		must(t, err)
		got := f.Luma(0, ramp.Rect)
		for i := range ramp.Pix {
			if d := int(got.At(i%32, i/32)) - i; d < -1 || d > 1 {
				t.Fatalf("%s: pixel %d is off by %d", name, i, d)
			}
		}
		cut := writeFile(t, filepath.Join(dir, "cut-"+name), file.Bytes()[:file.Len()*2/3])
		if _, err := ReadImage(cut); err == nil || !strings.Contains(err.Error(), cut) {
			t.Errorf("%s, truncated, gave %v", name, err)
		}
	}
}

func FuzzPNM(f *testing.F) {
	for _, seed := range []string{"P5 2 1 255\nab", "P2 2 1 #c\n9 1 2", "P6 1 1 999\nabcdef", "P3 1 1 7 1 2 3", "P5 60000 60000 255\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if !isPNM(data) {
			return
		}
		if img, err := decodePNM(data); err == nil {
			_, err := frame.FromRaw(frame.RawFromImage(img))
			must(t, err)
		}
	})
}
