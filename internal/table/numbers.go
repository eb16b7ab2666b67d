package table

import "strings"

// NumberRow is a row whose cells are all numbers.
type NumberRow struct {
	Row
	Values []float64
}

// Numbers returns the rows of a table of bare numbers, and the last row of
// words above them, if any. Each line may have its own separator, as in some
// published label files. Rows may differ in length.
func (t *Table) Numbers() (header Row, rows []NumberRow, err error) {
	for i, line := range t.lines {
		separator := ' '
		for _, candidate := range separators {
			if strings.ContainsRune(strings.TrimSpace(line), candidate) {
				separator = candidate
				break
			}
		}
		row := NumberRow{Row: t.row(i, separator)}
		var fault error
		for k := range row.Cells {
			if value, err := row.Number(k); err == nil {
				row.Values = append(row.Values, value)
			} else if fault == nil {
				fault = err
			}
		}
		switch {
		case len(row.Cells) == 0:
		case fault == nil:
			rows = append(rows, row)
		case len(rows) == 0 && isTitle(row):
			header = row.Row
		default:
			return Row{}, nil, fault
		}
	}
	return header, rows, nil
}

// isTitle tells words above the data from a damaged first row, which must not
// be skipped: every later label would move to the wrong frame.
func isTitle(row NumberRow) bool {
	return len(row.Values) <= 1 && strings.IndexAny(row.Cells[0], "0123456789+-.") != 0
}
