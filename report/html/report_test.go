package html

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

func TestOnlyUserErrorsOmitASection(t *testing.T) {
	diskErr := errors.New("disk error")
	for topicErr, expectedErr := range map[error]error{diskErr: diskErr, usererror.Errorf("no test split"): nil} {
		failing := topic{buildTables: func(table.Format) ([]table.Table, error) { return nil, topicErr }}
		if sections, err := new(report).renderTopics([]topic{failing}); !errors.Is(err, expectedErr) || len(sections) > 0 {
			t.Errorf("%v gave the error %v and %d sections", topicErr, err, len(sections))
		}
	}
}

func TestTableLayoutHasOnlyTextAndFiniteNumbers(t *testing.T) {
	layout := newTableLayout("t", table.Table{
		Columns: table.NewColumns("name", "value"),
		Rows: [][]table.Cell{
			{table.NewTextCell("</table> &"), resulttable.NewPValueCell(0.0002)},
			{table.NewTextCell(""), table.NewFloatCell(math.Inf(1))},
		},
	})
	const expectedRows = `<tr><td class="text sticky">&lt;/table&gt; &amp;<td>&lt;0.001` + "\n" +
		`<tr><td class="text sticky">&lt;/table&gt; &amp;<td>-`
	if markup := string(layout.formatMarkup(2)); !strings.HasSuffix(markup, expectedRows) {
		t.Errorf("got %s, expected the rows %s", markup, expectedRows)
	}
	if values := []jsonScalar{layout.Rows[0].Values[1], layout.Rows[1].Values[1]}; !slices.Equal(values, []jsonScalar{0.0002, nil}) {
		t.Errorf("the values are %v, expected 0.0002 and nil", values)
	}
}

func TestLongTableSaysThatItIsTruncated(t *testing.T) {
	long := table.Table{Columns: table.NewColumns("n"), Rows: slices.Repeat([][]table.Cell{{table.NewIntCell(1)}}, 3000)}
	r := &report{study: &analysis.Study{}}
	view, err := r.renderTable(newTableLayout("t", long), 2000)
	if err != nil || !strings.Contains(view.Notes[0], "first 2000 of 3000 rows") ||
		!strings.Contains(view.StaticNote, "first 1000 of 2000 rows") {
		t.Errorf("got the notes %q and %q, and the error %v", view.Notes, view.StaticNote, err)
	}
}

func TestRemoveAdvice(t *testing.T) {
	for note, expected := range map[string]string{
		"A few dates dominate mape; prefer mae.":                     "A few dates dominate mape.",
		"Test: Diebold-Mariano; paired t-test. The ratio is 0.9.":    "Test: Diebold-Mariano; paired t-test. The ratio is 0.9.",
		"Versions are never pooled; dl@N reaches another. So it is.": "Versions are never pooled. So it is.",
		"Net main became non-finite; lower learning_rate.":           "Net main became non-finite.",
		"Use --where to narrow it.":                                  "",
	} {
		if actual := strings.Join(removeAdvice([]string{note}), ""); actual != expected {
			t.Errorf("%q became %q, expected %q", note, actual, expected)
		}
	}
}
