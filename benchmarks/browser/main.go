// Command browser times the web page in headless Chromium, whose camera plays
// the demo clip in 720p at 30 fps, against a server on loopback.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"
	"gonum.org/v1/gonum/stat"

	browser "github.com/eigentrack/eigentrack/internal/browsertest"
	"github.com/eigentrack/eigentrack/internal/servertest"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

var duration = flag.Duration("for", 5*time.Second, "how long to measure each size")

func main() {
	log.SetFlags(0)
	flag.Parse()
	path, err := browser.Find()
	if err != nil {
		fmt.Println("skipped:", err)
	} else if err := run(path); err != nil {
		log.Fatal(err)
	}
}

func run(chromium string) error {
	dir, err := os.MkdirTemp("", "eigentrack")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// The whole picture sways, so a box drawn at any moment holds something to track.
	demo, camera := synth.Demo(1280, 720, 1), filepath.Join(dir, "camera.mjpeg")
	const period = 60
	clip := synth.Moving(demo.Render(0), demo.Region(), period, func(i int) geom.Affine {
		return geom.Translation(float64(3*min(i, period-i)-45), 0)
	})
	if err := browser.WriteCamera(camera, period, clip.Render); err != nil {
		return err
	}
	binary, err := servertest.Build()
	if err != nil {
		return err
	}
	server, err := servertest.Launch(exec.Command(binary, "serve", "--listen", "127.0.0.1:0"))
	if err != nil {
		return err
	}
	defer server.Kill()
	tab, closeAll := browser.Open(context.Background(), chromium, camera)
	defer closeAll()

	fmt.Println("Latency runs from the camera's frame to its outline being drawn. Chromium has no GPU here, and shares the machine.")
	fmt.Printf("%-12s%9s%9s%12s%12s%12s\n", "width sent", "poses/s", "Mbit/s", "median ms", "99% ms", "server ms")
	for _, width := range []int{640, 960, 1280} {
		if err := measure(tab, server.Address, demo.Region(), width); err != nil {
			return err
		}
	}
	return nil
}

func measure(tab context.Context, address string, box geom.Region, width int) error {
	err := chromedp.Do(tab,
		chromedp.Navigate("http://"+address),
		browser.Script(fmt.Sprintf(`
			size.value = %d;
			window.samples = [];
			document.addEventListener("tracked", async ({detail: {frame, result}}) => {
				const Time = performance.now(), Server = result.decodeMs + result.estimates[0].trackMs;
				samples.push({Time, Server, Latency: Time - frame.taken, Bytes: (await frame.jpeg()).length});
			})`, width)),
		chromedp.Click(chromedp.CSS("#camera")), browser.Drag(box, 1280),
		browser.Until("samples.length > 30"), browser.Script("samples.length = 0"), chromedp.Sleep(*duration), browser.Until("samples.length > 1"),
	)
	if err != nil {
		return err
	}
	samples, err := chromedp.Run(tab, chromedp.Evaluate[[]struct{ Time, Server, Latency, Bytes float64 }]("samples"))
	if err != nil {
		return err
	}
	var latencies, server, bytes []float64
	for _, s := range samples {
		latencies, server, bytes = append(latencies, s.Latency), append(server, s.Server), append(bytes, s.Bytes)
	}
	slices.Sort(latencies)
	rate := 1000 * float64(len(samples)-1) / (samples[len(samples)-1].Time - samples[0].Time)
	fmt.Printf("%-12d%9.1f%9.1f%12.1f%12.1f%12.2f\n", width, rate, rate*stat.Mean(bytes, nil)*8/1e6,
		stat.Quantile(0.5, stat.Empirical, latencies, nil), stat.Quantile(0.99, stat.Empirical, latencies, nil), stat.Mean(server, nil))
	return nil
}
