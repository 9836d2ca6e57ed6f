package predictor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// PredictForecasts returns a forecast run's predictions for the dates in a period,
// with intervals that cover a share of its out-of-sample errors.
func (p *Predictor) PredictForecasts(ctx context.Context, period timeseries.Range, coverage float64) ([]backtest.Prediction, error) {
	study := p.study.(*backtest.ForecastStudy)
	predictions, err := study.PredictForecasts(withAllCores(ctx), p.Result, p.Table, p.readResults)
	if err != nil {
		return nil, err
	}
	p.Notes = append(p.Notes, addIntervals(predictions, p.Data, p.Result, coverage))
	if dates := p.Table.Dates; len(predictions) > 0 {
		lastDate := dates[len(dates)-1]
		if lastOrigin := predictions[len(predictions)-1].OriginDate; lastOrigin < lastDate {
			p.Notes = append(
				p.Notes,
				fmt.Sprintf("The data runs to %s, but %s is the last date with the target and every input.", lastDate, lastOrigin),
			)
		}
	}
	settings, err := study.SelectRequiredSettings(p.Result, p.readResults)
	if err != nil {
		return nil, err
	}
	requiredNames, err := forecastdata.ListSeries(settings)
	if err != nil {
		return nil, err
	}
	p.noteBlankCells(requiredNames)
	p.noteBlankPanels(settings.Panels)
	predictions = slices.DeleteFunc(
		predictions,
		func(prediction backtest.Prediction) bool { return !period.Contains(prediction.TargetDate) },
	)
	if len(predictions) == 0 {
		return nil, usererror.Errorf(
			"there is nothing to forecast: no date in the period follows one with the target and every input; give more data",
		)
	}
	missingRowCounts := make([]int, len(predictions))
	for i, prediction := range predictions {
		missingRowCounts[i] = prediction.MissingHistoryRows
	}
	omittedCount, err := p.omitTruncatedHistories(missingRowCounts)
	return predictions[omittedCount:], err
}

// noteBlankCells names the series that the newest row lacks.
func (p *Predictor) noteBlankCells(requiredNames []string) {
	table := p.sourceTable.DropEmptyRows()
	lastRow := len(table.Dates) - 1
	var blankNames []string
	for j, name := range table.Names {
		if lastRow >= 0 && slices.Contains(requiredNames, name) && math.IsNaN(table.Columns[j][lastRow]) {
			blankNames = append(blankNames, name)
		}
	}
	if blankNames != nil {
		p.Notes = append(
			p.Notes,
			fmt.Sprintf("The newest row, %s, has no value for %s.", table.Dates[lastRow], textformat.JoinNames(blankNames)),
		)
	}
}

// noteBlankPanels counts the series of each panel that the newest row lacks.
func (p *Predictor) noteBlankPanels(panels []domain.Panel) {
	lastRow := len(p.Table.Dates) - 1
	for _, panel := range panels {
		blankCount := 0
		for _, series := range panel.Series {
			if math.IsNaN(p.Table.GetColumn(series.Name)[lastRow]) {
				blankCount++
			}
		}
		if blankCount > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("On %s, %d of the %d series of panel %s have no value; a fit uses their training means.",
				p.Table.Dates[lastRow], blankCount, len(panel.Series), panel.Name))
		}
	}
}

// readForecastTable returns the stored table's columns from other sources. Those that the run does not read are missing.
func (p *Predictor) readForecastTable(
	ctx context.Context, study *backtest.ForecastStudy, sources []string, options dataset.Options,
) (table timeseries.Table, _ error) {
	stored := p.Data.Table
	settings, err := study.SelectRequiredSettings(p.Result, p.readResults)
	if err != nil {
		return table, err
	}
	panels, otherSources, err := p.readPanels(ctx, settings.Panels, sources, options)
	if err != nil {
		return table, err
	}
	names, err := forecastdata.ListSeries(settings)
	if err != nil {
		return table, err
	}
	var origins dataset.OriginDates
	selectSeries := func(source *dataset.Source, names []string) (selection dataset.Selection, err error) {
		selection, origins, err = forecastdata.SelectSeries(source, names, settings)
		return selection, err
	}
	// A panel's source may have series with the names of the study's own, so it is joined only if the others do not suffice.
	p.sourceTable, err = p.readSeries(ctx, names, otherSources, options, selectSeries)
	if err != nil && len(otherSources) < len(sources) {
		p.sourceTable, err = p.readSeries(ctx, names, sources, options, selectSeries)
	}
	if err != nil {
		return table, err
	}
	if p.sourceTable.Frequency != stored.Frequency {
		return table, usererror.Errorf("%s is %s, but run %s forecasts %s data; give data of that frequency",
			strings.Join(sources, ", "), p.sourceTable.Frequency, p.Result.ID, stored.Frequency)
	}
	table, err = forecastdata.BuildNewTable(p.sourceTable, settings, origins, panels)
	return forecastdata.ArrangeColumns(table, stored.Names), err
}
