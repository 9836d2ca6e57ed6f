package cmd

import (
	"fmt"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/predictor"
	"example.com/tracker/report/table"
)

// latestDateCount is how many dates of a prediction people see unless they ask.
const latestDateCount = 6

func buildForecastTable(p *predictor.Predictor, forecasts []backtest.Prediction, showsAllDates bool) table.Table {
	r := p.Result
	t := table.Table{
		Title: fmt.Sprintf(
			"Run %s (%s): %s, %s ahead",
			r.ID,
			r.Traits.Label,
			p.Data.Settings.Target,
			p.Data.Table.Frequency.FormatRowCount(r.GetHorizon()),
		),
		Columns: table.NewColumns("fit", "origin", "date", "forecast", "lower", "upper", "segment", "actual"),
		Notes:   p.Notes,
	}
	if !showsAllDates {
		forecasts = forecasts[max(0, len(forecasts)-latestDateCount-r.GetHorizon()+1):]
	}
	for _, f := range forecasts {
		segment := table.NewNullCell()
		if f.SegmentIndex > 0 {
			segment = table.NewIntCell(f.SegmentIndex)
		}
		t.Rows = append(t.Rows, []table.Cell{
			table.NewTextCell(f.FitDate.String()),
			table.NewTextCell(f.OriginDate.String()),
			table.NewTextCell(f.TargetDate.String()),
			table.NewFloatCell(f.Forecast),
			table.NewFloatCell(f.LowerBound),
			table.NewFloatCell(f.UpperBound),
			segment,
			table.NewFloatCell(f.Actual),
		})
	}
	return t
}
