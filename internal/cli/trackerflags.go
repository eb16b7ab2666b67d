package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/eigentrack/eigentrack/pkg/filterbank"
	"github.com/eigentrack/eigentrack/pkg/track"
)

// trackerFlags choose a preset and override its parameters.
type trackerFlags struct{ preset, bank string }

func (f *trackerFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.preset, "preset", track.PresetDefault.String(), "default, or paper for the published tracker; it sets every parameter left out")
	flags.StringVar(&f.bank, "bank", "", "filter bank: gabor, gaussian or intensity")
	flags.AddFlagSet(parameterFlags(new(track.Config)))
	complete(cmd, "preset", "default", "paper")
	complete(cmd, "bank", "gabor", "gaussian", "intensity")
}

// parameterFlags returns flags that write to c, leaving it as it is.
func parameterFlags(c *track.Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("parameters", pflag.ContinueOnError)
	integer := func(p *int, name, usage string) { flags.IntVar(p, name, *p, usage) }
	number := func(p *float64, name, usage string) { flags.Float64Var(p, name, *p, usage) }
	flags.Uint64Var(&c.Seed, "seed", c.Seed, "seed of the random numbers (default fixed)")
	integer(&c.Particles, "particles", "poses tried in a round of Condensation")
	integer(&c.PatchSize, "patch-size", "side of the sampled patch, in pixels")
	integer(&c.BasisSize, "basis-size", "eigenvectors kept")
	integer(&c.UpdateEvery, "update-every", "frames between updates of the eigenspace")
	number(&c.Forgetting, "forgetting", "weight that past frames keep at each update")
	number(&c.Temperature, "temperature", "a particle weighs exp(−cost/temperature)")
	integer(&c.Bank.Scales, "bank-scales", "scales in the bank")
	integer(&c.Bank.Orientations, "bank-orientations", "orientations in a Gabor bank")
	number(&c.Bank.MinScale, "bank-min-scale", "finest σ in the bank, in patch pixels")
	number(&c.Bank.MaxScale, "bank-max-scale", "coarsest σ in the bank, in patch pixels")
	number(&c.Noise.X, "noise-x", "spread of horizontal motion in a frame")
	number(&c.Noise.Y, "noise-y", "spread of vertical motion in a frame")
	number(&c.Noise.Scale, "noise-scale", "spread of relative size in a frame")
	number(&c.Noise.Rotation, "noise-rotation", "spread of turning in a frame, in radians")
	number(&c.Noise.Aspect, "noise-aspect", "spread of the aspect ratio in a frame")
	number(&c.Noise.Skew, "noise-skew", "spread of shear in a frame")
	return flags
}

// config returns the preset with the parameters that were given, validated.
func (f *trackerFlags) config(cmd *cobra.Command) (track.Config, error) {
	preset, err := track.ParsePreset(f.preset)
	if err != nil {
		return track.Config{}, err
	}
	config := preset.Config()
	if f.bank != "" {
		kind, err := filterbank.ParseKind(f.bank)
		if err != nil {
			return track.Config{}, err
		}
		if kind != config.Bank.Kind {
			config.Bank = filterbank.Spec{Kind: kind}
		}
	}
	parameterFlags(&config).VisitAll(func(parameter *pflag.Flag) {
		if given := cmd.Flags().Lookup(parameter.Name); given.Changed {
			_ = parameter.Value.Set(given.Value.String()) // parsed once already, as the same type
		}
	})
	return config, config.Validate()
}

// complete offers a flag's choices to the shell.
func complete(cmd *cobra.Command, flag string, choices ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
