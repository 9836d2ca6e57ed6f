package table

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/usererror"
)

func newSampleTable() Table {
	return Table{
		Title:   "Errors",
		Columns: NewColumns("model", "n", "rmse", "in_set"),
		Rows: [][]Cell{
			{NewTextCell("mda_nn"), NewIntCell(16), NewFloatCell(-0.123456789), NewBoolCell(true)},
			{NewTextCell("年"), NewIntCell(1), NewFloatCell(0.5).WithDisplayText("0.50**"), NewBoolCell(false)},
			{NewTextCell("ar"), NewNullCell(), NewFloatCell(math.NaN()), NewNullCell()},
		},
		Notes: []string{"Lower is better."},
	}
}

func renderTables(t *testing.T, f Format, tables ...Table) (out, notes string) {
	t.Helper()
	var o, n strings.Builder
	if err := WriteTables(&o, &n, f, tables...); err != nil {
		t.Fatal(err)
	}
	return o.String(), n.String()
}

func TestFormats(t *testing.T) {
	for f, expected := range map[Format]string{
		Plain: `Errors
model    n     rmse  in_set
------  --  -------  ------
mda_nn  16  -0.1235  yes
年       1   0.50**  no
ar       -        -  -

Lower is better.
`,
		Markdown: `**Errors**

| model  |   n |     rmse | in_set |
| :----- | --: | -------: | :----- |
| mda_nn |  16 |  -0.1235 | yes    |
| 年     |   1 | 0.50\*\* | no     |
| ar     |   - |        - | -      |

Lower is better.
`,
		CSV: "model,n,rmse,in_set\nmda_nn,16,-0.123456789,true\n年,1,0.5,false\nar,,,\n",
		JSON: `[
  {"model": "mda_nn", "n": 16, "rmse": -0.123456789, "in_set": true},
  {"model": "年", "n": 1, "rmse": 0.5, "in_set": false},
  {"model": "ar", "n": null, "rmse": null, "in_set": null}
]
`,
	} {
		out, notes := renderTables(t, f, newSampleTable())
		if out != expected {
			t.Errorf("%s:\n%s\nwant:\n%s", f, out, expected)
		}
		if (notes == "Lower is better.\n") != f.IsMachineReadable() {
			t.Errorf("%s: notes = %q", f, notes)
		}
	}
	if actual := newSampleTable().MeasureWidth(); actual != len("model    n     rmse  in_set") {
		t.Errorf("Width = %d", actual)
	}
}

func TestDecimals(t *testing.T) {
	for _, tc := range []struct {
		digits   int
		values   []float64
		expected string
	}{
		{0, []float64{12.34567, 1.5, 3}, "12.35 1.50 3.00"},
		{0, []float64{0.54321, 0.04, 3.2e-19, 0}, "0.5432 0.0400 3.20e-19 0.0000"},
		{0, []float64{0.1234, 0.2, 54321}, "0.123 0.200 54321.000"},
		{0, []float64{9.28e-5, 0.000613, 0.0116, 0.0203, 0.4594}, "0.000093 0.000613 0.011600 0.020300 0.459400"},
		{0, []float64{0.004, -1.5, 2.25}, "0.004 -1.500 2.250"},
		{0, []float64{1, 20, 3e30}, "1 20 3.00e+30"},
		{0, []float64{math.Inf(1), math.Inf(-1)}, "Inf -Inf"},
		{2, []float64{-0.001, 1.239}, "0.00 1.24"},
		{ExactDigits, []float64{0.001, 1234567.125, 1e-9}, "0.001 1234567.125 1e-09"},
	} {
		table := Table{Columns: []Column{{Name: "x", Digits: tc.digits}}}
		for _, x := range tc.values {
			table.Rows = append(table.Rows, []Cell{NewFloatCell(x)})
		}
		if actual := strings.Join(slices.Concat(table.FormatRows()...), " "); actual != tc.expected {
			t.Errorf("%v with Digits %d: %s; expected %s", tc.values, tc.digits, actual, tc.expected)
		}
	}
}

func TestDisplayTextKeepsNumericValue(t *testing.T) {
	c := NewIntCell(3).WithDisplayText("three")
	if x, ok := c.GetNumber(); x != 3 || !ok || c.String() != "three" {
		t.Errorf("actual %v, %v, %q", x, ok, c)
	}
	if _, ok := NewTextCell("3").GetNumber(); ok {
		t.Error("text counts as a number")
	}
}

func TestMachineFormatsJoinTables(t *testing.T) {
	a := Table{Columns: NewColumns("x", "x"), Rows: [][]Cell{{NewIntCell(1), NewIntCell(2)}}, Notes: []string{"Once."}}
	b := Table{Columns: NewColumns("y", "x"), Rows: [][]Cell{{NewIntCell(3), NewIntCell(4)}}, Notes: a.Notes}
	if out, notes := renderTables(t, CSV, a, a, b); out != "x,x_2,y\n1,2,\n1,2,\n4,,3\n" || notes != "Once.\n" {
		t.Errorf("actual %q and %q", out, notes)
	}
}

func TestEmptyAndUndefined(t *testing.T) {
	column := func(cells ...Cell) Table {
		return Table{Columns: NewColumns("x"), Rows: slices.Collect(slices.Chunk(cells, 1))}
	}
	for _, tc := range []struct {
		format   Format
		table    Table
		expected string
	}{
		{JSON, column(), "[]\n"},
		{CSV, column(), "x\n"},
		{Plain, column(), "x\n"},
		{Plain, Table{Title: "Nothing"}, "Nothing\n"},
		{Plain, column(NewTextCell(""), NewTextCell("a")), "x\n-\n\na\n"},
		{CSV, column(NewNullCell()), "x\n\"\"\n"},
		{JSON, column(NewFloatCell(math.Inf(1))), "[\n  {\"x\": null}\n]\n"},
	} {
		if actual, _ := renderTables(t, tc.format, tc.table); actual != tc.expected {
			t.Errorf("%s: actual %q; expected %q", tc.format, actual, tc.expected)
		}
	}
}

func TestLongTableIsAligned(t *testing.T) {
	table := Table{Columns: NewColumns("", "name", "", "x")}
	for range 300 {
		table.Rows = append(table.Rows, []Cell{NewTextCell(""), NewTextCell(" 年 a"), NewTextCell(""), NewIntCell(1)})
	}
	table.Rows = append(table.Rows, []Cell{NewTextCell("z"), NewTextCell("the widest"), NewTextCell(""), NewIntCell(1000)})
	out, _ := renderTables(t, Plain, table)
	lines := slices.Compact(strings.Split(out, "\n")[2:])
	if len(lines) != 3 || measureTextWidth(lines[0]) != table.MeasureWidth() ||
		measureTextWidth(lines[1]) != table.MeasureWidth() {
		t.Errorf("width %d, distinct rows %q", table.MeasureWidth(), lines)
	}
}

func TestNotesWrap(t *testing.T) {
	out, _ := renderTables(t, Plain, Table{Notes: []string{strings.Repeat("nine char ", 11)}})
	if expected := "\n" + strings.Repeat("nine char ", 9) + "nine char\nnine char\n"; out != expected {
		t.Errorf("actual %q", out)
	}
}

var formats = []Format{Plain, CSV, JSON, Markdown, LaTeX}

func TestStreamAgreesWithWrite(t *testing.T) {
	table := Table{Columns: newSampleTable().Columns, Rows: newSampleTable().Rows}
	for _, f := range formats {
		var actual strings.Builder
		s := NewStream(&actual, f, table.Columns)
		reused := make([]Cell, len(table.Columns))
		for _, row := range table.Rows {
			copy(reused, row)
			if err := s.WriteRow(reused); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		if expected, _ := renderTables(t, f, table); actual.String() != expected {
			t.Errorf("%s:\n%s\nwant:\n%s", f, &actual, expected)
		}
	}
}

func TestWriteErrorIsReturned(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	for _, f := range formats {
		if err := WriteTables(w, io.Discard, f, newSampleTable()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: %v", f, err)
		}
	}
}

func TestParseFormat(t *testing.T) {
	if f, err := ParseFormat("latex"); f != LaTeX || err != nil {
		t.Errorf("actual %q, %v", f, err)
	}
	if _, err := ParseFormat("markdwon"); !usererror.Is(err) || !strings.Contains(err.Error(), `"markdown"`) {
		t.Errorf("actual %v", err)
	}
}

func BenchmarkStream100000Rows(b *testing.B) {
	for _, f := range formats {
		b.Run(string(f), func(b *testing.B) {
			for b.Loop() {
				s := NewStream(io.Discard, f, NewColumns("run", "date", "factor", "value"))
				row := []Cell{NewTextCell("3fa85f645717"), NewTextCell("1999-05-31"), NewIntCell(2), NewNullCell()}
				for i := range 100_000 {
					row[3] = NewFloatCell(float64(i) / 7)
					if err := s.WriteRow(row); err != nil {
						b.Fatal(err)
					}
				}
				if err := s.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestLongLaTeXIsContinued(t *testing.T) {
	long := Table{Title: "Runs", Columns: NewColumns("x"), Notes: []string{"A note."}}
	for i := range 100 {
		long.Rows = append(long.Rows, []Cell{NewIntCell(1000 + i)})
	}
	actual, _ := renderTables(t, LaTeX, long)
	for text, expected := range map[string]int{`\toprule`: 3, "{Runs, continued}": 2, "A note.": 1, "\n10": 100, "1099": 1} {
		if n := strings.Count(actual, text); n != expected {
			t.Errorf("%q appears %d times, expected %d", text, n, expected)
		}
	}
}
