package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/servertest"
)

// rig is a server process under test.
type rig struct {
	*servertest.Process
	unpin func()
}

// startServer starts a server on that many cores. A one-core server is pinned to
// one processor and this process to the others, where the system allows it.
func startServer(ctx context.Context, workers int) (*rig, error) {
	binary, err := servertest.Build()
	if err != nil {
		return nil, err
	}
	args := []string{binary, "serve", "--listen", "127.0.0.1:0", "--workers", strconv.Itoa(workers), "--log-level", "error", "--pprof"}
	r := &rig{unpin: func() {}}
	if last := runtime.NumCPU() - 1; workers == 1 && last > 0 && pinSelf(1, last) {
		args = append([]string{"taskset", "-c", "0"}, args...)
		processors := runtime.GOMAXPROCS(last)
		r.unpin = func() {
			pinSelf(0, last)
			runtime.GOMAXPROCS(processors)
		}
	} else if workers == 1 {
		fmt.Fprintln(os.Stderr, "load: without taskset and a second processor, the server has one worker but is not pinned")
	}
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stderr = os.Stderr
	if r.Process, err = servertest.Launch(command); err != nil {
		r.unpin()
		return nil, err
	}
	return r, nil
}

func pinSelf(first, last int) bool {
	return exec.CommandContext(context.Background(), "taskset", "-apc", fmt.Sprintf("%d-%d", first, last), strconv.Itoa(os.Getpid())).Run() == nil
}

func (r *rig) stop() {
	r.Kill()
	r.unpin()
}

// open starts a stream on a connection of its own, as a separate camera would.
func (r *rig) open(ctx context.Context, options client.TrackOptions) (stream *client.Stream, closeAll func(), err error) {
	c, err := client.Dial(r.Address, client.Options{})
	if err != nil {
		return nil, nil, err
	}
	if stream, err = c.Track(ctx, options); err != nil {
		_ = c.Close()
		return nil, nil, err
	}
	return stream, func() {
		stream.Close()
		_ = c.Close()
	}, nil
}

// cpuDuring returns the processor time that the server spent while work ran.
func (r *rig) cpuDuring(ctx context.Context, work func() error) (time.Duration, error) {
	const seconds = "process_cpu_seconds_total"
	before, err := servertest.Metrics(ctx, r.Address)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := servertest.Metrics(ctx, r.Address)
	return time.Duration((after[seconds] - before[seconds]) * float64(time.Second)), err
}
