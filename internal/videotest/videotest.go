// Package videotest makes videos and streams for tests and benchmarks.
package videotest

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"os/exec"
	"testing"

	"github.com/eigentrack/eigentrack/internal/needs"
)

// NeedFFmpeg skips the test if ffmpeg is not installed.
func NeedFFmpeg(t testing.TB) {
	t.Helper()
	_, err := needs.Program("ffmpeg")
	needs.OrSkip(t, err)
}

// FFmpeg runs ffmpeg, or skips the test if there is none.
func FFmpeg(t testing.TB, args ...string) {
	t.Helper()
	NeedFFmpeg(t)
	command := exec.CommandContext(t.Context(), "ffmpeg", append([]string{"-v", "error", "-nostdin", "-y"}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg %q: %v\n%s", args, err, output)
	}
}

// JPEG encodes a picture at a quality that cameras use.
func JPEG(img image.Image) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, &jpeg.Options{Quality: 80}) // a bytes.Buffer cannot fail
	return file.Bytes()
}

// WithoutTables returns a file from JPEG as a webcam would send it.
func WithoutTables(file []byte) []byte {
	tables, scan := bytes.Index(file, []byte{0xff, 0xc4}), bytes.Index(file, []byte{0xff, 0xda})
	return append(bytes.Clone(file[:tables]), file[scan:]...)
}

// SendPart sends one frame of a Motion JPEG stream, as a network camera does.
func SendPart(w http.ResponseWriter, file []byte) error {
	w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=frame")
	if _, err := fmt.Fprintf(w, "--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n", len(file), file); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
