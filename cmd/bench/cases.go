//go:build unix

package main

// suite is cases on one size of data.
type suite struct {
	name                    string
	rowCount, maturityCount int
	setupScript             string // a shell script
	cases                   []benchCase
}

// benchCase is a tracker command line. Files called new.* are removed before
// each timing, and then setupScript is run.
type benchCase struct {
	name, arguments, setupScript string
	peers                        []peer
}

// peer is a Python script, with the flags that make it do the work of a case.
type peer struct{ scriptName, flags string }

func listAutoencoderPeers(flags, numbaFlags string) []peer {
	return []peer{{"ae_numba", flags + " " + numbaFlags}, {"ae_jax", flags}}
}

const (
	typicalRowCount = 3869 // fifteen years of trading days
	gridCommand     = "run grid.toml --db new.db"
	tinyRunsCommand = "run grid.toml --set seed=1..20000"
)

func listSuites() []suite {
	newShapeCase := func(name, set string) benchCase {
		return benchCase{name: name, arguments: gridCommand + " --set " + set}
	}
	newSeedCountCase := func(n string) benchCase {
		return benchCase{
			name: n + "-seeds", arguments: gridCommand + " --set seed=1.." + n,
			peers: listAutoencoderPeers("--seeds "+n, "--lanes 1"),
		}
	}
	fullGridCases := []benchCase{{name: "run", arguments: gridCommand, peers: listAutoencoderPeers("--seeds 32", "")}}
	return []suite{
		newCommandSuite("small", typicalRowCount/10),
		newCommandSuite("usual", typicalRowCount),
		newCommandSuite("large", 10*typicalRowCount),
		{"shapes", typicalRowCount, 8, "", []benchCase{
			newSeedCountCase("1"), newSeedCountCase("3"), newSeedCountCase("10"),
			newShapeCase("one-core", "seed=1..32 --jobs 1"),
			newShapeCase("learning-rates", "seed=1..2 --set learning_rate=1e-4,2e-4,5e-4,1e-3,2e-3,5e-3,1e-2,2e-2"),
			newShapeCase("uneven-epochs", "seed=1..3 --set epochs=5,20,50,200"),
			newShapeCase("hidden-32-16", "hidden=32-16"),
			newShapeCase("batch-32", "batch=32"), newShapeCase("batch-256", "batch=256"),
			newShapeCase("relu", "activation=relu"), newShapeCase("sigmoid", "activation=sigmoid"),
			{name: "walk-forward", arguments: "run regimes --db new.db --set model=hybrid --set horizon=1,3,6,12 --set refit_every=1 " +
				"--set hidden=5 --set epochs=50 --set optimizer=adam --set learning_rate=0.001"},
		}},
		newDailyRefitSuite("daily-refits", 10_500), newDailyRefitSuite("daily-refits-large", 105_000),
		{"30-maturities", typicalRowCount, 30, "", fullGridCases},
		{"80-maturities", typicalRowCount, 80, "", fullGridCases},
		{"100000-rows", 100_000, 8, "", []benchCase{
			{name: "run", arguments: gridCommand + " --set epochs=5", peers: listAutoencoderPeers("--epochs 5", "")},
		}},
		{"million-rows", 1_000_000, 12, "", []benchCase{
			{name: "describe", arguments: "data describe curves.csv --columns 1Y"},
			{name: "breaks", arguments: "breaks curves.csv --column 1Y"},
		}},
		{"100000-runs", 24, 8, "./tracker " + tinyRunsCommand, []benchCase{
			{name: "run", arguments: tinyRunsCommand + " --db new.db"}, {name: "run-again", arguments: tinyRunsCommand},
			{name: "compare", arguments: "compare"}, {name: "compare-runs", arguments: "compare --runs --top 20"},
			{name: "merge", arguments: "merge tracker.db --db new.db"},
		}},
	}
}

// newDailyRefitSuite times the studies that refit at every row.
func newDailyRefitSuite(name string, rowCount int) suite {
	return suite{name: name, rowCount: rowCount, maturityCount: 8, cases: []benchCase{
		{name: "ridge", arguments: "run ridge.toml --db new.db", peers: []peer{{"ridge_numpy", "--test-from 1909-01-01"}}},
		{name: "rolling-pca", arguments: "run pca.toml --db new.db", peers: []peer{{"rolling_pca_numpy", "--test-from 1902-01-01"}}},
	}}
}

// newCommandSuite times each command on a factor study and a forecast study.
func newCommandSuite(name string, rowCount int) suite {
	const (
		setup = `./tracker run grid.toml --set model=ae,pca --set validation_from=70% --set test_from=85%
./tracker run forecast.toml
./tracker export forecasts --where model=ols > ols.csv
./tracker sql "SELECT run FROM runs WHERE model = 'hybrid' LIMIT 1" --format csv | tail -1 > one
./tracker sql "SELECT run FROM runs WHERE model = 'ae' LIMIT 1" --format csv | tail -1 > other`
		copyScript = "cp tracker.db new.db"
	)
	cases := []benchCase{
		{name: "run", arguments: gridCommand, peers: listAutoencoderPeers("--seeds 32", "")},
		{name: "tag", arguments: "tag $(cat one) best --db new.db", setupScript: copyScript},
		{name: "rm", arguments: "rm grid --yes --db new.db", setupScript: copyScript},
		{name: "import", arguments: "import ols.csv --name outside --db new.db", setupScript: copyScript},
	}
	for _, c := range [][2]string{
		{"start-up", "--version"}, {"run-forecast", "run forecast.toml --db new.db"}, {"run-again", "run forecast.toml"},
		{"compare", "compare grid"}, {"compare-forecast", "compare"}, {"ttest", "ttest"}, {"ttest-factors", "ttest grid"},
		{"mcs", "mcs"}, {"table", "table"}, {"predict", "predict $(cat one)"}, {"predict-factors", "predict $(cat other)"},
		{"explained", "factors explained grid"}, {"loadings", "factors loadings grid"},
		{"correlate", "factors correlate grid --a bottleneck=3 --b bottleneck=5"},
		{"overlap", "factors overlap grid"}, {"align", "factors align grid"},
		{"plot", "plot forecast -o new.png"}, {"report", "report grid -o new.html"}, {"report-forecast", "report -o new.html"},
		{"list", "list"}, {"show", "show $(cat one)"}, {"diff", "diff $(cat one) $(cat other)"},
		{"export", "export features grid"}, {"sql", "sql 'SELECT * FROM metrics'"},
		{"snapshot", "snapshot new.db"}, {"merge", "merge tracker.db --db new.db"}, {"verify", "verify"},
		{"submit", "submit grid.toml --shards 4 --dry-run --db new.db"}, {"init", "init curves.csv"}, {"models", "models"},
		{"data-show", "data show curves.csv"}, {"describe", "data describe curves.csv"}, {"breaks", "breaks curves.csv --column 2Y"},
	} {
		cases = append(cases, benchCase{name: c[0], arguments: c[1]})
	}
	return suite{name, rowCount, 8, setup, cases}
}
