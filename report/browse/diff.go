package browse

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// DiffRuns lists what differs between two runs: model, params, data, metrics and
// build. The column difference is b - a, for metrics.
func DiffRuns(db *store.DB, a, b *domain.ExperimentRun) (table.Table, error) {
	result := table.Table{
		Title:   fmt.Sprintf("a is %s, and b is %s", a.ID, b.ID),
		Columns: table.NewColumns("section", "name", "a", "b", "difference"),
	}
	var properties [2]propertyList
	var tables [2]timeseries.Table
	for i, run := range []*domain.ExperimentRun{a, b} {
		origin, err := readProvenance(db, run)
		if err != nil {
			return result, err
		}
		tables[i] = origin.data.Table
		properties[i].addSpec(run)
		properties[i].addData("data", origin.datasetRef, origin.data)
		properties[i].addMetrics(run)
		properties[i].addBuild(run)
	}
	differing := slices.DeleteFunc(mergeProperties(properties[0], properties[1]), func(item property) bool {
		return properties[0].findValue(item) == properties[1].findValue(item)
	})
	for i, item := range differing {
		cellA := properties[0].findValue(item)
		cellB := properties[1].findValue(item)
		numberA, hasA := cellA.GetNumber()
		numberB, hasB := cellB.GetNumber()
		difference := table.NewNullCell().WithDisplayText("")
		if hasA && hasB && item.section == "metrics" {
			difference = newRoundedCell(numberB - numberA)
		}
		result.Rows = append(result.Rows, []table.Cell{differing.newSectionCell(i), table.NewTextCell(item.name), cellA, cellB, difference})
	}
	switch {
	case a.ID == b.ID:
		result.Notes = []string{"These are the same run."}
	case a.DatasetKey != b.DatasetKey:
		result.Notes = []string{
			"The data or its settings differ, so the errors may not be comparable. " + describeRevisions(tables[0], tables[1]),
		}
	}
	return result, nil
}

// findValue returns the value of the property with key's section and name, or null.
func (l propertyList) findValue(key property) table.Cell {
	if index := l.findIndex(key); index >= 0 {
		return l[index].value
	}
	return table.NewNullCell()
}

func (l propertyList) findIndex(key property) int {
	return slices.IndexFunc(l, func(item property) bool { return item.section == key.section && item.name == key.name })
}

// mergeProperties returns the properties of a, and those that only b has, in order of section.
func mergeProperties(a, b propertyList) propertyList {
	onlyInB := slices.DeleteFunc(slices.Clone(b), func(item property) bool { return a.findIndex(item) >= 0 })
	merged := slices.Concat(a, onlyInB)
	sections := []string{"run", "params", "data", "metrics", "build"}
	slices.SortStableFunc(merged, func(first, second property) int {
		return cmp.Compare(slices.Index(sections, first.section), slices.Index(sections, second.section))
	})
	return merged
}

// describeRevisions counts the values that differ on the dates and series that two tables share.
func describeRevisions(a, b timeseries.Table) string {
	columnsB := make([][]float64, len(a.Names))
	for j, name := range a.Names {
		columnsB[j] = b.GetColumn(name)
	}
	var sharedCount, changedCount int
	var example string
	for rowA, date := range a.Dates {
		rowB, isShared := slices.BinarySearch(b.Dates, date)
		for j, columnB := range columnsB {
			if !isShared || columnB == nil || math.IsNaN(a.Columns[j][rowA]) && math.IsNaN(columnB[rowB]) {
				continue
			}
			sharedCount++
			if a.Columns[j][rowA] == columnB[rowB] {
				continue
			}
			changedCount++
			if example == "" {
				example = fmt.Sprintf(", first %s on %s: %v against %v", a.Names[j], date, a.Columns[j][rowA], columnB[rowB])
			}
		}
	}
	return fmt.Sprintf("Changed values on shared dates and series: %d of %d%s.", changedCount, sharedCount, example)
}
