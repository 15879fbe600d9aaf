// Package spreadsheet writes CSV in which users' text stays text.
package spreadsheet

import (
	"encoding/csv"
	"io"
	"regexp"
)

// ByteOrderMark at the start of a file makes Excel read UTF-8.
const ByteOrderMark = "\ufeff"

// formulaStart matches text that a spreadsheet would run as a formula: at the start of a cell, or after a semicolon,
// tab or line break, where some spreadsheets start a new cell.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\s"]*[=+\-@＝＋－＠])`)

// Write writes rows, with an apostrophe before whatever could start a formula.
func Write(w io.Writer, rows ...[]string) error {
	safe := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			safe[i] = append(safe[i], formulaStart.ReplaceAllString(cell, "$1'$2"))
		}
	}
	return csv.NewWriter(w).WriteAll(safe)
}
