package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/eigentrack/eigentrack/internal/table"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// Truth is a target's labels, entry k for frame k. Either kind may be nil.
type Truth struct {
	// Boxes are upright. See Labelled.
	Boxes []geom.Region
	// Points has the same number in every frame. An unlabelled point is NaN.
	Points [][]geom.Point
}

// Labelled reports whether box is a label, not a gap such as 0,0,0,0 or NaN.
func Labelled(box geom.Region) bool { return box.W > 0 && box.H > 0 && !math.IsNaN(box.X+box.Y) }

// firstLabelled returns the first frame that has a box or, in a truth without
// boxes, a point. It returns −1 if there is none.
func (t Truth) firstLabelled() int {
	if t.Boxes != nil {
		return slices.IndexFunc(t.Boxes, Labelled)
	}
	return slices.IndexFunc(t.Points, func(points []geom.Point) bool {
		return slices.ContainsFunc(points, func(p geom.Point) bool { return !math.IsNaN(p.X) })
	})
}

func readNumbers(path string) (header table.Row, rows []table.NumberRow, err error) {
	file, err := table.Read(path)
	if err != nil {
		return table.Row{}, nil, err
	}
	return file.Numbers()
}

// readBoxes reads rows of x,y,w,h, whose top-left pixel has coordinates
// (origin, origin), or rows of four corners, which are taken as they are.
func readBoxes(path string, origin float64) ([]geom.Region, error) {
	header, rows, err := readNumbers(path)
	if err != nil {
		return nil, err
	}
	if names := header.Cells; len(names) == 4 && len(rows) > 0 && len(rows[0].Values) == 4 && namesCorners(names) {
		return nil, header.Errorf("the columns are %s; they must be x, y, width, height", strings.Join(names, ", "))
	}
	boxes := make([]geom.Region, len(rows))
	for i, row := range rows {
		switch v := row.Values; {
		case len(v) == 4:
			boxes[i] = geom.Box(v[0]-origin, v[1]-origin, v[2], v[3])
		case len(v) == 8:
			boxes[i] = geom.Quad{{X: v[0], Y: v[1]}, {X: v[2], Y: v[3]}, {X: v[4], Y: v[5]}, {X: v[6], Y: v[7]}}.Box()
		case len(v) == 1 && (v[0] == 0 || math.IsNaN(v[0])): // VOT's mark for an absent target
		default:
			return nil, row.Errorf("%d numbers; a box has 4 (x,y,w,h) or 8 (its corners)", len(v))
		}
	}
	return boxes, nil
}

// namesCorners reports whether a header of four names gives a second corner
// where the size should be.
func namesCorners(names []string) bool {
	third := strings.ToLower(names[2])
	return strings.HasPrefix(third, "x") || third == "right"
}

// readPoints reads rows of x1 y1 x2 y2 …, 1-based.
func readPoints(path string) ([][]geom.Point, error) {
	_, rows, err := readNumbers(path)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s holds no points", path)
	}
	frames := make([][]geom.Point, len(rows))
	for i, row := range rows {
		if n := len(row.Values); n%2 != 0 || n != len(rows[0].Values) {
			return nil, row.Errorf("%d numbers; every row needs an x and a y for each point, with 0 0 for one that is unlabelled", n)
		}
		for pair := range slices.Chunk(row.Values, 2) {
			frames[i] = append(frames[i], labelPoint(pair[0], pair[1]))
		}
	}
	return frames, nil
}

// readPointFiles joins files that each hold some of the points of every frame.
func readPointFiles(paths []string) ([][]geom.Point, error) {
	var frames [][]geom.Point
	for _, path := range paths {
		part, err := readPoints(path)
		if err != nil {
			return nil, err
		}
		if frames == nil {
			frames = make([][]geom.Point, len(part))
		}
		if len(part) != len(frames) {
			return nil, fmt.Errorf("%s has %d rows, but %s has %d; each needs one for every labelled frame", path, len(part), paths[0], len(frames))
		}
		for i := range frames {
			frames[i] = append(frames[i], part[i]...)
		}
	}
	return frames, nil
}

// labelPoint converts a 1-based pixel position, where (0, 0) means unlabelled.
func labelPoint(x, y float64) geom.Point {
	if x == 0 && y == 0 || math.IsNaN(x+y) {
		return geom.Point{X: math.NaN(), Y: math.NaN()}
	}
	return geom.Point{X: x - 0.5, Y: y - 0.5}
}
