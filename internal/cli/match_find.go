package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/pkg/match"
)

type matchFindFlags struct {
	server                 matcherFlags
	model                  modelFlags
	search                 match.Search
	region                 regionFlag
	threshold              float64
	template, mask, format string
	heatMap, annotated     string
}

func newMatchFindCommand() *cobra.Command {
	f := &matchFindFlags{format: "csv"}
	cmd := &cobra.Command{
		Use:   "find SCENE (--template IMAGE | --model FILE | --name NAME)",
		Short: "Find every occurrence of a template or a model's patterns",
		Long: `Find every occurrence of a pattern in a picture, and print one row a match, best first.

x and y are the centre, angle is in degrees clockwise, and scale is the size in the scene
over the pattern's own. Transparent pixels of a template are ignored. Finding nothing is
not a failure.`,
		Example: `  eigentrack match find scene.png --template part.png
  eigentrack match find scene.png --template part.png --angles -180:180 --scales 0.5:2 --format jsonl
  eigentrack match find scene.jpg --model eyes.etmodel --heat-map heat.png --annotate found.png`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.template, "template", "", "one `IMAGE` of the pattern")
	flags.StringVar(&f.mask, "mask", "", "an `IMAGE` that is black where the template is to be ignored")
	f.model.register(cmd)
	flags.Var((*rangeFlag)(&f.search.Angles), "angles", "turns to try, in degrees clockwise (default upright)")
	flags.Var((*rangeFlag)(&f.search.Scales), "scales", "sizes to try (default 1, or those that a model was trained on)")
	flags.Var(&f.region, "region", "search only this box")
	flags.Float64Var(&f.threshold, "threshold", 0, "least `score` of a match (default a model's own, or a test of score and detail)")
	flags.IntVar(&f.search.MaxMatches, "max-matches", 0, "print at most this many (default all)")
	addChoice(cmd, &f.format, "format", "csv or jsonl", "csv", "jsonl")
	flags.StringVar(&f.heatMap, "heat-map", "", "save the score map as a `PNG` the size of the scene")
	flags.StringVar(&f.annotated, "annotate", "", "save the scene, with the matches outlined, as a `PNG`")
	f.server.register(cmd)
	return cmd
}

func (f *matchFindFlags) pattern() (client.Pattern, error) {
	switch noModel := f.model == (modelFlags{}); {
	case (f.template == "") == noModel:
		return nil, errors.New("give one of --template IMAGE, --model FILE and --name NAME")
	case f.template == "" && f.mask != "":
		return nil, errors.New("--mask goes with --template")
	case f.template == "":
		return f.model.model()
	}
	image, err := readStill(f.template)
	if err != nil || f.mask == "" {
		return client.Template{Image: image}, err
	}
	mask, err := readStill(f.mask)
	return client.Template{Image: image, Mask: &mask}, err
}

func (f *matchFindFlags) run(cmd *cobra.Command, path string) error {
	// The first collection takes longer than a small search, and this process is about to end.
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	pattern, err := f.pattern()
	if err = cmp.Or(err, checkPictureOutputs([]string{f.heatMap, f.annotated}, []string{path, f.template, f.mask})); err != nil {
		return err
	}
	scene, err := readStill(path)
	if err != nil {
		return err
	}
	f.search.Region, f.search.ScoreMap = f.region.Region, f.heatMap != ""
	if cmd.Flags().Changed("threshold") {
		f.search.Threshold = &f.threshold
	}
	if cmd.Flags().Changed("scales") && f.search.Scales == (match.Range{}) {
		return errors.New("--scales is 0; give sizes above 0, such as 0.5:2")
	}
	return f.server.with(cmd, func(c *client.Client) error {
		found, err := c.Find(cmd.Context(), scene, pattern, f.search)
		if err != nil {
			return err
		}
		if len(found.Matches) == 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "no match in %s (searched in %.3f ms); a low --threshold shows the nearest misses\n", path, found.SearchTime.Seconds()*1e3)
		}
		if err := f.print(cmd.OutOrStdout(), found); err != nil {
			return err
		}
		return savePictures(path, found.Result, f.heatMap, f.annotated)
	})
}

func (f *matchFindFlags) print(w io.Writer, found client.Found) error {
	fields := func(m match.Match) []evalField {
		// A float32 score keeps its digits where it is a tiny probability.
		row := []evalField{
			{"x", m.Centre.X}, {"y", m.Centre.Y}, {"angle", m.Angle}, {"scale", m.Scale},
			{"score", float32(m.Score)}, {"search_ms", found.SearchTime.Seconds() * 1e3},
		}
		if f.template == "" {
			row = append(row, evalField{"class", m.Class})
		}
		return row
	}
	if len(found.Matches) == 0 {
		return printHeader(w, f.format, fields(match.Match{}))
	}
	records := evalRecords{w: w, format: f.format}
	for _, m := range found.Matches {
		if err := records.write(fields(m)...); err != nil {
			return err
		}
	}
	return nil
}

// printHeader prints a table that has no rows.
func printHeader(w io.Writer, format string, fields []evalField) (err error) {
	var names []string
	for _, field := range fields {
		names = append(names, field.name)
	}
	if format == "csv" {
		_, err = fmt.Fprintln(w, strings.Join(names, ","))
	}
	return err
}

// rangeFlag reads MIN:MAX, or one number that is both.
type rangeFlag match.Range

func (*rangeFlag) Type() string { return "MIN:MAX" }

func (r *rangeFlag) String() string {
	if *r == (rangeFlag{}) {
		return ""
	}
	return match.Range(*r).String()
}

func (r *rangeFlag) Set(text string) error {
	low, high, two := strings.Cut(text, ":")
	if !two {
		high = low
	}
	var lowErr, highErr error
	r.Min, lowErr = strconv.ParseFloat(strings.TrimSpace(low), 64)
	r.Max, highErr = strconv.ParseFloat(strings.TrimSpace(high), 64)
	if lowErr != nil || highErr != nil {
		return errors.New("write MIN:MAX, such as -30:30 or 0.5:2")
	}
	return nil
}
