package html

import (
	"fmt"
	"html/template"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/plots"
)

// explorerView holds the figures that follow a ranking's selection and filter.
type explorerView struct {
	Data    template.HTMLAttr
	Note    string
	Figures []figureView
}

// explorerData is the JSON that explorer.js reads.
type explorerData struct {
	TargetPanel *figure.PanelData `json:"targetPanel,omitempty"`
	// Configurations are in the ranking's order. One without series is null, and those after the last are absent.
	Configurations  []*configurationSeries `json:"configurations"`
	SelectedIndices []int                  `json:"selectedIndices"`
	SweepKeys       []string               `json:"sweepKeys"`
	ErrorColumns    []errorColumn          `json:"errorColumns"`
}

// configurationSeries holds medians over seeds.
type configurationSeries struct {
	Forecasts     figure.Values `json:"forecasts,omitempty"`
	Losses        figure.Values `json:"losses,omitempty"`
	HoldoutLosses figure.Values `json:"holdoutLosses,omitempty"`
}

// errorColumn is a column of the ranking that can be drawn against a param.
type errorColumn struct {
	Name  string `json:"name"`
	Title string `json:"title"`
}

const (
	// bytesPerValue bounds the size of an element of figure.Values after encodeData.
	bytesPerValue = 6
	// maxReadValueCount bounds the values that are read for all explorers, over all seeds, and with it their time.
	maxReadValueCount     = 6_000_000
	initialSelectionCount = 3
)

// newExplorer returns the explorer of a ranking, with the series of as many of its best
// configurations as fit in maxBytes. It returns nil if there is nothing to explore.
func (r *report) newExplorer(ranking *analysis.Ranking, layout *tableLayout, maxBytes int) (*explorerView, error) {
	data := explorerData{
		Configurations:  []*configurationSeries{},
		SelectedIndices: []int{},
		SweepKeys:       listSweepKeys(ranking.Sample.Group.Runs),
		ErrorColumns:    listErrorColumns(ranking, layout),
	}
	rows := ranking.Rows[:len(layout.Rows)]
	omittedCount, err := r.addSeries(&data, ranking.Sample, rows, maxBytes)
	if err != nil {
		return nil, err
	}
	view := &explorerView{}
	if omittedCount > 0 {
		view.Note = fmt.Sprintf(
			"To keep the page small, it holds the curves of the best %d of these %d configurations; only those can be selected.",
			len(rows)-omittedCount,
			len(rows),
		)
	}
	const selectionCaption = "Tick rows of the ranking to choose the lines. Each is the median over seeds."
	if data.hasSeries(func(series *configurationSeries) figure.Values { return series.Forecasts }) {
		panels, err := figure.Figure{Panels: []figure.Panel{r.getPlotOptions().NewTargetChart(ranking.Sample)}}.ExportPanels()
		if err != nil {
			return nil, err
		}
		data.TargetPanel = &panels[0]
		view.Figures = append(
			view.Figures,
			newExplorerFigure("forecasts", "Forecasts of the selected configurations", selectionCaption),
		)
	}
	if data.hasSeries(func(series *configurationSeries) figure.Values { return series.Losses }) {
		view.Figures = append(view.Figures, newExplorerFigure("losses", "Loss curves of the selected configurations", selectionCaption))
	}
	if len(data.SweepKeys) > 0 && len(data.ErrorColumns) > 0 {
		data.SweepKeys = append(data.SweepKeys, "label")
		view.Figures = append(view.Figures, newExplorerFigure("sweep", "Every configuration's error against a param",
			"Each point is a row of the ranking that passes its filter. Click one to select it."))
	}
	if view.Figures == nil && view.Note == "" {
		return nil, nil //nolint:nilnil // The template skips a nil explorer.
	}
	view.Data, err = encodeData(data)
	return view, err
}

// listSweepKeys returns the params that vary, with the numeric ones first, since the first is the initial axis.
func listSweepKeys(runs []*domain.ExperimentRun) []string {
	var numericNames, textNames []string
	for _, name := range analysis.ListVaryingParams(runs) {
		hasTextValue := slices.ContainsFunc(runs, func(run *domain.ExperimentRun) bool {
			value, isPresent := run.Params.GetValue(name)
			return isPresent && !value.IsNumeric
		})
		if hasTextValue {
			textNames = append(textNames, name)
		} else {
			numericNames = append(numericNames, name)
		}
	}
	return append(numericNames, textNames...)
}

func newExplorerFigure(name, title, caption string) figureView {
	return figureView{Name: name, Title: title, Caption: caption, IsDrawnByExplorer: true}
}

func listErrorColumns(ranking *analysis.Ranking, layout *tableLayout) (columns []errorColumn) {
	for _, name := range layout.Columns {
		if name == domain.Validation.String() {
			columns = append(columns, errorColumn{Name: name, Title: fmt.Sprintf("%s %s", name, ranking.Criterion.Metric)})
		} else if slices.Contains(domain.MetricNames[:], name) {
			columns = append(columns, errorColumn{Name: name, Title: fmt.Sprintf("%s %s", ranking.Sample.Split, name)})
		}
	}
	return columns
}

func (d *explorerData) hasSeries(getValues func(*configurationSeries) figure.Values) bool {
	return slices.ContainsFunc(
		d.Configurations,
		func(series *configurationSeries) bool { return series != nil && len(getValues(series)) > 0 },
	)
}

// addSeries reads the series of the leading rows until they fill maxBytes, and returns how many rows are left.
func (r *report) addSeries(
	data *explorerData,
	sample *analysis.Sample,
	rows []analysis.RankingRow,
	maxBytes int,
) (omittedCount int, _ error) {
	hasLosses, err := plots.FindLabelsWithLosses(r.study, sample.Group.Runs)
	if err != nil {
		return 0, err
	}
	maxBytes -= 2 * len(sample.Dates) * bytesPerValue // the dates and the actual values
	remainingReadCount := maxReadValueCount / len(r.rankings)
	selectsLosses := false
	for i, row := range rows {
		series, err := readConfigurationSeries(sample, row.RunAggregate, hasLosses[row.FirstRun.Traits.Label])
		if err != nil {
			return 0, err
		}
		valueCount := len(series.Forecasts) + len(series.Losses) + len(series.HoldoutLosses)
		if valueCount == 0 {
			data.Configurations = append(data.Configurations, nil)
			continue
		}
		const valuesPerQuery = 1000 // reading a run costs about as much time as this many more values
		remainingReadCount -= (valueCount + valuesPerQuery) * len(row.DoneRuns)
		if maxBytes -= valueCount * bytesPerValue; maxBytes < 0 || remainingReadCount < 0 && i >= initialSelectionCount {
			return len(rows) - i, nil
		}
		data.Configurations = append(data.Configurations, series)
		// The best configuration with a loss curve is selected too, so that no figure starts empty.
		if len(data.SelectedIndices) < initialSelectionCount || len(series.Losses) > 0 && !selectsLosses {
			data.SelectedIndices = append(data.SelectedIndices, i)
			selectsLosses = selectsLosses || len(series.Losses) > 0
		}
	}
	return 0, nil
}

func readConfigurationSeries(sample *analysis.Sample, aggregate *analysis.RunAggregate, hasLosses bool) (*configurationSeries, error) {
	series := &configurationSeries{}
	if len(aggregate.DoneRuns) == 0 {
		return series, nil
	}
	if sample.Group.IsForecast() && aggregate.DoneRuns[0].Scores.HasSplit(sample.Split) {
		forecasts, err := plots.ReadForecastSeries(sample, "", aggregate.DoneRuns)
		if err != nil {
			return nil, err
		}
		series.Forecasts = forecasts.Y
	}
	if hasLosses {
		training, holdout, err := plots.ReadLossSeries(sample.Group, "", aggregate.DoneRuns)
		if err != nil {
			return nil, err
		}
		series.Losses = training.Y
		series.HoldoutLosses = holdout.Y
	}
	return series, nil
}
