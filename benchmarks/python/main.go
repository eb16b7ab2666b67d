// Command python times the Python package's OpenCV-style tracker, through a
// server on loopback, beside cv2.TrackerCSRT in the same process. Run it from
// the repository's root, on Linux.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/internal/needs"
	"github.com/eigentrack/eigentrack/internal/servertest"
)

func main() {
	log.SetFlags(0)
	clips := flag.String("clips", "", "regular expression for the clips to use")
	frames := flag.Int("frames", 200, "the most frames to use of each clip")
	flag.Parse()
	if err := run(*clips, max(*frames, 2)); errors.Is(err, dataset.ErrUnset) {
		fmt.Println("skipped:", err)
	} else if err != nil {
		log.Fatal(err)
	}
}

func run(pattern string, frames int) error {
	sequences, err := dataset.Load(pattern)
	if err != nil {
		return err
	}
	python, err := needs.Python(context.Background(), "cv2", "google.protobuf", "grpc")
	if err != nil {
		return err
	}
	binary, err := servertest.Build()
	if err != nil {
		return err
	}
	var clips []map[string]any
	for _, s := range sequences {
		box := s.RoundedStart()
		clips = append(clips, map[string]any{"name": s.Name, "files": s.Files[:min(frames, len(s.Files))], "box": []float64{box.X, box.Y, box.W, box.H}})
	}
	request, err := json.Marshal(clips)
	if err != nil {
		return err
	}
	script := exec.Command(python, "-u", "benchmarks/python/round_trip.py", binary)
	script.Env = append(os.Environ(), "PYTHONPATH=client/python/src", "OPENBLAS_NUM_THREADS=1")
	script.Stdin, script.Stdout, script.Stderr = bytes.NewReader(request), os.Stdout, os.Stderr
	return script.Run()
}
