package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/unicode/norm"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match/store"
	"github.com/eigentrack/eigentrack/pkg/video"
)

func newMatchCommand() *cobra.Command {
	cmd := newGroup("match", "Find and classify patterns in still images",
		newMatchFindCommand(), newMatchTrainCommand(), newMatchClassifyCommand(), newMatchModelsCommand(), newMatchEvalCommand())
	cmd.Example = `  eigentrack match find scene.png --template part.png --angles -180:180
  eigentrack match train labels.csv --output parts.etmodel
  eigentrack match find scene.png --model parts.etmodel`
	return cmd
}

// newGroup returns a command that prints its help, and refuses an unknown subcommand.
func newGroup(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}

// modelDir returns the folder given, or else the one in the state folder, if there is one.
func modelDir(given string, security securityFlags) string {
	if state, err := security.state(); given == "" && err == nil {
		return filepath.Join(state, "models")
	}
	return given
}

// matcherFlags choose the server of a match command, and its folder of models.
type matcherFlags struct {
	connectFlags
	dir string
}

func (f *matcherFlags) register(cmd *cobra.Command) {
	f.connectFlags.register(cmd)
	flags := pflag.NewFlagSet("models", pflag.ContinueOnError)
	flags.StringVar(&f.dir, "model-dir", "", "`folder` of stored models, without --server (default that of serve)")
	allowEnvironment(flags)
	cmd.Flags().AddFlagSet(flags)
}

// with runs use with a client of the chosen server.
func (f *matcherFlags) with(cmd *cobra.Command, use func(*client.Client) error) error {
	f.local.ModelDir = modelDir(f.dir, securityFlags{})
	f.local.Limits.TrainingBytes = f.local.Limits.MemoryBytes
	c, closeAll, err := f.connect(cmd)
	if err != nil {
		return err
	}
	defer closeAll()
	return use(c)
}

// modelFlags name the model that a command uses.
type modelFlags struct{ file, name string }

func (f *modelFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "model", "", "a model's `FILE`, from match train")
	cmd.Flags().StringVar(&f.name, "name", "", "the `NAME` of a model that the server stores")
}

func (f *modelFlags) model() (client.Model, error) {
	if (f.file == "") == (f.name == "") {
		return client.Model{}, errors.New("give one of --model FILE and --name NAME")
	}
	if f.name != "" {
		return client.Model{Name: f.name}, nil
	}
	file, err := store.ReadFile(f.file)
	return client.Model{File: file}, err
}

// choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value   *T
	allowed []T
}

func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, allowed ...T) {
	c := choice[T]{value, allowed}
	cmd.Flags().Var(c, name, usage)
	complete(cmd, name, c.words()...)
}

func (c choice[T]) words() (words []string) {
	for _, word := range c.allowed {
		words = append(words, string(word))
	}
	return words
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "string" }

func (c choice[T]) Set(text string) error {
	if *c.value = T(strings.ToLower(text)); !slices.Contains(c.allowed, *c.value) {
		return fmt.Errorf("use one of %s", strings.Join(c.words(), ", "))
	}
	return nil
}

// regionFlag is a region that is zero until it is given.
type regionFlag struct{ geom.Region }

func (*regionFlag) Type() string { return "x,y,w,h" }

func (r *regionFlag) String() string {
	if r.Region == (geom.Region{}) {
		return ""
	}
	return r.Region.String()
}

func (r *regionFlag) Set(text string) (err error) {
	if r.Region, err = geom.ParseRegion(text); err == nil && !(r.W > 0 && r.H > 0) {
		return errors.New("the width and height must be above 0")
	}
	return err
}

func readStill(path string) (client.Frame, error) {
	picture, err := video.ReadPicture(path)
	return client.Frame{Encoded: picture.Encoded, Raw: picture.Raw}, err
}

// warnOfLookalikes points out names that may be one name typed two ways. They are
// kept apart, since classes such as "A" and "a" can be meant.
func warnOfLookalikes(cmd *cobra.Command, kind string, names []string) {
	first := map[string]string{}
	for _, name := range names {
		key := strings.TrimRightFunc(strings.ToLower(norm.NFKC.String(name)), unicode.IsPunct)
		if other, seen := first[key]; seen && other != name && key != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %+q and %+q count as two %s; if they are one, spell them alike\n", other, name, kind)
		}
		first[key] = name
	}
}
