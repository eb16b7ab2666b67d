package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/eigentrack/eigentrack/internal/table"
)

func numbers(text string) string {
	_, rows, err := table.Parse("f", text).Numbers()
	if err != nil {
		return err.Error()
	}
	var values [][]float64
	for _, row := range rows {
		values = append(values, row.Values)
	}
	return fmt.Sprint(values)
}

func columns(text string) string {
	rows, err := table.Parse("f", text).Columns("file", "left_x")
	if err != nil {
		return err.Error()
	}
	x, err := rows[0].Number(1)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(len(rows), " ", rows[0].Cells[0], " ", x)
}

func TestNumbersInEverySpelling(t *testing.T) {
	for _, text := range []string{
		"1,2.5,3\n4,5,6", "1\t2.5\t3\r\n4,5,6\r\n", " 1  2.5 3 \r4 5 6\t\r", "1;2,5;3;\n\n;;\n4;5;6",
		"\ufeffLabels 2024\n\nx,y,z\n1, 2.5, 3\n4,\t5,\t6", "```\n\"1\",\"25e-1\",\"3\"\n4,5,6\n```", "sep=;\n1;2,500;3,0\n4;5;6",
	} {
		if got := numbers(text); got != "[[1 2.5 3] [4 5 6]]" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestColumnsInEverySpelling(t *testing.T) {
	for _, text := range []string{
		"file,left_x\na b.jpg,1.5", "Eyes\n\nLeft X ;extra;FILE\r\n1,5;;a b.jpg;\r\n;;\r\n",
		"\"file\"\t\"left_x\"\n\"a b.jpg\"\t\"1.5\"\n", "file, left_x\n \n\"a b.jpg\", \"1.5\"",
	} {
		if got := columns(text); got != "1 a b.jpg 1.5" {
			t.Errorf("%q gave %s", text, got)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for got, want := range map[string]string{
		numbers("n/a,2,3,4\n1,2,3,4"):  `line 1: "n/a"`,
		numbers("1,2\n\n,2"):           `line 3: ""`,
		numbers("1,2\ninf,2"):          `"inf" is not a finite`,
		numbers("1,234;5"):             "decimals or thousands",
		columns("file,right_x\na,1"):   "no column named left_x",
		columns("file,left_x\na,1,5"):  "3 values under 2",
		columns("file,left_x\na,"):     "line 2: no value for left_x",
		columns("file,left_x\n"):       "no rows",
		columns("file,left_x\n,px\n"):  "no value for file",
		columns("file,left_x\na,1 px"): `"1 px"`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want a message with %q", got, want)
		}
	}
}

func FuzzLineEndsDoNotMatter(f *testing.F) {
	f.Add("x;y\n1,5;\"2\"\n")
	f.Add("file,left_x\na,1\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		if numbers(text) != numbers(windows) || columns(text) != columns(windows) {
			t.Errorf("%q reads differently with CRLF", text)
		}
	})
}
