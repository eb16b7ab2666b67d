// Command eigentrack tracks targets through video and finds patterns in still images.
package main

import (
	"os"

	"github.com/eigentrack/eigentrack/internal/cli"
)

func main() { os.Exit(cli.Main()) }
