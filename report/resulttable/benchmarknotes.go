package resulttable

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/significance"
)

func listBenchmarkNotes(rows []analysis.BenchmarkComparison, options analysis.TestOptions) []string {
	var comparisons []*analysis.ModelComparison
	var tests []*analysis.PairTest
	for _, row := range rows {
		comparisons = append(comparisons, row.Comparison)
		if row.Test != nil {
			tests = append(tests, row.Test)
		}
	}
	comparisons = sliceutil.Deduplicate(comparisons)
	benchmarks := joinDistinct(rows, getBenchmarkLabel)
	legend := fmt.Sprintf("A ratio below 1 beats %s.", benchmarks)
	if slices.ContainsFunc(rows, showsR2) {
		legend += " r2_oos is 100 × (1 − MSE / its MSE)."
	}
	notes := []string{legend + " " + describeStars(tests, options)}
	notes = slices.Concat(notes, describeSamples(comparisons), describeTests(comparisons, options))
	notes = slices.Concat(notes, summarizeSelections(comparisons), describeBetterMean(rows), describeUntestedPairs(tests))
	if slices.ContainsFunc(rows, analysis.BenchmarkComparison.HasPerfectBenchmark) {
		notes = append(notes, perfectBenchmarkNote)
	}
	for _, comparison := range comparisons {
		notes = slices.Concat(notes, describeUndecided(comparison, "each is listed, and none is tested"), comparison.Notes,
			comparison.Sample.ListNotes(comparison.GetMetric() == domain.MAPE))
	}
	return sliceutil.Deduplicate(append(notes, describeCoverage(comparisons...)...))
}

// maxNoteVariantCount is how many variants of a note are listed before they are summarised.
const maxNoteVariantCount = 6

// describeSamples states the test periods, once for all the groups that share one.
func describeSamples(comparisons []*analysis.ModelComparison) []string {
	bySample := sliceutil.GroupBy(
		comparisons,
		func(comparison *analysis.ModelComparison) string { return comparison.Sample.String() },
	)
	if len(bySample) == 1 {
		return []string{fmt.Sprintf("Errors are on the %s.", comparisons[0].Sample)}
	}
	if len(bySample) > maxNoteVariantCount {
		countDates := func(a, b *analysis.ModelComparison) int { return len(a.Sample.Dates) - len(b.Sample.Dates) }
		return []string{fmt.Sprintf("The samples differ: the longest is the %s, and the shortest is the %s.",
			slices.MaxFunc(comparisons, countDates).Sample, slices.MinFunc(comparisons, countDates).Sample)}
	}
	var notes []string
	for _, sameSample := range bySample {
		notes = append(notes, fmt.Sprintf("%s: %s.", nameGroups(sameSample, comparisons), sameSample[0].Sample))
	}
	return notes
}

// identifyingDimensions lists the sets of dimensions that may name groups, the simplest first.
var identifyingDimensions = [][]dimension{
	{scopeDimension},
	{experimentDimension},
	{datasetDimension},
	{targetDimension},
	{experimentDimension, scopeDimension},
	{datasetDimension, scopeDimension},
	{targetDimension, scopeDimension},
	{experimentDimension, datasetDimension, targetDimension, scopeDimension},
}

// nameGroups names some of the comparisons, by the fewest dimensions that tell them from the others.
func nameGroups(some, all []*analysis.ModelComparison) (text string) {
	for _, dimensions := range identifyingDimensions {
		getName := func(comparison *analysis.ModelComparison) string {
			location := locateCell(comparison.GetGroup(), "")
			var values []string
			for _, d := range dimensions {
				values = append(values, location[d])
			}
			return strings.Join(values, " ")
		}
		isNamed := map[string]bool{}
		for _, comparison := range some {
			isNamed[getName(comparison)] = true
		}
		text = joinDistinct(some, getName)
		isOtherNamed := func(other *analysis.ModelComparison) bool {
			return isNamed[getName(other)] && !slices.Contains(some, other)
		}
		if !slices.ContainsFunc(all, isOtherNamed) {
			break
		}
	}
	return text
}

// describeTests states the test, its variance estimators and its loss.
func describeTests(comparisons []*analysis.ModelComparison, options analysis.TestOptions) []string {
	byMethod := sliceutil.GroupBy(comparisons, describeVariance)
	method := describeVariance(comparisons[0])
	switch scopes := sliceutil.DeduplicateBy(comparisons, formatScope); {
	case len(byMethod) == 1:
	case len(scopes) > maxNoteVariantCount || len(byMethod) > maxNoteVariantCount:
		method = significance.DefaultMethodDescription
	default:
		var methods []string
		for _, sameMethod := range byMethod {
			methods = append(methods, describeVariance(sameMethod[0])+" ("+nameGroups(sameMethod, comparisons)+")")
		}
		method = strings.Join(methods, "; ")
	}
	notes := []string{fmt.Sprintf("Test: %s; %s.", formatTestName(comparisons[0], options), method)}
	for _, comparison := range comparisons {
		notes = append(notes, describeLoss(comparison))
	}
	return append(notes, describeShortSamples(comparisons...)...)
}

func formatScope(comparison *analysis.ModelComparison) string {
	return comparison.GetGroup().FormatScope()
}

// summarizeSelections says how many configurations each label was selected from.
func summarizeSelections(comparisons []*analysis.ModelComparison) (notes []string) {
	var counts []string
	for _, comparison := range comparisons {
		for _, candidate := range comparison.Candidates {
			switch triedCount := len(candidate.Configurations); {
			case candidate.Criterion.Split == domain.Train:
				notes = append(notes,
					candidate.Label+" is its best configuration by training error, since there is no validation period.")
			case candidate.CandidateCount > 1 && !candidate.FirstRun.Scores.HasSplit(candidate.Criterion.Split):
				notes = append(notes, fmt.Sprintf("%s is %s.", candidate.Label, explainSelection(candidate)))
			case candidate.CandidateCount < triedCount:
				counts = append(counts,
					fmt.Sprintf("%d for %s (the filter keeps %d)", triedCount, candidate.Label, candidate.CandidateCount))
			case triedCount > 1:
				counts = append(counts, fmt.Sprintf("%d for %s", triedCount, candidate.Label))
			}
		}
	}
	if counts != nil {
		notes = append(notes, "A label's configuration is its best on validation. Configurations tried: "+
			strings.Join(sliceutil.Deduplicate(counts), ", ")+".")
	}
	return notes
}

// describeBetterMean names the models that beat the no-change benchmark but lose to the historical mean.
func describeBetterMean(rows []analysis.BenchmarkComparison) []string {
	losers := slices.DeleteFunc(slices.Clone(rows), func(row analysis.BenchmarkComparison) bool {
		return row.MeanTest == nil || !(row.GetRatio() < 1 && row.MeanTest.Mean > 0)
	})
	if len(losers) == 0 {
		return nil
	}
	mean := losers[0].MeanTest.B.Label
	return []string{
		fmt.Sprintf(
			"A ratio below 1 does not beat every simple forecast: in at least one such cell, %s has a lower error than %s.",
			mean,
			joinDistinct(losers, func(row analysis.BenchmarkComparison) string { return row.Label }),
		),
	}
}
