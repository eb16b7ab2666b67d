package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/eigentrack/eigentrack/pkg/eval"
	"github.com/eigentrack/eigentrack/pkg/eval/report"
	"github.com/eigentrack/eigentrack/pkg/geom"
)

// ourName is what tables and reports call this tracker.
const ourName = "eigentrack"

type evalCommand struct {
	connection                           connectFlags
	tracker                              trackerFlags
	box, frames, format, results, report string
	compare, score                       []string
	seeds                                int
	table1                               bool
}

func newEvalCommand() *cobra.Command {
	var e evalCommand
	cmd := &cobra.Command{
		Use:   "eval SEQUENCE...",
		Short: "Score the tracker on labelled sequences",
		Long: `Track labelled sequences through the server, and print success AUC, precision at
20 px, point error where points are labelled, and time a frame.

A SEQUENCE is an OTB, VOT or Dudek folder, dudek.mat, or a folder of those.
Tracking starts from the first label, made upright, unless --box is given.
docs/evaluation.md describes the layouts and says where to get the data.`,
		Example: `  eigentrack eval OTB100 --seeds 5
  eigentrack eval dudek.mat --table1
  eigentrack eval Car4 Deer --compare results/CSRT --report report.html
  eigentrack eval OTB100 --results results/OTB2015/eigentrack
  eigentrack eval OTB100 --score results/OTB2015/SiamFC --format csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: e.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&e.box, "box", "", "start from this `REGION`, x,y,w,h[,degrees], in the first labelled frame")
	flags.StringVar(&e.frames, "frames", "", "the frames that the labels cover, `FIRST:LAST`, counted from 1")
	flags.IntVar(&e.seeds, "seeds", 1, "runs of each sequence, with seeds counting up from --seed (10 with --table1)")
	flags.BoolVar(&e.table1, "table1", false, "print the paper's Table 1 beside ours: three banks on the Dudek sequence")
	flags.StringVar(&e.format, "format", "text", "text, csv or jsonl")
	flags.StringVar(&e.results, "results", "", "write files that the OTB and GOT-10k toolkits read into this `FOLDER`")
	flags.StringVar(&e.report, "report", "", "write plots and the worst frames to this HTML `FILE`")
	flags.StringArrayVar(&e.compare, "compare", nil, "also score another tracker's result `FOLDER`; may be repeated")
	flags.StringArrayVar(&e.score, "score", nil, "score only this result `FOLDER` or file, without tracking; may be repeated")
	for _, other := range []string{"table1", "results", "box", "seeds"} {
		cmd.MarkFlagsMutuallyExclusive("score", other)
	}
	e.tracker.register(cmd)
	e.connection.register(cmd)
	for _, other := range []string{"preset", "bank", "results", "compare"} {
		cmd.MarkFlagsMutuallyExclusive("table1", other)
	}
	complete(cmd, "format", evalFormats...)
	return cmd
}

func (e *evalCommand) run(cmd *cobra.Command, paths []string) error {
	if e.table1 && !cmd.Flags().Changed("seeds") {
		e.seeds = table1Seeds
	}
	if err := e.check(); err != nil {
		return err
	}
	sequences, err := e.load(paths)
	if err != nil {
		return err
	}
	var results []eval.Result
	if e.table1 {
		results, err = e.printTable1(cmd, sequences)
	} else {
		results, err = e.printScores(cmd, sequences)
	}
	if err != nil || e.report == "" {
		return err
	}
	var page bytes.Buffer
	if err := report.Write(&page, results); err != nil {
		return err
	}
	return os.WriteFile(e.report, page.Bytes(), 0o644)
}

// check finds, before any long work, what would fail after it.
func (e *evalCommand) check() error {
	const maxSeeds = 1000
	if e.seeds < 1 || e.seeds > maxSeeds {
		return fmt.Errorf("--seeds is %d; it must be 1 to %d", e.seeds, maxSeeds)
	}
	if !slices.Contains(evalFormats, e.format) {
		return fmt.Errorf("--format is %q; it must be text, csv or jsonl", e.format)
	}
	if e.report != "" {
		if ext := strings.ToLower(filepath.Ext(e.report)); ext != ".html" && ext != ".htm" {
			return fmt.Errorf("--report is %q; give the page to write, such as report.html", e.report)
		}
		if err := os.MkdirAll(filepath.Dir(e.report), 0o755); err != nil {
			return err
		}
	}
	if e.results != "" {
		return os.MkdirAll(e.results, 0o755)
	}
	return nil
}

// load reads every sequence's labels, and settles where each starts.
func (e *evalCommand) load(paths []string) ([]*eval.Sequence, error) {
	var covered eval.Range
	if e.frames != "" {
		if _, err := fmt.Sscanf(e.frames+"\n", "%d:%d\n", &covered.First, &covered.Last); err != nil || covered.First < 1 {
			return nil, fmt.Errorf("--frames is %q; write FIRST:LAST, counted from 1, such as 300:770", e.frames)
		}
	}
	var sequences []*eval.Sequence
	for _, path := range paths {
		for _, found := range eval.Find(path) {
			targets, err := eval.Load(found, covered)
			if count := new(eval.CountError); errors.As(err, &count) && count.Rows < count.Frames {
				return nil, fmt.Errorf("%w; say which frames they cover, such as --frames 1:%d", err, count.Rows)
			} else if err != nil {
				return nil, err
			}
			sequences = append(sequences, targets...)
		}
	}
	usesFiles := e.results != "" || len(e.compare)+len(e.score) > 0
	names := map[string]bool{}
	for _, sequence := range sequences {
		if usesFiles && names[strings.ToLower(sequence.Name)] {
			return nil, fmt.Errorf("two sequences are called %s, so they would share result files; rename one", sequence.Name)
		}
		names[strings.ToLower(sequence.Name)] = true
		if err := e.settleStart(sequence); err != nil {
			return nil, err
		}
	}
	return sequences, nil
}

func (e *evalCommand) settleStart(sequence *eval.Sequence) (err error) {
	switch {
	case e.box != "":
		sequence.Start, err = geom.ParseRegion(e.box)
	case e.table1:
		sequence.Start = eval.DudekStart()
	case !eval.Labelled(sequence.Start) && e.score == nil:
		err = fmt.Errorf("%s has points but no boxes; give the region to start from with --box", sequence.Name)
	}
	return err
}

// startSource says where a sequence's start region came from.
func (e *evalCommand) startSource(sequence *eval.Sequence) string {
	switch {
	case e.box != "":
		return "--box"
	case sequence.Start == eval.DudekStart():
		return "paper"
	}
	return "first label"
}

// readOthers scores other trackers' files. It returns their results by sequence.
func (e *evalCommand) readOthers(sequences []*eval.Sequence) ([][]eval.Result, error) {
	others := make([][]eval.Result, len(sequences))
	taken := map[string]bool{ourName: e.score == nil}
	for _, path := range slices.Concat(e.score, e.compare) {
		name := eval.TrackerName(path)
		for k := 2; taken[name]; k++ {
			name = fmt.Sprintf("%s (%d)", eval.TrackerName(path), k)
		}
		taken[name] = true
		if info, err := os.Stat(path); err == nil && !info.IsDir() && len(sequences) > 1 {
			return nil, fmt.Errorf("%s is one file, but there are %d targets; give the folder of results", path, len(sequences))
		}
		for i, sequence := range sequences {
			runs, err := sequence.ReadResults(path)
			if err != nil {
				return nil, err
			}
			others[i] = append(others[i], sequence.Result(name, runs))
		}
	}
	return others, nil
}

// printScores prints each sequence's rows as they are ready, then the means.
func (e *evalCommand) printScores(cmd *cobra.Command, sequences []*eval.Sequence) ([]eval.Result, error) {
	others, err := e.readOthers(sequences)
	if err != nil {
		return nil, err
	}
	table := newScoreTable(cmd.OutOrStdout(), e.format, sequences, others[0], e.startSource)
	var all []eval.Result
	emit := func(results ...eval.Result) error {
		all = append(all, results...)
		return table.rows(results)
	}
	if e.score != nil {
		err = emit(slices.Concat(others...)...)
	} else {
		err = e.trackAll(cmd, sequences, func(i int, ours eval.Result) error { return emit(append([]eval.Result{ours}, others[i]...)...) })
	}
	if err == nil && len(sequences) > 1 {
		err = table.means(all)
	}
	return all, err
}

func (e *evalCommand) trackAll(cmd *cobra.Command, sequences []*eval.Sequence, done func(int, eval.Result) error) error {
	config, err := e.tracker.config(cmd)
	if err != nil {
		return err
	}
	trials := make([]trial, len(sequences))
	for i, sequence := range sequences {
		trials[i] = trial{ourName, sequence, config}
	}
	return e.runTrials(cmd, trials, func(i int, result eval.Result) error {
		if e.results != "" {
			if err := result.Sequence.WriteResults(e.results, result.Runs); err != nil {
				return err
			}
		}
		return done(i, result)
	})
}
