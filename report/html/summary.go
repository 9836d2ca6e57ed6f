package html

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/significance"
)

// outcomeKind classifies a comparison. The kinds before benchmarkIsBest give the test of a challenger that ranks first.
type outcomeKind int

const (
	significantlyBetter outcomeKind = iota
	beatsOneReference               // significant against the benchmark, but not against the other reference model
	notSignificant
	significantlyWorse
	notTested
	benchmarkIsBest
	notComparable
)

var outcomeClauses = [...]string{
	significantlyBetter: "which is significantly better",
	beatsOneReference:   "but that does not beat both the no-change forecast and the historical mean significantly",
	notSignificant:      "which is not significant",
	significantlyWorse:  "which is significantly worse",
	notTested:           "which was not tested",
}

var criterionPhrases = [...]string{
	domain.Train:      "in sample",
	domain.Validation: "on validation",
	domain.Test:       "on the test period, with hindsight",
}

// outcome is what comparisons must share to be summarised in one sentence.
type outcome struct {
	kind           outcomeKind
	benchmarkLabel string
	rankedSplit    domain.Split
	shownSplit     domain.Split
	metric         domain.Metric
}

func (c *comparison) classifyOutcome() outcomeKind {
	if c.challenger == nil || c.challenger.Benchmark == nil {
		return notComparable
	}
	switch test := c.challenger.test; {
	case c.isBenchmarkBest():
		return benchmarkIsBest
	case test == nil || test.Outcome != significance.Tested:
		return notTested
	case !test.IsSignificant():
		return notSignificant
	case !test.FavorsA():
		return significantlyWorse
	case c.challenger.isSignificantlyBetter():
		return significantlyBetter
	}
	return beatsOneReference
}

func (c *comparison) getOutcome() outcome {
	return outcome{
		kind:           c.classifyOutcome(),
		benchmarkLabel: c.benchmarkLabel,
		rankedSplit:    c.ranking.Criterion.Split,
		shownSplit:     c.sample.Split,
		metric:         c.metric,
	}
}

// summarizeComparisons returns a sentence for each outcome, the most favourable first.
func summarizeComparisons(comparisons []*comparison) string {
	byOutcome := sliceutil.GroupBy(comparisons, (*comparison).getOutcome)
	slices.SortStableFunc(
		byOutcome,
		func(a, b []*comparison) int { return cmp.Compare(a[0].classifyOutcome(), b[0].classifyOutcome()) },
	)
	sentences := make([]string, len(byOutcome))
	for i, subset := range byOutcome {
		sentences[i] = describeSubset(subset, comparisons) + ", " + describeOutcome(subset) + "."
	}
	return strings.Join(sentences, " ")
}

// describeSubset opens a sentence about some of the comparisons, as in "At 1 and 3 months ahead".
func describeSubset(subset, all []*comparison) string {
	const maxListedCount = 6
	if len(groupByData(all)) > 1 || len(subset) > maxListedCount {
		if len(subset) == 2 && len(all) == 2 {
			return "In both comparisons"
		}
		if len(subset) == len(all) {
			return fmt.Sprintf("In all %d comparisons", len(all))
		}
		return fmt.Sprintf("In %d of %d comparisons", len(subset), len(all))
	}
	var scopes []string
	for _, c := range subset[:len(subset)-1] {
		scopes = append(scopes, strconv.Itoa(max(c.group.FactorCount, c.group.Horizon)))
	}
	lastGroup := subset[len(subset)-1].group
	scopeList := textformat.JoinNames(append(scopes, lastGroup.FormatScope()))
	if lastGroup.IsForecast() {
		return "At " + scopeList + " ahead"
	}
	return "With " + scopeList
}

// describeOutcome states the outcome that some comparisons share.
func describeOutcome(comparisons []*comparison) string {
	shared := comparisons[0].getOutcome()
	criterion := criterionPhrases[shared.rankedSplit]
	if shared.kind == notComparable {
		return "no model could be compared with " + shared.benchmarkLabel
	}
	if shared.kind == benchmarkIsBest {
		return fmt.Sprintf("no model beats %s %s", shared.benchmarkLabel, criterion)
	}
	var labels []string
	var ratios []float64
	for _, c := range comparisons {
		ratios = append(ratios, c.challenger.ComputeRatio(c.metric))
		labels = append(labels, c.challenger.Model.FirstRun.Traits.Label)
	}
	labels = sliceutil.Deduplicate(labels)
	subject := fmt.Sprintf("%s is best %s; its", labels[0], criterion)
	if len(labels) > 1 {
		subject = fmt.Sprintf("%s are best %s; their", textformat.JoinNames(labels), criterion)
	}
	return fmt.Sprintf("%s %s %s is %s %s's, %s",
		subject, shared.shownSplit, shared.metric, describeRatioRange(ratios), shared.benchmarkLabel, outcomeClauses[shared.kind])
}

func describeRatioRange(ratios []float64) string {
	lowest := describeRatio(slices.Min(ratios))
	highest := describeRatio(slices.Max(ratios))
	switch {
	case lowest == highest:
		return lowest
	case strings.HasSuffix(lowest, " below") && strings.HasSuffix(highest, " below"):
		return strings.TrimSuffix(highest, " below") + " to " + lowest
	case strings.HasSuffix(lowest, " above") && strings.HasSuffix(highest, " above"):
		return strings.TrimSuffix(lowest, " above") + " to " + highest
	}
	return "between " + lowest + " and " + highest
}

// describeRatio relates an error to another, whose name is to follow, as in "9.5% below".
func describeRatio(ratio float64) string {
	switch {
	case !(ratio <= 1000): // also NaN
		return "not comparable with"
	case 0.999 < ratio && ratio < 1.001:
		return "within 0.1% of"
	case ratio < 1:
		return fmt.Sprintf("%.1f%% below", 100*(1-ratio))
	case ratio < 2:
		return fmt.Sprintf("%.1f%% above", 100*(ratio-1))
	}
	return fmt.Sprintf("%.1f times", ratio)
}
