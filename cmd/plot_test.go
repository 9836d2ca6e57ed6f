package cmd

import (
	"io"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/plots"
	"example.com/tracker/store"
)

// runOnNewFile runs commands on a new tracker file, and returns its path.
func runOnNewFile(t *testing.T, commands ...[]string) string {
	t.Helper()
	assets := loadAssets(getRepositoryRoot(t))
	db := filepath.Join(t.TempDir(), "study.db")
	a := &app{Assets: assets, stdout: io.Discard, stderr: io.Discard}
	for _, args := range commands {
		if err := a.runCommandLine(append([]string{"tracker", "--db", db}, args...)); err != nil {
			t.Fatalf("%v: %v", args, err)
		}
	}
	return db
}

// plotFixture is a study, whose figures are checked against SQL on the public views.
type plotFixture struct {
	*testing.T
	study *analysis.Study
}

func (p plotFixture) buildChart(name string, o plots.Options, conditions ...string) figure.Chart {
	p.Helper()
	kind, err := plots.ParseKind(name)
	if err != nil {
		p.Fatal(err)
	}
	if o.Where, err = domain.ParseFilter(conditions); err != nil {
		p.Fatal(err)
	}
	f, err := kind.DrawStudy(p.study, o)
	if err != nil {
		p.Fatal(err)
	}
	return f.Panels[0].(figure.Chart)
}

func (p plotFixture) getLineValues(chart figure.Chart, name string) []float64 {
	p.Helper()
	i := slices.IndexFunc(chart.Series, func(s figure.Series) bool { return s.Name == name })
	if i < 0 {
		p.Fatalf("%s has no line %q", chart.Title, name)
	}
	return chart.Series[i].Y
}

func (p plotFixture) assertEqualsQuery(actual []float64, query string) {
	p.Helper()
	var expected []float64
	err := p.study.DB.RunQuery(p.Context(), query, func([]string) {}, func(row []any) error {
		expected = append(expected, row[0].(float64))
		return nil
	})
	if err != nil || len(expected) == 0 || !floats.EqualApprox(actual, expected, 1e-9) {
		p.Errorf("drew %v, but\n%s\ngives %v, %v", actual, query, expected, err)
	}
}

func TestPlottedNumbers(t *testing.T) {
	db, err := store.OpenDB(runOnNewFile(t, []string{"run", "regimes", "--set", "seed=1..3", "--set", "classifier=mda"}))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	study, err := loadStudy(db, "")
	if err != nil {
		t.Fatal(err)
	}
	p := plotFixture{t, study}
	one := []string{"hidden=2", "epochs=10", "segments=4"}
	const ofOne = ` params->>'hidden' = 2 AND params->>'epochs' = 10 `

	// The median of three seeds is their sum less the extremes.
	p.assertEqualsQuery(p.getLineValues(p.buildChart("forecast", plots.Options{}, one...), "pure_nn"), `SELECT sum(forecast) - min(forecast) - max(forecast)
		FROM runs JOIN forecasts USING (run) WHERE model = 'pure_nn' AND split = 'test' AND`+ofOne+`GROUP BY date ORDER BY date`)

	// The segments' shares of 368 months follow from the breaks below.
	p.assertEqualsQuery(p.getLineValues(p.buildChart("loss", plots.Options{}, append(one, "seed=2")...), "mda_nn"),
		`SELECT sum(loss * CASE net WHEN 'segment1' THEN 59 WHEN 'segment2' THEN 87 WHEN 'segment3' THEN 63 ELSE 159 END) / 368
		FROM runs JOIN losses USING (run) WHERE params->>'segments' = 4 AND seed = 2 AND fit = '1991-08-01' AND`+ofOne+`GROUP BY epoch ORDER BY epoch`)

	// SQLite takes the bare column from the row of the minimum.
	p.assertEqualsQuery(p.getLineValues(p.buildChart("error", plots.Options{By: "segments"}), "mda_nn"), `SELECT test, min(validation) FROM (
		SELECT params->>'segments' AS k, avg(iif(split = 'test', value, NULL)) AS test, avg(iif(split = 'validation', value, NULL)) AS validation
		FROM runs JOIN metrics USING (run) WHERE model = 'hybrid' AND metric = 'mape' GROUP BY params) GROUP BY k ORDER BY k`)

	// Test mape by NumPy: 3.392399 for ols and 3.748308 for the random walk, over 93 months.
	sums := p.getLineValues(p.buildChart("cumulative", plots.Options{}, "model=ols"), "ols")
	if actual, expected := sums[len(sums)-1], 93*(3.392399-3.748308); !(math.Abs(actual-expected) < 1e-4) {
		t.Errorf("the cumulative loss of ols ends at %v, expected %v", actual, expected)
	}

	// Breaks by R's trend::pettitt.test.
	chart := p.buildChart("breaks", plots.Options{}, one...)
	var labels []string
	var means []float64
	for _, b := range chart.Breaks {
		labels = append(labels, b.Label)
	}
	for _, m := range chart.Means {
		means = append(means, m.Y)
	}
	if expected := []string{"1965-11", "1973-02", "1978-05"}; !slices.Equal(labels, expected) {
		t.Errorf("breaks after %v, expected %v", labels, expected)
	}
	p.assertEqualsQuery(means, `SELECT avg(value) FROM observations WHERE series = 'TB1YR' AND date BETWEEN '1961' AND '1991-09'
		GROUP BY (date > '1965-12') + (date > '1973-03') + (date > '1978-06') ORDER BY min(date)`)
}
