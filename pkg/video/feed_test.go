package video

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/internal/videotest"
)

// card returns a picture whose brightness tells its number, below 12.
func card(number int) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 65, 47))
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: uint8(10 + 20*number)}), image.Point{}, draw.Src)
	return img
}

// readCards returns the pictures of a source, the numbers on them, and the
// error that ended it, if that is not io.EOF.
func readCards(t *testing.T, name string, options Options) (pictures []Picture, numbers []int, err error) {
	t.Helper()
	source, err := Open(t.Context(), name, options)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	for {
		picture, err := source.Next()
		if errors.Is(err, io.EOF) {
			return pictures, numbers, nil
		} else if err != nil {
			return pictures, numbers, err
		}
		img, err := picture.RGBA()
		must(t, err)
		pictures, numbers = append(pictures, picture.Clone()), append(numbers, int(img.RGBAAt(8, 8).G)/20)
	}
}

func count(n int) (numbers []int) {
	for i := range n {
		numbers = append(numbers, i)
	}
	return numbers
}

func writeCards(t *testing.T, path string, n int) {
	t.Helper()
	writer, err := Create(path, 10, false)
	must(t, err)
	for i := range n {
		must(t, writer.Write(card(i)))
	}
	must(t, writer.Close())
}

func TestWrittenVideosReadBackUnderAnyName(t *testing.T) {
	videotest.NeedFFmpeg(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"-y é %d.mp4", "concat:a|b.AVI", "a.webm", "frames"} {
		writeCards(t, name, 12)
		if _, numbers, err := readCards(t, name, Options{}); err != nil || !slices.Equal(numbers, count(12)) {
			t.Errorf("%s: read %v, %v", name, numbers, err)
		}
		if _, err := Create(name, 10, false); err == nil {
			t.Errorf("%s would be replaced", name)
		}
	}
	writer, err := Create("a.unknown", 10, false)
	must(t, err)
	if err := errors.Join(writer.Write(card(0)), writer.Close()); err == nil || !strings.Contains(err.Error(), "a.unknown") {
		t.Errorf("an unknown format gave %v", err)
	}
}

func TestVariableFrameRateKeepsEachFrameOnce(t *testing.T) {
	dir := t.TempDir()
	writeCards(t, filepath.Join(dir, "cards"), 12)
	path := filepath.Join(dir, "uneven.mkv")
	videotest.FFmpeg(t, "-framerate", "100", "-i", filepath.Join(dir, "cards", "%06d.png"), "-vf", "setpts=N*N", path)
	for _, options := range []Options{{}, {Quality: 80, Size: image.Pt(32, 24)}} {
		pictures, numbers, err := readCards(t, path, options)
		if err != nil || !slices.Equal(numbers, count(12)) {
			t.Fatalf("%+v: read %v, %v", options, numbers, err)
		}
		for i, p := range pictures {
			if want := time.Duration(i*i) * 10 * time.Millisecond; !p.HasTime || p.Time != want || (p.Encoded != nil) != (options.Quality > 0) {
				t.Errorf("%+v: frame %d is at %v, want %v; %d bytes of JPEG", options, i, p.Time, want, len(p.Encoded))
			}
		}
	}
}

func TestBadInputsAreNamed(t *testing.T) {
	t.Chdir(t.TempDir())
	videotest.FFmpeg(t, "-f", "lavfi", "-i", "sine=d=0.1", "sound.wav")
	videotest.FFmpeg(t, "-f", "lavfi", "-i", "testsrc2=d=2:s=160x120", "-movflags", "faststart", "whole.mp4")
	whole, err := os.ReadFile("whole.mp4")
	must(t, err)
	for name, want := range map[string]string{
		"missing.mp4":        "missing.mp4: file does not exist",
		"gopher://127.0.0.1": "must start with one of rtsp",
		"sound.wav":          "sound.wav: it has no video",
		writeFile(t, "text.mp4", []byte("not a video")): "cannot read text.mp4: ffmpeg:",
		writeFile(t, "cut.mp4", whole[:len(whole)*2/3]): "cut.mp4 breaks off after",
	} {
		if _, _, err := readCards(t, name, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
	}
}

func TestMissingFFmpegIsExplained(t *testing.T) {
	t.Setenv("PATH", "")
	_, readError := Open(t.Context(), writeFile(t, filepath.Join(t.TempDir(), "a.mp4"), nil), Options{})
	_, writeError := Create(filepath.Join(t.TempDir(), "b.mp4"), 30, false)
	if !errors.Is(readError, ErrNoFFmpeg) || !errors.Is(writeError, ErrNoFFmpeg) {
		t.Errorf("got %v and %v", readError, writeError)
	}
}

// cardFile is padded because ffmpeg reads some kilobytes to tell a stream's format.
func cardFile(number int) []byte {
	return append(videotest.WithoutTables(videotest.JPEG(card(number))), make([]byte, 4096)...)
}

// cardStream serves six cards on each connection, then does what after says.
// It returns a URL with a password in it.
func cardStream(t *testing.T, after func(connection int, r *http.Request)) string {
	t.Helper()
	videotest.NeedFFmpeg(t)
	var connections atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		connection := int(connections.Add(1)) - 1
		for i := 0; i < 6 && connection < 2; i++ {
			_ = videotest.SendPart(w, cardFile(6*connection+i))
		}
		after(connection, r)
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "://", "://user:secret@", 1)
}

func TestOwnJPEGIsPassedThroughUnlessAskedOtherwise(t *testing.T) {
	for _, options := range []Options{{Compress: true}, {Quality: 50}} {
		pictures, numbers, err := readCards(t, cardStream(t, func(int, *http.Request) {}), options)
		if err != nil || !slices.Equal(numbers, count(6)) {
			t.Fatalf("%+v: read %v, %v", options, numbers, err)
		}
		if same := bytes.Equal(pictures[3].Encoded, cardFile(3)); same != (options.Quality == 0) {
			t.Errorf("%+v: passed through is %v", options, same)
		}
	}
}

func TestFrozenStreamIsReopened(t *testing.T) {
	t.Parallel()
	url := cardStream(t, func(connection int, r *http.Request) {
		if connection == 0 {
			<-r.Context().Done()
		}
	})
	var notices []string
	pictures, numbers, err := readCards(t, url, Options{Stall: time.Second, Notify: func(m string) { notices = append(notices, m) }})
	if err != nil || !slices.Equal(numbers, count(12)) || !strings.Contains(notices[0], "no frame came for 1s") {
		t.Fatalf("read %v, %v; told %q", numbers, err, notices)
	}
	if gap := pictures[6].Time - pictures[5].Time; gap < time.Second {
		t.Errorf("the outage took %v by the frames' times", gap)
	}
}

func TestLostStreamIsNamedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	url := cardStream(t, func(int, *http.Request) {})
	_, numbers, err := readCards(t, url, Options{Follow: true, Retry: 500 * time.Millisecond})
	if len(numbers) != 12 || err == nil || !strings.Contains(err.Error(), "user:***@127.0.0.1") ||
		!strings.Contains(err.Error(), "did not come back within 500ms") || strings.Contains(err.Error(), "secret") {
		t.Errorf("read %v, %v", numbers, err)
	}
}

func TestCancellingInterruptsAWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	source, err := Open(ctx, cardStream(t, func(_ int, r *http.Request) { <-r.Context().Done() }), Options{Stall: time.Hour})
	must(t, err)
	defer source.Close()
	time.AfterFunc(100*time.Millisecond, cancel)
	for err == nil {
		_, err = source.Next()
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestCameraArguments(t *testing.T) {
	for system, want := range map[string]string{
		"linux":   "-f v4l2 -input_format mjpeg -video_size 1280x720 -i /dev/video1",
		"darwin":  "-f avfoundation -video_size 1280x720 -framerate 30 -i 1:none",
		"windows": "-f dshow -vcodec mjpeg -video_size 1280x720 -i video=1",
	} {
		if got := strings.Join(cameraArguments(system, "1", Options{Size: image.Pt(1280, 720)}, true), " "); got != want {
			t.Errorf("%s: %s", system, got)
		}
	}
	listing := "[dshow @ 01] \"Front\" (video)\n[dshow @ 01] \"Mic\" (audio)\n[dshow @ 01] \"USB Cam\" (video)\n"
	if name, _ := pickCamera(listing, "1"); name != "USB Cam" {
		t.Errorf("camera 1 is %q", name)
	}
	if _, err := pickCamera(listing, "2"); err == nil || !strings.Contains(err.Error(), "camera:0 is Front") {
		t.Errorf("camera 2 gave %v", err)
	}
	if _, err := classify("cameras"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("cameras gave %v", err)
	}
}

func packet(number int) string {
	return fmt.Sprintf("0, %[1]d, %[1]d, 1, 6, 0x0\n%s", number, strings.Repeat("@", 6))
}

const packetHeader = "#tb 0: 1/30\n#codec_id 0: rawvideo\n#dimensions 0: 2x2\n"

func FuzzPackets(f *testing.F) {
	f.Add(packetHeader + packet(0) + packet(1))
	f.Fuzz(func(t *testing.T, output string) {
		r := packetReader{reader: bufio.NewReader(strings.NewReader(output))}
		for total := 0; ; {
			picture, err := r.next()
			if err != nil {
				return
			}
			if total += len(picture.Encoded) + len(picture.Raw.Data); total > len(output) {
				t.Fatalf("%d bytes of frames came from %d", total, len(output))
			}
		}
	})
}
