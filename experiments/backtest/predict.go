package backtest

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/experiments/backtest/forecastdata"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// Prediction is a stored run's forecast from one origin.
type Prediction struct {
	FitDate, OriginDate, TargetDate timeseries.Date

	Forecast     float64
	Actual       float64 // NaN if it is not known
	SegmentIndex int     // from 1; 0 for a model without segments
	// LowerBound and UpperBound limit an interval. PredictForecasts leaves them unset.
	LowerBound, UpperBound float64
	// MissingHistoryRows is how many earlier rows the table must add for Forecast to be valid.
	MissingHistoryRows int
}

// visitFittedRuns calls visit with a stored run or, if it combines others, with each of those.
func (s *ForecastStudy) visitFittedRuns(
	result *domain.Result,
	readResults ResultReader,
	visit func(*forecastRun, *domain.Result) error,
) (model.Combiner, error) {
	run, err := prepareStoredRun(s, result.RunSpec)
	if err != nil {
		return nil, err
	}
	combiner, isCombiner := run.Estimator.(model.Combiner)
	if !isCombiner {
		return nil, visit(run, result)
	}
	missingCount := len(result.Dependencies.Runs)
	err = readResults(result.Dependencies.Runs, func(member *domain.Result) error {
		missingCount--
		_, err := s.visitFittedRuns(member, readResults, visit)
		return err
	})
	if err == nil && missingCount > 0 {
		err = usererror.Errorf("%d members of run %s are not in the file; run its config again", missingCount, result.ID)
	}
	return combiner, err
}

// SelectRequiredSettings returns the data set's settings without the inputs, panels and curve that a run does not read.
func (s *ForecastStudy) SelectRequiredSettings(result *domain.Result, readResults ResultReader) (domain.DatasetSettings, error) {
	var requirements []model.Requirements
	_, err := s.visitFittedRuns(result, readResults, func(run *forecastRun, _ *domain.Result) error {
		requirements = append(requirements, run.Requirements)
		return nil
	})
	return selectSettings(s.data.Settings, requirements...), err
}

// selectSettings drops the inputs, the panels and the curve that no run reads.
func selectSettings(settings domain.DatasetSettings, requirements ...model.Requirements) domain.DatasetSettings {
	isUnused := func(name string) bool {
		return !slices.ContainsFunc(requirements, func(r model.Requirements) bool { return r.Inputs.IncludesInput(name) })
	}
	settings.Inputs = slices.DeleteFunc(slices.Clone(settings.Inputs), func(input domain.Input) bool { return isUnused(input.Name) })
	settings.Panels = slices.DeleteFunc(slices.Clone(settings.Panels), func(panel domain.Panel) bool { return isUnused(panel.Name) })
	if !slices.ContainsFunc(requirements, func(r model.Requirements) bool { return r.UsesCurve }) {
		settings.Curve = nil
	}
	return settings
}

// PredictForecasts forecasts from each origin of a table, from the start of the
// run's last split on. The table has the study's columns, in the same order.
//
// A date keeps its stored forecast if the table has the study's inputs there. Any
// other is served by the fit that served it in the study, and later dates by the
// last fit. So a model is trained only where the table changes the inputs of an
// earlier fit, whose parameters are not stored.
func (s *ForecastStudy) PredictForecasts(
	ctx context.Context,
	result *domain.Result,
	table timeseries.Table,
	readResults ResultReader,
) ([]Prediction, error) {
	var memberPredictions [][]Prediction
	combiner, err := s.visitFittedRuns(result, readResults, func(run *forecastRun, member *domain.Result) error {
		predictions, err := getRunStudy(run).predictRun(ctx, run, member, table)
		memberPredictions = append(memberPredictions, predictions)
		return err
	})
	if err != nil {
		return nil, err
	}
	if combiner == nil {
		return memberPredictions[0], nil
	}
	return combinePredictions(memberPredictions, combiner), nil
}

// combinePredictions keeps the origins that every member serves.
func combinePredictions(memberPredictions [][]Prediction, combiner model.Combiner) []Prediction {
	var combined []Prediction
nextOrigin:
	for _, prediction := range memberPredictions[0] {
		accumulator := combiner.NewAccumulator(1)
		for _, member := range memberPredictions {
			index, isServed := slices.BinarySearchFunc(member, prediction.OriginDate, func(p Prediction, date timeseries.Date) int {
				return int(p.OriginDate - date)
			})
			if !isServed {
				continue nextOrigin
			}
			accumulator.AddMember([]float64{member[index].Forecast})
			prediction.FitDate = max(prediction.FitDate, member[index].FitDate)
			prediction.MissingHistoryRows = max(prediction.MissingHistoryRows, member[index].MissingHistoryRows)
		}
		prediction.Forecast = accumulator.GetForecasts()[0]
		prediction.SegmentIndex = 0
		combined = append(combined, prediction)
	}
	return combined
}

// servingPeriod is the origins that a fold serves: from a date up to the next period's.
type servingPeriod struct {
	foldIndex int
	start     timeseries.Date
}

func (s *ForecastStudy) listServingPeriods(run *forecastRun) []servingPeriod {
	table := s.data.Table
	instances := s.getHorizonData(run.schedule.Horizon).instances
	getPeriodStart := func(row int) timeseries.Date {
		return table.Frequency.GetPeriodStart(table.Frequency.GetPeriodIndex(table.Dates[row]))
	}
	split := run.folds.getLastSplit()
	if split == domain.Train {
		return []servingPeriod{{start: getPeriodStart(instances[len(instances)-1].Target)}}
	}
	var periods []servingPeriod
	for foldIndex, current := range run.folds.folds {
		if scored := current.scoredRows[split]; scored.getLength() > 0 {
			periods = append(periods, servingPeriod{foldIndex: foldIndex, start: getPeriodStart(instances[scored.startRow].Origin)})
		}
	}
	return periods
}

// runPredictor applies one stored run to a sample.
type runPredictor struct {
	study  *ForecastStudy
	run    *forecastRun
	result *domain.Result
	sample *model.Sample
	// columns and storedColumns are what the run reads of the sample and of the study's own.
	columns, storedColumns [][]float64
	requiredColumns        [][]float64 // that must have a value at an origin
	storedForecasts        domain.ForecastSeries
}

func (s *ForecastStudy) predictRun(
	ctx context.Context,
	run *forecastRun,
	result *domain.Result,
	table timeseries.Table,
) ([]Prediction, error) {
	periods := s.listServingPeriods(run)
	settings := selectSettings(s.data.Settings, run.Requirements)
	settings.From = &periods[0].start
	if table.CountRowsBefore(periods[0].start) == len(table.Dates) {
		return nil, usererror.Errorf("the data ends before %s, the first origin that run %s was not trained on; give later data",
			periods[0].start, result.ID)
	}
	sample, err := forecastdata.NewSample(table, settings)
	if err != nil {
		return nil, err
	}
	predictor := runPredictor{
		study:           s,
		run:             run,
		result:          result,
		sample:          sample,
		columns:         listUsedColumns(sample, run.Requirements),
		requiredColumns: listRequiredColumns(sample, run.Requirements),
		storedColumns:   listUsedColumns(s.sample, run.Requirements),
		storedForecasts: result.Forecasts[run.folds.getLastSplit()],
	}
	var predictions []Prediction
	for i, period := range periods {
		rows := rowSpan{startRow: table.CountRowsBefore(period.start), endRow: len(table.Dates)}
		if i+1 < len(periods) {
			rows.endRow = table.CountRowsBefore(periods[i+1].start)
		}
		periodPredictions, err := predictor.predictRows(ctx, period.foldIndex, rows)
		if err != nil {
			return nil, err
		}
		predictions = append(predictions, periodPredictions...)
	}
	if run.Requirements.NeedsFullLookback && predictions != nil {
		predictor.countMissingHistory(predictions)
	}
	return predictions, nil
}

// countMissingHistory sets MissingHistoryRows where the sample starts inside an origin's lookback and after the study's.
func (p runPredictor) countMissingHistory(predictions []Prediction) {
	firstRow := findFirstOriginRow(p.sample, p.run.Requirements)
	firstStoredRow := findFirstOriginRow(p.study.sample, p.run.Requirements)
	table := p.sample.Table
	if table.Frequency.GetPeriodIndex(table.Dates[firstRow]) <=
		table.Frequency.GetPeriodIndex(p.study.sample.Table.Dates[firstStoredRow]) {
		return
	}
	for i := range predictions {
		originRow := table.CountRowsBefore(predictions[i].OriginDate)
		historyRows := p.sample.RowSteps[originRow] - p.sample.RowSteps[firstRow]
		predictions[i].MissingHistoryRows = max(0, p.run.Requirements.LookbackRows-historyRows)
	}
}

// findFirstOriginRow returns the first row that has all that a run needs at an origin. There must be one.
func findFirstOriginRow(sample *model.Sample, requirements model.Requirements) int {
	columns := listRequiredColumns(sample, requirements)
	row := 0
	for !model.IsRowComplete(columns, row) {
		row++
	}
	return row
}

// listRequiredColumns returns all that a run needs at an origin.
func listRequiredColumns(sample *model.Sample, requirements model.Requirements) [][]float64 {
	history := model.NewHistory(sample, len(sample.Target))
	columns := history.GetInputs(requirements.Inputs)
	if sample.RequiresOriginTarget() || requirements.NeedsOriginTarget() {
		columns = append(columns, history.GetTarget())
	}
	if requirements.UsesCurve {
		columns = append(columns, history.GetCurve()...)
	}
	return columns
}

// listUsedColumns adds the panels' series, which a run can do without.
func listUsedColumns(sample *model.Sample, requirements model.Requirements) [][]float64 {
	history := model.NewHistory(sample, len(sample.Target))
	columns := listRequiredColumns(sample, requirements)
	for _, name := range history.ListPanelNames(requirements.Inputs) {
		columns = append(columns, history.GetPanel(name)...)
	}
	return columns
}

// findUnchangedRow returns the study's row for an origin, if the run reads the same values at both.
func (p runPredictor) findUnchangedRow(row int) (storedRow int, isUnchanged bool) {
	storedSample := p.study.sample
	frequency := storedSample.Table.Frequency
	period := frequency.GetPeriodIndex(p.sample.Table.Dates[row])
	storedRow = storedSample.Table.CountRowsBefore(frequency.GetPeriodStart(period))
	if storedRow == len(storedSample.Target) || frequency.GetPeriodIndex(storedSample.Table.Dates[storedRow]) != period {
		return 0, false
	}
	for lag := range p.run.Requirements.LookbackRows + 1 {
		earlierRow, earlierStoredRow := row, storedRow
		if lag > 0 {
			earlierRow = p.sample.FindRowAtOffset(row, -lag)
			earlierStoredRow = storedSample.FindRowAtOffset(storedRow, -lag)
		}
		if earlierRow < 0 || earlierStoredRow < 0 {
			if earlierRow != earlierStoredRow {
				return 0, false
			}
			continue
		}
		for j, column := range p.columns {
			value, storedValue := column[earlierRow], p.storedColumns[j][earlierStoredRow]
			if isMissingInBoth := math.IsNaN(value) && math.IsNaN(storedValue); value != storedValue && !isMissingInBoth {
				return 0, false
			}
		}
	}
	return storedRow, true
}

func (p runPredictor) predictRows(ctx context.Context, foldIndex int, rows rowSpan) ([]Prediction, error) {
	_, isRestorable := p.run.findStoredState(p.result, foldIndex)
	fitDate := p.study.getFitDate(p.run.schedule, &p.run.folds.folds[foldIndex])
	var predictions []Prediction
	var pendingRows, pendingIndices []int
	for row := rows.startRow; row < rows.endRow; row++ {
		if !model.IsRowComplete(p.requiredColumns, row) {
			continue
		}
		prediction := Prediction{FitDate: fitDate, OriginDate: p.sample.Table.Dates[row]}
		prediction.TargetDate, prediction.Actual = findTargetDate(p.sample, row, p.run.schedule.Horizon)
		storedRow, isUnchanged := p.findUnchangedRow(row)
		storedIndex, isStored := slices.BinarySearch(p.storedForecasts.Origins, storedRow)
		switch {
		case isUnchanged && isStored:
			prediction.Forecast = p.storedForecasts.Values[storedIndex]
			if p.storedForecasts.Segments != nil {
				prediction.SegmentIndex = p.storedForecasts.Segments[storedIndex]
			}
		case isUnchanged && !isRestorable:
			continue // the study did not forecast from it, as before a gap in the target
		default:
			pendingRows = append(pendingRows, row)
			pendingIndices = append(pendingIndices, len(predictions))
		}
		predictions = append(predictions, prediction)
	}
	if pendingRows == nil {
		return predictions, nil
	}
	forecasts, err := p.forecastWithFold(ctx, foldIndex, pendingRows)
	if err != nil {
		return nil, err
	}
	for i, index := range pendingIndices {
		predictions[index].Forecast = forecasts.Values[i]
		predictions[index].SegmentIndex = forecasts.Segments[i]
	}
	return predictions, nil
}

func (p runPredictor) forecastWithFold(ctx context.Context, foldIndex int, rows []int) (*model.Forecasts, error) {
	if p.run.Requirements.TargetTransform == model.TransformLogDiff {
		if err := checkPositiveTarget(p.sample, rows...); err != nil {
			return nil, usererror.Errorf("run %s cannot forecast this data: %w", p.result.ID, err)
		}
	}
	predictor, err := p.run.restoreFold(ctx, p.result, foldIndex)
	if err != nil {
		return nil, err
	}
	defer model.ReleaseFitted(predictor)
	forecasts := &model.Forecasts{Values: make([]float64, len(rows)), Segments: make([]int, len(rows))}
	if err := predictor.Predict(ctx, new(model.NewOrigins(p.sample, rows)), forecasts); err != nil {
		return nil, fmt.Errorf("run %s: %w", p.result.ID, err)
	}
	return forecasts, nil
}
