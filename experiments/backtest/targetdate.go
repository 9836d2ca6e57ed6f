package backtest

import (
	"math"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/timeseries"
)

// findTargetDate returns the date that lies stepCount steps after a row, and the
// target there or NaN. Past the end of daily data, it counts weekdays.
func findTargetDate(sample *model.Sample, row, stepCount int) (date timeseries.Date, actual float64) {
	table := sample.Table
	if targetRow := sample.ShiftRow(row, stepCount); targetRow >= 0 {
		return table.Dates[targetRow], sample.Target[targetRow]
	}
	date = table.Dates[row]
	switch period := table.Frequency.GetPeriodIndex(date); {
	case table.Frequency == timeseries.Weekly:
		date += timeseries.Date(7 * stepCount)
	case table.Frequency == timeseries.Daily:
		lastRow := len(table.Dates) - 1
		if stepsPastEnd := sample.RowSteps[row] + stepCount - sample.RowSteps[lastRow]; stepsPastEnd > 0 {
			return addWeekdays(table.Dates[lastRow], stepsPastEnd), math.NaN()
		}
		date = addWeekdays(date, stepCount)
	case date == table.Frequency.GetPeriodStart(period):
		date = table.Frequency.GetPeriodStart(period + stepCount)
	default:
		date = table.Frequency.GetPeriodStart(period+stepCount+1) - 1
	}
	return date, math.NaN()
}

func addWeekdays(date timeseries.Date, dayCount int) timeseries.Date {
	for dayCount > 0 {
		date++
		if !date.IsWeekend() {
			dayCount--
		}
	}
	return date
}
