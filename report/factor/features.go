package factor

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/analysis/factorstats"
	"example.com/tracker/report/figure"
)

// maxDrawnFeatures is how many of a run's features a figure shows.
const maxDrawnFeatures = 6

// DrawFeatures draws features through time, for the lowest seed of the typical
// configuration. The layout follows from the selection:
//
//   - A and B, or autoencoders and PCA on one data set: one run over the other.
//   - PCA on several data sets: a panel for each component, across the data sets.
//   - Anything else: a panel for each data set, with one run's features.
func DrawFeatures(study *analysis.Study, o Options) (figure.Figure, error) {
	runs, err := o.SelectRuns(study)
	if err != nil {
		return figure.Figure{}, err
	}
	runs = factorstats.SelectDoneRuns(runs)
	if o.HasSides() {
		pairing, err := factorstats.PairRuns(study, o.Options)
		if err != nil {
			return figure.Figure{}, err
		}
		if len(o.A) > 0 && len(o.B) > 0 {
			return drawOverlay(study, factorstats.SelectTypicalPair(study, pairing.Pairs))
		}
		runs = nil
		for _, pair := range pairing.Pairs {
			runs = append(runs, pair.A)
		}
	}
	groups := study.GroupRuns(runs)
	autoencoders := sliceutil.Filter(runs, factorstats.HasSeededFeatures)
	pcaRuns := sliceutil.Filter(runs, factorstats.IsPCA)
	if len(groups) == 1 && len(autoencoders) > 0 && len(pcaRuns) > 0 {
		return drawOverlay(study, factorstats.RunPair{
			A: factorstats.SelectTypicalRun(study, autoencoders),
			B: factorstats.SelectTypicalRun(study, pcaRuns),
		})
	}
	if pcaGroups := removeColumnSubsets(study.GroupRuns(pcaRuns)); len(pcaGroups) > 1 {
		return drawComponentsAcrossDatasets(study, pcaGroups)
	}
	return o.drawFeaturesByDataset(study, groups)
}

// readTypicalFeatures returns the features of each group's typical run.
func readTypicalFeatures(study *analysis.Study, groups []*analysis.Group) ([]factorstats.Features, error) {
	runs := make([]*domain.ExperimentRun, len(groups))
	for i, group := range groups {
		runs[i] = factorstats.SelectTypicalRun(study, group.Runs)
	}
	return factorstats.ReadFeatures(study, runs...)
}

func newFeatureLine(study *analysis.Study, run *domain.ExperimentRun, name string, values []float64) figure.Series {
	return figure.Series{Name: name, X: figure.NewDatePositions(study.GetData(run.DatasetKey).Table.Dates), Y: values}
}

// formatTruncationSuffix ends a title if not all of a run's features are drawn.
func formatTruncationSuffix(featureCount int) string {
	if featureCount <= maxDrawnFeatures {
		return ""
	}
	return fmt.Sprintf(", the first %d of %d features", maxDrawnFeatures, featureCount)
}

// drawFeaturesByDataset gives each group's typical run a panel, and another for its fitted decays.
func (o Options) drawFeaturesByDataset(study *analysis.Study, groups []*analysis.Group) (figure.Figure, error) {
	allFeatures, err := readTypicalFeatures(study, groups)
	result := figure.Figure{Title: "Features", ColumnCount: 1}
	for i, features := range allFeatures {
		run := features.Run
		factorCount := len(features.GetFactors())
		factors := figure.Chart{Title: formatRunName(study, run) + formatTruncationSuffix(factorCount), YLabel: "Feature"}
		if run.Traits.BetaCount > 0 {
			factors.YLabel = "Beta (" + o.FormatUnit(groups[i]) + ")"
		}
		decays := figure.Chart{Title: run.DatasetName + ": fitted decay", YLabel: "Decay (per year)", LogY: true}
		for j, name := range features.ListNames() {
			if line := newFeatureLine(study, run, name, features.Columns[j]); j >= factorCount {
				decays.Series = append(decays.Series, line)
			} else if j < maxDrawnFeatures {
				factors.Series = append(factors.Series, line)
			}
		}
		result.Panels = append(result.Panels, factors)
		if decays.Series != nil {
			result.Panels = append(result.Panels, decays)
		}
	}
	return result, err
}

// drawComponentsAcrossDatasets gives each principal component a panel, over the period that all
// the data sets cover if there is one. The components' order and signs are fixed, so they are comparable.
func drawComponentsAcrossDatasets(study *analysis.Study, groups []*analysis.Group) (figure.Figure, error) {
	allFeatures, err := factorstats.ReadFeatures(study, factorstats.SelectComparableTypicalRuns(study, groups)...)
	if err != nil {
		return figure.Figure{}, err
	}
	period := timeseries.UnboundedRange
	componentCount := maxDrawnFeatures
	for i, group := range groups {
		dates := group.Data.Table.Dates
		period = timeseries.Range{First: max(period.First, dates[0]), Last: min(period.Last, dates[len(dates)-1])}
		componentCount = min(componentCount, len(allFeatures[i].Columns))
	}
	result := figure.Figure{Title: "Principal components of each data set", ColumnCount: 1}
	if period.First < period.Last {
		result.Title += ", over the period that they share"
	} else {
		period = timeseries.UnboundedRange
	}
	for k, name := range factorstats.ListNumberedNames("PC", componentCount) {
		chart := figure.Chart{Title: name, YLabel: "Score"}
		for i, features := range allFeatures {
			scores := timeseries.Table{Dates: groups[i].Data.Table.Dates, Columns: features.Columns}.SliceByRange(period)
			line := figure.Series{
				Name: formatRunName(study, features.Run),
				X:    figure.NewDatePositions(scores.Dates),
				Y:    scores.Columns[k],
			}
			chart.Series = append(chart.Series, line)
		}
		result.Panels = append(result.Panels, chart)
	}
	return result, nil
}

// drawOverlay draws each of B's features under the one of A's that it matches. That one is
// reversed if need be, and both are standardised, since their signs and scales are arbitrary.
func drawOverlay(study *analysis.Study, pair factorstats.RunPair) (figure.Figure, error) {
	matrices, err := factorstats.ComputeCorrelations(study, []factorstats.RunPair{pair})
	if err != nil {
		return figure.Figure{}, err
	}
	features, err := factorstats.ReadFeatures(study, pair.A, pair.B)
	if err != nil {
		return figure.Figure{}, err
	}
	matches := matrices[0].MatchFeatures()
	keys := listRunKeys(study)
	title := fmt.Sprintf("%s over %s", describeRun(pair.A, keys), describeRun(pair.B, keys))
	result := figure.Figure{Title: title + formatTruncationSuffix(len(matches)), ColumnCount: 1}
	for j, match := range matches[:min(len(matches), maxDrawnFeatures)] {
		name := matrices[0].ColumnNames[j]
		valuesB := factorstats.StandardizeFeature(features[1].Columns[j])
		chart := figure.Chart{
			Title:  name + ": nothing to pair it with",
			YLabel: "Standard deviations",
			Series: []figure.Series{newFeatureLine(study, pair.B, formatRunName(study, pair.B), valuesB)},
		}
		if match != nil {
			chart.Title = fmt.Sprintf("%s and %s: r = %.3f", name, match.FeatureName, match.Values[j])
			valuesA := factorstats.StandardizeFeature(features[0].Columns[match.FeatureIndex])
			if match.Values[j] < 0 {
				chart.Title += ", so the second is drawn reversed"
				floats.Scale(-1, valuesA)
			}
			chart.Series = append(chart.Series, newFeatureLine(study, pair.A, formatRunName(study, pair.A), valuesA))
		}
		result.Panels = append(result.Panels, chart)
	}
	return result, nil
}
