package backtest

import (
	"math"
	"slices"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/scale"
)

// constantDetector implements model.ConstantDetector for the folds of one schedule.
type constantDetector struct {
	study    *ForecastStudy
	schedule model.Schedule
}

type constantSeriesKey struct {
	schedule  model.Schedule
	transform model.TargetTransform // for the target
	column    *float64              // for any other series
}

func (d constantDetector) HasConstantTarget(transform model.TargetTransform) bool {
	return d.isConstantInAnyFold(constantSeriesKey{schedule: d.schedule, transform: transform}, func(data *horizonData) []float64 {
		targets := make([]float64, len(data.actuals))
		for i, actual := range data.actuals {
			targets[i] = transform.Transform(data.originLevels[i], actual)
		}
		return targets
	})
}

func (d constantDetector) HasConstantInput(inputIndex int) bool {
	return d.hasConstantColumn(d.study.sample.Inputs[inputIndex])
}

func (d constantDetector) CountConstantMaturities() (count int) {
	for _, column := range d.study.sample.Curve {
		if d.hasConstantColumn(column) {
			count++
		}
	}
	return count
}

func (d constantDetector) hasConstantColumn(column []float64) bool {
	return d.isConstantInAnyFold(constantSeriesKey{schedule: d.schedule, column: &column[0]}, func(data *horizonData) []float64 {
		return sliceutil.GatherByIndex(column, data.originRows)
	})
}

// isConstantInAnyFold takes a function that returns the series' value for each instance.
func (d constantDetector) isConstantInAnyFold(key constantSeriesKey, listValues func(*horizonData) []float64) bool {
	isConstant, _ := model.GetOrCompute(&d.study.cache, key, func() (bool, error) {
		folds, err := d.study.getFoldSchedule(d.schedule)
		if err != nil {
			return false, err
		}
		values := listValues(d.study.getHorizonData(d.schedule.Horizon))
		return slices.ContainsFunc(folds.folds, func(current fold) bool {
			window := values[current.training.startRow:current.training.endRow]
			return !variesClearly(window) && scale.IsConstant(window)
		}), nil
	})
	return isConstant
}

// variesClearly reports, usually after a few values, that a window is far from constant.
func variesClearly(window []float64) bool {
	const relativeGap, absoluteGap = 1e-4, 1e-8
	threshold := max(relativeGap*math.Abs(window[0]), absoluteGap)
	return slices.ContainsFunc(window, func(value float64) bool { return math.Abs(value-window[0]) > threshold })
}

func (d constantDetector) CountCompleteSeries(panelName string) int {
	type completeSeriesKey struct {
		schedule  model.Schedule
		panelName string
	}
	count, _ := model.GetOrCompute(&d.study.cache, completeSeriesKey{schedule: d.schedule, panelName: panelName}, func() (int, error) {
		folds, err := d.study.getFoldSchedule(d.schedule)
		if err != nil {
			return 0, err
		}
		originRows := d.study.getHorizonData(d.schedule.Horizon).originRows
		counts := make([]int, len(folds.folds))
		gapCounts := make([]int, len(originRows)+1) // before each instance
		for _, column := range model.NewHistory(d.study.sample, len(d.study.sample.Target)).GetPanel(panelName) {
			for i, row := range originRows {
				gapCounts[i+1] = gapCounts[i]
				if math.IsNaN(column[row]) {
					gapCounts[i+1]++
				}
			}
			for i, current := range folds.folds {
				if gapCounts[current.training.startRow] == gapCounts[current.training.endRow] {
					counts[i]++
				}
			}
		}
		return slices.Max(counts), nil
	})
	return count
}
