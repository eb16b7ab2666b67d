package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/eigentrack/eigentrack/internal/table"
	"github.com/eigentrack/eigentrack/pkg/frame"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match/experiment"
	"github.com/eigentrack/eigentrack/pkg/video"
	"github.com/eigentrack/eigentrack/server"
)

type matchEvalFlags struct {
	format, plots string
	methods       []string
	seed          uint64
	workers       int
}

func newMatchEvalCommand() *cobra.Command {
	f := &matchEvalFlags{format: "text"}
	cmd := &cobra.Command{
		Use:   "eval (EYES.csv | FOLDER)",
		Short: "Measure every method on labelled eyes, or on views of objects",
		Long: `Measure every method, and print a row for each.

EYES.csv has the columns file, person, left_x, left_y, right_x and right_y, where left is the
image's left. Each of five folds trains on 18 people and looks for the eyes of all the others.
hit8, hit3 and hit2 are the percentages found within that many pixels, at 28 between the eyes.

FOLDER has a subfolder of views for each object. Every other view trains, and the rest test.`,
		Example: `  eigentrack match eval faces/eyes.csv --format jsonl
  eigentrack match eval faces/eyes.csv --methods pca-combined,sdf --plots figures/
  eigentrack match eval coil20/`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	addChoice(cmd, &f.format, "format", "text, csv or jsonl", evalFormats...)
	flags.StringSliceVar(&f.methods, "methods", nil, "run only the rows with these `names` (default all)")
	flags.StringVar(&f.plots, "plots", "", "also sweep components and building patterns, and write plots and their figures to this `folder`")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of every random choice")
	flags.IntVar(&f.workers, "workers", 0, "cores to use (default all)")
	return cmd
}

func (f *matchEvalFlags) run(cmd *cobra.Command, path string) error {
	restoreCores, err := useCores(&server.Config{Workers: runtime.GOMAXPROCS(0)}, f.workers)
	if err != nil {
		return err
	}
	defer restoreCores()
	f.workers = runtime.GOMAXPROCS(0)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return f.runObjects(cmd, path)
	}
	variants, err := f.choose(experiment.EyeVariants())
	if err != nil {
		return err
	}
	faces, err := f.readFaces(cmd, path)
	if err != nil {
		return err
	}
	err = f.printRows(cmd, variants, func(v experiment.Variant) ([]evalField, error) {
		r, err := experiment.Eyes(cmd.Context(), faces, v.Options, f.workers)
		return []evalField{
			{"hit8", r.Hits[0]}, {"hit3", r.Hits[1]}, {"hit2", r.Hits[2]}, {"eyes", r.Eyes},
			{"train_ms", r.Train.Seconds() * 1e3}, {"search_ms", r.Search.Seconds() * 1e3},
		}, err
	})
	if err != nil || f.plots == "" {
		return err
	}
	return f.sweep(cmd, faces)
}

func (f *matchEvalFlags) choose(all []experiment.Variant) ([]experiment.Variant, error) {
	var names []string
	for i, v := range all {
		names, all[i].Options.Seed = append(names, v.Name), f.seed
	}
	for _, name := range f.methods {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("--methods has %q; use any of %s", name, strings.Join(names, ", "))
		}
	}
	return slices.DeleteFunc(all, func(v experiment.Variant) bool { return f.methods != nil && !slices.Contains(f.methods, v.Name) }), nil
}

// printRows prints each variant's row as soon as it is measured.
func (f *matchEvalFlags) printRows(cmd *cobra.Command, variants []experiment.Variant, measure func(experiment.Variant) ([]evalField, error)) error {
	records := evalRecords{w: cmd.OutOrStdout(), format: f.format}
	for i, v := range variants {
		bar := newProgress(cmd, len(variants), v.Name)
		bar.Add(i)
		fields, err := measure(v)
		bar.Finish()
		if err != nil {
			return fmt.Errorf("%s: %w", v.Name, err)
		}
		if f.format == "text" {
			_, err = fmt.Fprint(records.w, textRow(v.Name, fields, i == 0))
		} else {
			err = records.write(append([]evalField{{"method", v.Name}}, fields...)...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func textRow(method string, fields []evalField, withHeader bool) string {
	header, row := fmt.Sprintf("%-28s", "method"), fmt.Sprintf("%-28s", method)
	for _, field := range fields {
		text := fmt.Sprint(field.value)
		if number, ok := field.value.(float64); ok {
			text = fmt.Sprintf("%.1f", number)
		}
		header, row = header+fmt.Sprintf("%10s", field.name), row+fmt.Sprintf("%10s", text)
	}
	if withHeader {
		row = header + "\n" + row
	}
	return row + "\n"
}

// readAll decodes files on all workers, and hands each to use with its index.
func (f *matchEvalFlags) readAll(cmd *cobra.Command, paths []string, use func(i int, picture *frame.Frame) error) error {
	bar := newProgress(cmd, len(paths), "reading")
	defer bar.Finish()
	failures := make([]error, len(paths))
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(f.workers)
	for i := 0; i < len(paths) && ctx.Err() == nil; i++ {
		group.Go(func() error {
			defer bar.Add(1)
			picture, err := openStill(paths[i])
			if err == nil {
				err = use(i, picture)
			}
			failures[i] = err
			return err
		})
	}
	// The earliest file's failure, not the soonest, so that runs agree.
	last := cmp.Or(group.Wait(), context.Cause(cmd.Context()))
	return cmp.Or(append(failures, last)...)
}

func openStill(path string) (*frame.Frame, error) {
	picture, err := video.ReadPicture(path)
	if err != nil {
		return nil, err
	}
	opened, err := picture.Frame()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return opened, nil
}

func (f *matchEvalFlags) readFaces(cmd *cobra.Command, path string) ([]experiment.Face, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	rows, err := t.Columns(append([]string{"file", "person"}, eyeColumns...)...)
	if err != nil {
		return nil, err
	}
	faces, paths, people := make([]experiment.Face, len(rows)), make([]string, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		paths[i], people[i] = besideTable(path, row.Cells[0]), row.Cells[1]
	}
	warnOfLookalikes(cmd, "people", people)
	return faces, f.readAll(cmd, paths, func(i int, picture *frame.Frame) error {
		defer picture.Release()
		v, err := rowNumbers(rows[i], 2, len(eyeColumns))
		if err != nil {
			return err
		}
		if faces[i], err = experiment.NewFace(rows[i].Cells[1], picture, geom.Point{X: v[0], Y: v[1]}, geom.Point{X: v[2], Y: v[3]}); err != nil {
			return rows[i].Errorf("%v", err)
		}
		return nil
	})
}

func (f *matchEvalFlags) runObjects(cmd *cobra.Command, dir string) error {
	if f.plots != "" {
		return errors.New("--plots is for the eye experiment; give it a table of eyes")
	}
	variants, err := f.choose(experiment.ObjectVariants())
	if err != nil {
		return err
	}
	patches, err := listPatches(dir)
	if err != nil {
		return err
	}
	if patches[0].Class == patches[len(patches)-1].Class {
		return fmt.Errorf("%s needs a subfolder for each of two objects or more; for eyes, give the table itself", dir)
	}
	views, paths := make([]*frame.Frame, len(patches)), make([]string, len(patches))
	for i, patch := range patches {
		paths[i] = patch.Name
	}
	if err := f.readAll(cmd, paths, func(i int, picture *frame.Frame) error { views[i] = picture; return nil }); err != nil {
		return err
	}
	var objects []experiment.Object
	for i, patch := range patches {
		if i == 0 || patch.Class != patches[i-1].Class {
			objects = append(objects, experiment.Object{Name: patch.Class})
		}
		objects[len(objects)-1].Views = append(objects[len(objects)-1].Views, views[i])
	}
	return f.printRows(cmd, variants, func(v experiment.Variant) ([]evalField, error) {
		percent, tested, err := experiment.Objects(cmd.Context(), objects, v.Options)
		return []evalField{{"accuracy", percent}, {"views", tested}}, err
	})
}
