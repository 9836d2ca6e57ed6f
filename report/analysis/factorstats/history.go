package factorstats

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// ComponentHistory is the leading principal components of a rolling window, through time.
type ComponentHistory struct {
	Group        *analysis.Group
	WindowLength int
	Windows      []WindowComponents // oldest first
}

// WindowComponents is the leading components of one window. Their signs follow the window before.
type WindowComponents struct {
	LastDate timeseries.Date
	Percent  []float64   // of the variance, by component
	Loadings [][]float64 // by component, then series
}

// ComputeComponentHistory returns componentCount components of evenly spaced
// windows, the last of which ends at At. The default window is two years of daily
// or weekly rows, or five of slower ones, and at most half of the rows.
func ComputeComponentHistory(study *analysis.Study, o Options, componentCount int) ([]ComponentHistory, error) {
	return computeForDatasets(study, o, func(group *analysis.Group) (ComponentHistory, error) {
		table := group.Data.Table
		rowCount, err := o.countRowsUpToAt(table)
		if err != nil {
			return ComponentHistory{}, err
		}
		length := cmp.Or(o.Window, max(minWindowRows, min(getDefaultWindowLength(table.Frequency), rowCount/2)))
		if err := checkWindowLength(length, table.Dates[:rowCount], "row"); err != nil {
			return ComponentHistory{}, err
		}
		history := ComponentHistory{Group: group, WindowLength: length}
		step := chooseWindowStep(rowCount-length+1, length, len(table.Names))
		var previous [][]float64
		for end := length + (rowCount-length)%step; end <= rowCount; end += step {
			rows := table.SliceRows(end-length, end).DropIncompleteRows()
			if len(rows.Dates) <= componentCount {
				continue
			}
			basis, err := o.fitComponents(rows, componentCount)
			if err != nil {
				return history, err
			}
			if previous != nil {
				basis.AlignSigns(previous)
			}
			previous = basis.Components
			window := WindowComponents{LastDate: table.Dates[end-1], Percent: basis.Variances, Loadings: basis.Components}
			floats.Scale(100/basis.TotalVariance, window.Percent)
			history.Windows = append(history.Windows, window)
		}
		if len(history.Windows) < 2 {
			return history, usererror.Errorf(
				"fewer than two windows of %d rows have %d components; choose another window length",
				length,
				componentCount,
			)
		}
		return history, nil
	})
}

func getDefaultWindowLength(frequency timeseries.Frequency) int {
	switch frequency {
	case timeseries.Daily:
		return DefaultButterflyWindow
	case timeseries.Weekly:
		return 104
	}
	return max(12, 60/frequency.GetMonthsPerPeriod())
}

// chooseWindowStep returns how many rows apart the windows end. Their number is
// bounded by what a figure can show and, for wide data, by about a second of work.
func chooseWindowStep(windowCount, rowCount, seriesCount int) int {
	const maxCount, minCount, maxOperations = 400, 12, 2e9
	operationsPerWindow := rowCount * seriesCount * min(rowCount, seriesCount)
	count := max(minCount, min(maxCount, maxOperations/operationsPerWindow))
	return (windowCount + count - 1) / count
}
