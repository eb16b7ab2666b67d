// Package cli holds eigentrack's commands, a file each.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/pkg/track"
)

// version is set by the linker in release builds.
var version string

// Main runs the process's command line and returns its exit status. The first
// Ctrl-C or SIGTERM cancels the command's context; a second ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "eigentrack: interrupted")
		return 130
	}
	fmt.Fprintln(os.Stderr, "eigentrack:", err)
	return 1
}

// Run runs one command line.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	root := &cobra.Command{
		Use:   "eigentrack",
		Short: "Track targets through video and find patterns in still images",
		Long: `eigentrack follows targets through video, reporting an affine pose, a confidence and
whether the target is lost, and finds patterns in still images. It works as a command,
a gRPC server and a web page.`,
		Example: `  eigentrack demo
  eigentrack track clip.mp4 --box 132,126,110,130
  eigentrack match find scene.png --template part.png
  eigentrack serve`,
		Version:           describeVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return applyEnvironment(cmd) },
	}
	root.AddCommand(
		newDemoCommand(),
		newEvalCommand(),
		newMatchCommand(),
		newServeCommand(),
		newTrackCommand(),
	)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	root.SetOut(stdout)
	root.SetErr(stderr)
	return root.ExecuteContext(ctx)
}

func describeVersion() string {
	name := version
	if build, ok := debug.ReadBuildInfo(); ok && name == "" {
		name = build.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s, %s kernels)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH, track.KernelPath())
}
