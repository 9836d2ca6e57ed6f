package factor

import (
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/table"
)

func TestFeaturesFollowTheSelection(t *testing.T) {
	s := newFixtureStudy(t)
	for _, tc := range []struct {
		o            Options
		title, panel string
	}{
		{Options{}, "over the period that they share", "PC1"},
		// tanh is drawn, although relu has the lower test error.
		{selectWhere("model=ae"), "Features", "us: ae bottleneck=2 activation=tanh seed=1"},
		{selectWhere("dataset=us"), "activation=tanh seed=1 over us: pca",
			"PC1 and F1: r = -1.000, so the second is drawn reversed"},
		{selectSides("seed=3", "activation=relu"), "seed=3 over us: ae", "F1 and F1: r = 0.105"},
		{selectSides("", "seed=3"), "Features", "seed=3"},
	} {
		f := panicOnError(DrawFeatures(s, tc.o))
		if panel := f.Panels[0].(figure.Chart).Title; !strings.Contains(f.Title, tc.title) || !strings.Contains(panel, tc.panel) {
			t.Errorf("titles are %q and %q, expected %q and %q", f.Title, panel, tc.title, tc.panel)
		}
	}
}

func TestOverlayNormalizesSignAndScale(t *testing.T) {
	lines := panicOnError(DrawFeatures(newFixtureStudy(t), selectWhere("dataset=us"))).Panels[0].(figure.Chart).Series
	assertClose(t, "A, reversed, against 1 - 2·A", lines[1].Y, lines[0].Y...)
}

func TestResidualsAreInBasisPoints(t *testing.T) {
	line := panicOnError(DrawResiduals(newFixtureStudy(t), selectWhere("model=ae"))).Panels[0].(figure.Chart).Series[0]
	assertClose(t, "mean of seeds 1 to 3", line.Y, 10, 0, 0)
	assertClose(t, "least", line.Low, 5, 0, 0)
	assertClose(t, "greatest", line.High, 15, 0, 0)
}

func TestHeatMapSetsEachBottleneckAgainstTheLargest(t *testing.T) {
	m := panicOnError(DrawCorrelations(newFixtureStudy(t), Options{})).Panels[0].(figure.HeatMap)
	if expected := []string{"F1 of 1", "F1 of 2", "F2 of 2"}; !slices.Equal(m.Rows, expected) {
		t.Errorf("rows = %q, expected %q", m.Rows, expected)
	}
	assertClose(t, "C against A and B, by numpy.corrcoef", m.Values[0], 0.010701394477, 0.104922842877)
}

func TestCurveOfAForecastIsItsCompleteMaturities(t *testing.T) {
	actual := selectCompleteCurves(&domain.Dataset{Table: timeseries.Table{
		Dates: []timeseries.Date{1, 2}, Names: []string{"10Y", "CPI", "2Y"}, Columns: [][]float64{{4, 5}, {1, null}, {null, 3}},
	}})
	assertClose(t, "2Y, then 10Y", slices.Concat(actual.Columns...), 3, 5)
}

func TestTypicalRunSkipsAConfigurationThatDiverged(t *testing.T) {
	study := newFixtureStudy(t)
	autoencoders := sliceutil.Filter(study.Runs, factorstats.HasSeededFeatures)
	for _, run := range slices.Clone(autoencoders) {
		if factorstats.GetBottleneck(run) == 2 {
			diverged := *run
			diverged.Seed += 100
			diverged.Status = domain.StatusDiverged
			autoencoders = append(autoencoders, &diverged)
		}
	}
	if run := factorstats.SelectTypicalRun(study, autoencoders); factorstats.GetBottleneck(run) != 1 {
		t.Errorf("the typical run is %s, expected bottleneck 1", formatRunName(study, run))
	}
}

func TestHistoryEndsAtTheStatisticOfTheLastWindow(t *testing.T) {
	study, o := newFixtureStudy(t), selectWhere("dataset=us")
	o.Window = 6
	cumulative := readColumn(t, panicOnError(BuildExplainedTables(study, o, table.JSON)), "cumulative")
	for k, line := range panicOnError(DrawExplainedHistory(study, o)).Panels[0].(figure.Chart).Series {
		assertClose(t, line.Name+" in the last of 5 windows", line.Y[4:], cumulative[k])
	}
	loadings := readColumn(t, panicOnError(BuildLoadingTables(study, o, table.JSON)), "loading")
	for j, line := range panicOnError(DrawLoadingHistory(study, o)).Panels[0].(figure.Chart).Series {
		assertClose(t, line.Name+" in the last of 5 windows", line.Y[4:], loadings[j])
	}
}
