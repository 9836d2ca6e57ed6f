package browse

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/quantile"
)

func TestDescribe(t *testing.T) {
	nan := math.NaN()
	data := timeseries.Table{Names: []string{"x", "one", "none"}, Columns: [][]float64{
		{4, nan, 1, 8, 2}, {nan, 3, nan, nan, nan}, {nan, nan, nan, nan, nan},
	}}
	// numpy.percentile([1, 2, 4, 8], [1, 10, 25, 50, 75, 90, 99], method=...), after the mean and std(ddof=1).
	for method, expected := range map[quantile.Method]string{
		quantile.Linear:  "x 4 3.750 3.096 1.030 1.300 1.750 3.000 5.000 6.800 7.880",
		quantile.Weibull: "x 4 3.750 3.096 1.000 1.000 1.250 3.000 7.000 8.000 8.000",
	} {
		rows := DescribeSeries(data, method).FormatRows()
		for i, expected := range []string{expected, "one 1 3.000 -" + strings.Repeat(" 3.000", 7), "none 0" + strings.Repeat(" -", 9)} {
			if actual := strings.Join(rows[i], " "); actual != expected {
				t.Errorf("%s: actual %s, expected %s", quantile.MethodNames[method], actual, expected)
			}
		}
	}
	if data.Columns[0][0] != 4 {
		t.Error("Describe reordered its input")
	}
}

func TestLongTablesArePagedOnlyInTextFormats(t *testing.T) {
	const rows = maxPageCellCount/2 + 1
	data := timeseries.Table{Names: []string{"x"}, Dates: make([]timeseries.Date, rows), Columns: [][]float64{make([]float64, rows)}}
	for format, headers := range map[table.Format]int{table.Plain: 2, table.CSV: 1} {
		var out bytes.Buffer
		requireNoError(t, WriteSeries(&out, format, data))
		if h, n := strings.Count(out.String(), "date"), strings.Count(out.String(), "1970-01-01"); h != headers || n != rows {
			t.Errorf("%s has %d headers and %d rows, expected %d and %d", format, h, n, headers, rows)
		}
	}
}
