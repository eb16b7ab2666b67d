package server_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/pkg/track"
)

var storeAs = flag.String("store", "", "keep this release's snapshot as testdata/NAME.snapshot")

// Snapshots of earlier releases must resume. When the format changes, add one
// and keep the old ones:
//
//	go test ./server -run StoredSnapshots -store v2
func TestStoredSnapshotsResume(t *testing.T) {
	const storedFrames = 6
	v, c := owl(), servertest.Start(t).Client
	if *storeAs != "" {
		var adds []client.Command
		for id, config := range []track.Config{track.DefaultConfig(), track.PaperConfig()} {
			config.PatchSize, config.BasisSize = 16, 4
			adds = append(adds, client.Add(uint32(id), v.Region(), config, v.Region().Centre()))
		}
		stream := servertest.Open(t, c, client.TrackOptions{})
		for i := range storedFrames {
			servertest.Step(t, stream, v.Frame(i), adds...)
			adds = nil
		}
		path := filepath.Join("testdata", *storeAs+".snapshot")
		if err := errors.Join(os.MkdirAll("testdata", 0o755), os.WriteFile(path, must(stream.Snapshot()), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	paths := must(filepath.Glob("testdata/*.snapshot"))
	if len(paths) == 0 {
		t.Skip("no snapshot has been stored yet; see -store")
	}
	for _, path := range paths {
		stream := servertest.Open(t, c, client.TrackOptions{Resume: must(os.ReadFile(path))})
		for i := storedFrames; i < 2*storedFrames; i++ {
			targets := servertest.Step(t, stream, v.Frame(i)).Targets
			if len(targets) != 2 {
				t.Fatalf("%s has %d targets", path, len(targets))
			}
			for _, got := range targets {
				if got.State == track.Lost || got.Points[0].Distance(v.Corners(i).Centre()) > 5 {
					t.Fatalf("%s, frame %d: got %+v, want corners %v", path, i, targets, v.Corners(i))
				}
			}
		}
	}
}
