package cli

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
)

// tripwire calls trip once it has been given a number of lines.
type tripwire struct {
	text  strings.Builder
	lines int
	trip  func()
}

func (w *tripwire) Write(p []byte) (int, error) {
	if w.lines -= bytes.Count(p, []byte("\n")); w.lines <= 0 && w.trip != nil {
		w.trip()
		w.trip = nil
	}
	return w.text.Write(p)
}

func TestTrackOutlivesAKilledServer(t *testing.T) {
	clip, dir := synth.Demo(160, 120, 60), t.TempDir()
	for i := range clip.Frames {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, clip.Render(i), nil); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.jpg", i)), file.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"track", dir, "--box", clip.Region().String(), "--format", "jsonl"}
	var local, notes strings.Builder
	if err := Run(t.Context(), args, &local, io.Discard); err != nil {
		t.Fatal(err)
	}

	p := servertest.Spawn(t)
	remote := &tripwire{lines: 20, trip: func() {
		p.Kill()
		servertest.Spawn(t, "--listen", p.Address)
	}}
	if err := Run(t.Context(), append(args, "--server", p.Address), remote, &notes); err != nil {
		t.Fatal(err)
	}
	timing := regexp.MustCompile(`"track_ms":[^,}]*`)
	got, want := timing.ReplaceAllString(remote.text.String(), ""), timing.ReplaceAllString(local.String(), "")
	if got != want || strings.Count(got, "\n") != clip.Frames || !strings.Contains(notes.String(), "reconnect") {
		t.Errorf("it noted %q and printed\n%s\nwant\n%s", &notes, got, want)
	}
}
