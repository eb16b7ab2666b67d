package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/client"
	"github.com/eigentrack/eigentrack/internal/table"
	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/match"
	"github.com/eigentrack/eigentrack/pkg/video"
)

// listExamples returns examples whose Name is their path, and whose Image is yet to be read.
func listExamples(paths, background []string) ([]client.Example, error) {
	var examples []client.Example
	for _, path := range paths {
		info, err := os.Stat(path)
		more := []client.Example{{Name: path}}
		switch {
		case err != nil:
		case info.IsDir():
			more, err = listPatches(path)
		case !video.IsImage(path):
			more, err = readLabels(path)
		}
		if err != nil {
			return nil, err
		}
		examples = append(examples, more...)
	}
	images, err := listImages(background)
	for _, path := range images {
		examples = append(examples, client.Example{Name: path, Whole: true})
	}
	return examples, err
}

// listImages replaces each folder among paths with its images.
func listImages(paths []string) ([]string, error) {
	var images []string
	for _, path := range paths {
		more := []string{path}
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if more, err = video.List(path); err != nil {
				return nil, err
			}
		}
		images = append(images, more...)
	}
	return images, nil
}

// listPatches returns the patches in a folder's subfolders, each a class, or else those in the folder.
func listPatches(dir string) ([]client.Example, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var classes []string
	for _, entry := range entries {
		name := entry.Name()
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() && !strings.HasPrefix(name, ".") && name != "__MACOSX" {
			classes = append(classes, name)
		}
	}
	if classes == nil {
		classes = []string{""}
	} else if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && video.IsImage(e.Name()) }); i >= 0 {
		return nil, fmt.Errorf("%s has both class folders, such as %s, and loose images, such as %s; move each image into its class's folder",
			dir, classes[0], entries[i].Name())
	}
	var patches []client.Example
	for _, class := range classes {
		paths, err := video.List(filepath.Join(dir, class))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			patches = append(patches, client.Example{Name: path, Class: class})
		}
	}
	return patches, nil
}

var eyeColumns = []string{"left_x", "left_y", "right_x", "right_y"}

// labelColumns returns the names of a table's numbers: a point, a box or a turned box.
func labelColumns(t *table.Table) []string {
	if t.Has(eyeColumns...) {
		return eyeColumns
	}
	// Naming one half of a size asks for the other, rather than reading a corner as a centre.
	columns := []string{"x", "y"}
	if t.Has("x", "w") || t.Has("x", "h") {
		columns = append(columns, "w", "h")
	} else if t.Has("x", "width") || t.Has("x", "height") {
		columns = append(columns, "width", "height")
	}
	for _, turn := range []string{"degrees", "angle"} {
		if t.Has("x", turn) {
			return append(columns, turn)
		}
	}
	return columns
}

// readLabels reads a table with a row for each occurrence, and returns an example for each file.
func readLabels(path string) ([]client.Example, error) {
	t, err := table.Read(path)
	if err != nil {
		return nil, err
	}
	numbers := labelColumns(t)
	columns := append([]string{"file"}, numbers...)
	if i := slices.IndexFunc([]string{"class", "label"}, func(name string) bool { return t.Has("file", name) }); i >= 0 {
		columns = append(columns, []string{"class", "label"}[i])
	}
	rows, err := t.Columns(columns...)
	if err != nil {
		return nil, err
	}
	var examples []client.Example
	index := map[string]int{}
	for _, row := range rows {
		values, err := rowNumbers(row, 1, len(numbers))
		if err != nil {
			return nil, err
		}
		file := besideTable(path, row.Cells[0])
		if _, seen := index[file]; !seen {
			index[file], examples = len(examples), append(examples, client.Example{Name: file, Whole: true})
		}
		for _, region := range regionsOf(numbers, values) {
			label := match.Label{Region: region, Class: strings.Join(row.Cells[1+len(numbers):], "")}
			examples[index[file]].Labels = append(examples[index[file]].Labels, label)
		}
	}
	return examples, nil
}

func regionsOf(columns []string, v []float64) []geom.Region {
	region := geom.Region{X: v[0], Y: v[1]}
	if slices.Equal(columns, eyeColumns) {
		return []geom.Region{region, {X: v[2], Y: v[3]}}
	}
	if len(v) >= 4 {
		region.W, region.H = v[2], v[3]
	}
	if len(v)%2 == 1 {
		region.Degrees = v[len(v)-1]
	}
	return []geom.Region{region}
}

func rowNumbers(row table.Row, first, count int) ([]float64, error) {
	values := make([]float64, count)
	for i := range values {
		var err error
		if values[i], err = row.Number(first + i); err != nil {
			return nil, err
		} else if math.IsNaN(values[i]) {
			return nil, row.Errorf("%q is not a position; give every label, or remove the row", row.Cells[first+i])
		}
	}
	return values, nil
}

// besideTable returns the path of a file that a table names, with either kind of slash.
func besideTable(tablePath, name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(filepath.Dir(tablePath), name)
}

// usualWindow returns the median box, or zeros to take the size of a first example that is a patch.
func usualWindow(examples []client.Example) (width, height int, err error) {
	if len(examples) == 0 || !examples[0].Whole {
		return 0, 0, nil
	}
	var widths, heights []float64
	for _, example := range examples {
		for _, label := range example.Labels {
			if label.Region.W > 0 {
				widths, heights = append(widths, label.Region.W), append(heights, label.Region.H)
			}
		}
	}
	if widths == nil {
		return 0, 0, errors.New("the labels are points, so give the pattern's size with --window WxH")
	}
	slices.Sort(widths)
	slices.Sort(heights)
	return int(widths[len(widths)/2] + 0.5), int(heights[len(heights)/2] + 0.5), nil
}
