package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"math"
	"os"
	"os/exec"

	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// childJob is the input of a child process. A process chooses its kernel path
// as it starts, so each path needs its own.
type childJob struct {
	Starts []geom.Region
	Pixels []frame.Raw
}

func measureKernels(c *clip) ([]float64, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var job bytes.Buffer
	if err := gob.NewEncoder(&job).Encode(childJob{c.starts, c.pixels}); err != nil {
		return nil, err
	}
	var times [3]float64
	for k, path := range []string{"avx512", "avx2", "go"} {
		child := exec.Command(self, "-child")
		child.Env = append(os.Environ(), "EIGENTRACK_KERNEL="+path)
		child.Stdin, child.Stderr = bytes.NewReader(job.Bytes()), os.Stderr
		output, err := child.Output()
		if err != nil {
			return nil, err
		}
		var used string
		if _, err := fmt.Sscan(string(output), &used, &times[k]); err != nil {
			return nil, err
		}
		if used != path { // this processor lacks it
			times[k] = math.NaN()
		}
	}
	return append(times[:], times[1]/times[0], c.peerTime("CSRT")/times[2]), nil
}

func runChild() error {
	var job childJob
	if err := gob.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	c := clip{starts: job.Starts, pixels: job.Pixels}
	f, err := c.throughLibrary(c.raw)
	if err != nil {
		return err
	}
	fmt.Println(track.KernelPath(), f.perFrame())
	return nil
}
