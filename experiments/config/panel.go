package config

import (
	"slices"

	"example.com/tracker/internal/domain"
)

// Panel is one [data.NAME.panels.NAME] table.
type Panel struct {
	Name string
	SourceSettings
	Columns []string // nil is every series
	// Transform is "tcode" or an expression in x. It is empty if the series are used as they are.
	Transform string
	Delay     int // in rows of the study
}

// PanelKeys are the keys of a panel's table.
var PanelKeys = slices.Concat(sourceKeys, []string{"columns", "transform", "delay"})

func readPanels(n *node, inputs []domain.Input, directory string) ([]Panel, error) {
	const usage = "each panel needs a name; put its keys under a heading such as [data.us.panels.macro]"
	if n.table == nil {
		return nil, n.Errorf(usage)
	}
	var panels []Panel
	for _, name := range n.listKeys() {
		table := n.getEntry(name)
		if table.table == nil {
			return nil, table.Errorf(usage)
		}
		if err := checkInputName(name, table.SourceLocation); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(inputs, func(input domain.Input) bool { return input.Name == name }) {
			return nil, table.Errorf("an input is also called %s; rename the input or the panel", name)
		}
		r := newTableReader(table, PanelKeys)
		panels = append(panels, Panel{
			Name:           name,
			SourceSettings: readSourceSettings(r, directory),
			Columns:        readKey(r, "columns", (*node).readTextList),
			Transform:      readKey(r, "transform", (*node).readText),
			Delay:          readKey(r, "delay", readDelay),
		})
		if r.err != nil {
			return nil, r.err
		}
		if table.getEntry("delay") == nil {
			return nil, table.Errorf("delay is missing, and a forecast must not see a value before it is published; " +
				"add delay = N, the number of rows by which the panel's series are late (1 for FRED-MD, 0 if known at once)")
		}
	}
	return panels, nil
}
