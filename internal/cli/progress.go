package cli

import (
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// progress is a bar on standard error, shown only on a terminal. It is safe for concurrent use.
type progress struct{ bar *progressbar.ProgressBar }

// newProgress starts a bar of total steps, or a spinner if total is not positive.
func newProgress(cmd *cobra.Command, total int, label string) progress {
	if !isTerminal(cmd.ErrOrStderr()) {
		return progress{}
	}
	if total <= 0 {
		total = -1
	}
	return progress{progressbar.NewOptions(total,
		progressbar.OptionSetWriter(cmd.ErrOrStderr()),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionShowIts(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// Add counts finished steps. A bar that cannot be drawn is no reason to fail.
func (p progress) Add(steps int) {
	if p.bar != nil {
		_ = p.bar.Add(steps)
	}
}

// Finish removes the bar.
func (p progress) Finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
