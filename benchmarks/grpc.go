package main

import (
	"context"
	"errors"
	"net"
	"runtime"
	"time"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

// throughGRPC returns the milliseconds a frame, after the first, that client
// and server together spend on the clip. They share this process and talk over
// a loopback socket, one frame at a time, as a camera would.
func (c *clip) throughGRPC(pictures source) (float64, error) {
	s, err := server.New(server.DefaultConfig())
	if err != nil {
		return 0, err
	}
	defer s.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	go func() { _ = s.Serve(listener) }() // a failure shows in the client
	connection, err := client.Dial(listener.Addr().String(), client.Options{})
	if err != nil {
		return 0, err
	}
	defer func() { _ = connection.Close() }()
	stream, err := connection.Track(context.Background(), client.TrackOptions{})
	if err != nil {
		return 0, err
	}
	defer stream.Close()

	var commands []client.Command
	for k, start := range c.starts {
		commands = append(commands, client.Add(uint32(k+1), start, track.DefaultConfig()))
	}
	var began time.Duration
	for i := range c.files {
		if i == 1 {
			runtime.GC()
			began, commands = clock(), nil
		}
		if err := exchange(stream, pictures, i, commands); err != nil {
			return 0, err
		}
	}
	return milliseconds(clock()-began) / float64(len(c.files)-1), nil
}

func exchange(stream *client.Stream, pictures source, i int, commands []client.Command) error {
	picture, err := pictures(i)
	if err != nil {
		return err
	}
	if err := stream.Send(client.Frame{ID: uint64(i), Raw: picture.Raw, Encoded: picture.Encoded}, commands...); err != nil {
		return err
	}
	result, err := stream.Recv()
	if err != nil {
		return err
	}
	return errors.Join(append(result.Refused, result.Err)...)
}
