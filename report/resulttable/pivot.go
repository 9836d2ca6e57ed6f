package resulttable

import (
	"cmp"
	"slices"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/table"
)

// dimension is an axis along which the cells of a pivot table vary.
type dimension int

// The dimensions, from the outermost to the innermost in the order of rows.
const (
	experimentDimension dimension = iota
	datasetDimension
	targetDimension
	scopeDimension // the horizon, or the number of factors
	modelDimension
	dimensionCount
)

type coordinates [dimensionCount]string

type pivotCell struct {
	coordinates
	section int // orders the models
	cell    table.Cell
}

// maxPivotColumnCount is about how many columns of starred ratios fit a page.
const maxPivotColumnCount = 9

// pivot is a table with one dimension across its columns, and the others down its rows.
type pivot struct {
	cells []pivotCell
	names [dimensionCount]string
	// values holds each dimension's values, in the order of rows and columns.
	values          [dimensionCount][]string
	columnDimension dimension
	rowDimensions   []dimension
}

func newPivot(cells []pivotCell, isForecast, showsExperiment bool) pivot {
	p := pivot{cells: cells, names: [...]string{"experiment", "dataset", "target", "horizon", "model"}}
	if !isForecast {
		p.names[scopeDimension] = "factors"
	}
	bySection := slices.SortedStableFunc(
		slices.Values(cells),
		func(a, b pivotCell) int { return cmp.Compare(a.section, b.section) },
	)
	for d := range dimensionCount {
		for _, cell := range sliceutil.DeduplicateBy(bySection, func(cell pivotCell) string { return cell.coordinates[d] }) {
			p.values[d] = append(p.values[d], cell.coordinates[d])
		}
	}
	// A scope starts with its count, so a shorter text is a smaller count.
	slices.SortStableFunc(
		p.values[scopeDimension],
		func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) },
	)
	p.columnDimension = p.chooseColumnDimension()
	for d := range dimensionCount {
		isShown := len(p.values[d]) > 1 || d == modelDimension || d == experimentDimension && showsExperiment
		if isShown && d != p.columnDimension {
			p.rowDimensions = append(p.rowDimensions, d)
		}
	}
	return p
}

// chooseColumnDimension puts the targets across, or else the scopes, or else the
// models: the first of these that fits a page or, if none does, the narrowest.
func (p pivot) chooseColumnDimension() dimension {
	preferences := []dimension{scopeDimension, modelDimension}
	if p.hasSeveralTargetsPerDataset() {
		preferences = slices.Insert(preferences, 0, targetDimension)
	}
	return slices.MinFunc(preferences, func(a, b dimension) int {
		return cmp.Compare(max(len(p.values[a]), maxPivotColumnCount), max(len(p.values[b]), maxPivotColumnCount))
	})
}

func (p pivot) hasSeveralTargetsPerDataset() bool {
	countDistinct := func(lastDimension dimension) int {
		return len(sliceutil.DeduplicateBy(p.cells, func(cell pivotCell) (prefix coordinates) {
			copy(prefix[:], cell.coordinates[:lastDimension+1])
			return prefix
		}))
	}
	return countDistinct(targetDimension) > countDistinct(datasetDimension)
}

func (p pivot) buildTable() table.Table {
	var t table.Table
	for _, d := range p.rowDimensions {
		t.Columns = append(t.Columns, table.Column{Name: p.names[d]})
	}
	for _, value := range p.values[p.columnDimension] {
		t.Columns = append(t.Columns, table.Column{Name: cmp.Or(value, "ratio")})
	}
	rows := sliceutil.GroupBy(p.cells, func(cell pivotCell) coordinates {
		cell.coordinates[p.columnDimension] = ""
		return cell.coordinates
	})
	slices.SortStableFunc(rows, func(a, b []pivotCell) int { return p.compareRows(a[0].coordinates, b[0].coordinates) })
	for i, rowCells := range rows {
		row := make([]table.Cell, len(t.Columns))
		// A header cell is blank where it, and all before it, repeat the previous row's.
		isRepeat := i > 0
		for j, d := range p.rowDimensions {
			value := rowCells[0].coordinates[d]
			if isRepeat = isRepeat && value == rows[i-1][0].coordinates[d]; isRepeat {
				value = ""
			}
			row[j] = table.NewTextCell(value)
		}
		for _, cell := range rowCells {
			row[len(p.rowDimensions)+p.findIndex(cell.coordinates, p.columnDimension)] = cell.cell
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (p pivot) findIndex(cell coordinates, d dimension) int {
	return slices.Index(p.values[d], cell[d])
}

func (p pivot) compareRows(a, b coordinates) int {
	for _, d := range p.rowDimensions {
		if a[d] != b[d] {
			return cmp.Compare(p.findIndex(a, d), p.findIndex(b, d))
		}
	}
	return 0
}
