package html

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/significance"
	"example.com/tracker/trainers/detmath"
)

// findings are the text that opens a report.
type findings struct {
	Summary string
	Details []definition
	Caveats []string
}

// definition is a term and its text, in a description list.
type definition struct{ Term, Text string }

const maxDetailCount = 8

// describeFindings gives each comparison a paragraph or, if there are many, each data set and target.
// Comparisons with only the benchmark count only if there are no others.
func (r *report) describeFindings() findings {
	result := findings{Summary: "No run has finished yet.", Caveats: r.listCaveats()}
	comparisons := slices.DeleteFunc(slices.Clone(r.comparisons), (*comparison).hasOnlyBenchmark)
	switch {
	case len(comparisons) > 0:
		result.Summary = summarizeComparisons(comparisons)
	case len(r.comparisons) > 0:
		result.Summary = fmt.Sprintf("Only %s has results, so there is nothing to compare.", r.comparisons[0].benchmarkLabel)
		comparisons = r.comparisons[:min(len(r.comparisons), maxDetailCount)]
	}
	if len(comparisons) <= maxDetailCount {
		for _, c := range comparisons {
			result.Details = append(result.Details, definition{Term: c.group.FormatTitle(), Text: c.describeFinding()})
		}
	} else if byData := groupByData(comparisons); len(byData) > 1 && len(byData) <= 2*maxDetailCount {
		for _, sameData := range byData {
			result.Details = append(
				result.Details,
				definition{Term: sameData[0].group.FormatDataName(), Text: summarizeComparisons(sameData)},
			)
		}
	}
	return result
}

// describeFinding says which model ranks first, by what margin, and whether that is significant.
func (c *comparison) describeFinding() string {
	switch {
	case c.benchmark == nil && c.challenger == nil:
		return "Every configuration has a run that diverged or failed."
	case c.hasOnlyBenchmark():
		return "The " + c.describeError(c.benchmark) + "."
	case c.challenger == nil:
		return fmt.Sprintf(
			"Every configuration but %s has a run that diverged or failed. Its %s.",
			c.benchmarkLabel,
			c.describeError(c.benchmark),
		)
	}
	model := c.challenger.Model
	opening := c.describeWinner(c.names.formatName(model.FirstRun)) + " Its"
	if c.challenger.Benchmark == nil {
		return fmt.Sprintf("%s %s. There is no %s to compare it with.", opening, c.describeError(model), c.benchmarkLabel)
	}
	if c.isBenchmarkBest() {
		opening = fmt.Sprintf("%s The runner-up is %s, whose",
			c.describeWinner("The benchmark, "+c.names.formatName(c.benchmark.FirstRun)+","), c.names.formatName(model.FirstRun))
	}
	return fmt.Sprintf("%s %s, %s %s's %s. %s%s", opening, c.describeError(model), describeRatio(c.challenger.ComputeRatio(c.metric)),
		c.benchmarkLabel, c.formatError(c.challenger.Benchmark), c.describeTest(), c.describeOtherBetterModels())
}

func (c *comparison) describeWinner(name string) string {
	criterion := c.ranking.Criterion
	if c.ranking.KeptCount == 1 {
		return name + " is the only configuration."
	}
	text := fmt.Sprintf("%s has the lowest %s %s of %d configurations", name, criterion.Split, criterion.Metric, c.ranking.KeptCount)
	if c.ranking.KeptCount < c.ranking.TriedCount {
		text += fmt.Sprintf(" that the filter keeps from %d", c.ranking.TriedCount)
	}
	if criterion.Split == domain.Test {
		text += ", which is a choice with hindsight"
	}
	return text + "."
}

// describeOtherBetterModels names the labels that did not rank first, yet are significantly better than the benchmark.
func (c *comparison) describeOtherBetterModels() string {
	var labels []string
	for _, result := range c.results {
		if result != c.challenger && result.isSignificantlyBetter() {
			labels = append(labels, result.label)
		}
	}
	if labels == nil {
		return ""
	}
	return fmt.Sprintf(
		" Of the other models, the test finds %s significantly better than %s.",
		textformat.JoinNames(labels),
		c.benchmarkLabel,
	)
}

func (c *comparison) formatError(aggregate *analysis.RunAggregate) string {
	switch value := c.getError(aggregate); {
	case !detmath.IsFinite(value):
		return "undefined"
	case c.metric == domain.MAPE:
		return fmt.Sprintf("%.4g%%", value)
	default:
		return fmt.Sprintf("%.4g", value)
	}
}

// describeError returns a clause such as "test rmse is 0.21 (mean of 5 seeds)".
func (c *comparison) describeError(aggregate *analysis.RunAggregate) string {
	text := fmt.Sprintf("%s %s is %s", c.sample.Split, c.metric, c.formatError(aggregate))
	if len(aggregate.DoneRuns) > 1 {
		text += fmt.Sprintf(" (mean of %d seeds)", len(aggregate.DoneRuns))
	}
	return text
}

// describeTest states the challenger's test against the benchmark, or that it has none.
func (c *comparison) describeTest() string {
	test := c.challenger.test
	switch {
	case test == nil:
		return "It was not tested."
	case test.Outcome != significance.Tested:
		return fmt.Sprintf("There is no test: %s.", test.Outcome)
	case !test.IsSignificant():
		return "The difference is not significant" + formatHolmP(test) + "."
	case !test.FavorsA():
		return "That is significantly worse" + formatHolmP(test) + "."
	case c.challenger.isSignificantlyBetter():
		return "That is significantly better" + formatHolmP(test) + "."
	}
	failedTest := c.challenger.findFailedReferenceTest()
	return fmt.Sprintf(
		"The difference is significant%s, but the model does not significantly beat %s%s, so it does not count as better.",
		formatHolmP(test),
		failedTest.B.Label,
		formatHolmP(failedTest),
	)
}

// formatHolmP returns " (Holm p = 0.038)", or "" if the test has no p-value.
func formatHolmP(test *analysis.PairTest) string {
	if math.IsNaN(test.HolmP) {
		return ""
	}
	return " (Holm p " + strings.Replace("= "+resulttable.NewPValueCell(test.HolmP).String(), "= <", "< ", 1) + ")"
}

// listCaveats says what limits the findings.
func (r *report) listCaveats() []string {
	notes := slices.Concat(
		r.study.ListCaveats(),
		r.describeMissingSplit(
			domain.Test,
			"errors come from the dates that fitted or chose the models, and are biased optimistically",
		),
		r.describeMissingSplit(domain.Validation, "there is nothing to choose settings on"),
	)
	var testedBenchmarks []string
	hasReferenceTests := false
	for _, c := range r.comparisons {
		notes = append(notes, c.sample.ListNotes(r.study.GetMetric() == domain.MAPE)...)
		for _, result := range c.results {
			if result.test != nil && result.test.Outcome == significance.Tested {
				testedBenchmarks = append(testedBenchmarks, c.benchmarkLabel)
			}
			hasReferenceTests = hasReferenceTests || result.referenceTests != nil
		}
	}
	if testedBenchmarks != nil {
		notes = append(notes, fmt.Sprintf("Significant means at 5%% by the Diebold-Mariano test against %s, after Holm's adjustment "+
			"over all the models that the study tests on the same data.", textformat.JoinNames(sliceutil.Deduplicate(testedBenchmarks))))
	}
	if hasReferenceTests {
		notes = append(
			notes,
			"Where the study has both the no-change forecast and the historical mean, a model counts as better only if it beats both.",
		)
	}
	return removeAdvice(sliceutil.Deduplicate(notes))
}

func (r *report) describeMissingSplit(split domain.Split, consequence string) []string {
	var names []string
	for _, c := range r.comparisons {
		if !c.group.HasSplit(split) {
			names = append(names, c.group.Dataset.Name)
		}
	}
	if names == nil {
		return nil
	}
	return []string{
		fmt.Sprintf("There is no %s period in %s, so %s.", split, textformat.JoinNames(sliceutil.Deduplicate(names)), consequence),
	}
}
