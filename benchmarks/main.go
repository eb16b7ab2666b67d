// Command benchmarks times eigentrack beside OpenCV, on the same frames in one
// run. Name sections to run only those:
//
//	go run ./benchmarks -frames 100 default jpeg
//
// Run it from the repository's root, on an otherwise idle machine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/pkg/track"
)

// bench holds a run's settings.
type bench struct {
	python, clips string
	frames        int
}

func main() {
	var b bench
	flag.StringVar(&b.python, "python", "/usr/bin/python3", "a Python that has OpenCV with its contributed trackers")
	flag.StringVar(&b.clips, "clips", "", "regular expression for the clips to use")
	flag.IntVar(&b.frames, "frames", 200, "the most frames to use of each clip; 0 for all")
	child := flag.Bool("child", false, "internal: time the clip on standard input")
	flag.Usage = usage
	flag.Parse()
	// One core, the garbage collector included.
	runtime.GOMAXPROCS(1)
	var err error
	if *child {
		err = runChild()
	} else {
		err = b.run(flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchmarks:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "Usage: go run ./benchmarks [flags] [section...]\n\nSections (all by default; \"tracker\" is those down to growth):")
	for _, s := range sections() {
		fmt.Fprintf(os.Stderr, "  %-9s%s\n", s.name, s.title)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func (b *bench) run(names []string) error {
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	if b.frames < 0 || b.frames == 1 {
		return fmt.Errorf("-frames is %d; give 0 for all, or at least 2", b.frames)
	}
	fmt.Printf("%s, %s, %s kernels. Tracker times are %s in ms a frame on one core.\n", processor(), runtime.Version(), track.KernelPath(), clockName)
	// A section that cannot run does not cost the others their results.
	failures := []error{b.runClipSections(slices.DeleteFunc(slices.Clone(chosen), func(s section) bool { return s.measure == nil }))}
	for _, s := range chosen {
		if s.run == nil {
			continue
		}
		s.printTitle()
		if err := s.run(b); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return errors.Join(failures...)
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // absent outside Linux
	for line := range strings.Lines(string(info)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == "model name" {
			return strings.TrimSpace(value)
		}
	}
	return runtime.GOOS + "/" + runtime.GOARCH
}
