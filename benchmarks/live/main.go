// Command live runs `eigentrack track` on a 720p, 30 fps source, against a
// server behind a loopback link of 20 Mbit/s with a 50 ms round trip.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/eigentrack/eigentrack/internal/servertest"
)

var seconds = flag.Int("seconds", 5, "length of each run, after 2 s to settle")

// settling is the number of frames not counted at the start of a run.
const settling = 2 * rate

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *seconds < 1 || *seconds > 120 {
		return errors.New("-seconds must be 1 to 120")
	}
	binary, err := servertest.Build()
	if err != nil {
		return err
	}
	state, err := os.MkdirTemp("", "eigentrack-live")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(state) }()
	server, err := servertest.Launch(exec.Command(binary, "serve", "--listen", "127.0.0.1:0", "--state-dir", state))
	if err != nil {
		return err
	}
	defer server.Kill()

	clips := []footage{demoFootage()}
	if grass, err := realFootage(); err == nil {
		clips = append(clips, grass)
	} else {
		fmt.Println("no real footage:", err)
	}
	fmt.Println("720p at 30 fps through 20 Mbit/s with a 50 ms round trip. Latency runs from capture to the printed row.")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "footage\tcamera\tposes/s\tMbit/s\tmedian ms\t99% ms")
	for _, f := range clips {
		for _, t := range []trial{{camera: "raw"}, {camera: "MJPEG"}} {
			if err := t.run(binary, server.Address, f); err != nil {
				return err
			}
			poses := len(t.latencies)
			_, _ = fmt.Fprintf(table, "%s\t%s\t%.1f\t%.1f\t%d\t%d\n", f.name, t.camera,
				float64(poses)/float64(*seconds), t.megabits, t.latencies[poses/2].Milliseconds(), t.latencies[poses*99/100].Milliseconds())
		}
	}
	return table.Flush()
}

// trial is one run of the command.
type trial struct {
	camera    string
	latencies []time.Duration // sorted, one for each pose
	megabits  float64         // a second, to the server
}

func (t *trial) run(binary, server string, f footage) (err error) {
	var source camera
	var network link
	for _, listener := range []*net.Listener{&source.Listener, &network.Listener} {
		if *listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return err
		}
		defer func() { _ = (*listener).Close() }()
	}
	go network.serve(server)
	frames := settling + *seconds*rate
	if t.camera == "MJPEG" {
		source.serveJPEG(f, frames)
	} else if err := source.serveRaw(f, frames); err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(*seconds+30)*time.Second)
	defer cancel()
	args := []string{"track", source.url, "--box", f.target.String(), "--format", "jsonl", "--server", network.Addr().String()}
	command := exec.CommandContext(ctx, binary, args...)
	var messages bytes.Buffer
	command.Stderr = &messages
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var row struct {
			Frame int
			Box   []float64
		}
		if json.Unmarshal(lines.Bytes(), &row) == nil && row.Box != nil && row.Frame >= settling {
			t.latencies = append(t.latencies, time.Since(source.takenAt(row.Frame)))
		}
	}
	if err := command.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, &messages)
	}
	if len(t.latencies) == 0 {
		return fmt.Errorf("no poses came: %s", &messages)
	}
	slices.Sort(t.latencies)
	t.megabits = float64(8*network.uploaded.Load()) / 1e6 / time.Since(source.takenAt(0)).Seconds()
	return nil
}
