package match

import (
	"image"
	"math"

	"github.com/eigentrack/eigentrack/pkg/geom"
	"github.com/eigentrack/eigentrack/pkg/internal/kernel"
)

// ScoreMap holds in cell (i, j) the best score, over angles, scales and classes,
// of a match centred at Origin + Step·(i, j). After a search over angles or scales
// it is that of the coarse pass, so a match's own score may be higher.
type ScoreMap struct {
	Width, Height int
	Origin        geom.Point
	Step          float64
	Scores        []float32
}

// newScoreMap returns a map of no responses.
func newScoreMap(size image.Point, origin geom.Point, step float64) *ScoreMap {
	m := &ScoreMap{size.X, size.Y, origin, step, make([]float32, area(size))}
	kernel.Fill(m.Scores, noResponse)
	return m
}

// raise takes in the responses of one pose, whose cell (i, j) is centred at
// cells.Apply(i, j), wherever fits allows a match.
func (m *ScoreMap) raise(responses *Image, cells geom.Affine, fits func(centre geom.Point) bool) {
	toCell := cells.Inverse()
	for i := range m.Scores {
		centre := m.Origin.Add(geom.Point{X: float64(i % m.Width), Y: float64(i / m.Width)}.Mul(m.Step))
		p := toCell.Apply(centre)
		cell := image.Pt(int(math.Floor(p.X+0.5)), int(math.Floor(p.Y+0.5)))
		if cell.In(image.Rectangle{Max: responses.size()}) && responses.row(cell.Y)[cell.X] > m.Scores[i] && fits(centre) {
			m.Scores[i] = responses.row(cell.Y)[cell.X]
		}
	}
}

// finish turns responses into scores.
func (m *ScoreMap) finish(l link) {
	for i, response := range m.Scores {
		m.Scores[i] = float32(l.score(response))
	}
}
