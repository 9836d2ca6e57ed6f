package browse

import (
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/quantile"
)

// WriteSeries writes every row of t, with its values in full.
func WriteSeries(output io.Writer, outputFormat table.Format, t timeseries.Table) error {
	rows := newPagedWriter(output, outputFormat, slices.Concat([]string{"date"}, t.Names))
	cells := make([]table.Cell, 1+len(t.Names))
	for i, date := range t.Dates {
		cells[0] = newDateCell(date)
		for j, column := range t.Columns {
			cells[1+j] = table.NewFloatCell(column[i])
		}
		if err := rows.writeRow(cells); err != nil {
			return err
		}
	}
	return rows.closePage()
}

// ParseQuantileMethod returns the quantile method with the given name.
func ParseQuantileMethod(name string) (quantile.Method, error) {
	index := slices.Index(quantile.MethodNames[:], name)
	if index < 0 {
		return 0, usererror.Errorf("unknown percentiles %q; choose from %s", name, strings.Join(quantile.MethodNames[:], ", "))
	}
	return quantile.Method(index), nil
}

var describedPercents = []int{1, 10, 25, 50, 75, 90, 99}

// DescribeSeries summarises each series over its own values, whatever the others
// lack. sd divides by n-1. A statistic of too few values is null.
func DescribeSeries(t timeseries.Table, method quantile.Method) table.Table {
	summary := table.Table{Columns: table.NewColumns("series", "n", "mean", "sd")}
	for _, p := range describedPercents {
		summary.Columns = append(summary.Columns, table.Column{Name: "p" + strconv.Itoa(p)})
	}
	var values []float64
	for j, name := range t.Names {
		values = slices.DeleteFunc(append(values[:0], t.Columns[j]...), math.IsNaN)
		row := make([]table.Cell, len(summary.Columns))
		row[0] = table.NewTextCell(name)
		row[1] = table.NewIntCell(len(values))
		if len(values) > 0 {
			mean, sd := detmath.MeanSD(values)
			statistics := []float64{mean, sd}
			slices.Sort(values)
			for _, percent := range describedPercents {
				statistics = append(statistics, method.ComputePercentile(values, float64(percent)))
			}
			copy(row[2:], newStatisticCells(statistics))
		}
		summary.Rows = append(summary.Rows, row)
	}
	return summary
}

// newStatisticCells gives one series' statistics the same decimals, since the
// series of a table differ in size. Rates in percent get three.
func newStatisticCells(statistics []float64) (cells []table.Cell) {
	var size float64
	for _, value := range statistics {
		if math.Abs(value) > size {
			size = math.Abs(value)
		}
	}
	format := byte('f')
	decimals := 3
	switch {
	case size == 0:
	case size < 1e-4 || size >= 1e8:
		format = 'e'
		decimals = 2
	case size < 0.1:
		decimals = 6
	case size >= 1e5:
		decimals = 0
	case size >= 1000:
		decimals = 1
	}
	for _, value := range statistics {
		cell := table.NewFloatCell(value)
		if !math.IsNaN(value) {
			// A median of rates is often a tie, such as 0.0305. This factor rounds it
			// away from zero, as on paper, on whichever side its float has fallen.
			const tieFactor = 1 + 1e-13
			cell = cell.WithDisplayText(strconv.FormatFloat(value*tieFactor, format, decimals, 64))
		}
		cells = append(cells, cell)
	}
	return cells
}
