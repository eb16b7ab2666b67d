package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/track"
	"github.com/eigentrack/eigentrack/server"
)

// connectFlags choose the server that a command talks to.
type connectFlags struct {
	address string
	options client.Options
	token   tokenFlags
	workers int           // 0 for all cores
	local   server.Config // of the in-process server
}

func (f *connectFlags) register(cmd *cobra.Command) {
	f.local = server.DefaultConfig()
	// The only client is this command, which may pause as long as it likes and use the whole machine.
	f.local.IdleTimeout = forever
	f.local.Limits.Targets, f.local.Limits.Particles, f.local.Limits.MemoryBytes = 4096, track.MaxParticles, 1<<40

	flags := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	flags.StringVar(&f.address, "server", "", "use the server at `HOST:PORT` instead of one in this process")
	f.token.register(flags)
	flags.StringVar(&f.options.Pin, "pin", "", "trust only the server certificate with this `sha256:…` fingerprint")
	flags.StringVar(&f.options.CAFile, "ca", "", "trust the certificates in this PEM `file`")
	flags.StringVar(&f.options.CertFile, "cert", "", "this client's certificate `file`, for mutual TLS")
	flags.StringVar(&f.options.KeyFile, "key", "", "the key `file` of --cert")
	flags.BoolVar(&f.options.Plaintext, "plaintext", false, "reach a server beyond loopback without TLS")
	flags.IntVar(&f.workers, "workers", 0, "cores for the in-process server (default all)")
	allowEnvironment(flags)
	cmd.Flags().AddFlagSet(flags)
}

func (f *connectFlags) remote() bool { return f.address != "" }

// connect returns a client of --server, or of a real server started in this
// process, and the function that closes both.
func (f *connectFlags) connect(*cobra.Command) (c *client.Client, closeAll func(), err error) {
	if f.remote() {
		options := f.options
		if options.Token, err = f.token.read(); err != nil {
			return nil, nil, err
		}
		if c, err = client.Dial(f.address, options); err != nil {
			return nil, nil, err
		}
		return c, func() { _ = c.Close() }, nil
	}
	config := f.local
	restoreCores, err := useCores(&config, f.workers)
	if err != nil {
		return nil, nil, err
	}
	local, err := server.New(config)
	if err != nil {
		restoreCores()
		return nil, nil, err
	}
	stop := func() {
		local.Close()
		restoreCores()
	}
	if c, err = client.Dial("localhost:0", client.Options{Dialer: local.DialLocal}); err != nil {
		stop()
		return nil, nil, err
	}
	return c, func() {
		_ = c.Close()
		stop()
	}, nil
}

// useCores applies --workers to a server, and to the Go runtime so that decoding
// and transport keep within it too.
func useCores(config *server.Config, workers int) (restore func(), err error) {
	const most = 4096
	if workers < 0 || workers > most {
		return nil, fmt.Errorf("--workers is %d; give 1 to %d, or 0 for all cores", workers, most)
	}
	if workers > 0 {
		config.Workers = workers
	}
	available := runtime.GOMAXPROCS(0)
	if config.Workers >= available {
		return func() {}, nil
	}
	runtime.GOMAXPROCS(config.Workers)
	return func() { runtime.GOMAXPROCS(available) }, nil
}

// forever is a timeout that never comes.
const forever = 1 << 62

// streamOptions turn reconnection off for the in-process server, which cannot
// go away, and otherwise make it visible.
func (f *connectFlags) streamOptions(cmd *cobra.Command) client.TrackOptions {
	if !f.remote() {
		return client.TrackOptions{Retries: -1}
	}
	return client.TrackOptions{OnReconnect: func(err error) { cmd.PrintErrf("reconnecting to %s: %v\n", f.address, err) }}
}
