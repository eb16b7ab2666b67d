// Command load measures a real `eigentrack serve` process over loopback.
//
//	go run ./benchmarks/load                    # stream, capacity, cores, neighbours
//	go run ./benchmarks/load overload soak      # the long ones
//
// Every section is bounded in time and stops the servers that it starts.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

// settings size the sections.
type settings struct {
	trial, overload time.Duration
	soakFrames      int
	maxStreams      int
	formats         []string
}

// A section prints one table. It fails only on what does not depend on the machine's speed.
type section func(ctx context.Context, w io.Writer, s settings) error

var sections = map[string]section{
	"stream": oneStream, "capacity": capacity, "cores": cores,
	"neighbours": neighbours, "overload": overload, "soak": soak,
}

func main() {
	var s settings
	flag.DurationVar(&s.trial, "trial", 3*time.Second, "length of one trial")
	flag.DurationVar(&s.overload, "overload", time.Minute, "length of the overload section")
	flag.IntVar(&s.soakFrames, "frames", 100_000, "frames in the soak section")
	flag.IntVar(&s.maxStreams, "streams", 200, "most streams that the capacity section tries")
	formats := flag.String("formats", "i420,bgr,jpeg", "frame formats of the stream and capacity sections")
	flag.Parse()
	s.formats = strings.Split(*formats, ",")
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"stream", "capacity", "cores", "neighbours"}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Stdout, s, names)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer, s settings, names []string) error {
	for _, name := range names {
		measure, ok := sections[name]
		if !ok {
			return fmt.Errorf("there is no section %q; choose from %v", name, slices.Sorted(maps.Keys(sections)))
		}
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		err := measure(ctx, table, s)
		fmt.Fprintln(table)
		if flushed := table.Flush(); err == nil {
			err = flushed
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
