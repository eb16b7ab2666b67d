package main

import (
	"fmt"
	"image"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/eigentrack/eigentrack/benchmarks/internal/dataset"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/internal/videotest"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

const width, height, rate = 1280, 720, 30

// footage is a second of 720p, played back and forth.
type footage struct {
	name   string
	target geom.Region
	files  [][]byte // JPEG
}

func demoFootage() footage {
	clip := synth.Demo(width, height, rate)
	f := footage{name: "demo", target: clip.Region()}
	for i := range clip.Frames {
		f.files = append(f.files, videotest.JPEG(clip.Render(i)))
	}
	return f
}

// realFootage is a clip of grass, which JPEG compresses badly.
func realFootage() (footage, error) {
	sequences, err := dataset.Load("VOT_ball1")
	if err != nil {
		return footage{}, err
	}
	f := footage{name: sequences[0].Name, target: sequences[0].Start}
	for _, path := range sequences[0].Files[:rate] {
		file, err := os.ReadFile(path)
		if err != nil {
			return f, err
		}
		f.files = append(f.files, file)
	}
	return f, nil
}

// camera plays footage in real time to the one client that connects.
type camera struct {
	net.Listener
	url string

	mu    sync.Mutex
	taken []time.Time
}

func (c *camera) takenAt(i int) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.taken[i]
}

func (c *camera) play(pictures [][]byte, frames int, send func([]byte) error) {
	start, period := time.Now(), 2*len(pictures)-2
	for i := range frames {
		due := start.Add(time.Duration(i) * time.Second / rate)
		time.Sleep(time.Until(due))
		c.mu.Lock()
		c.taken = append(c.taken, due)
		c.mu.Unlock()
		if send(pictures[min(i%period, period-i%period)]) != nil {
			return
		}
	}
}

func (c *camera) serveJPEG(f footage, frames int) {
	c.url = "http://" + c.Addr().String()
	server := http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.play(f.files, frames, func(file []byte) error { return videotest.SendPart(w, file) })
	})}
	go func() { _ = server.Serve(c) }()
}

// serveRaw stands in for a camera that has no JPEG, with a YUV4MPEG stream.
func (c *camera) serveRaw(f footage, frames int) error {
	var pictures [][]byte
	for _, file := range f.files {
		img, err := frame.DecodeImage(file, 0)
		if err != nil {
			return err
		}
		yuv := img.(*image.YCbCr) // 4:2:0, with no padding at this size
		pictures = append(pictures, fmt.Appendf(nil, "FRAME\n%s%s%s", yuv.Y, yuv.Cb, yuv.Cr))
	}
	c.url = "tcp://" + c.Addr().String()
	go func() {
		conn, err := c.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		_, _ = fmt.Fprintf(conn, "YUV4MPEG2 W%d H%d F%d:1 Ip C420jpeg XCOLORRANGE=FULL\n", width, height, rate)
		c.play(pictures, frames, func(picture []byte) error { _, err := conn.Write(picture); return err })
	}()
	return nil
}
