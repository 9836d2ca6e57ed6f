// Package factordata reads the data sets of a factor study.
package factordata

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/dataset"
	"example.com/tracker/experiments/dataset/expr"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/trainers/scale"
)

// Read returns the data set of a [data.NAME] table.
func Read(ctx context.Context, opener *config.SourceOpener, dataConfig config.Data) ([]config.LoadedData, error) {
	source, err := opener.OpenSource(ctx, dataConfig)
	if err != nil {
		return nil, err
	}
	selection, err := selectColumns(source, dataConfig)
	if err != nil {
		return nil, err
	}
	levels := selection.SliceByRange(dataConfig.Range).DropEmptyRows()
	if len(levels.Dates) == 0 {
		return nil, dataConfig.NewEmptyRangeError(selection.DropEmptyRows())
	}
	data, notes, err := buildDataset(levels, dataConfig)
	ref := domain.DatasetRef{Name: dataConfig.Name, Source: dataConfig.FormatSourceNames()}
	if !slices.ContainsFunc(selection.ColumnInfo, func(column dataset.Column) bool { return !column.IsPercent }) {
		ref.Unit = domain.UnitPercent
	} else {
		ref.Unit = domain.InferUnit(selection.Table) // the rows outside the study's period may show it
	}
	return []config.LoadedData{{Ref: ref, Data: data, Notes: append(selection.Notes, notes...)}}, err
}

func selectColumns(source *dataset.Source, dataConfig config.Data) (dataset.Selection, error) {
	names := source.ListNames()
	if dataConfig.Columns != nil {
		var err error
		if names, err = dataConfig.ResolveSeries(source, dataConfig.Columns, "columns"); err != nil {
			return dataset.Selection{}, err
		}
	}
	if len(names) < 2 {
		return dataset.Selection{}, dataConfig.GetLocation("columns").Errorf(
			"factors need two or more series, and there is only %s; add some", strings.Join(names, ", "))
	}
	return source.SelectColumns(config.SortInStoredOrder(names))
}

// buildDataset takes changes before it drops incomplete rows, so that no change spans a dropped row.
func buildDataset(levels timeseries.Table, dataConfig config.Data) (data *domain.Dataset, notes []string, err error) {
	candidates := levels
	if dataConfig.IsDifferenced {
		candidates = levels.ComputeChanges().DropEmptyRows()
	}
	complete := candidates.DropIncompleteRows()
	incompleteCount := len(candidates.Dates) - len(complete.Dates)
	losesManyByDefault := dataConfig.Columns == nil && !dataConfig.KeepGaps && 5*incompleteCount > len(candidates.Dates)
	if len(complete.Dates) < model.MinTrainingRows || losesManyByDefault {
		return nil, nil, dataConfig.GetLocation("columns").Errorf(
			"only %d of %d rows have every column%s; list the columns to use in columns, or change from and to",
			len(complete.Dates), len(candidates.Dates), describeSparseColumns(candidates))
	}
	data = &domain.Dataset{Task: domain.FactorTask, Table: complete}
	if dataConfig.KeepGaps {
		data.Table = candidates
	}
	if dataConfig.IsDifferenced {
		addLevels(data, levels)
	}
	return data, listGapNotes(candidates, incompleteCount, dataConfig.KeepGaps), nil
}

// addLevels marks a data set as differenced, and gives it the levels on its dates.
func addLevels(data *domain.Dataset, levels timeseries.Table) {
	data.Settings.Differenced = true
	data.Inputs = levels.FilterRows(func(row int) bool {
		_, isKept := slices.BinarySearch(data.Table.Dates, levels.Dates[row])
		return isKept
	}).Columns
	for _, name := range levels.Names {
		data.Settings.Inputs = append(data.Settings.Inputs, domain.Input{Name: name, Expression: expr.QuoteName(name)})
	}
}

func listGapNotes(candidates timeseries.Table, incompleteCount int, keepsGaps bool) []string {
	if incompleteCount == 0 {
		return nil
	}
	counts := fmt.Sprintf("%d of %d rows are incomplete", incompleteCount, len(candidates.Dates))
	if keepsGaps {
		return []string{counts + ": they are scored on the columns that they have, and no model is fitted to them"}
	}
	notes := []string{counts + " and left out"}
	lastRow := len(candidates.Dates) - 1
	if blankNames := candidates.ListBlankNames(lastRow); blankNames != nil {
		notes = append(
			notes,
			fmt.Sprintf(`that includes the newest, %s, which has no value for %s; gaps = "keep" encodes such rows and estimates their gaps`,
				candidates.Dates[lastRow], textformat.JoinNames(blankNames)),
		)
	}
	return notes
}

// describeSparseColumns names the columns with the most gaps, worst first.
func describeSparseColumns(table timeseries.Table) string {
	gapCounts := map[string]int{}
	for j, column := range table.Columns {
		gapCounts[table.Names[j]] = floats.Count(math.IsNaN, column)
	}
	names := slices.SortedStableFunc(slices.Values(table.Names), func(a, b string) int { return gapCounts[b] - gapCounts[a] })
	var descriptions []string
	for _, name := range names {
		if 20*gapCounts[name] > gapCounts[names[0]] {
			descriptions = append(descriptions, fmt.Sprintf("%s lacks %d", name, gapCounts[name]))
		}
	}
	if descriptions == nil {
		return ""
	}
	return ": " + strings.Join(descriptions, ", ")
}

// SplitDataset sets the data set's split dates, and checks that it can be standardised.
func SplitDataset(data *domain.Dataset, dataConfig config.Data) (notes []string, err error) {
	if err := dataConfig.Splits.ResolveDates(data, data.Table.Dates); err != nil {
		return nil, err
	}
	rowCount, _ := data.GetSplitRows(domain.Validation)
	training := data.Table.SliceRows(0, rowCount).DropIncompleteRows()
	if len(training.Dates) < model.MinTrainingRows {
		return nil, dataConfig.GetLocation("columns").Errorf(
			"only %d of the %d training rows have every column%s; list other columns, or start the splits later",
			len(training.Dates), rowCount, describeSparseColumns(data.Table.SliceRows(0, rowCount)))
	}
	for j, column := range training.Columns {
		if scale.IsConstant(column) {
			return nil, dataConfig.GetLocation("columns").Errorf(
				"column %s is constant (%v) on the training rows, %s to %s, so it cannot be standardised; leave it out of columns",
				training.Names[j], column[0], data.Table.Dates[0], data.Table.Dates[rowCount-1])
		}
	}
	return nil, nil
}
