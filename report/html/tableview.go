package html

import (
	"fmt"
	"html/template"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/tracker/internal/domain"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/detmath"
)

const (
	maxTableRowCount = 2000
	// maxStaticRowCount bounds the rows that are also written as HTML, for a reader without JavaScript.
	// All groups share it, but each table has at least minStaticRowCount.
	maxStaticRowCount = 1000
	minStaticRowCount = 30
	// maxShortRowCount is the longest table that printing keeps on one page.
	maxShortRowCount = 25
)

// tableView is a table in page.html.
type tableView struct {
	Title          string
	Notes          []string
	Markup         template.HTML // the header and the first rows
	StaticNote     string        // says if Markup lacks rows
	Data           template.HTMLAttr
	CharacterCount int // of its widest row, from which printing chooses a font size
	IsShort        bool

	columnNames []string
}

// tableLayout is a table before it is rendered. Its exported fields are the JSON that table.js reads.
type tableLayout struct {
	Name         string    `json:"name"` // of the CSV file
	Columns      []string  `json:"columns"`
	Rows         []rowData `json:"rows"`
	ShowsAllRows bool      `json:"showsAllRows,omitempty"`
	// Records, if set, replace the rows in the CSV file. The first is its header.
	Records [][]jsonScalar `json:"records,omitempty"`

	source table.Table
	// stickyColumnCount is how many leading columns name a row, and stay in view when the table scrolls: 1 or 2.
	stickyColumnCount int
}

type rowData struct {
	Texts   []string     `json:"texts"`
	Values  []jsonScalar `json:"values"`
	Classes []string     `json:"classes,omitempty"` // of each cell
	IsBest  bool         `json:"isBest,omitempty"`
	// Name, Keys and Runs describe the row's configuration, so that the filter accepts every key of a run.
	Name       string                `json:"name,omitempty"`
	Keys       map[string]jsonScalar `json:"keys,omitempty"`
	Runs       []runData             `json:"runs,omitempty"`
	GroupIndex *int                  `json:"groupIndex,omitempty"` // the group that an overview's row links to
}

type runData struct {
	ID     domain.RunID  `json:"run"`
	Seed   *int64        `json:"seed,omitempty"`
	Status domain.Status `json:"status"`
	Tags   []string      `json:"tag,omitempty"`
}

// newTableLayout converts a table. A leading blank cell repeats the one above it,
// so that every row stands alone when it is sorted, filtered or downloaded.
func newTableLayout(name string, t table.Table) *tableLayout {
	layout := &tableLayout{Name: name, source: t, Rows: make([]rowData, len(t.Rows)), stickyColumnCount: 1}
	layout.Columns = listColumnNames(t)
	for i, texts := range t.FormatRows() {
		row := rowData{Texts: texts, Values: make([]jsonScalar, len(texts))}
		for j, cell := range t.Rows[i] {
			row.Values[j] = convertCell(cell)
			row.Texts[j] = strings.TrimSpace(texts[j])
			if number, isNumber := cell.GetNumber(); isNumber && !detmath.IsFinite(number) {
				row.Texts[j] = table.NewNullCell().String()
			}
		}
		for j := 0; i > 0 && j < len(texts)-1 && texts[j] == ""; j++ {
			row.Texts[j] = layout.Rows[i-1].Texts[j]
			row.Values[j] = layout.Rows[i-1].Values[j]
		}
		layout.Rows[i] = row
	}
	if len(t.Columns) > 2 && !t.IsNumericColumn(1) {
		layout.stickyColumnCount = 2
	}
	return layout
}

// convertCell returns nil for a cell that is null or not finite.
func convertCell(cell table.Cell) jsonScalar {
	number, isNumber := cell.GetNumber()
	switch {
	case isNumber && detmath.IsFinite(number):
		return number
	case isNumber || cell == table.NewNullCell():
		return nil
	}
	return cell.String()
}

// listRecords returns a table's header and values.
func listRecords(t table.Table) [][]jsonScalar {
	records := make([][]jsonScalar, 1+len(t.Rows))
	for j, column := range t.Columns {
		records[0] = append(records[0], column.Name)
		for i, row := range t.Rows {
			records[i+1] = append(records[i+1], convertCell(row[j]))
		}
	}
	return records
}

func (row *rowData) setClass(column int, class string) {
	if row.Classes == nil {
		row.Classes = make([]string, len(row.Texts))
	}
	row.Classes[column] = class
}

func (row *rowData) addConfiguration(aggregate *analysis.RunAggregate) {
	firstRun := aggregate.FirstRun
	row.Keys = map[string]jsonScalar{"dataset": firstRun.DatasetName, "label": firstRun.Traits.Label, "model": firstRun.Model}
	if firstRun.Target != "" {
		row.Keys["target"] = firstRun.Target
	}
	row.addFactorCount(firstRun.Traits.FactorCount)
	for _, param := range firstRun.Params.GetList() {
		row.Keys[param.Name] = convertValue(param.Value)
	}
	for _, run := range aggregate.DoneRuns {
		row.addRun(run)
	}
}

func (row *rowData) addRun(run *domain.ExperimentRun) {
	data := runData{ID: run.ID, Status: run.Status, Tags: run.GetTagNames()}
	if run.Seed != domain.NoSeed {
		data.Seed = &run.Seed
	}
	row.Runs = append(row.Runs, data)
}

// addFactorCount sets the key "factors", unless count is 0, as in a forecast study.
func (row *rowData) addFactorCount(count int) {
	if count > 0 {
		row.Keys["factors"] = float64(count)
	}
}

// renderTable returns the view of a table's first maxRowCount rows, without the notes that the findings give.
func (r *report) renderTable(layout *tableLayout, maxRowCount int) (view tableView, err error) {
	view.Title = strings.TrimPrefix(layout.source.Title, r.study.Reference+": ")
	view.Notes = slices.DeleteFunc(
		removeAdvice(layout.source.Notes),
		func(note string) bool { return slices.Contains(r.findings.Caveats, note) },
	)
	if len(layout.Rows) == 0 {
		return view, nil
	}
	if len(layout.Rows) > maxRowCount {
		view.Notes = slices.Insert(
			view.Notes,
			0,
			fmt.Sprintf("To keep the page small, these are the first %d of %d rows.", maxRowCount, len(layout.Rows)),
		)
		layout.Rows = layout.Rows[:maxRowCount]
	}
	staticRowCount := min(len(layout.Rows), max(minStaticRowCount, maxStaticRowCount/max(1, len(r.rankings))))
	if layout.ShowsAllRows {
		staticRowCount = min(len(layout.Rows), maxStaticRowCount)
	}
	if staticRowCount < len(layout.Rows) {
		view.StaticNote = fmt.Sprintf("Without JavaScript, these are the first %d of %d rows.", staticRowCount, len(layout.Rows))
	}
	view.columnNames = layout.Columns
	view.Markup = layout.formatMarkup(staticRowCount)
	view.CharacterCount = layout.countCharacters()
	view.IsShort = len(layout.Rows) <= maxShortRowCount
	view.Data, err = encodeData(layout)
	return view, err
}

// formatMarkup builds the HTML directly, since a template's reflection at every cell would dominate a large report.
func (layout *tableLayout) formatMarkup(rowCount int) template.HTML {
	var markup strings.Builder
	writeCell := func(tag, class, text string) {
		if class = strings.TrimSpace(class); class != "" {
			tag += ` class="` + class + `"`
		}
		markup.WriteString("<" + tag + ">" + template.HTMLEscapeString(text))
	}
	columnClasses := make([]string, len(layout.Columns))
	markup.WriteString("<thead><tr>")
	for j, name := range layout.Columns {
		if !layout.source.IsNumericColumn(j) ||
			slices.ContainsFunc(layout.Rows, func(row rowData) bool { return row.Classes != nil && row.Classes[j] != "" }) {
			columnClasses[j] = "text"
		}
		if j < layout.stickyColumnCount {
			columnClasses[j] += " sticky"
		}
		writeCell(`th scope="col"`, columnClasses[j], name)
	}
	markup.WriteString("<tbody>")
	for _, row := range layout.Rows[:rowCount] {
		if row.IsBest {
			markup.WriteString("\n<tr class=\"best\">")
		} else {
			markup.WriteString("\n<tr>")
		}
		for j, text := range row.Texts {
			class := columnClasses[j]
			if row.Classes != nil {
				class += " " + row.Classes[j]
			}
			writeCell("td", class, text)
		}
	}
	return template.HTML(markup.String())
}

func (layout *tableLayout) countCharacters() (count int) {
	const paddingCharacterCount = 2
	for j, name := range layout.Columns {
		width := utf8.RuneCountInString(name)
		for _, row := range layout.Rows {
			width = max(width, utf8.RuneCountInString(row.Texts[j]))
		}
		count += width + paddingCharacterCount
	}
	return count
}
