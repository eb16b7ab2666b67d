package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/wire"
	"github.com/eigentrack/eigentrack/pkg/track"
	pb "github.com/eigentrack/eigentrack/proto/eigentrack/v1"
)

func heavyConfig(particles int) track.Config {
	config := track.PaperConfig()
	config.Particles = particles
	return config
}

// overload sends one live stream at three times the rate that the server can track it.
func overload(ctx context.Context, w io.Writer, s settings) error {
	f, err := demoFootage("i420")
	if err != nil {
		return err
	}
	r, err := startServer(ctx, 1)
	if err != nil {
		return err
	}
	defer r.stop()
	config := heavyConfig(10_000)
	frames, took, err := r.flatOut(ctx, f, config, client.TrackOptions{}, s.trial/2)
	if err != nil {
		return err
	}
	interval := took / time.Duration(3*frames)
	sent := max(6, int(s.overload/interval))
	// Only age is judged here, so any pose counts.
	ages, dropped, err := r.film(ctx, camera{f, config, time.Now().Add(100 * time.Millisecond), interval, sent, true})
	if err != nil {
		return err
	}
	p99 := func(ages []time.Duration) time.Duration {
		return percentile(slices.DeleteFunc(slices.Clone(ages), func(age time.Duration) bool { return age == missed }), 99)
	}
	first, last := p99(ages[:sent/6]), p99(ages[sent-sent/6:])
	fmt.Fprintf(w, "One live stream at 3× overload (%.0f frames/s) for %v\n", 1/interval.Seconds(), s.overload)
	fmt.Fprintf(w, "sent\tanswered\tdropped\t99th percentile age, first %v\tlast %[1]v\tratio\n", s.overload/6)
	fmt.Fprintf(w, "%d\t%d\t%d\t%s\t%s\t%.2f\n", sent, len(ages)-dropped, dropped, milliseconds(first), milliseconds(last), float64(last)/float64(first))
	return nil
}

// neighbours measures one camera beside clients that would like to have the server to themselves.
func neighbours(ctx context.Context, w io.Writer, s settings) error {
	f, err := demoFootage("i420")
	if err != nil {
		return err
	}
	heavy := func(ctx context.Context, r *rig) error {
		_, _, err := r.flatOut(ctx, f, heavyConfig(50_000), client.TrackOptions{}, time.Hour)
		return err
	}
	fmt.Fprintln(w, "One live 30 fps stream on one server core\nbeside\tmedian age\t99th percentile\tdropped\tserver memory")
	for _, company := range []struct {
		name  string
		count int
		run   func(context.Context, *rig) error
	}{
		{"nothing", 0, nil},
		{"4 clients that never read", 4, func(ctx context.Context, r *rig) error { return neverRead(ctx, r, f) }},
		{"8 streams of 50,000 particles", 8, heavy},
	} {
		r, err := startServer(ctx, 1)
		if err != nil {
			return err
		}
		during, cancel := context.WithCancel(ctx)
		var group sync.WaitGroup
		for range company.count {
			group.Go(func() {
				if err := company.run(during, r); during.Err() == nil {
					fmt.Fprintf(w, "a neighbour ended early: %v\n", err)
				}
			})
		}
		ages, dropped, err := r.film(ctx, camera{f, track.DefaultConfig(), time.Now().Add(startSpread), frameInterval, max(1, int(s.trial/frameInterval)), false})
		var metrics map[string]float64
		if err == nil {
			metrics, err = servertest.Metrics(ctx, r.Address)
		}
		cancel()
		group.Wait()
		r.stop()
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%d\t%.0f MiB\n", company.name, milliseconds(percentile(ages, 50)), milliseconds(percentile(ages, 99)),
			dropped, metrics["process_resident_memory_bytes"]/(1<<20))
	}
	return nil
}

// neverRead sends frames, asking for a snapshot after each, until flow control stops it.
func neverRead(ctx context.Context, r *rig, f *footage) error {
	c, err := client.Dial(r.Address, client.Options{})
	if err != nil {
		return err
	}
	defer c.Close()
	stream, err := pb.NewTrackerServiceClient(c.Conn()).Track(ctx)
	commands := []client.Command{client.Add(0, f.clip.Region(), track.DefaultConfig())}
	for i := 0; err == nil; i, commands = i+1, nil {
		image := wire.RawProto(f.frames[f.position(i)].Raw)
		err = stream.Send(&pb.TrackRequest{Frame: &pb.Frame{Image: image}, Commands: commands, Snapshot: true})
	}
	return err
}
