package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/match/store"
)

type matchTrainFlags struct {
	server               matcherFlags
	training             client.Training
	output, window, bank string
	background           []string
}

func newMatchTrainCommand() *cobra.Command {
	f := &matchTrainFlags{}
	cmd := &cobra.Command{
		Use:   "train EXAMPLES... (--output FILE | --name NAME)",
		Short: "Train a model from patches or labelled images",
		Long: `Train a model. Each of EXAMPLES is one of:

  an image          a patch that shows the pattern and nothing else
  a folder          of patches; its subfolders are classes, named after them
  a table (.csv)    of labels in whole images, which supply negatives too. Its columns are
                    file,x,y,w,h for boxes (x,y is the top-left corner) or file,x,y for
                    centres, which need --window; class and degrees may be added.

Methods: ` + strings.Join(choice[match.Method]{allowed: match.Methods}.words(), ", ") + ".",
		Example: `  eigentrack match train labels.csv --output parts.etmodel
  eigentrack match train patches/ --background empty-scenes/ --output parts.etmodel
  eigentrack match train points.csv --window 24x16 --mirror --name eyes --server HOST:7447
  eigentrack match train patches/ --method pca-combined --components 5 --bank gabor -o parts.etmodel`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags, o := cmd.Flags(), &f.training.Options
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "write the model to this `FILE`")
	flags.StringVar(&f.training.Name, "name", "", "store the model on the server under this `NAME`")
	flags.BoolVar(&f.training.Replace, "replace", false, "replace a model that exists")
	flags.StringArrayVar(&f.background, "background", nil, "an image or `folder` of images without the pattern; may be repeated")
	addChoice(cmd, &o.Method, "method", "one of the methods above (default "+string(match.SigmoidNetwork)+")", match.Methods...)
	flags.StringVar(&f.window, "window", "", "the pattern's `WxH` in pixels (default that of the patches, or the median box)")
	flags.IntVar(&o.Resolution, "resolution", 0, "reduce a window to at most `N`×N pixels (default 32)")
	flags.BoolVar(&o.Mirror, "mirror", false, "count mirror images as examples too")
	flags.BoolVar(&o.LocalContrast, "local-contrast", false, "compare each pixel with its neighbourhood first")
	addChoice(cmd, &f.bank, "bank", "filter with a gabor or gaussian bank first", "gabor", "gaussian", "intensity")
	addChoice(cmd, &o.Coding, "coding", "SDFs: per-class, single or binary outputs (default per-class)", match.PerClass, match.Single, match.Binary)
	flags.IntVar(&o.Building, "building", 0, "least squares SDFs: building examples a class (default 4)")
	addChoice(cmd, &o.Selection, "selection", "least squares SDFs: choose them by cluster, random or worst (default cluster)", match.Cluster, match.Random, match.Worst)
	flags.Float64Var(&o.NoiseFloor, "noise-floor", 0, "envelope SDFs and expansion: floor as a `share` of the envelope's peak (default 0.03)")
	flags.Float64Var(&o.PeakWidth, "peak-width", 0, "shaped SDF: σ of the peak in `pixels` (default 1.5)")
	flags.IntVar(&o.Components, "components", 0, "PCA: components (default 3, or 10 with several classes)")
	flags.IntVar(&o.Clusters, "clusters", 0, "PCA: local subspaces a class (default 1)")
	flags.Float64Var(&o.ResidualFactor, "residual-factor", 0, "PCA: accept a residual under this `multiple` of the dropped eigenvalues")
	flags.IntVar(&o.Units, "units", 0, "networks: first-layer units (default 32, or 4 a class)")
	flags.Uint64Var(&o.Seed, "seed", 0, "seed of every random choice")
	f.server.register(cmd)
	return cmd
}

func (f *matchTrainFlags) settle(examples []client.Example) error {
	o := &f.training.Options
	if f.bank != "" {
		kind, err := filterbank.ParseKind(f.bank)
		if err != nil {
			return err
		}
		o.Bank = &filterbank.Spec{Kind: kind}
	}
	if f.window == "" {
		var err error
		o.Width, o.Height, err = usualWindow(examples)
		return cmp.Or(err, o.Validate())
	}
	var rest string
	size := strings.NewReplacer("x", " ", "X", " ", "×", " ", ",", " ").Replace(f.window)
	if n, _ := fmt.Sscan(size, &o.Width, &o.Height, &rest); n != 2 || o.Width == 0 {
		return fmt.Errorf("--window is %q; write WxH, such as 24x16", f.window)
	}
	return o.Validate()
}

func (f *matchTrainFlags) checkDestination() error {
	if (f.output == "") == (f.training.Name == "") {
		return errors.New("give one of --output FILE and --name NAME")
	}
	if f.output == "" {
		return nil
	}
	_, err := os.Stat(filepath.Dir(f.output))
	return cmp.Or(err, store.CheckFile(f.output, f.training.Replace))
}

func (f *matchTrainFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.checkDestination(); err != nil {
		return err
	}
	examples, err := listExamples(args, f.background)
	if err != nil {
		return err
	}
	if err := f.settle(examples); err != nil {
		return err
	}
	return f.server.with(cmd, func(c *client.Client) error {
		info, file, err := f.train(cmd, c, examples)
		if err == nil && f.output != "" {
			err = store.WriteFile(f.output, file, f.training.Replace)
		}
		if err == nil {
			warnOfLookalikes(cmd, "classes", info.Classes)
			fmt.Fprintf(cmd.ErrOrStderr(), "trained %s: %s, %d×%d window, %d examples, %d classes, threshold %.3g\n",
				cmp.Or(f.output, info.Name), info.Method, info.Width, info.Height, info.Examples, len(info.Classes), info.Threshold)
		}
		return err
	})
}

func (f *matchTrainFlags) train(cmd *cobra.Command, c *client.Client, examples []client.Example) (client.ModelInfo, []byte, error) {
	bar, percent := newProgress(cmd, len(examples), "reading"), 0
	defer func() { bar.Finish() }()
	f.training.Progress = func(_ string, fraction float64) {
		bar.Add(int(100*fraction) - percent)
		percent = int(100 * fraction)
	}
	return c.Train(cmd.Context(), f.training, func(yield func(client.Example, error) bool) {
		for _, example := range examples {
			image, err := readStill(example.Name)
			if example.Image = image; !yield(example, err) {
				return
			}
			bar.Add(1)
		}
		bar.Finish()
		bar = newProgress(cmd, 100, "training")
	})
}
