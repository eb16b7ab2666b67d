package video

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A script stands in for ffmpeg with a camera that has no Motion JPEG, and is
// unplugged after two frames.
func TestUnpluggedCameraIsRetriedThenNamed(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "frames"), []byte(packetHeader+packet(0)+packet(1)))
	must(t, os.Chmod(writeFile(t, filepath.Join(dir, "ffmpeg"), []byte(`#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>calls
case "$*" in *input_format*) echo "[error] Cannot find a proper format" >&2; exit 1;; esac
if [ -e frames ]; then cat frames; rm frames; echo "[error] ioctl(VIDIOC_DQBUF): No such device" >&2; exit 0; fi
echo "[error] /dev/video7: No such file or directory" >&2; exit 1
`)), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	source, err := Open(t.Context(), "camera:7", Options{Retry: 300 * time.Millisecond})
	must(t, err)
	defer source.Close()
	frames := -1
	for ; err == nil; frames++ {
		_, err = source.Next()
	}
	want := "camera 7 stopped (ffmpeg: ioctl(VIDIOC_DQBUF): No such device) and did not come back within 300ms: ffmpeg: /dev/video7: No such file"
	if frames != 2 || !source.Info().Live || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("%d frames, then %v", frames, err)
	}
}
