package browse

import (
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// DescribeExperiment describes one version: its data, its runs and the values of its params.
func DescribeExperiment(db *store.DB, experiment domain.Experiment) (table.Table, error) {
	config := experiment.GetCurrentConfig()
	var properties propertyList
	properties.addText("experiment", "name", experiment.Name)
	properties.addCell("experiment", "version", table.NewIntCell(experiment.Version))
	properties.addCell("experiment", "current", table.NewBoolCell(experiment.IsCurrent))
	properties.addCell("experiment", "versions", table.NewIntCell(experiment.VersionCount))
	properties.addText("experiment", "task", string(experiment.Task))
	properties.addText("experiment", "metric", config.Metric.String())
	properties.addCell("experiment", "configs", table.NewIntCell(len(experiment.Configs)))
	properties.addText("experiment", "registered", config.RegisteredAt.Format(time.RFC3339))
	for _, targets := range experiment.GroupDatasetsByName() {
		if err := properties.addTargets(db, targets); err != nil {
			return table.Table{}, err
		}
	}
	counts, err := db.CountRunsByStatus(experiment)
	if err != nil {
		return table.Table{}, err
	}
	for _, status := range listedStatuses {
		properties.addCell("runs", string(status), table.NewIntCell(counts[status]))
	}
	runs, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return table.Table{}, err
	}
	properties.addGrid(runs.Runs)
	result := properties.buildTable()
	result.Notes = describeOmittedRuns(runs)
	return result, nil
}

// addTargets adds the data sets of one name. The section data.NAME has the properties
// that all its targets share, and data.NAME.TARGET has the others.
func (l *propertyList) addTargets(db *store.DB, targets []domain.DatasetRef) error {
	section := "data." + targets[0].Name
	propertiesByTarget := make([]propertyList, len(targets))
	targetCounts := map[property]int{}
	for i, ref := range targets {
		data, err := db.ReadDataset(ref.Key)
		if err != nil {
			return err
		}
		propertiesByTarget[i].addData(section, ref, data)
		for _, item := range propertiesByTarget[i] {
			targetCounts[item]++
		}
	}
	for _, item := range propertiesByTarget[0] {
		if targetCounts[item] == len(targets) {
			*l = append(*l, item)
		}
	}
	for i, ref := range targets {
		for _, item := range propertiesByTarget[i] {
			if targetCounts[item] < len(targets) && item.name != "target" {
				l.addCell(section+"."+ref.Target, item.name, item.value)
			}
		}
	}
	return nil
}

// addGrid adds the number of runs of each model, and the values of each param.
func (l *propertyList) addGrid(runs []*domain.ExperimentRun) {
	runCounts := map[string]int{}
	valuesByParam := map[string]map[domain.Value]bool{}
	addValue := func(name string, value domain.Value) {
		if valuesByParam[name] == nil {
			valuesByParam[name] = map[domain.Value]bool{}
		}
		valuesByParam[name][value] = true
	}
	for _, run := range runs {
		runCounts[run.Model]++
		for _, param := range run.Params.GetList() {
			addValue(param.Name, param.Value)
		}
		if seed, hasSeed := run.GetValue("seed"); hasSeed {
			addValue("seed", seed)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(runCounts)) {
		count := runCounts[model]
		l.addCell("models", model, table.NewIntCell(count).WithDisplayText(textformat.FormatCount(count, "run")))
	}
	for _, name := range slices.Sorted(maps.Keys(valuesByParam)) {
		var texts []string
		for _, value := range slices.SortedFunc(maps.Keys(valuesByParam[name]), domain.Value.Compare) {
			texts = append(texts, value.Text)
		}
		l.addText("params", name, strings.Join(texts, ", "))
	}
}
