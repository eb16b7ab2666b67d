// Package table reads small text tables as people save them: any of the usual
// separators and line ends, quotes, empty rows, a title above the data, and
// gzip. What is ambiguous is refused, with the file, line and value.
package table

import (
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// MaxBytes is the most text a table may hold: millions of rows of labels.
const MaxBytes = 256 << 20

// Table is a file's lines, not yet split into cells.
type Table struct {
	name  string
	lines []string
	// decimalComma says that some number has a comma which cannot be a
	// thousands separator, so 1,234 in the same file is a decimal too.
	decimalComma bool
}

// Row is one line of a table.
type Row struct {
	// Line counts from 1.
	Line  int
	Cells []string

	table *Table
}

var (
	lineEnds     = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	decimalComma = regexp.MustCompile(`\d,(\d{1,2}|\d{4,})\b`)
	thousands    = regexp.MustCompile(`^[-+]?[1-9]\d{0,2},\d{3}$`)
)

// Read loads the file at path, through gzip if its name ends in ".gz".
func Read(path string) (*Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var source io.Reader = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		if source, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	data, err := io.ReadAll(io.LimitReader(source, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s holds over %d MiB of text, the most a table may", path, MaxBytes>>20)
	}
	return Parse(path, string(data)), nil
}

// Parse returns the table in text. Errors about it will start with name.
func Parse(name, text string) *Table {
	lines := strings.Split(lineEnds.Replace(strings.TrimPrefix(text, "\ufeff")), "\n")
	return &Table{name: name, lines: lines, decimalComma: decimalComma.MatchString(text)}
}

// row splits line i at separator, where ' ' stands for any run of spaces.
// Empty cells at the end are dropped, so an empty row has no cells.
func (t *Table) row(i int, separator rune) Row {
	row := Row{Line: i + 1, table: t}
	line := t.lines[i]
	if separator == ' ' {
		line = strings.Join(strings.Fields(line), " ")
	}
	switch {
	case strings.HasPrefix(line, "```"):
	case strings.Contains(line, `"`):
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace = separator, true, separator != '\t'
		row.Cells, _ = reader.Read() // with lazy quotes, every line parses
	default:
		row.Cells = strings.Split(line, string(separator))
	}
	for k, cell := range row.Cells {
		row.Cells[k] = strings.TrimSpace(cell)
	}
	for len(row.Cells) > 0 && row.Cells[len(row.Cells)-1] == "" {
		row.Cells = row.Cells[:len(row.Cells)-1]
	}
	return row
}

// Errorf returns an error that starts with the row's file and line.
func (r Row) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", r.table.name, r.Line, fmt.Errorf(format, args...))
}

// Number returns cell k as a number. It may be NaN but not infinite.
func (r Row) Number(k int) (float64, error) {
	cell := strings.TrimSuffix(r.Cells[k], ",")
	if strings.Contains(cell, ",") && !r.table.decimalComma && thousands.MatchString(cell) {
		return 0, r.Errorf("the comma in %q may mark decimals or thousands; write a decimal point, or no mark", cell)
	}
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || value > 1e300 || value < -1e300 {
		return 0, r.Errorf("%.40q is not a finite number", cell)
	}
	return value, nil
}
