package cli

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/eigentrack/eigentrack/pkg/eval"
)

// scoreTable prints eval's rows. Text columns have widths fixed in advance, so
// that each row can appear as soon as it is ready.
type scoreTable struct {
	evalRecords
	startSource func(*eval.Sequence) string
	// A trackerWidth of 0 hides that column.
	nameWidth, trackerWidth int
}

func newScoreTable(w io.Writer, format string, sequences []*eval.Sequence, others []eval.Result, startSource func(*eval.Sequence) string) *scoreTable {
	t := &scoreTable{evalRecords: evalRecords{w: w, format: format}, startSource: startSource, nameWidth: len("sequence")}
	for _, sequence := range sequences {
		t.nameWidth = max(t.nameWidth, utf8.RuneCountInString(printable(sequence.Name)))
	}
	for _, other := range others {
		t.trackerWidth = max(t.trackerWidth, len(ourName), utf8.RuneCountInString(printable(other.Tracker)))
	}
	return t
}

func (t *scoreTable) rows(results []eval.Result) error {
	for _, result := range results {
		if err := t.row(result.Sequence, result); err != nil {
			return err
		}
	}
	return nil
}

func (t *scoreTable) means(results []eval.Result) error {
	for _, own := range eval.ByTracker(results) {
		if err := t.row(nil, own...); err != nil {
			return err
		}
	}
	return nil
}

// row prints one tracker's figures on a sequence or, if that is nil, their mean.
func (t *scoreTable) row(s *eval.Sequence, results ...eval.Result) error {
	figures, tracker := eval.Headline(results...), results[0].Tracker
	name, frames := "mean", 0
	for _, result := range results {
		frames += result.Sequence.Len()
	}
	var first, start, source any
	var note string
	if s != nil {
		name, first = s.Name, s.First+1
		// Another tracker's files do not say where it started.
		if results[0].Runs[0].Poses != nil {
			start, source = s.RoundedStart().String(), t.startSource(s)
			note = fmt.Sprintf("%s (%s)", start, source)
		}
		if s.Len() != s.Total {
			note = strings.TrimPrefix(fmt.Sprintf("%s, frames %d to %d of %d", note, first, s.First+s.Len(), s.Total), ", ")
		}
	}
	if t.format == "text" {
		return t.line(name, tracker, strconv.Itoa(frames), strconv.Itoa(figures.Seeds),
			figures.AUC.Format(3), figures.Precision.Format(3), figures.PointError.Format(2), meanOnly(figures.Milliseconds).Format(3), note)
	}
	return t.write(
		evalField{"sequence", name}, evalField{"tracker", tracker}, evalField{"frames", frames}, evalField{"seeds", figures.Seeds},
		evalField{"auc", figures.AUC.Mean}, evalField{"auc_sd", figures.AUC.Spread},
		evalField{"precision", figures.Precision.Mean}, evalField{"precision_sd", figures.Precision.Spread},
		evalField{"point_error", figures.PointError.Mean}, evalField{"point_error_sd", figures.PointError.Spread},
		evalField{"track_ms", figures.Milliseconds.Mean}, evalField{"track_ms_sd", figures.Milliseconds.Spread},
		evalField{"first_frame", first}, evalField{"start", start}, evalField{"start_from", source})
}

func meanOnly(s eval.Summary) eval.Summary {
	s.Spread = math.NaN()
	return s
}

func (t *scoreTable) line(name, tracker, frames, seeds, auc, precision, pointError, milliseconds, note string) error {
	if !t.started {
		t.started = true
		if err := t.line("sequence", "tracker", "frames", "seeds", "success AUC", "precision@20", "point error", "ms/frame", "start"); err != nil {
			return err
		}
	}
	text := fmt.Sprintf("%-*s", t.nameWidth, printable(name))
	if t.trackerWidth > 0 {
		text += fmt.Sprintf("  %-*s", t.trackerWidth, printable(tracker))
	}
	text += fmt.Sprintf("  %6s  %5s  %13s  %13s  %12s  %8s  %s", frames, seeds, auc, precision, pointError, milliseconds, note)
	_, err := fmt.Fprintln(t.w, strings.TrimRight(text, " "))
	return err
}

// printable keeps a name from breaking the table or steering the terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
