package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const environmentAnnotation = "environment"

// allowEnvironment lets EIGENTRACK_NAME stand in for each flag --name of a set.
func allowEnvironment(flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "EIGENTRACK_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		flag.Annotations = map[string][]string{environmentAnnotation: {variable}}
	})
}

// applyEnvironment fills in such flags where the command line left them out.
func applyEnvironment(cmd *cobra.Command) (err error) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[environmentAnnotation] {
			if value := os.Getenv(variable); value != "" && !flag.Changed {
				if invalid := flag.Value.Set(value); invalid != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", variable, invalid))
				}
			}
		}
	})
	return err
}

// tokenFlags give a token directly or in a file.
type tokenFlags struct{ value, file string }

func (f *tokenFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.value, "token", "", "the server's token; EIGENTRACK_TOKEN or --token-file keeps it out of process lists")
	flags.StringVar(&f.file, "token-file", "", "read the token from this `file`")
}

// read returns the token, or "" if none was given. A file wins over a value.
func (f *tokenFlags) read() (string, error) {
	token := f.value
	if f.file != "" {
		data, err := os.ReadFile(f.file)
		if err != nil {
			return "", fmt.Errorf("the token file: %w", err)
		}
		token = string(data)
	}
	trimmed := strings.TrimSpace(token)
	switch {
	case trimmed == "" && (f.file != "" || token != ""):
		return "", errors.New("the token is empty")
	case strings.ContainsFunc(trimmed, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", errors.New("the token must be one line of printable ASCII")
	}
	return trimmed, nil
}
