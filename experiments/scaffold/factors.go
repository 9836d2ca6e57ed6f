package scaffold

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/scale"
)

const (
	minMaturities = 3
	maxMaturities = 16 // more would slow a first run, and add little
	minCurveCount = 5  // rows that leave some for training and for each split
)

func listMaturities(source *dataset.Source) []string {
	return slices.DeleteFunc(source.ListNames(), func(name string) bool { return !timeseries.IsMaturity(name) })
}

// draftFactorStudy drafts a study of ae against pca, if the data has a usable curve.
func (d *draft) draftFactorStudy(source *dataset.Source, period timeseries.Range) (found bool, err error) {
	names := subsampleMaturities(listMaturities(source))
	if len(names) < minMaturities {
		return false, nil
	}
	selection, err := source.SelectColumns(names)
	if err != nil {
		return false, err
	}
	all := selection.SliceByRange(period).DropEmptyRows()
	columns, rows := findUsableCurve(all)
	if columns == nil {
		return false, nil
	}
	d.task = domain.FactorTask
	d.summary = "Autoencoders against PCA: how well do a few factors reconstruct the curve?"
	if first := rows[0]; first > 0 {
		d.from = all.Frequency.FormatDate(all.Dates[first])
	}
	if last := rows[len(rows)-1]; last < len(all.Dates)-1 {
		d.to = all.Frequency.FormatDate(all.Dates[last])
	}
	if len(columns) < len(source.ListNames()) {
		d.dataKeys = "# Maturities with few gaps in the period; `tracker data describe` lists every series.\n"
	}
	d.dataKeys += fmt.Sprintf("columns = %s\n", formatTOMLList(columns))
	d.dataKeys += fmt.Sprintf("# To forecast all maturities instead, give `tracker init` the target %q.\n", allMaturities)
	d.gridKeys = fmt.Sprintf(`model = ["ae", "pca"]
bottleneck = "1..%d"  # number of factors
epochs = %d  # passes over the training rows
seed = "1..8"
`, min(3, len(columns)-1), computeEpochCount(600_000, len(rows), 600))
	return true, nil
}

// subsampleMaturities reduces a long list of maturities to the customary ones or, if it has
// few of those, to evenly spaced ones.
func subsampleMaturities(names []string) []string {
	if len(names) <= maxMaturities {
		return names
	}
	customary := slices.DeleteFunc([]string{"1M", "3M", "6M", "1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "15Y", "20Y", "25Y", "30Y"},
		func(name string) bool { return !slices.Contains(names, name) })
	if len(customary) >= 2*minMaturities {
		return customary
	}
	spaced := make([]string, maxMaturities)
	for i := range spaced {
		spaced[i] = names[i*(len(names)-1)/(maxMaturities-1)]
	}
	return spaced
}

// findUsableCurve is findLargestCompleteBlock without any column that is constant in training.
func findUsableCurve(t timeseries.Table) (columns []string, rows []int) {
	for candidates := slices.Clone(t.Names); ; {
		columns, rows = findLargestCompleteBlock(t, candidates)
		training := rows[:len(rows)*trainingPercent/100]
		i := slices.IndexFunc(
			columns,
			func(name string) bool { return scale.IsConstant(sliceutil.GatherByIndex(t.GetColumn(name), training)) },
		)
		if i < 0 {
			return config.SortInStoredOrder(columns), rows
		}
		candidates = slices.DeleteFunc(candidates, func(name string) bool { return name == columns[i] })
	}
}

// findLargestCompleteBlock chooses columns, and the rows that have them all. It adds the
// fullest candidates first, and skips one that would leave more than a
// fifth of the period's rows incomplete. It keeps the step with the greatest
//
//	rows · (columns · share of the period's rows that are complete)²
//
// which prefers a wide curve without gaps to a long history. It returns nil if
// no step is large enough.
func findLargestCompleteBlock(t timeseries.Table, candidates []string) (best []string, bestRows []int) {
	rows := make([]int, len(t.Dates))
	for i := range rows {
		rows[i] = i
	}
	counts := map[string]int{}
	for _, name := range candidates {
		counts[name] = len(filterObservedRows(t.GetColumn(name), rows))
	}
	var columns []string
	var bestScore float64
	for _, name := range slices.SortedStableFunc(slices.Values(candidates), func(a, b string) int { return cmp.Compare(counts[b], counts[a]) }) {
		completeRows := filterObservedRows(t.GetColumn(name), rows)
		if len(completeRows) < minCurveCount {
			continue
		}
		share := float64(len(completeRows)) / float64(completeRows[len(completeRows)-1]-completeRows[0]+1)
		if share < 0.8 {
			continue
		}
		columns, rows = append(columns, name), completeRows
		width := float64(len(columns)) * share
		if score := float64(len(rows)) * width * width; len(columns) >= minMaturities && score >= bestScore {
			best = columns
			bestRows = rows
			bestScore = score
		}
	}
	return best, bestRows
}

// filterObservedRows returns those of rows on which a column has a value.
func filterObservedRows(column []float64, rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return math.IsNaN(column[row]) })
}
