package html

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
)

// introduceStudy returns paragraphs that say what is forecast or reconstructed, from which data, and how models are scored.
func (r *report) introduceStudy() (paragraphs []string) {
	const maxDescribedCount = 3
	datasets := r.groupByDatasetName()
	if len(datasets) == 0 {
		return nil
	}
	for _, groups := range datasets[:min(len(datasets), maxDescribedCount)] {
		subject := "This study"
		if len(datasets) > 1 {
			subject = "On the data set " + groups[0].Dataset.Name + ", the study"
		}
		sample := selectSample(groupByTarget(groups)[0])
		paragraphs = append(paragraphs, fmt.Sprintf("%s %s. The sample is %s, from %s.",
			subject, r.describeTask(groups), sample.Frequency.DescribeExtent(sample.Dates), r.describeSource(groups[0].Dataset)))
	}
	method := r.describeMethod(datasets[0][0])
	if len(datasets) > maxDescribedCount {
		method = fmt.Sprintf("It has %d data sets in all. %s", len(datasets), method)
	}
	return append(paragraphs, method)
}

// describeTask returns a predicate such as "forecasts 1Y, 1 and 3 months ahead", for the groups of one data set.
func (r *report) describeTask(groups []*analysis.Group) string {
	data := groups[0].Data
	if !groups[0].IsForecast() {
		noun := "curve"
		if data.Settings.Differenced {
			noun = "change in the curve"
		}
		return fmt.Sprintf("reduces each date's %s (%s) to a few factors, and measures how well those reconstruct it",
			noun, abbreviateList(data.Table.Names))
	}
	var targets []string
	for _, sameTarget := range groupByTarget(groups) {
		targets = append(targets, r.describeTarget(sameTarget[0]))
	}
	var horizons []int
	for _, group := range groups {
		horizons = append(horizons, group.Horizon)
	}
	horizons = slices.Compact(slices.Sorted(slices.Values(horizons)))
	var horizonTexts []string
	for _, horizon := range horizons[:len(horizons)-1] {
		horizonTexts = append(horizonTexts, strconv.Itoa(horizon))
	}
	horizonTexts = append(horizonTexts, data.Table.Frequency.FormatRowCount(horizons[len(horizons)-1]))
	return fmt.Sprintf("forecasts %s, %s ahead", abbreviateList(targets), abbreviateList(horizonTexts))
}

func (r *report) describeTarget(group *analysis.Group) string {
	settings := group.Data.Settings
	description := r.DescribeSeries(group.Dataset.Source, settings.Target)
	years := timeseries.ParseMaturities([]string{settings.Target})
	switch {
	case settings.TargetExpression != "":
		return "the computed series " + settings.Target
	case description != "":
		return fmt.Sprintf("%s (%s)", description, settings.Target)
	case years == nil:
		return "the series " + settings.Target
	case years[0] < 1:
		return fmt.Sprintf("the %.2g-month rate (%s)", 12*years[0], settings.Target)
	}
	return fmt.Sprintf("the %.3g-year rate (%s)", years[0], settings.Target)
}

// abbreviateList joins a few names, and gives only the ends of a long list.
func abbreviateList(names []string) string {
	const maxListedCount = 6
	if len(names) > maxListedCount {
		return names[0] + " to " + names[len(names)-1]
	}
	return textformat.JoinNames(names)
}

func (r *report) describeMethod(group *analysis.Group) string {
	text := "Models are fitted to a training period"
	if group.HasSplit(domain.Validation) {
		text += "; their settings are chosen on a later validation period"
	}
	if group.HasSplit(domain.Test) {
		text += "; they are scored on a final test period"
	}
	var benchmarks []string
	for _, c := range r.comparisons {
		benchmarks = append(benchmarks, c.benchmarkLabel)
	}
	metric := r.study.GetMetric()
	text += fmt.Sprintf(". The measure is %s, the %s, and the benchmark is %s.",
		metric, metricNames[metric], textformat.JoinNames(sliceutil.Deduplicate(benchmarks)))
	if len(r.Where) > 0 {
		text += fmt.Sprintf(" This report covers %d of the study's %d runs.", len(r.filtered.Runs), len(r.study.Runs))
	}
	if r.Period != nil && r.rankings[0].Sample.IsPartial {
		text += fmt.Sprintf(" Its errors are restricted to the %s.", r.rankings[0].Sample)
	}
	return text
}
