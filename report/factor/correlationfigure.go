package factor

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
)

// DrawCorrelations draws the first few matrices of BuildCorrelationTables as heat maps.
func DrawCorrelations(study *analysis.Study, o Options) (figure.Figure, error) {
	const maxPairCount, maxPanelCount = 15, 6
	pairing, err := factorstats.PairRuns(study, o.Options)
	if err != nil {
		return figure.Figure{}, err
	}
	matrices, err := factorstats.ComputeCorrelations(study, factorstats.LimitPairs(pairing.Pairs, maxPairCount))
	if err != nil {
		return figure.Figure{}, err
	}
	var panels []figure.Panel
	drawnPairCount := 0
	for _, matrix := range matrices[:min(len(matrices), maxPanelCount)] {
		panels = append(panels, buildHeatMap(study, matrix))
		drawnPairCount += len(matrix.RunsA)
	}
	result := newTwoColumnFigure("Correlations between features", panels)
	if drawnPairCount < len(pairing.Pairs) {
		result.Title += fmt.Sprintf(": %d of %d pairs of runs, lowest seeds first", drawnPairCount, len(pairing.Pairs))
	}
	return result, nil
}

func buildHeatMap(study *analysis.Study, matrix factorstats.CorrelationMatrix) figure.HeatMap {
	common, keys := describeRunsA(study, matrix)
	heatMap := figure.HeatMap{
		Title:   describeCalendar(matrix.Calendar),
		XLabel:  describeRun(matrix.RunB, listRunKeys(study)),
		YLabel:  common,
		Label:   "Correlation",
		Columns: matrix.ColumnNames,
	}
	if matrix.Calendar.HasEnoughDates() {
		heatMap.Title = matrix.Calendar.Frequency.FormatDateRange(matrix.Calendar.Dates)
	}
	for _, row := range matrix.Rows {
		name := strings.TrimSpace(analysis.DescribeRun(row.Run, keys) + " " + row.FeatureName)
		if slices.Equal(keys, []string{factorstats.BottleneckParam}) {
			name = fmt.Sprintf("%s of %d", row.FeatureName, factorstats.GetBottleneck(row.Run))
		}
		heatMap.Rows = append(heatMap.Rows, name)
		heatMap.Values = append(heatMap.Values, row.Values)
	}
	return heatMap
}
