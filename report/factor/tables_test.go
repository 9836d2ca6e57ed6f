package factor

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/table"
)

var null = math.NaN()

func TestComponentsUseTheTrainingRows(t *testing.T) {
	// Expected values: numpy.linalg.svd of the first eight rows, standardised.
	s, o := newFixtureStudy(t), selectWhere("dataset=us")
	explained := panicOnError(BuildExplainedTables(s, o, table.JSON))
	assertClose(t, "percent", readColumn(t, explained, "percent"), 87.000897212245, 11.213423802199, 1.785678985555)
	assertClose(t, "cumulative", readColumn(t, explained, "cumulative"), 87.000897212245, 98.214321014444, 100)
	assertClose(t, "loading", readColumn(t, panicOnError(BuildLoadingTables(s, o, table.JSON)), "loading"),
		0.601216133373, 0.587185997313, 0.541988713472,
		-0.281238822128, -0.47937740759, 0.831325463354,
		-0.747959815698, 0.652234548036, 0.123069933163)
}

func TestCorrelationsMatchNumPy(t *testing.T) {
	// Expected values: numpy.corrcoef of the features, on all common months.
	const ab, ac, bc, laterAWithB = 0.497497076463, 0.010701394477, 0.104922842877, 0.228851827076
	s := newFixtureStudy(t)
	for _, tc := range []struct {
		name, a, b string
		expected   []float64
	}{
		{"paired by seed", "activation=tanh bottleneck=1", "activation=tanh bottleneck=2", []float64{ac, bc, ab, -ab}},
		{"no seed in common", "seed=2 bottleneck=1", "seed=1 bottleneck=1", []float64{bc}},
		{"every seed against PCA", "model=ae bottleneck=1", "model=pca dataset=us", []float64{-ac, 1, -ab, bc}},
		{"itself, with a dead unit", "", "seed=3", []float64{1, null, null, null}},
		{"month starts against month ends", "seed=2 bottleneck=2", "dataset=uk", []float64{laterAWithB, -laterAWithB}},
		{"data sets stay apart", "model=pca", "model=pca", []float64{1, 1, -ac, -ac, 1}},
	} {
		tables := panicOnError(BuildCorrelationTables(s, selectSides(tc.a, tc.b), table.JSON))
		assertClose(t, tc.name, readColumn(t, tables, "correlation"), tc.expected...)
	}
	assertClose(t, "by default", readColumn(t, panicOnError(BuildCorrelationTables(s, Options{}, table.JSON)), "correlation"), ac,
		bc, 1, ab, ab, 1)
}

func TestOverlapMatchesNumPy(t *testing.T) {
	// numpy.corrcoef of A and B on the training rows is 0.483882312986. The other
	// seeds have a mirrored feature and a dead one.
	s, o := newFixtureStudy(t), selectWhere("model=ae activation=tanh")
	tables := panicOnError(BuildOverlapTables(s, o, table.JSON))
	for name, expected := range map[string][]float64{
		"largest": {null, (0.483882312986 + 1) / 2}, "largest_max": {null, 1}, "share": {null, 1.0 / 3}, "dead": {0, 1},
		"gain": {60, null}, "variance": {21, null},
		"suggested": {2, 2}, // although the test error more than doubles
	} {
		assertClose(t, name, readColumn(t, tables, name), expected...)
	}
	o.Threshold = 0.4
	assertClose(t, "share above 0.4", readColumn(t, panicOnError(BuildOverlapTables(s, o, table.JSON)), "share"), null, 2.0/3)
}

func TestAlignmentMatchesSciPy(t *testing.T) {
	// Expected values: scipy.linalg.subspace_angles and numpy.linalg.lstsq on the
	// training rows, averaged over a sound, a collinear and a half-dead seed.
	tables := panicOnError(BuildAlignmentTables(newFixtureStudy(t), selectWhere("model=ae activation=tanh bottleneck=2"), table.JSON))
	assertClose(t, "level, slope, curvature, stability, cc1, cc2", readColumn(t, tables, "mean"),
		0.674599889207, 0.553176521956, 0.233055754194, 0.426553782044, 0.775611925786, 0.144825448895)
	assertClose(t, "n", readColumn(t, tables, "n"), 3, 3, 3, 2, 3, 3)
}

func TestSplitWideTableKeepsEveryColumn(t *testing.T) {
	wide := table.Table{
		Columns: table.NewFixedColumns(3, factorstats.ListNumberedNames("PC", 40)...),
		Rows:    [][]table.Cell{newFloatCells(make([]float64, 40)...)},
	}
	var columns []table.Column
	for _, part := range splitWideTable(wide) {
		if columns = append(columns, part.Columns[1:]...); part.MeasureWidth() > 100 || part.Columns[0] != wide.Columns[0] {
			t.Errorf("a part is %d wide and starts with %v", part.MeasureWidth(), part.Columns[0])
		}
	}
	if !slices.Equal(columns, wide.Columns[1:]) {
		t.Errorf("columns = %v", columns)
	}
}

func TestWindowAndScalingSelectTheRowsAndMatrix(t *testing.T) {
	// Expected values: numpy.linalg.eigh of numpy.cov of rows 4 to 9.
	study, o := newFixtureStudy(t), selectWhere("dataset=us")
	o.At = new(timeseries.NewDate(2020, 9, 15))
	o.Window = 6
	o.CentersOnly = true
	assertClose(t, "percent", readColumn(t, panicOnError(BuildExplainedTables(study, o, table.JSON)), "percent"), 82.6247614029,
		13.6296423108, 3.7455962864)
	o.CentersOnly = false
	sensitivities := readColumn(t, panicOnError(BuildLoadingTables(study, o, table.JSON)), "sensitivity")
	assertClose(t, "first correlation component times numpy.std", sensitivities[:3], 0.4212855118, 0.4759403168, 0.2744952472)
}

func TestButterflyMatchesNumPy(t *testing.T) {
	// Expected values: numpy.linalg.solve on the eigenvectors of the last 6 changes.
	study, o := newFixtureStudy(t), selectWhere("dataset=us")
	o.Legs = []string{"12M", "5Y", "30Y"}
	o.Window = 6
	tables := panicOnError(BuildButterflyTables(study, o, table.JSON))
	for name, expected := range map[string][]float64{
		"short_weight": {0.1006136524, 0.1527025599, -0.9238727871, 1.7146471392},
		"long_weight":  {-1.0450185727, -1.4795016680, -2.7641888767, 2.2343921386},
		"spread_bp":    {742.5896033171, 992.7071849401, 2155.4499138114, -1250.7304075771},
		"z_score":      {1.1733236520, 1.3394522750, 1.4915084425, -0.8078987409},
	} {
		assertClose(t, name, readColumn(t, tables, name), expected...)
	}
}

func TestButterflyRejectsInvalidOptions(t *testing.T) {
	study := newFixtureStudy(t)
	legs := []string{"1Y", "5Y", "30Y"}
	for expected, options := range map[string]factorstats.Options{
		"1Y,5Y are not three maturities":     {Legs: legs[:2]},
		"5Y,1Y,30Y are not three maturities": {Legs: []string{"5Y", "1Y", "30Y"}},
		"1Y,5Y,CPI are not three maturities": {Legs: []string{"1Y", "5Y", "CPI"}},
		"the leg 2Y is not among":            {},
		"longer than the data, which has 9":  {Legs: legs, Window: 10},
		"is too short":                       {Legs: legs, Window: 2},
		"is before the first row":            {Legs: legs, At: new(timeseries.NewDate(2019, 1, 1))},
	} {
		_, err := BuildButterflyTables(study, Options{Options: options}, table.JSON)
		if !usererror.Is(err) || !strings.Contains(err.Error(), expected) {
			t.Errorf("error = %v, expected %q", err, expected)
		}
	}
}
