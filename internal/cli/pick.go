package cli

import (
	"fmt"
	"image"
	"io"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/server/page"
)

// drawRegions lets the user draw the targets on the first frame, in a browser.
func drawRegions(cmd *cobra.Command, first image.Image) ([]geom.Region, error) {
	regions, err := page.Pick(cmd.Context(), first, func(url string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "Draw a box round each target at %s\n(or press Ctrl-C and give --box x,y,w,h)\n", url)
		browser.Stdout, browser.Stderr = io.Discard, io.Discard // standard output is for results
		go func() { _ = browser.OpenURL(url) }()                // if none opens, the address is on screen
	})
	for _, region := range regions {
		fmt.Fprintf(cmd.ErrOrStderr(), "--box %v\n", region)
	}
	return regions, err
}
