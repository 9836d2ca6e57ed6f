package html

import (
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/factor"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

// topic is a source of tables.
type topic struct {
	name        string // of its files, and its CSS class
	title       string
	buildTables func(table.Format) ([]table.Table, error)
}

// The model confidence set has the defaults of `mcs`.
const (
	confidenceSetAlpha = 0.1
	confidenceSetSeed  = 1
)

// listFactorTopics returns the tables of `factors`, or nil for a forecast study.
func (r *report) listFactorTopics() []topic {
	if r.study.Task != domain.FactorTask {
		return nil
	}
	newTopic := func(name, title string, buildTables func(*analysis.Study, factor.Options, table.Format) ([]table.Table, error)) topic {
		return topic{name: name, title: title, buildTables: func(format table.Format) ([]table.Table, error) {
			return buildTables(r.study, r.getPlotOptions().Options, format)
		}}
	}
	return []topic{
		newTopic("explained", "Explained variance", factor.BuildExplainedTables),
		newTopic("loadings", "Loadings", factor.BuildLoadingTables),
		newTopic("overlap", "How many features", factor.BuildOverlapTables),
		newTopic("align", "What the features mean", factor.BuildAlignmentTables),
		newTopic("correlations", "Correlations", factor.BuildCorrelationTables),
	}
}

// testResults are the tests of a forecast study, other than those against its benchmark.
type testResults struct {
	pairs          []*analysis.ModelComparison
	confidenceSets []analysis.ModelConfidenceSet
}

// getPairOptions tests all pairs, whatever the benchmark is.
func (r *report) getPairOptions() analysis.TestOptions {
	options := r.getTestOptions()
	options.Against = ""
	return options
}

// runTests returns no results for a factor study, or for a study that allows no tests.
func (r *report) runTests() (results testResults, err error) {
	if r.study.Task != domain.ForecastTask {
		return results, nil
	}
	studies := analysis.StudySet{r.study}
	if results.pairs, err = studies.TestPairs(r.getPairOptions()); err == nil {
		results.confidenceSets, err = studies.ComputeConfidenceSets(r.getPairOptions(), confidenceSetSeed)
	}
	if err != nil {
		return testResults{}, ignoreUserError(err)
	}
	return results, nil
}

// filterByGroup returns the results of one data set, target and horizon.
func (t testResults) filterByGroup(group *analysis.Group) testResults {
	isInGroup := func(comparison *analysis.ModelComparison) bool {
		return getRankingKey(comparison.GetGroup()) == getRankingKey(group)
	}
	return testResults{
		pairs: sliceutil.Filter(t.pairs, isInGroup),
		confidenceSets: sliceutil.Filter(
			t.confidenceSets,
			func(set analysis.ModelConfidenceSet) bool { return isInGroup(set.Comparison) },
		),
	}
}

// listTestTopics returns the tables of `ttest` and `mcs`, or nil if there are no results.
func (r *report) listTestTopics(results testResults) []topic {
	if len(results.pairs) == 0 {
		return nil
	}
	studies := analysis.StudySet{r.study}
	buildPairTables := func(format table.Format) ([]table.Table, error) {
		if format != pageFormat {
			return resulttable.RenderPairTests(studies, results.pairs, r.getPairOptions(), format), nil
		}
		// A row for each pair, unlike the matrix, can be sorted and filtered.
		tables := resulttable.RenderPairTests(studies, results.pairs, r.getPairOptions(), table.CSV)
		for i, t := range tables {
			tables[i] = selectColumns(t, []string{"a", "b", "statistic", "p", "p_holm"})
		}
		return tables, nil
	}
	buildConfidenceSetTables := func(format table.Format) ([]table.Table, error) {
		return resulttable.RenderConfidenceSets(studies, results.confidenceSets, confidenceSetAlpha, format), nil
	}
	return []topic{
		{name: "tests", title: "Tests in pairs", buildTables: buildPairTables},
		{name: "mcs", title: "Model confidence set", buildTables: buildConfidenceSetTables},
	}
}
