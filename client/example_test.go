package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/synth"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	// A server in this process. For another, use client.Dial("127.0.0.1:7447", client.Options{}).
	local, err := server.New(server.DefaultConfig())
	check(err)
	defer local.Close()
	c, err := client.Dial("localhost:0", client.Options{Dialer: local.DialLocal})
	check(err)
	defer c.Close()

	stream, err := c.Track(context.Background(), client.TrackOptions{})
	check(err)
	defer stream.Close()

	clip := synth.Demo(320, 240, 3)
	commands := []client.Command{client.Add(0, clip.Region(), track.DefaultConfig())}
	for i := range clip.Frames {
		check(stream.Send(client.Frame{ID: uint64(i), Raw: frame.RawFromImage(clip.Render(i))}, commands...))
		commands = nil
		result, err := stream.Recv()
		check(err)
		fmt.Println(result.FrameID, result.Targets[0].State)
	}
	// Output:
	// 0 tracking
	// 1 tracking
	// 2 tracking
}
