// Package servertest starts real servers for tests, in this process or as processes of their own.
package servertest

import (
	"net"
	"testing"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/server"
)

// Running is a server on a loopback port.
type Running struct {
	Server  *server.Server
	Address string
	// Client has the server's token, and no TLS.
	Client *client.Client
}

// Start serves the default configuration, after the given changes, until the test ends.
func Start(t testing.TB, changes ...func(*server.Config)) *Running {
	t.Helper()
	config := server.DefaultConfig()
	for _, change := range changes {
		change(&config)
	}
	s, err := server.New(config)
	if err != nil {
		t.Fatal(err)
	}
	listener := Listen(t)
	served := make(chan error, 1)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		s.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	address := listener.Addr().String()
	return &Running{s, address, Dial(t, address, client.Options{Token: config.Token})}
}

// Listen opens a free loopback port until the test ends.
func Listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// Dial returns a client that is closed when the test ends.
func Dial(t testing.TB, address string, options client.Options) *client.Client {
	t.Helper()
	c, err := client.Dial(address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	return c
}
