package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/matfile"
)

// resultPaths names a sequence's files in a tracker's folder of results.
type resultPaths struct{ dir, name string }

// boxes and times are what the GOT-10k toolkit's OTB experiment reads.
func (p resultPaths) boxes() string { return filepath.Join(p.dir, p.name+".txt") }
func (p resultPaths) times() string { return filepath.Join(p.dir, "times", p.name+"_time.txt") }

// repetition, counted from 0, and repetitionTimes are what its GOT-10k experiment reads.
func (p resultPaths) repetition(k int) string {
	return filepath.Join(p.dir, p.name, fmt.Sprintf("%s_%03d.txt", p.name, k+1))
}

func (p resultPaths) repetitionTimes() string {
	return filepath.Join(p.dir, p.name, p.name+"_time.txt")
}

// mat is what OTB's MATLAB toolkit reads. It calls Jogging.1 Jogging-1.
func (p resultPaths) mat() string {
	return filepath.Join(p.dir, strings.ReplaceAll(p.name, ".", "-")+"_"+TrackerName(p.dir)+".mat")
}

// TrackerName returns the name of the tracker whose results are at path. As in
// the toolkits, that is the folder's name.
func TrackerName(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return filepath.Base(path)
}

// WriteResults stores runs, at least one and each with times, in a tracker's
// folder. It replaces the sequence's earlier results. Layouts that have room
// for one run get the first. Boxes are in the convention of the label file.
func (s *Sequence) WriteResults(dir string, runs []Run) error {
	paths := resultPaths{dir, s.Name}
	files := map[string][]byte{
		paths.boxes(): s.boxText(runs[0]), paths.times(): s.timeText(runs[:1]),
		paths.repetitionTimes(): s.timeText(runs), paths.mat(): s.matFile(runs[0]),
	}
	for k, run := range runs {
		files[paths.repetition(k)] = s.boxText(run)
	}
	for path, data := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return err
		}
	}
	// Repetitions left from a longer evaluation would be scored with these.
	for k := len(runs); ; k++ {
		if err := os.Remove(paths.repetition(k)); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// resultRows returns x,y,w,h for every label row. Rows above the first label
// repeat the start.
func (s *Sequence) resultRows(run Run) [][4]float64 {
	rows := make([][4]float64, s.skipped+len(run.Boxes))
	for i := range rows {
		box := run.Boxes[max(0, i-s.skipped)]
		rows[i] = [4]float64{box.X + s.origin, box.Y + s.origin, box.W, box.H}
	}
	return rows
}

func (s *Sequence) boxText(run Run) []byte {
	var text []byte
	for _, row := range s.resultRows(run) {
		text = fmt.Appendf(text, "%.3f,%.3f,%.3f,%.3f\n", row[0], row[1], row[2], row[3])
	}
	return text
}

// timeText returns seconds, a row for each frame and a column for each run.
func (s *Sequence) timeText(runs []Run) []byte {
	var text []byte
	for i := range s.skipped + s.length {
		for _, run := range runs {
			text = fmt.Appendf(text, "%.8f,", run.Times[max(0, i-s.skipped)].Seconds())
		}
		text[len(text)-1] = '\n'
	}
	return text
}

func (s *Sequence) matFile(run Run) []byte {
	rows := s.resultRows(run)
	columns := make([]float64, 4*len(rows))
	for k := range columns {
		columns[k] = rows[k%len(rows)][k/len(rows)]
	}
	first := matfile.Scalar(float64(s.First - s.skipped + 1))
	return matfile.Encode("results", matfile.Cell(matfile.Struct(map[string]matfile.Array{
		"res": matfile.Doubles(columns, len(rows), 4), "type": matfile.Text("rect"), "len": matfile.Scalar(float64(len(rows))),
		"fps": matfile.Scalar(1000 / meanMilliseconds(run.Times)), "annoBegin": first, "startFrame": first,
	})))
}

// ReadResults returns a tracker's runs on the sequence. The path is a folder in
// any layout that WriteResults makes, or one file of boxes.
func (s *Sequence) ReadResults(path string) ([]Run, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	paths := resultPaths{path, s.Name}
	var files []string
	for k := 0; exists(paths.repetition(k)); k++ {
		files = append(files, paths.repetition(k))
	}
	times := paths.repetitionTimes()
	switch {
	case !info.IsDir():
		files = []string{path}
	case files != nil:
	case exists(paths.boxes()):
		files, times = []string{paths.boxes()}, paths.times()
	case exists(paths.mat()):
		files = []string{paths.mat()}
	default:
		return nil, fmt.Errorf("no results for %s: looked for %s, %s and %s", s.Name, paths.boxes(), paths.repetition(0), paths.mat())
	}
	runs := make([]Run, len(files))
	for k, file := range files {
		if runs[k].Boxes, err = s.readResultBoxes(file); err != nil {
			return nil, err
		}
	}
	if exists(times) {
		err = s.readTimes(times, runs)
	}
	return runs, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (s *Sequence) readResultBoxes(path string) ([]geom.Region, error) {
	read := readBoxes
	if strings.EqualFold(filepath.Ext(path), ".mat") {
		read = readMATBoxes
	}
	boxes, err := read(path, s.origin)
	if err != nil {
		return nil, err
	}
	if want := s.skipped + s.length; len(boxes) != want {
		return nil, fmt.Errorf("%s has %d boxes; %s needs %d, one for each label row", path, len(boxes), s.Name, want)
	}
	boxes = boxes[s.skipped:]
	if !Labelled(boxes[0]) {
		boxes[0] = s.Start
	}
	return boxes, nil
}

func readMATBoxes(path string, origin float64) ([]geom.Region, error) {
	variables, err := readMAT(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var res matfile.Array
	if cells := variables["results"].Cells; len(cells) > 0 {
		res = cells[0].Fields["res"]
	}
	if !holds(res, 2) || res.Dims[1] != 4 {
		return nil, fmt.Errorf("%s: results{1}.res must be frames×4, rows of x,y,w,h; its size is %v", path, res.Dims)
	}
	boxes := make([]geom.Region, res.Dims[0])
	for i, n := 0, len(boxes); i < n; i++ {
		boxes[i] = geom.Box(res.At(i)-origin, res.At(n+i)-origin, res.At(2*n+i), res.At(3*n+i))
	}
	return boxes, nil
}

// readTimes gives each run its column of seconds.
func (s *Sequence) readTimes(path string, runs []Run) error {
	_, rows, err := readNumbers(path)
	if err != nil {
		return err
	}
	for _, row := range rows[min(s.skipped, len(rows)):] {
		for k, seconds := range row.Values[:min(len(runs), len(row.Values))] {
			if seconds >= 0 {
				runs[k].Times = append(runs[k].Times, time.Duration(seconds*float64(time.Second)))
			}
		}
	}
	return nil
}
