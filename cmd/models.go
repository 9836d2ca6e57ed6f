package cmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/table"
)

func (a *app) newModelsCommand() *cli.Command {
	return &cli.Command{
		Name: "models", Usage: "list each task's models, and their params with defaults",
		Description: formatDescription("Each param is a key of a config's [[grid]] block. CSV and JSON have a row per model and param.",
			"tracker models",
			"tracker models --format json"),
		Flags: []cli.Flag{newFormatFlag()},
		Action: a.newTableAction(func(_ *cli.Context, format table.Format) ([]table.Table, error) {
			if format.IsMachineReadable() {
				return []table.Table{buildParamTable()}, nil
			}
			return buildCatalogTables(), nil
		}),
	}
}

// visitModels calls visit with every model, in order of task.
func visitModels(visit func(task string, m model.Descriptor)) {
	catalogue := experiments.NewCatalog().Models
	for _, task := range slices.Sorted(maps.Keys(catalogue)) {
		for _, m := range catalogue[task] {
			visit(string(task), m)
		}
	}
}

func newTextRow(texts ...string) (row []table.Cell) {
	for _, text := range texts {
		row = append(row, table.NewTextCell(text))
	}
	return row
}

func buildParamTable() table.Table {
	t := table.Table{Columns: table.NewColumns("task", "model", "param", "default", "help")}
	visitModels(func(task string, m model.Descriptor) {
		for _, p := range m.Params {
			t.Rows = append(t.Rows, newTextRow(task, m.Name, p.Name, p.Default, p.Help))
		}
	})
	return t
}

// buildCatalogTables lists the models, then each param once, under the models that take it.
func buildCatalogTables() []table.Table {
	type param struct{ name, value, help string }
	var params []param
	modelsByParam := map[param][]string{}
	models := table.Table{
		Columns: table.NewColumns("task", "model", "what it is"),
		Notes:   []string{`A param that does nothing for a run is dropped: ols, say, uses those of a net only with factors = "ae".`},
	}
	visitModels(func(task string, m model.Descriptor) {
		if m.Role != "" && task == string(domain.ForecastTask) {
			m.Help += " (a baseline)"
		}
		models.Rows = append(models.Rows, newTextRow(task, m.Name, m.Help))
		for _, p := range m.Params {
			key := param{p.Name, p.Default, p.Help}
			if modelsByParam[key] == nil {
				params = append(params, key)
			}
			modelsByParam[key] = append(modelsByParam[key], m.Name)
		}
	})
	tables := []table.Table{models}
	formatModelNames := func(p param) string { return strings.Join(modelsByParam[p], ", ") }
	for _, group := range sliceutil.GroupBy(params, formatModelNames) {
		t := table.Table{
			Title:   fmt.Sprintf("Params of %s", formatModelNames(group[0])),
			Columns: table.NewColumns("param", "default", "meaning"),
		}
		for _, p := range group {
			t.Rows = append(t.Rows, newTextRow(p.name, p.value, p.help))
		}
		tables = append(tables, t)
	}
	return tables
}
