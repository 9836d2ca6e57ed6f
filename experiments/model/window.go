package model

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/moments"
)

// History is the first rows of a sample. Models read data only through it, so
// an index past its last row panics rather than looks ahead.
type History struct {
	sample   *Sample
	rowCount int
}

// NewHistory returns the first rowCount rows of a sample.
func NewHistory(sample *Sample, rowCount int) History {
	return History{sample: sample, rowCount: rowCount}
}

// GetRowCount returns the number of rows.
func (h History) GetRowCount() int { return h.rowCount }

// GetDates returns the date of each row.
func (h History) GetDates() []timeseries.Date { return h.sample.Table.Dates[:h.rowCount:h.rowCount] }

// GetTarget returns the target's level on each row.
func (h History) GetTarget() []float64 { return h.sample.Target[:h.rowCount:h.rowCount] }

// GetInputs returns the selected declared inputs, as columns.
func (h History) GetInputs(selection InputSelection) [][]float64 {
	var columns [][]float64
	for j, input := range h.sample.Settings.Inputs {
		if selection.IncludesInput(input.Name) {
			columns = append(columns, h.sample.Inputs[j])
		}
	}
	return h.truncateColumns(columns)
}

// GetCurve returns the curve's maturities, as columns.
func (h History) GetCurve() [][]float64 { return h.truncateColumns(h.sample.Curve) }

// GetPanel returns the series of the named panel, as columns. Any value may be missing.
func (h History) GetPanel(name string) [][]float64 { return h.truncateColumns(h.findPanel(name)) }

// ListPanelNames returns the names of the selected panels.
func (h History) ListPanelNames(selection InputSelection) (names []string) {
	for _, panel := range h.sample.Settings.Panels {
		if selection.IncludesInput(panel.Name) {
			names = append(names, panel.Name)
		}
	}
	return names
}

func (h History) findPanel(name string) [][]float64 {
	return h.sample.Panels[slices.IndexFunc(h.sample.Settings.Panels, func(panel domain.Panel) bool { return panel.Name == name })]
}

// GetTargetAt returns the target's level on one row.
func (h History) GetTargetAt(row int) float64 { return h.sample.Target[:h.rowCount][row] }

// CopyInputs copies the values on one row of the declared inputs with the given indices.
func (h History) CopyInputs(values []float64, inputIndices []int, row int) {
	for i, j := range inputIndices {
		values[i] = h.sample.Inputs[j][:h.rowCount][row]
	}
}

// CopyCurve copies the curve on one row, and returns its length.
func (h History) CopyCurve(values []float64, row int) int {
	return h.copyRow(values, h.sample.Curve, row)
}

// CopyPanel copies the series of the named panel on one row, and returns their number.
func (h History) CopyPanel(values []float64, name string, row int) int {
	return h.copyRow(values, h.findPanel(name), row)
}

func (h History) copyRow(values []float64, columns [][]float64, row int) int {
	for j, column := range columns {
		values[j] = column[:h.rowCount][row]
	}
	return len(columns)
}

func (h History) truncateColumns(columns [][]float64) [][]float64 {
	truncated := make([][]float64, len(columns))
	for j, column := range columns {
		truncated[j] = column[:h.rowCount:h.rowCount]
	}
	return truncated
}

// FindEarlierRow returns the row that lies stepCount periods before a row, or -1
// if the target is missing there.
func (h History) FindEarlierRow(row, stepCount int) int { return h.sample.ShiftRow(row, -stepCount) }

// FindFirstRowWithin returns the first row that lies at most stepCount periods before a row.
func (h History) FindFirstRowWithin(row, stepCount int) int {
	steps := h.sample.RowSteps[:h.rowCount]
	firstRow, _ := slices.BinarySearch(steps, steps[row]-stepCount)
	return firstRow
}

// TrainingWindow is what one fit is trained on. Its history ends with the last instance's target.
type TrainingWindow struct {
	History
	Instances []domain.ForecastInstance
	// FirstIndex is the index of Instances[0] among all instances at this horizon.
	FirstIndex int
}

// WindowKey identifies a window among those of one data set and horizon.
type WindowKey struct{ firstIndex, instanceCount int }

// GetKey returns the window's identity, for use in a Cache.
func (w *TrainingWindow) GetKey() WindowKey {
	return WindowKey{firstIndex: w.FirstIndex, instanceCount: len(w.Instances)}
}

// GetIndexRange returns the index of the first instance and the index after the last, among all at this horizon.
func (w *TrainingWindow) GetIndexRange() (start, end int) {
	return w.FirstIndex, w.FirstIndex + len(w.Instances)
}

// ComputeMoments moves running moments, whose rows are indexed as GetIndexRange's, to the window.
func (w *TrainingWindow) ComputeMoments(ctx context.Context, running *moments.Window) (*moments.Moments, error) {
	start, end := w.GetIndexRange()
	return running.ComputeMoments(ctx, start, end)
}

// GetInstance returns the instance with an index in GetIndexRange.
func (w *TrainingWindow) GetInstance(index int) domain.ForecastInstance {
	return w.Instances[index-w.FirstIndex]
}

// ComputeTarget returns the transformed target of the instance with an index in GetIndexRange.
func (w *TrainingWindow) ComputeTarget(transform TargetTransform, index int) float64 {
	instance := w.GetInstance(index)
	return transform.Transform(w.GetTargetAt(instance.Origin), instance.Actual)
}

// ListOriginRows returns the origin of each instance.
func (w *TrainingWindow) ListOriginRows() []int { return ListOriginRows(w.Instances) }

// ComputeTargets returns the transformed target of each instance.
func (w *TrainingWindow) ComputeTargets(transform TargetTransform) []float64 {
	targets := make([]float64, len(w.Instances))
	for i := range targets {
		targets[i] = w.ComputeTarget(transform, w.FirstIndex+i)
	}
	return targets
}

// Origins are the rows from which to forecast. Their history ends with the last of
// them. It is the training data, except when a stored run is applied to new data.
type Origins struct {
	History
	Rows []int // ascending
}

// NewOrigins returns the origins on some rows of a sample.
func NewOrigins(sample *Sample, rows []int) (origins Origins) {
	origins.SetRows(sample, rows)
	return origins
}

// SetRows is NewOrigins in place, which avoids a copy in a loop over folds.
func (o *Origins) SetRows(sample *Sample, rows []int) {
	o.sample = sample
	o.rowCount = rows[len(rows)-1] + 1
	o.Rows = rows
}

// OriginsKey identifies the origins that a fit is asked about.
type OriginsKey struct {
	sample                    *Sample
	firstRow, lastRow, length int
}

// GetKey returns the origins' identity, for use in a Cache.
func (o *Origins) GetKey() OriginsKey {
	return OriginsKey{sample: o.sample, firstRow: o.Rows[0], lastRow: o.rowCount - 1, length: len(o.Rows)}
}

// ConvertToLevels overwrites each origin's transformed forecast with its level.
func (o *Origins) ConvertToLevels(transform TargetTransform, forecasts []float64) {
	levels := o.GetTarget()
	for i, row := range o.Rows {
		forecasts[i] = transform.InverseTransform(levels[row], forecasts[i])
	}
}

// ListOriginRows returns the origin of each instance.
func ListOriginRows(instances []domain.ForecastInstance) []int {
	rows := make([]int, len(instances))
	for i, instance := range instances {
		rows[i] = instance.Origin
	}
	return rows
}

// GatherRows returns some rows of columns as a matrix, or nil if there are no columns.
func GatherRows(columns [][]float64, rows []int) *mat.Dense {
	if len(columns) == 0 {
		return nil
	}
	values := make([]float64, len(rows)*len(columns))
	for j, column := range columns {
		for i, row := range rows {
			values[i*len(columns)+j] = column[row]
		}
	}
	return mat.NewDense(len(rows), len(columns), values)
}
