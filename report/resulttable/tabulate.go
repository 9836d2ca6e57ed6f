package resulttable

import (
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

// TabulateRankings computes and renders the tables of `compare`.
func TabulateRankings(
	studies analysis.StudySet,
	options analysis.RankingOptions,
	format table.Format,
) ([]table.Table, error) {
	rankings, err := studies.RankRuns(options)
	if err != nil {
		return nil, err
	}
	return RenderRankings(studies, rankings, options, format), nil
}

// TabulateBenchmarkResults computes and renders the tables of `table`.
func TabulateBenchmarkResults(
	studies analysis.StudySet,
	options analysis.TestOptions,
	format table.Format,
) ([]table.Table, error) {
	results, err := studies.CompareWithBenchmark(options)
	if err != nil {
		return nil, err
	}
	return RenderBenchmarkResults(studies, results, options, format), nil
}

// TabulatePairTests computes and renders the tables of `ttest`.
func TabulatePairTests(
	studies analysis.StudySet,
	options analysis.TestOptions,
	format table.Format,
) ([]table.Table, error) {
	comparisons, err := studies.TestPairs(options)
	if err != nil {
		return nil, err
	}
	return RenderPairTests(studies, comparisons, options, format), nil
}

// TabulateConfidenceSets computes and renders the tables of `mcs`.
func TabulateConfidenceSets(
	studies analysis.StudySet, options analysis.TestOptions, alpha float64, seed uint64, format table.Format,
) ([]table.Table, error) {
	sets, err := studies.ComputeConfidenceSets(options, seed)
	if err != nil {
		return nil, err
	}
	return RenderConfidenceSets(studies, sets, alpha, format), nil
}
