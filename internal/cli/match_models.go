package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/match/store"
)

func newMatchModelsCommand() *cobra.Command {
	format, replace := "csv", false
	list := modelsCommand("list", "List the stored models", "--format jsonl", func(cmd *cobra.Command, c *client.Client, _ []string) error {
		models, err := c.ListModels(cmd.Context())
		if err == nil && len(models) == 0 {
			return printHeader(cmd.OutOrStdout(), format, modelFields(client.ModelInfo{}))
		}
		records := evalRecords{w: cmd.OutOrStdout(), format: format}
		for i := 0; i < len(models) && err == nil; i++ {
			err = records.write(modelFields(models[i])...)
		}
		return err
	})
	addChoice(list, &format, "format", "csv or jsonl", "csv", "jsonl")

	export := modelsCommand("export NAME FILE", "Copy a stored model to a file", "eyes eyes.etmodel", func(cmd *cobra.Command, c *client.Client, args []string) error {
		file, err := c.ExportModel(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return store.WriteFile(args[1], file, replace)
	})
	export.Flags().BoolVar(&replace, "replace", false, "replace the file if it exists")

	upload := modelsCommand("import NAME FILE", "Store a model's file", "eyes eyes.etmodel", func(cmd *cobra.Command, c *client.Client, args []string) error {
		file, err := store.ReadFile(args[1])
		if err == nil {
			_, err = c.ImportModel(cmd.Context(), args[0], file, replace)
		}
		return err
	})
	upload.Flags().BoolVar(&replace, "replace", false, "replace a stored model of that name")

	remove := modelsCommand("delete NAME", "Remove a stored model", "eyes", func(cmd *cobra.Command, c *client.Client, args []string) error {
		return c.DeleteModel(cmd.Context(), args[0])
	})
	cmd := newGroup("models", "List, export, import and delete a server's stored models", list, export, upload, remove)
	cmd.Example = list.Example + "\n" + upload.Example
	return cmd
}

// modelsCommand returns a command that takes the arguments named in use.
func modelsCommand(use, short, exampleArgs string, run func(*cobra.Command, *client.Client, []string) error) *cobra.Command {
	var server matcherFlags
	words := strings.Fields(use)
	cmd := &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(len(words) - 1),
		Example: "  eigentrack match models " + words[0] + " " + exampleArgs + " --server HOST:7447",
		RunE: func(cmd *cobra.Command, args []string) error {
			return server.with(cmd, func(c *client.Client) error { return run(cmd, c, args) })
		},
	}
	server.register(cmd)
	return cmd
}

func modelFields(m client.ModelInfo) []evalField {
	return []evalField{
		{"name", m.Name}, {"method", string(m.Method)}, {"width", m.Width}, {"height", m.Height}, {"classes", m.Classes},
		{"examples", m.Examples}, {"threshold", float32(m.Threshold)}, {"bytes", m.Bytes}, {"problem", m.Problem},
	}
}
