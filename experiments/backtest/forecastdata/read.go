// Package forecastdata turns the sources of a forecast study into one data set
// for each target, and a data set into the sample that its models see.
//
// A data set's table holds the target first, then the other series that its
// expressions read, then the series of its panels. A computed target and the
// panels' series are stored as they were computed, so the table needs no source.
package forecastdata

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// Read returns a data set for each target of a config, in its order. Each is the
// one that a study of that target alone has. A note is given only with the first data set that it applies to.
func Read(ctx context.Context, opener *config.SourceOpener, dataConfig config.Data) ([]config.LoadedData, error) {
	source, err := opener.OpenSource(ctx, dataConfig)
	if err != nil {
		return nil, err
	}
	reader := &targetReader{source: source, config: dataConfig}
	targets, err := reader.resolveTargets()
	if err != nil {
		return nil, err
	}
	if err := reader.resolveInputs(); err != nil {
		return nil, err
	}
	loadedSets := make([]config.LoadedData, len(targets))
	for i, target := range targets {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if loadedSets[i], err = reader.readTarget(target); err != nil {
			return nil, err
		}
		if err := evaluateInputs(loadedSets[i].Data, loadedSets[max(0, i-1)].Data); err != nil {
			return nil, dataConfig.GetLocation("inputs").Errorf("%w", err)
		}
	}
	if err := addPanels(ctx, opener, dataConfig, loadedSets, reader.origins); err != nil {
		return nil, err
	}
	removeRepeatedNotes(loadedSets)
	return loadedSets, nil
}

// evaluateInputs sets a data set's Inputs. It shares those of another target's, if that has the same rows and delays.
func evaluateInputs(data, other *domain.Dataset) error {
	if slices.Equal(data.Table.Dates, other.Table.Dates) && slices.Equal(data.Settings.Delays, other.Settings.Delays) &&
		other.Inputs != nil {
		data.Inputs = other.Inputs
		return nil
	}
	sample, err := NewSample(data.Table, data.Settings)
	if err == nil {
		data.Inputs = sample.Inputs
	}
	return err
}

func removeRepeatedNotes(loadedSets []config.LoadedData) {
	isGiven := map[string]bool{}
	for i, loaded := range loadedSets {
		loadedSets[i].Notes = nil
		for _, note := range loaded.Notes {
			if !isGiven[note] {
				isGiven[note] = true
				loadedSets[i].Notes = append(loadedSets[i].Notes, note)
			}
		}
	}
}

// targetReader reads the data sets of one [data.NAME] table.
type targetReader struct {
	source *dataset.Source
	config config.Data
	// sharedSettings are the settings that do not depend on the target.
	sharedSettings  domain.DatasetSettings
	sharedSelection dataset.Selection     // of targetSeries and inputSeries
	targetSeries    []string              // that any target reads
	inputSeries     []string              // that the inputs and the curve read
	origins         []dataset.OriginDates // of each target that has been read
}

// resolveTargets returns the targets under tracker's names for the source's series, and sets targetSeries.
func (r *targetReader) resolveTargets() ([]config.Target, error) {
	var targets []config.Target
	for _, target := range r.config.Targets {
		var err error
		location := r.config.GetLocation("target")
		if target.Expression == "" {
			target.Name, err = r.source.ResolveName(target.Name)
		} else {
			location = r.config.GetLocation("targets", target.Name)
			target.Expression, err = r.resolveTargetExpression(target.Expression)
		}
		if err != nil {
			return nil, location.Errorf("%w", err)
		}
		if slices.ContainsFunc(targets, func(other config.Target) bool { return other.Name == target.Name }) {
			return nil, location.Errorf("%s is listed twice; remove one", target.Name)
		}
		targets = append(targets, target)
		series, err := listTargetSeries(domain.DatasetSettings{Target: target.Name, TargetExpression: target.Expression})
		if err != nil {
			return nil, err
		}
		r.targetSeries = append(r.targetSeries, series...)
	}
	return targets, nil
}

func (r *targetReader) resolveTargetExpression(text string) (string, error) {
	expression, err := resolveExpression(text, r.source.ResolveName)
	if err != nil {
		return "", err
	}
	if expression.ListColumns() == nil {
		return "", fmt.Errorf(
			`%s reads no series; name a column, in quotes if it starts with a digit, as in '"10Y" - "2Y"'`,
			expression,
		)
	}
	return expression.String(), nil
}

func resolveExpression(text string, resolveName func(string) (string, error)) (*expr.Expr, error) {
	expression, err := expr.ParseExpression(text)
	if err != nil {
		return nil, err
	}
	return expression.RenameColumns(resolveName)
}

// resolveInputs sets sharedSettings and inputSeries.
func (r *targetReader) resolveInputs() error {
	curve, err := r.config.ResolveSeries(r.source, r.config.Curve, "curve")
	if err != nil {
		return err
	}
	if curve != nil && timeseries.ParseMaturities(curve) == nil {
		return r.config.GetLocation("curve").
			Errorf("it lists %s; list only maturities, such as 6M or 10Y", strings.Join(curve, ", "))
	}
	r.sharedSettings = domain.DatasetSettings{Curve: config.SortInStoredOrder(curve), Benchmark: r.config.Benchmark}
	r.inputSeries = curve
	for _, input := range r.config.Inputs {
		expression, err := resolveExpression(input.Expression, r.source.ResolveName)
		if err != nil {
			return r.config.GetLocation("inputs", input.Name).Errorf("%w", err)
		}
		r.sharedSettings.Inputs = append(
			r.sharedSettings.Inputs,
			domain.Input{Name: input.Name, Expression: expression.String()},
		)
		r.inputSeries = append(r.inputSeries, expression.ListColumns()...)
	}
	return nil
}

func (r *targetReader) readTarget(target config.Target) (loaded config.LoadedData, _ error) {
	settings := r.sharedSettings
	settings.Target = target.Name
	settings.TargetExpression = target.Expression
	names, err := ListSeries(settings)
	if err != nil {
		return loaded, err
	}
	location := r.config.GetLocation("targets", target.Name)
	if target.Expression != "" && slices.Contains(names, target.Name) {
		return loaded, location.Errorf("the study also reads a column called %s; rename the target", target.Name)
	}
	selection, origins, err := r.selectSeries(names, settings)
	r.origins = append(r.origins, origins)
	if err != nil {
		return loaded, err
	}
	if settings.Delays, err = r.resolveDelays(settings, selection); err != nil {
		return loaded, err
	}
	observed, err := buildTable(selection.Table, settings, r.config.Range)
	if err != nil {
		return loaded, location.Errorf("%w", err)
	}
	table := observed.SliceByRange(timeseries.Range{First: timeseries.UnboundedRange.First, Last: r.config.Range.Last})
	firstRow := table.CountRowsBefore(r.config.Range.First)
	if firstRow == len(table.Dates) {
		return loaded, r.config.NewEmptyRangeError(observed)
	}
	if firstRow > 0 {
		settings.From = new(table.Dates[firstRow])
	}
	loaded.Data = &domain.Dataset{Task: domain.ForecastTask, Table: table, Settings: settings}
	loaded.Ref = domain.DatasetRef{Name: r.config.Name, Source: r.config.FormatSourceNames(), Target: target.Name}
	loaded.Notes = selection.Notes
	return loaded, r.describeTarget(&loaded, selection)
}

// selectSeries is SelectSeries. Where no origin dates apply, the targets share one selection, and so their columns.
func (r *targetReader) selectSeries(
	names []string,
	settings domain.DatasetSettings,
) (dataset.Selection, dataset.OriginDates, error) {
	origins, err := findOriginDates(r.source, settings)
	if err != nil || origins != nil {
		return SelectSeries(r.source, names, settings)
	}
	if r.sharedSelection.Names == nil {
		if r.sharedSelection, err = r.source.SelectColumns(slices.Concat(r.targetSeries, r.inputSeries)); err != nil {
			return dataset.Selection{}, nil, err
		}
	}
	selection := r.sharedSelection
	selection.Table = ArrangeColumns(selection.Table, names)
	selection.Notes = slices.Clip(selection.Notes)
	selection.ColumnInfo = nil
	for _, name := range names {
		selection.ColumnInfo = append(selection.ColumnInfo, r.sharedSelection.ColumnInfo[slices.Index(r.sharedSelection.Names, name)])
	}
	return selection, nil, nil
}

func findOriginDates(source *dataset.Source, settings domain.DatasetSettings) (dataset.OriginDates, error) {
	targetSeries, err := listTargetSeries(settings)
	if err != nil {
		return nil, err
	}
	return source.FindOriginDates(targetSeries)
}

// SelectSeries returns the named series as they were known on each day that the target was observed, and those days.
func SelectSeries(
	source *dataset.Source,
	names []string,
	settings domain.DatasetSettings,
) (dataset.Selection, dataset.OriginDates, error) {
	origins, err := findOriginDates(source, settings)
	if err != nil {
		return dataset.Selection{}, nil, err
	}
	selection, err := source.SelectAsOf(names, origins)
	return selection, origins, err
}

// describeTarget sets Averaged, and adds the notes on the target.
func (r *targetReader) describeTarget(loaded *config.LoadedData, selection dataset.Selection) error {
	settings := loaded.Data.Settings
	targetSeries, err := listTargetSeries(settings)
	if err != nil {
		return err
	}
	for _, delay := range settings.Delays {
		if delay.Rows > 0 && slices.Contains(targetSeries, delay.Series) {
			loaded.Notes = append(
				loaded.Notes,
				fmt.Sprintf("%s is delayed in the inputs, but the target %s counts as known on its own date; "+
					"to allow for the delay, add it to horizon", delay.Series, settings.Target),
			)
		}
	}
	columns := selection.ColumnInfo[:len(targetSeries)]
	loaded.Ref.IsAveraged = slices.ContainsFunc(columns, func(column dataset.Column) bool { return column.IsAverage })
	if r.config.IsAveraged != nil {
		loaded.Ref.IsAveraged = *r.config.IsAveraged
	} else if !loaded.Ref.IsAveraged && settings.Benchmark == "" && columns[0].Frequency.GetMonthsPerPeriod() > 0 {
		subject := "a target"
		if len(r.config.Targets) == 1 {
			subject = r.config.Targets[0].Name
		}
		loaded.Notes = append(loaded.Notes, fmt.Sprintf("if %s is an average over each period, "+
			"which favours any model over the random walk, set averaged = true so that tables say so; "+
			"averaged = false ends this note", subject))
	}
	return nil
}

// resolveDelays keeps the delays that must be stated or that change a number.
func (r *targetReader) resolveDelays(settings domain.DatasetSettings, selection dataset.Selection) ([]domain.Delay, error) {
	var typedNames, missingEntries []string
	for _, delay := range r.config.Delays {
		typedNames = append(typedNames, delay.Series)
	}
	statedNames, err := r.config.ResolveSeries(r.source, typedNames, "delays")
	if err != nil {
		return nil, err
	}
	var delays []domain.Delay
	for j, name := range selection.Names {
		isTarget := name == settings.Target
		isInput := !isTarget && slices.Contains(r.inputSeries, name)
		isRequired := isInput && !timeseries.IsMaturity(name) && selection.ColumnInfo[j].Frequency.GetMonthsPerPeriod() > 0
		switch i := slices.Index(statedNames, name); {
		case i < 0 && isRequired:
			missingEntries = append(
				missingEntries,
				fmt.Sprintf("%q = %d", name, SuggestDelay(selection.ColumnInfo[j].Frequency, selection.Frequency)),
			)
		case i < 0 || r.config.Delays[i].Rows == 0 && !isRequired:
		case isInput:
			delays = append(delays, domain.Delay{Series: name, Rows: r.config.Delays[i].Rows})
		case len(r.config.Targets) == 1:
			relation := "is the target"
			if !isTarget {
				relation = "is read only by the target"
			}
			return nil, r.config.GetLocation("delays").
				Errorf("%s %s, which every model needs at the origin; add its delay to horizon instead",
					name, relation)
		}
	}
	if missingEntries != nil {
		return nil, r.config.GetLocation("delays").
			Errorf("monthly or slower series are published late, and a forecast must not see them early; "+
				"state how many rows late each is (0 if known at once), as in delays = { %s }",
				strings.Join(missingEntries, ", "))
	}
	return delays, nil
}

// SuggestDelay returns a delay, in rows, for a series that is published within a period of its own period's end.
// In faster rows a value may be dated at the start of its period, so the delay spans two periods.
func SuggestDelay(seriesFrequency, rowFrequency timeseries.Frequency) int {
	const tradingDaysPerMonth, weeksPerMonth = 22, 4.5
	monthCount := seriesFrequency.GetMonthsPerPeriod()
	switch {
	case rowFrequency == timeseries.Daily:
		return 2 * monthCount * tradingDaysPerMonth
	case rowFrequency == timeseries.Weekly:
		return monthCount * (2 * weeksPerMonth)
	case monthCount > rowFrequency.GetMonthsPerPeriod():
		return 2 * monthCount / rowFrequency.GetMonthsPerPeriod()
	}
	return 1
}
