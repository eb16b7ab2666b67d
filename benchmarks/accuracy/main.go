// Command accuracy measures the tracker on the clips in $EIGENTRACK_DATA,
// through the library: overlap and point error, how honest its state is, how it
// recovers, and how it follows a turning picture. Nothing is timed.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/pkg/track"
)

func main() {
	var s study
	sections := flag.String("run", "plain,mirrored,reversed,late,recovery,spin", "the parts to run")
	clips := flag.String("clips", "", "regular expression for the clips to use")
	preset := flag.String("preset", "default", "default or paper")
	flag.IntVar(&s.seeds, "seeds", 5, "runs of each trial")
	flag.IntVar(&s.jobs, "jobs", runtime.GOMAXPROCS(0), "runs at a time")
	flag.IntVar(&s.cut, "cut", defaultCut, "the frame after which recovery trials hide the target; at most half the clip")
	flag.Parse()
	if err := s.run(*preset, *clips, strings.Split(*sections, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "accuracy:", err)
		os.Exit(1)
	}
}

func (s study) run(presetName, clips string, sections []string) error {
	preset, err := track.ParsePreset(presetName)
	if err != nil {
		return err
	}
	s.config = preset.Config()
	all, err := dataset.Load("")
	if err != nil {
		return err
	}
	chosen, err := dataset.Load(clips)
	if err != nil {
		return err
	}
	fmt.Printf("Preset %v, %s kernels, %d seeds.\n", preset, track.KernelPath(), s.seeds)
	findings, err := s.measure(chosen, all, sections)
	if err != nil {
		return err
	}
	return findings.print(os.Stdout)
}
