package scaffold

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/scale"
)

// maxOtherInputs limits the inputs besides the target's own past.
const maxOtherInputs = 3

// draftForecastStudy drafts a forecast of the requested targets. With several, the
// inputs are built around the one with the most values.
func (d *draft) draftForecastStudy(source *dataset.Source, period timeseries.Range, requestedTarget string) error {
	targets, err := resolveTargets(source, period, requestedTarget)
	if err != nil {
		return err
	}
	var sample timeseries.Table
	rowCount := 0
	for i, target := range targets {
		targetSample, err := readTargetSample(source, period, target)
		if err != nil {
			return err
		}
		targets[i] = targetSample.Names[0]
		rowCount += len(targetSample.Dates)
		if len(targetSample.Dates) >= len(sample.Dates) {
			sample = targetSample
		}
	}
	d.task = domain.ForecastTask
	d.summary = "Does any model forecast this series better than no change? `tracker ttest` says."
	d.dataKeys = fmt.Sprintf("target = %s  # the series to forecast\n", formatTOMLValueOrList(targets))
	if maturities := listTargetMaturities(source, period); len(targets) == 1 && len(maturities) > 1 {
		d.dataKeys += fmt.Sprintf("# target = %s  # or all maturities, in one table\n", formatTOMLList(maturities))
	}
	d.addInput("change", "diff("+expr.QuoteName(sample.Names[0])+")")
	d.addInput("trend", "diff("+expr.QuoteName(sample.Names[0])+", 3)")
	if delays := d.addOtherInputs(source, sample, len(targets) > 1); delays != nil {
		d.dataKeys += "# Rows until each series is published, so that no forecast sees it early. These are guesses: check them.\n" +
			"delays = { " + strings.Join(delays, ", ") + " }\n"
	}
	d.gridKeys = fmt.Sprintf(`model = ["hybrid", "pure_nn", "ols", "ar", "random_walk"]
horizon = 1  # rows ahead: %s
segments = 2  # regimes of the hybrid
epochs = %d  # passes over the training rows
seed = "1..8"
`, sample.Frequency.FormatRowCount(1), computeEpochCount(300_000, rowCount, 30))
	return nil
}

// readTargetSample returns a target's values in the period.
func readTargetSample(source *dataset.Source, period timeseries.Range, target string) (timeseries.Table, error) {
	selection, err := source.SelectColumns([]string{target})
	if err != nil {
		return timeseries.Table{}, err
	}
	sample := selection.SliceByRange(period).DropIncompleteRows()
	if len(sample.Dates) < minTargetValues {
		return sample, usererror.Errorf("%s has %d values in the period, and a forecast needs %d; choose another %s, or widen %s and %s",
			sample.Names[0], len(sample.Dates), minTargetValues, targetOption, fromOption, toOption)
	}
	return sample, checkRegularDates(sample)
}

// addOtherInputs adds the spreads of a yield to the ends of its curve, and the
// changes of other series. It returns the entries of delays that these need.
func (d *draft) addOtherInputs(source *dataset.Source, sample timeseries.Table, hasSeveralTargets bool) (delays []string) {
	target := sample.Names[0]
	excludedNames := []string{target}
	if quoteColumns := listQuoteColumns(source.ListNames()); slices.Contains(quoteColumns, target) {
		excludedNames = quoteColumns
	}
	var inputNames []string
	// tryInput reports whether a series could be used.
	tryInput := func(name string) bool {
		inputName := sanitizeName(name)
		if slices.Contains(excludedNames, name) || len(inputNames) == maxOtherInputs || slices.Contains(inputNames, inputName) {
			return false
		}
		values, frequency := readUsableInput(source, name, sample.Dates)
		isMaturity := timeseries.IsMaturity(name)
		switch {
		case values == nil:
			return false
		case isMaturity && timeseries.IsMaturity(target):
			d.addInput("spread_"+inputName, expr.QuoteName(name)+" - "+expr.QuoteName(target))
		case !isMaturity && slices.Min(values) > 0:
			d.addInput("growth_"+inputName, "logdiff("+expr.QuoteName(name)+")")
		default:
			d.addInput("change_"+inputName, "diff("+expr.QuoteName(name)+")")
		}
		if !isMaturity && frequency.GetMonthsPerPeriod() > 0 {
			delays = append(delays, fmt.Sprintf("%s = %d", formatTOMLKey(name), forecastdata.SuggestDelay(frequency, sample.Frequency)))
		}
		inputNames = append(inputNames, inputName)
		return true
	}
	curve := listMaturities(source)
	if shortIndex := slices.IndexFunc(curve, tryInput); shortIndex >= 0 {
		for _, name := range slices.Backward(curve[shortIndex+1:]) {
			if tryInput(name) {
				break
			}
		}
	}
	for _, name := range source.ListNames() {
		if !timeseries.IsMaturity(name) {
			tryInput(name)
		}
	}
	// The target is an input of the other targets.
	if _, frequency := readUsableInput(
		source,
		target,
		sample.Dates,
	); hasSeveralTargets && !timeseries.IsMaturity(target) &&
		frequency.GetMonthsPerPeriod() > 0 {
		delays = append(delays, formatTOMLKey(target)+" = 1")
	}
	return delays
}

// readUsableInput returns all the values of a series that can serve as an input: it reads
// without error, varies, and is known on 95% of the dates. Otherwise it returns nil.
func readUsableInput(source *dataset.Source, name string, dates []timeseries.Date) ([]float64, timeseries.Frequency) {
	selection, err := source.SelectColumns([]string{name})
	if err != nil {
		return nil, ""
	}
	column := selection.Columns[0]
	var sharedValues []float64
	for _, date := range dates {
		if row, found := slices.BinarySearch(selection.Dates, date); found && !math.IsNaN(column[row]) {
			sharedValues = append(sharedValues, column[row])
		}
	}
	if 20*len(sharedValues) < 19*len(dates) || scale.IsConstant(sharedValues) {
		return nil, ""
	}
	return slices.DeleteFunc(column, math.IsNaN), selection.ColumnInfo[0].Frequency
}

func (d *draft) addInput(name, expression string) {
	d.inputKeys += formatTOMLKey(name) + " = " + quoteTOML(expression) + "\n"
}
