package cli

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/server"
)

type serveFlags struct {
	config              server.Config
	security            securityFlags
	listen              string
	workers             int
	logFormat, logLevel string
}

func newServeCommand() *cobra.Command {
	f := serveFlags{config: server.DefaultConfig()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve gRPC, the web page and metrics on one port",
		Long: `Serve gRPC, the web page, /metrics and /healthz on one port.

On loopback the server needs no set-up. On any other address it requires TLS and a token:
it uses those given, or makes and keeps its own, and prints the command to connect.

Every flag is also an environment variable: --max-streams is EIGENTRACK_MAX_STREAMS.`,
		Example: `  eigentrack serve
  eigentrack serve --listen :7447
  eigentrack serve --listen :7447 --tls-cert cert.pem --tls-key key.pem --token-file token
  eigentrack serve --workers 4 --max-streams 64 --max-memory 1GiB --log-format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags, limits := cmd.Flags(), &f.config.Limits
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", server.DefaultAddress, "`HOST:PORT` to listen on; port 0 picks a free one")
	flags.IntVar(&f.workers, "workers", 0, "cores to use (default all)")
	f.security.register(flags)
	flags.BoolVar(&f.config.Plaintext, "plaintext", false, "serve beyond loopback without TLS, as behind a proxy that adds it")
	flags.StringVar(&f.config.ModelDir, "model-dir", "", "`folder` of stored models, which replicas may share (default models in the state folder)")
	flags.IntVar(&limits.Streams, "max-streams", limits.Streams, "calls in progress")
	flags.IntVar(&limits.Targets, "max-targets", limits.Targets, "targets in a stream")
	flags.IntVar(&limits.Points, "max-points", limits.Points, "points attached to a target")
	flags.IntVar(&limits.Particles, "max-particles", limits.Particles, "particles of a target")
	flags.IntVar(&limits.PatchSize, "max-patch-size", limits.PatchSize, "side of a target's patch")
	flags.IntVar(&limits.BankFilters, "max-bank-filters", limits.BankFilters, "filters in a bank")
	flags.IntVar(&limits.Pixels, "max-pixels", limits.Pixels, "pixels in an image")
	flags.IntVar(&limits.Models, "max-models", limits.Models, "stored models")
	flags.Var((*byteSize)(&limits.MessageBytes), "max-message", "bytes in a request message")
	flags.Var((*byteSize)(&limits.TrainingBytes), "max-training", "bytes of data in a training call")
	flags.Var((*byteSize)(&limits.MemoryBytes), "max-memory", "bytes that all calls together may hold")
	flags.DurationVar(&f.config.IdleTimeout, "idle-timeout", f.config.IdleTimeout, "end a call whose client sends or reads nothing for this long")
	flags.DurationVar(&f.config.Grace, "grace", f.config.Grace, "time to finish calls after SIGTERM")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.BoolVar(&f.config.Pprof, "pprof", false, "serve Go's profiles under /debug/pprof/")
	allowEnvironment(flags)
	complete(cmd, "log-format", "text", "json")
	complete(cmd, "log-level", "debug", "info", "warn", "error")
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command) error {
	var err error
	if f.config.Logger, err = f.logger(cmd); err != nil {
		return err
	}
	restoreCores, err := useCores(&f.config, f.workers)
	if err != nil {
		return err
	}
	defer restoreCores()
	f.config.SetThreads = runtime.GOMAXPROCS
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", f.listen)
	if err != nil {
		return fmt.Errorf("%w; choose another HOST:PORT with --listen", err)
	}
	defer func() { _ = listener.Close() }()
	address := listener.Addr().(*net.TCPAddr)
	if err := f.security.apply(&f.config, address); err != nil {
		return err
	}
	f.config.ModelDir = modelDir(f.config.ModelDir, f.security)
	s, err := server.New(f.config)
	if err != nil {
		return err
	}
	defer s.Close()
	if os.Getenv("GOMEMLIMIT") == "" {
		// Without this, garbage could double the memory that the limit allows.
		const runtimeBytes = 128 << 20
		defer debug.SetMemoryLimit(debug.SetMemoryLimit(f.config.Limits.MemoryBytes + runtimeBytes))
	}

	f.config.Logger.Info("listening", "address", address.String(), "tls", f.config.TLS != nil,
		"needs_token", f.config.Token != "", "workers", f.config.Workers, "version", cmd.Root().Version)
	f.security.printInstructions(cmd.OutOrStdout(), f.config, address)
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-cmd.Context().Done():
		s.Shutdown()
		return <-failed
	}
}

func (f *serveFlags) logger(cmd *cobra.Command) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, fmt.Errorf("--log-level is %q; use debug, info, warn or error", f.logLevel)
	}
	options := &slog.HandlerOptions{Level: level}
	switch strings.ToLower(f.logFormat) {
	case "text":
		return slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), options)), nil
	}
	return nil, fmt.Errorf("--log-format is %q; use text or json", f.logFormat)
}

// byteSize is a flag such as 512MiB or 2GB.
type byteSize int64

func (b *byteSize) String() string { return humanize.IBytes(uint64(*b)) }
func (*byteSize) Type() string     { return "size" }

func (b *byteSize) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > 1<<50 {
		return fmt.Errorf("%q is not a size such as 512MiB or 2GB", text)
	}
	*b = byteSize(bytes)
	return nil
}
