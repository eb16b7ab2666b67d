package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// separators are in order of precedence: a comma beside a semicolon or a tab
// is a decimal comma.
const separators = ";\t, "

// Columns finds the header that has all the given names, and returns the rows
// below it with their cells in the order of names. Names match in any letter
// case, with or without spaces and punctuation. No returned cell is empty.
func (t *Table) Columns(names ...string) ([]Row, error) {
	const titleLines = 50
	missing := names
	for i := range min(len(t.lines), titleLines) {
		for _, separator := range separators {
			header := t.row(i, separator)
			positions, absent := locate(header.Cells, names)
			if len(absent) == 0 {
				return t.rowsBelow(header, separator, names, positions)
			}
			if len(absent) < len(missing) {
				missing = absent
			}
		}
	}
	return nil, fmt.Errorf("%s has no column named %s; it needs a header with %s",
		t.name, strings.Join(missing, " or "), strings.Join(names, ", "))
}

func locate(header, names []string) (positions []int, absent []string) {
	for _, name := range names {
		at := slices.IndexFunc(header, func(cell string) bool { return fold(cell) == fold(name) })
		if at < 0 {
			absent = append(absent, name)
		}
		positions = append(positions, at)
	}
	return positions, absent
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (t *Table) rowsBelow(header Row, separator rune, names []string, positions []int) ([]Row, error) {
	var rows []Row
	for i := header.Line; i < len(t.lines); i++ {
		row := t.row(i, separator)
		if len(row.Cells) == 0 {
			continue
		}
		if len(row.Cells) > len(header.Cells) {
			return nil, row.Errorf("%d values under %d column names; quote any value that holds %q", len(row.Cells), len(header.Cells), separator)
		}
		cells := make([]string, len(names))
		for k, at := range positions {
			if at >= len(row.Cells) || row.Cells[at] == "" {
				return nil, row.Errorf("no value for %s; fill it in or remove the row", names[k])
			}
			cells[k] = row.Cells[at]
		}
		row.Cells = cells
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has a header but no rows", t.name)
	}
	return rows, nil
}
