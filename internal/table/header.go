package table

// Has reports whether the table has a header with all the given names, matched as in Columns.
func (t *Table) Has(names ...string) bool {
	const titleLines = 50
	for i := range min(len(t.lines), titleLines) {
		for _, separator := range separators {
			if _, absent := locate(t.row(i, separator).Cells, names); len(absent) == 0 {
				return true
			}
		}
	}
	return false
}
