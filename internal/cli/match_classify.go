package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
)

func newMatchClassifyCommand() *cobra.Command {
	var (
		server matcherFlags
		source modelFlags
		box    regionFlag
		top    int
		format = "csv"
	)
	cmd := &cobra.Command{
		Use:   "classify PATCH... (--model FILE | --name NAME)",
		Short: "Say which of a model's classes each patch shows",
		Long:  "Print each patch's best class and its score. A PATCH is an image of the model's window size, or a folder of them.",
		Example: `  eigentrack match classify unknown/ --model parts.etmodel
  eigentrack match classify photo.jpg --box 120,80,200,200 --model parts.etmodel --top 3`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if top < 1 {
				return fmt.Errorf("--top is %d; give 1 or more", top)
			}
			model, modelErr := source.model()
			paths, err := listImages(args)
			if err = cmp.Or(modelErr, err); err != nil {
				return err
			}
			records := evalRecords{w: cmd.OutOrStdout(), format: format}
			return server.with(cmd, func(c *client.Client) error {
				for _, path := range paths {
					patch, err := readStill(path)
					if err != nil {
						return err
					}
					scores, err := c.Classify(cmd.Context(), patch, model, box.Region)
					for i := 0; i < min(top, len(scores)) && err == nil; i++ {
						err = records.write(evalField{"file", path}, evalField{"class", scores[i].Class}, evalField{"score", float32(scores[i].Score)})
					}
					if err != nil {
						return fmt.Errorf("%s: %w", path, err)
					}
				}
				return nil
			})
		},
	}
	cmd.Flags().SortFlags = false
	source.register(cmd)
	cmd.Flags().Var(&box, "box", "classify this part of each image, of any size")
	cmd.Flags().IntVar(&top, "top", 1, "print this many classes a patch, best first")
	addChoice(cmd, &format, "format", "csv or jsonl", "csv", "jsonl")
	server.register(cmd)
	return cmd
}
