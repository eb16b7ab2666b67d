// Package report shows scored runs as one self-contained HTML page. It is apart
// from package eval so that scoring does not link in a plotting library.
package report

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"io"

	"github.com/eigentrack/eigentrack/pkg/annotate"
	"github.com/eigentrack/eigentrack/pkg/eval"
)

//go:embed page.html
var pageSource string

type page struct {
	Totals    []row
	Curves    []picture
	Sequences []section
}

type row struct {
	Tracker string
	Colour  template.CSS
	eval.Figures
}

type section struct {
	Name, About string
	Rows        []row
	Errors      picture
	Worst       []picture
}

type picture struct {
	Source  template.URL
	Caption string
}

// palette gives each tracker one colour throughout the page.
type palette map[string]color.RGBA

// Write writes the page for any number of trackers on any number of sequences.
// Worst moments are those of each sequence's first result.
func Write(w io.Writer, results []eval.Result) error {
	var p page
	colours := palette{}
	trackers := eval.ByTracker(results)
	for i, own := range trackers {
		colours[own[0].Tracker] = annotate.Colour(i)
		p.Totals = append(p.Totals, colours.row(own...))
	}
	var err error
	if p.Curves, err = colours.curves(trackers); err != nil {
		return err
	}
	for _, rivals := range eval.BySequence(results) {
		s, err := colours.section(rivals)
		if err != nil {
			return fmt.Errorf("%s: %w", rivals[0].Sequence.Name, err)
		}
		p.Sequences = append(p.Sequences, s)
	}
	return template.Must(template.New("page").Parse(pageSource)).Execute(w, p)
}

func (p palette) row(results ...eval.Result) row {
	name := results[0].Tracker
	c := p[name]
	return row{name, template.CSS(fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)), eval.Headline(results...)}
}

func (p palette) section(rivals []eval.Result) (s section, err error) {
	sequence := rivals[0].Sequence
	s.Name = sequence.Name
	s.About = fmt.Sprintf("Frames %d to %d of %d. Start: %v.", sequence.First+1, sequence.First+sequence.Len(), sequence.Total, sequence.RoundedStart())
	for _, result := range rivals {
		s.Rows = append(s.Rows, p.row(result))
	}
	if s.Errors, err = p.errorsOverTime(rivals); err != nil {
		return s, err
	}
	s.Worst, err = p.worstMoments(rivals)
	return s, err
}

// errorsOf returns a result's first run's error in each frame, in pixels, and
// its name. Points are the finer measure where they are labelled.
func errorsOf(result eval.Result) (name string, pixels []float64) {
	if result.Sequence.Points != nil {
		return "point error", result.Scores[0].PointErrors
	}
	return "centre error", result.Scores[0].CentreErrors
}

func inline(mediaType string, data []byte, caption string) picture {
	return picture{template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(data)), caption}
}
