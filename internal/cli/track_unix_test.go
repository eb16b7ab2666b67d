//go:build unix

package cli_test

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/videotest"
)

// endlessStream serves the clip's first frame at 30 a second, for a minute at most.
func endlessStream(t *testing.T) string {
	t.Helper()
	file := videotest.JPEG(trackPictures()[0])
	camera := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < 1800 && videotest.SendPart(w, file) == nil; i++ {
			time.Sleep(time.Second / 30)
		}
	}))
	t.Cleanup(camera.Close)
	return camera.URL
}

func TestCtrlCLeavesCompleteOutput(t *testing.T) {
	videotest.NeedFFmpeg(t)
	marked, steady := filepath.Join(t.TempDir(), "marked.mp4"), filepath.Join(t.TempDir(), "steady.mp4")
	command := exec.CommandContext(t.Context(), servertest.Binary(t), trackArguments(endlessStream(t), "--annotate", marked, "--stabilise", steady)...)
	command.Stderr, command.SysProcAttr = t.Output(), &syscall.SysProcAttr{Setpgid: true}
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	var output strings.Builder
	for lines, count := bufio.NewScanner(stdout), 1; lines.Scan(); count++ {
		output.WriteString(lines.Text() + "\n")
		if count == 20 { // a terminal signals the whole process group
			_ = syscall.Kill(-command.Process.Pid, syscall.SIGINT)
		}
	}
	if err := command.Wait(); err != nil {
		t.Fatal(err)
	}
	rows := len(parseRows(t, output.String()))
	if a, b := len(readBack(t, marked)), len(readBack(t, steady)); rows < 20 || rows >= 1800 || a != rows || b != rows {
		t.Errorf("%d rows, %d annotated frames, %d stabilised", rows, a, b)
	}
}
