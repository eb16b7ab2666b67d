package main

import (
	"fmt"
	"os"
	"time"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// runClipSections goes clip by clip, so that OpenCV runs once for all sections
// and each ratio compares times taken moments apart.
func (b *bench) runClipSections(chosen []section) error {
	if len(chosen) == 0 {
		return nil
	}
	sequences, err := dataset.Load(b.clips)
	if err != nil {
		return err
	}
	rows := make([][][]float64, len(chosen))
	var version string
	for _, sequence := range sequences {
		fmt.Fprint(os.Stderr, sequence.Name, " ")
		files := sequence.Files
		if b.frames > 0 {
			files = files[:min(b.frames, len(files))]
		}
		c, err := b.openCV(files, []geom.Region{sequence.Start}, "CSRT", "KCF", "MOSSE")
		if err != nil {
			return err
		}
		c.Truth, version = sequence.Truth, c.version
		for k, s := range chosen {
			row, err := s.measure(c)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", s.name, sequence.Name, err)
			}
			rows[k] = append(rows[k], row)
		}
	}
	fmt.Fprintln(os.Stderr)
	extent := "every frame"
	if b.frames > 0 {
		extent = fmt.Sprintf("at most the first %d frames", b.frames)
	}
	fmt.Printf("OpenCV %s on one thread; %s of each clip.\n", version, extent)
	for k, s := range chosen {
		s.printTitle()
		t := newTable("target", s.columns...)
		for i, row := range rows[k] {
			t.row(sequences[i].Name, row...)
		}
		t.summarise(rows[k])
	}
	return nil
}

func measureDefault(c *clip) ([]float64, error) {
	f, err := c.throughLibrary(c.raw)
	if err != nil {
		return nil, err
	}
	ours, csrt := c.Score(f.run), c.Score(c.peers["CSRT"])
	kcfOverlaps := c.Score(c.peers["KCF"]).Overlaps
	whileHeld := func(times []time.Duration) float64 {
		var held []float64
		for i := 1; i < len(times); i++ {
			if kcfOverlaps[i] > 0.5 {
				held = append(held, milliseconds(times[i]))
			}
		}
		return eval.Summarise(held).Mean
	}
	oursHeld, kcfHeld := whileHeld(f.run.Times), whileHeld(c.peers["KCF"].Times)
	return []float64{
		ours.Milliseconds, csrt.Milliseconds, csrt.Milliseconds / ours.Milliseconds,
		oursHeld, kcfHeld, kcfHeld / oursHeld, c.peerTime("MOSSE"), ours.AUC, csrt.AUC,
	}, nil
}

func measurePaper(c *clip) ([]float64, error) {
	// gabor has side scales and side orientations.
	gabor := func(side int) *follower {
		config := track.PaperConfig()
		config.Particles, config.Bank = 600, filterbank.Spec{Kind: filterbank.Gabor, Scales: side, Orientations: side}
		return newFollower(config, c.starts)
	}
	usual, few, many := gabor(16), gabor(2), gabor(32)
	if err := follow(c.raw, len(c.pixels), usual); err != nil {
		return nil, err
	}
	if err := follow(c.raw, len(c.pixels), few, many); err != nil {
		return nil, err
	}
	csrt := c.peerTime("CSRT")
	return []float64{usual.perFrame(), csrt, csrt / usual.perFrame(), few.perFrame(), many.perFrame(), many.perFrame() / few.perFrame()}, nil
}

func measureFiles(c *clip) ([]float64, error) {
	ours, err := c.throughGRPC(c.jpeg)
	peer := c.imread + c.peerTime("CSRT")
	return []float64{ours, c.imread, peer, peer / ours}, err
}
