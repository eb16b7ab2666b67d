package cli

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
)

var evalFormats = []string{"text", "csv", "jsonl"}

// evalField is one named value of a record. NaN and nil are absent.
type evalField struct {
	name  string
	value any
}

// evalRecords writes records that all have the same fields, as CSV or JSON lines.
type evalRecords struct {
	w       io.Writer
	format  string
	started bool
}

func (r *evalRecords) write(fields ...evalField) error {
	var names, cells, members []string
	for _, f := range fields {
		if number, ok := f.value.(float64); ok {
			if f.value = math.Round(number*1e6) / 1e6; math.IsNaN(number) || math.IsInf(number, 0) {
				f.value = nil
			}
		}
		encoded, err := json.Marshal(f.value)
		if err != nil {
			return err
		}
		cell := string(encoded)
		switch value := f.value.(type) {
		case nil:
			cell = ""
		case string:
			cell = inertCell(value)
		}
		names, cells, members = append(names, f.name), append(cells, cell), append(members, fmt.Sprintf("%q:%s", f.name, encoded))
	}
	if r.format == "jsonl" {
		_, err := fmt.Fprintf(r.w, "{%s}\n", strings.Join(members, ","))
		return err
	}
	rows := [][]string{names, cells}
	if r.started {
		rows = rows[1:]
	}
	r.started = true
	return csv.NewWriter(r.w).WriteAll(rows)
}

// inertCell keeps a spreadsheet from running text as a formula.
func inertCell(text string) string {
	if strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}
