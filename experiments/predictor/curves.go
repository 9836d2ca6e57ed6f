package predictor

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
)

// FittedCurves is what a factor run makes of some curves. At a gap, Reconstructed holds an estimate.
type FittedCurves struct {
	timeseries.Table
	*backtest.TransformedCurves
	Residuals *mat.Dense // actual less reconstructed
	// ZScores holds each residual, standardised by ResidualScaler. It is NaN for a curve that an earlier fit served.
	ZScores *mat.Dense
}

// FitCurves applies a factor run to the curves in a period: those with gaps too, if its model can encode them.
func (p *Predictor) FitCurves(ctx context.Context, period timeseries.Range) (*FittedCurves, error) {
	study := p.study.(*backtest.FactorStudy)
	requirements, err := study.GetRequirements(p.Result)
	if err != nil {
		return nil, err
	}
	table, err := p.selectEncodableRows(period, requirements.AcceptsGaps)
	if err != nil {
		return nil, err
	}
	if table, err = p.dropTruncatedCurves(table, requirements.LookbackRows); err != nil {
		return nil, err
	}
	curves := p.attachHistory(table, requirements.LookbackRows)
	transformed, err := study.TransformCurves(withAllCores(ctx), p.Result, curves)
	if err != nil {
		return nil, err
	}
	result := &FittedCurves{Table: table, TransformedCurves: transformed, Residuals: new(mat.Dense)}
	model.CopyToFloat64(result.Features.RawMatrix().Data, model.ConvertToFloat32(result.Features)) // as features are stored
	result.Residuals.Sub(curves.GetMatrix(), result.Reconstructed)
	result.computeZScores()
	return result, nil
}

// dropTruncatedCurves drops the rows of table whose lookback reaches before the
// start of the data, unless that data starts as early as the study's did.
func (p *Predictor) dropTruncatedCurves(table timeseries.Table, lookbackRows int) (timeseries.Table, error) {
	if lookbackRows == 0 {
		return table, nil
	}
	history := p.Table.DropIncompleteRows()
	if history.Dates[0] <= p.Data.Table.Dates[0] {
		return table, nil
	}
	firstRow := history.CountRowsBefore(table.Dates[0])
	missingRowCounts := make([]int, len(table.Dates))
	for i := range missingRowCounts {
		missingRowCounts[i] = max(0, lookbackRows-firstRow-i)
	}
	omittedCount, err := p.omitTruncatedHistories(missingRowCounts)
	return table.FilterRows(func(row int) bool { return row >= omittedCount }), err
}

// attachHistory returns the curves of table. For a model that reads lookbackRows earlier
// curves, and so no gaps, they are a range of all complete rows, whatever the period is.
func (p *Predictor) attachHistory(table timeseries.Table, lookbackRows int) model.Curves {
	if lookbackRows == 0 {
		return model.NewCurveTable(table).SliceRows(0, len(table.Dates))
	}
	history := p.Table.DropIncompleteRows()
	start := history.CountRowsBefore(table.Dates[0])
	if shortCount := min(lookbackRows-start, len(table.Dates)); shortCount > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%s reads %d curves for each date, and the data has fewer for %d of %d dates.",
			p.Result.Traits.Label, lookbackRows+1, shortCount, len(table.Dates)))
	}
	return model.NewCurveTable(history).SliceRows(start, start+len(table.Dates))
}

// selectEncodableRows returns the rows of a period that have enough values for the run, and notes the others.
func (p *Predictor) selectEncodableRows(period timeseries.Range, acceptsGaps bool) (timeseries.Table, error) {
	observed := p.Table.SliceByRange(period).DropEmptyRows()
	if allDates := p.Table.DropEmptyRows().Dates; len(observed.Dates) == 0 && len(allDates) > 0 {
		return observed, usererror.Errorf("the data has no row in the period: it covers %s; "+
			"change the period, or run the study again on newer data", p.Table.Frequency.FormatDateRange(allDates))
	}
	maxGapCount := 0
	requirement := "all of " + strings.Join(observed.Names, ", ")
	if spareCount := len(observed.Names) - p.Result.Traits.FactorCount; acceptsGaps && spareCount > 0 {
		maxGapCount = spareCount
		requirement = fmt.Sprintf("%d or more of %s", p.Result.Traits.FactorCount, strings.Join(observed.Names, ", "))
	}
	encodable := observed.FilterRows(func(row int) bool { return len(observed.ListBlankNames(row)) <= maxGapCount })
	if len(encodable.Dates) == 0 {
		return encodable, usererror.Errorf("no date in the period has %s; give more data, or widen the period", requirement)
	}
	if omittedCount := len(observed.Dates) - len(encodable.Dates); omittedCount > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%d of %d rows are incomplete and left out: %s needs %s.",
			omittedCount, len(observed.Dates), p.Result.Traits.Label, requirement))
	}
	if gapRowCount := len(encodable.Dates) - len(encodable.DropIncompleteRows().Dates); gapRowCount > 0 {
		p.Notes = append(p.Notes,
			fmt.Sprintf("In %d of %d rows some values are blank. Those rows are encoded from their other values, "+
				"and fitted estimates the blank ones.", gapRowCount, len(observed.Dates)))
	}
	p.noteBlankCells(p.Table.Names)
	return encodable, nil
}

func (c *FittedCurves) computeZScores() {
	c.ZScores = c.ResidualScaler.TransformRows(c.Residuals)
	undefined := slices.Repeat([]float64{math.NaN()}, len(c.Names))
	for i, fitDate := range c.FitDates {
		if fitDate != c.LastFitDate {
			c.ZScores.SetRow(i, undefined)
		}
	}
}
