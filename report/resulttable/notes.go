package resulttable

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/significance"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/metrics"
)

const perfectBenchmarkNote = "The benchmark's error is 0, so ratios to it are undefined."

// finishTables adds the studies' notes. In plain text, which is read from top to bottom, a note that
// all tables share stands once, under the last. In other formats each table can be used alone.
func finishTables(tables []table.Table, studies analysis.StudySet, format table.Format) []table.Table {
	for i := range tables {
		tables[i].Notes = append(tables[i].Notes, studies.ListNotes()...)
	}
	if format != table.Plain || len(tables) < 2 {
		return tables
	}
	tableCountByNote := map[string]int{}
	for _, t := range tables {
		for _, note := range t.Notes {
			tableCountByNote[note]++
		}
	}
	for i := range tables[:len(tables)-1] {
		tables[i].Notes = slices.DeleteFunc(
			tables[i].Notes,
			func(note string) bool { return tableCountByNote[note] >= len(tables) },
		)
	}
	return tables
}

// formatLabel returns a table's cross-reference label, as in "ttest-regimes-us-1".
func formatLabel(kind string, group *analysis.Group) string {
	return strings.Join([]string{kind, group.Study.Reference, group.FormatDataName(), group.FormatScope()}, " ")
}

func formatSampleTitle(sample *analysis.Sample) string {
	return fmt.Sprintf("%s: %s, %s", sample.Group.Study.Reference, sample.Group.FormatTitle(), sample)
}

var lossNames = map[metrics.Loss]string{
	metrics.Squared:  "squared error",
	metrics.Absolute: "absolute error",
	metrics.Percent:  "absolute percentage error",
}

func describeLoss(comparison *analysis.ModelComparison) string {
	text := "Loss: " + lossNames[comparison.Loss] + " on each date, averaged over seeds"
	if !comparison.GetGroup().IsForecast() {
		text += " and maturities"
	}
	return text + "."
}

func formatTestName(comparison *analysis.ModelComparison, options analysis.TestOptions) string {
	if options.UsesClarkWest {
		return "Clark-West, one-sided, and valid only for a model that nests " + comparison.Against
	}
	return "Diebold-Mariano, two-sided"
}

func describeVariance(comparison *analysis.ModelComparison) string {
	if comparison.Sample.HasUncoveredDates() {
		return comparison.Variance.DescribeRule()
	}
	return comparison.Variance.DescribeMethod(len(comparison.Sample.Dates))
}

// describeShortSamples warns if a comparison has too few dates for its test to hold its size.
func describeShortSamples(comparisons ...*analysis.ModelComparison) []string {
	for _, comparison := range comparisons {
		isShort := func(test *analysis.PairTest) bool { return comparison.Variance.IsShortSample(len(test.Sample.Dates)) }
		if slices.ContainsFunc(comparison.Tests, isShort) {
			return []string{"P-values run too small where the test period is under six times the horizon or the lags, as at " +
				comparison.GetGroup().FormatTitle() + "."}
		}
	}
	return nil
}

// describeStars says what stars mean, and which families of tests the adjusted p-values allow for.
func describeStars(tests []*analysis.PairTest, options analysis.TestOptions) string {
	var benchmarkSizes, otherSizes []int
	for _, test := range tests {
		if test.IncludesBenchmark {
			benchmarkSizes = append(benchmarkSizes, test.FamilySize)
		} else {
			otherSizes = append(otherSizes, test.FamilySize)
		}
	}
	var families []string
	if benchmarkSizes != nil {
		families = append(families, formatCountRange(benchmarkSizes, "test")+" against the benchmark")
	}
	if otherSizes != nil {
		families = append(families, formatCountRange(otherSizes, "test")+" of other pairs")
	}
	if families == nil {
		return "No test was made."
	}
	rule := "Stars mark a difference at 5% (*) and 1% (**) by Holm's p"
	if options.UsesRawP {
		rule = "Stars mark a difference at 5% (*) and 1% (**) by the unadjusted p, not by Holm's"
	}
	scope := "data set"
	if tests[0].Comparison.GetGroup().IsForecast() {
		scope = "target"
	}
	return fmt.Sprintf("%s, which allows for the experiment's %s for each %s, shown here or not.",
		rule, strings.Join(families, " and, separately, its "), scope)
}

// formatCountRange formats the range of some counts, as in "6 tests" or "6 to 8 tests".
func formatCountRange(counts []int, noun string) string {
	text := textformat.FormatCount(slices.Max(counts), noun)
	if lowest := slices.Min(counts); lowest < slices.Max(counts) {
		return fmt.Sprintf("%d to %s", lowest, text)
	}
	return text
}

// describeUntestedPairs says why pairs have no statistic.
func describeUntestedPairs(tests []*analysis.PairTest) (notes []string) {
	for _, test := range tests {
		reason := string(test.Outcome)
		if test.Outcome == significance.Identical && test.Comparison.GetGroup().IsForecast() {
			reason = "the forecasts are identical in their losses"
		}
		if test.Outcome != significance.Tested {
			notes = append(notes, fmt.Sprintf("%s against %s has no test: %s.", test.A.Label, test.B.Label, reason))
		}
	}
	return notes
}

// describeUndecided says why labels are not tested. consequence is what the table does with each.
func describeUndecided(comparison *analysis.ModelComparison, consequence string) (notes []string) {
	for _, undecided := range comparison.UndecidedLabels {
		notes = append(notes, fmt.Sprintf("%s has %d configurations and no validation period to choose one on, so %s.",
			undecided.Label, len(undecided.Configurations), consequence))
	}
	return notes
}

// describeCoverage names the candidates that lack dates, in a note for each set of comparisons that agree on them.
func describeCoverage(comparisons ...*analysis.ModelComparison) (notes []string) {
	for _, sameCoverage := range sliceutil.GroupBy(comparisons, formatCoverage) {
		switch text := formatCoverage(sameCoverage[0]); {
		case text == "":
		case len(sameCoverage) == len(comparisons):
			notes = append(notes, text+".")
		default:
			notes = append(notes, fmt.Sprintf("%s (%s).", text, nameGroups(sameCoverage, comparisons)))
		}
	}
	return notes
}

// formatCoverage returns a clause such as "Of the 93 test dates, survey has 3", or "" if every candidate has all.
func formatCoverage(comparison *analysis.ModelComparison) string {
	dateCount := len(comparison.Sample.Dates)
	var clauses []string
	for _, candidate := range comparison.Candidates {
		if count := comparison.CountDates(candidate.RunAggregate); count < dateCount {
			clauses = append(clauses, fmt.Sprintf("%s has %d", candidate.Label, count))
		}
	}
	if clauses == nil {
		return ""
	}
	return fmt.Sprintf("Of the %d test dates, %s", dateCount, textformat.JoinNames(clauses))
}

// describeSelections says which configuration represents each label and why, and adds the notes of sample.
func describeSelections(comparison *analysis.ModelComparison, sample *analysis.Sample) []string {
	var notes, soleLabels []string
	for _, candidate := range comparison.Candidates {
		if len(candidate.Configurations) == 1 {
			soleLabels = append(soleLabels, candidate.Label)
			continue
		}
		settings := analysis.DescribeRun(candidate.FirstRun, analysis.ListDistinguishingKeys(candidate.Configurations))
		notes = append(notes, fmt.Sprintf("%s: %s (%s), %s.", candidate.Label, settings,
			textformat.FormatCount(len(candidate.DoneRuns), "run"), explainSelection(candidate)))
	}
	if soleLabels != nil {
		notes = append(notes, "Only one configuration was tried for "+strings.Join(soleLabels, ", ")+".")
	}
	return slices.Concat(notes, describeUndecided(comparison, "it is left out"), comparison.Notes,
		sample.ListNotes(comparison.GetMetric() == domain.MAPE))
}

func explainSelection(candidate *analysis.Candidate) string {
	if candidate.CandidateCount == 1 {
		return fmt.Sprintf("picked by the filter from %d configurations", len(candidate.Configurations))
	}
	reason := fmt.Sprintf("the best of %d configurations by %s", candidate.CandidateCount, candidate.Criterion)
	if !candidate.FirstRun.Scores.HasSplit(candidate.Criterion.Split) {
		reason = fmt.Sprintf("the only one of %d configurations whose runs all finished", candidate.CandidateCount)
	}
	if candidate.CandidateCount < len(candidate.Configurations) {
		reason += fmt.Sprintf(" (the filter keeps %d of the %d tried)", candidate.CandidateCount, len(candidate.Configurations))
	}
	return reason
}
