package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/eigentrack/eigentrack/pkg/eval"
)

// table prints rows of figures as they come, under its column names.
type table []string

const labelWidth, figureWidth = 30, 7

func newTable(label string, columns ...string) table {
	t := table(columns)
	t.print(label, columns)
	return t
}

func (t table) print(label string, cells []string) {
	line := fmt.Sprintf("%-*s", labelWidth, label)
	for k, cell := range cells {
		line += fmt.Sprintf("  %*s", max(figureWidth, len(t[k])), cell)
	}
	fmt.Println(line)
}

func (t table) row(label string, figures ...float64) {
	cells := make([]string, len(figures))
	for k, figure := range figures {
		switch {
		case math.IsNaN(figure):
			cells[k] = "–"
		case figure < 10:
			cells[k] = fmt.Sprintf("%.3f", figure)
		default:
			cells[k] = fmt.Sprintf("%.1f", figure)
		}
	}
	t.print(label, cells)
}

// summarise prints each column's mean and least figure. The mean is geometric
// for all but accuracy.
func (t table) summarise(rows [][]float64) {
	means, least := make([]float64, len(t)), make([]float64, len(t))
	for k, name := range t {
		var column []float64
		for _, row := range rows {
			column = append(column, row[k])
		}
		summary := eval.Summarise(column)
		means[k], least[k] = summary.Mean, summary.Min
		if known := slices.DeleteFunc(column, math.IsNaN); len(known) > 0 && !strings.HasPrefix(name, "AUC") {
			means[k] = stat.GeometricMean(known, nil)
		}
	}
	t.row("mean (geometric, but for AUC)", means...)
	t.row("least", least...)
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }
