package forecastdata

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// SplitDataset sets the data set's split dates, and returns notes on the rows and series that are not usable.
func SplitDataset(data *domain.Dataset, dataConfig config.Data) (notes []string, err error) {
	sample, err := NewDatasetSample(data)
	if err != nil {
		return nil, dataConfig.GetLocation("inputs").Errorf("%w", err)
	}
	instances := sample.ListInstances(1)
	usableDates := make([]timeseries.Date, len(instances))
	for i, instance := range instances {
		usableDates[i] = data.Table.Dates[instance.Target]
	}
	if len(usableDates) < model.MinTrainingRows {
		requirement := "the target, its value a row before and every input"
		if !sample.RequiresOriginTarget() {
			requirement = "the target, and every input a row before"
		}
		err := dataConfig.GetLocation("target").
			Errorf("only %d dates have %s; widen from and to, or drop an input with gaps "+
				"(`tracker data describe` counts each series)", len(usableDates), requirement)
		return nil, explainLateStart(err, sample, dataConfig)
	}
	if err := dataConfig.Splits.ResolveDates(data, usableDates); err != nil {
		return nil, explainLateStart(err, sample, dataConfig)
	}
	if rowCount := len(data.Table.Dates) - max(1, sample.FindFirstTargetRow()); rowCount > len(usableDates) {
		notes = append(
			notes,
			fmt.Sprintf("%d of %d rows lack the target or an input, and are left out", rowCount-len(usableDates), rowCount),
		)
	}
	if data.Settings.Inputs == nil && data.Settings.Curve == nil && data.Settings.Panels == nil {
		notes = append(notes, "there are no inputs, so ols and the nets can fit only a constant")
	}
	return append(notes, describePanelGaps(sample, instances)...), nil
}

// explainLateStart adds to an error about too few rows the input or maturity that
// starts last, if that is well after the target starts.
func explainLateStart(err error, sample *model.Sample, dataConfig config.Data) error {
	if len(dataConfig.Targets) > 1 {
		err = fmt.Errorf("%w (target %s)", err, sample.Settings.Target)
	}
	var latestName string
	latestRow := max(findFirstValue(sample.Target), sample.FindFirstTargetRow()) + 1 // a difference starts one row late
	for j, column := range slices.Concat(sample.Inputs, sample.Curve) {
		if row := findFirstValue(column); row > latestRow || row == len(column) && latestName == "" {
			latestRow = row
			if inputCount := len(sample.Inputs); j < inputCount {
				latestName = "the input " + sample.Settings.Inputs[j].Name
			} else {
				latestName = "the curve's " + sample.Settings.Curve[j-inputCount]
			}
		}
	}
	switch table := sample.Table; {
	case latestName == "":
		return err
	case latestRow >= len(table.Dates):
		return fmt.Errorf("%w; %s has no value on these dates", err, latestName)
	default:
		return fmt.Errorf("%w; %s starts only in %s", err, latestName, table.Frequency.FormatDate(table.Dates[latestRow]))
	}
}

// findFirstValue returns the length of a column that has no value.
func findFirstValue(column []float64) int {
	if row := slices.IndexFunc(column, func(value float64) bool { return !math.IsNaN(value) }); row >= 0 {
		return row
	}
	return len(column)
}

func describePanelGaps(sample *model.Sample, instances []domain.ForecastInstance) (notes []string) {
	for i, columns := range sample.Panels {
		gapCount := 0
		for _, column := range columns {
			if slices.ContainsFunc(
				instances,
				func(instance domain.ForecastInstance) bool { return math.IsNaN(column[instance.Origin]) },
			) {
				gapCount++
			}
		}
		if gapCount > 0 {
			notes = append(
				notes,
				fmt.Sprintf(
					"%d of the %d series of panel %s have gaps; each fit leaves out those with a gap in its training rows",
					gapCount,
					len(columns),
					sample.Settings.Panels[i].Name,
				),
			)
		}
	}
	return notes
}
