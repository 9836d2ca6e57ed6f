package browse

import (
	"iter"
	"math"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

// property is one attribute of a run or an experiment. Machine-readable formats
// have a row for each, so that all attributes fit one table.
type property struct {
	section, name string
	value         table.Cell
}

type propertyList []property

// Text formats truncate values to these numbers of characters, so that the table fits a screen.
const (
	maxValueWidth = 68
	maxKeyWidth   = 18
)

func (l *propertyList) addCell(section, name string, value table.Cell) {
	*l = append(*l, property{section: section, name: name, value: value})
}

// addText adds a property unless text is empty.
func (l *propertyList) addText(section, name, text string) {
	if text != "" {
		l.addCell(section, name, newTruncatedCell(text, maxValueWidth))
	}
}

// addDate adds a property unless date is nil.
func (l *propertyList) addDate(section, name string, date *timeseries.Date) {
	if date != nil {
		l.addCell(section, name, newDateCell(*date))
	}
}

func (l propertyList) buildTable() table.Table {
	result := table.Table{Columns: table.NewColumns("section", "name", "value")}
	for i, item := range l {
		result.Rows = append(result.Rows, []table.Cell{l.newSectionCell(i), table.NewTextCell(item.name), item.value})
	}
	return result
}

// newSectionCell displays a section's name only on its first row.
func (l propertyList) newSectionCell(index int) table.Cell {
	cell := table.NewTextCell(l[index].section)
	if index > 0 && l[index-1].section == l[index].section {
		return cell.WithDisplayText("")
	}
	return cell
}

// addSpec adds what a run computes, and how it ended.
func (l *propertyList) addSpec(run *domain.ExperimentRun) {
	l.addText("run", "model", run.Model)
	if run.Traits.Label != run.Model {
		l.addText("run", "label", run.Traits.Label)
	}
	l.addCell("run", "algorithm", table.NewIntCell(run.AlgorithmVersion))
	l.addText("run", "status", string(run.Status))
	if run.Reason != "" {
		l.addCell("run", "reason", table.NewTextCell(run.Reason))
	}
	if dependencies := run.Dependencies; dependencies != nil {
		memberIDs := make([]string, len(dependencies.Runs))
		for i, id := range dependencies.Runs {
			memberIDs[i] = id.String()
		}
		l.addText("run", "member_runs", strings.Join(memberIDs, ", "))
		l.addText("run", "training_data_keys", strings.Join(dependencies.DatasetKeys, ", "))
		l.addText("run", "program_key", dependencies.ProgramKey)
	}
	for _, param := range run.Params.GetList() {
		l.addCell("params", param.Name, resulttable.NewKeyCell(run, param.Name))
	}
	if run.Seed != domain.NoSeed {
		l.addCell("params", "seed", resulttable.NewKeyCell(run, "seed"))
	}
}

// addData adds a data set's extent and settings.
func (l *propertyList) addData(section string, ref domain.DatasetRef, data *domain.Dataset) {
	settings := data.Settings
	dates := data.Table.Dates
	l.addText(section, "source", ref.Source)
	l.addCell(section, "key", newTruncatedCell(data.Key, maxKeyWidth))
	l.addText(section, "series", strings.Join(data.Table.Names, ", "))
	l.addText(section, "unit", string(ref.Unit))
	l.addText(section, "frequency", string(data.Table.Frequency))
	l.addCell(section, "rows", table.NewIntCell(len(dates)))
	if len(dates) > 0 {
		l.addDate(section, "first", &dates[0])
		l.addDate(section, "last", &dates[len(dates)-1])
	}
	l.addDate(section, "from", settings.From)
	l.addDate(section, "validation_from", settings.ValidationFrom)
	l.addDate(section, "test_from", settings.TestFrom)
	if settings.Differenced {
		l.addText(section, "transform", "diff")
	}
	l.addText(section, "target", settings.Target)
	l.addText(section, "target_expression", settings.TargetExpression)
	l.addText(section, "benchmark", strings.ReplaceAll(string(settings.Benchmark), "_", " "))
	l.addText(section, "curve", strings.Join(settings.Curve, ", "))
	for _, input := range settings.Inputs {
		if !settings.Differenced { // whose inputs are only the series' levels
			l.addText(section, "inputs."+input.Name, input.Expression)
		}
	}
	for _, delay := range settings.Delays {
		l.addCell(section, "delays."+delay.Series, table.NewIntCell(delay.Rows))
	}
	for _, panel := range settings.Panels {
		l.addCell(section, "panels."+panel.Name+".series", table.NewIntCell(len(panel.Series)))
		l.addCell(section, "panels."+panel.Name+".delay", table.NewIntCell(panel.Delay))
	}
}

// addMetrics adds each error under a name such as test_rmse.
func (l *propertyList) addMetrics(run *domain.ExperimentRun) {
	for split, metric := range iterateMetrics(run) {
		l.addCell("metrics", split.String()+"_"+metric.String(), newRoundedCell(run.Scores[split][metric]))
	}
}

// iterateMetrics yields the metrics that a run has, as the metrics view does: an
// undefined mape counts, and an undefined hit rate does not.
func iterateMetrics(run *domain.ExperimentRun) iter.Seq2[domain.Split, domain.Metric] {
	return func(yield func(domain.Split, domain.Metric) bool) {
		for split := domain.Train; split <= domain.Test; split++ {
			for metric := domain.RMSE; metric <= domain.HitRate && run.Scores.HasSplit(split); metric++ {
				if (metric != domain.HitRate || !math.IsNaN(run.Scores[split][metric])) && !yield(split, metric) {
					return
				}
			}
		}
	}
}

func (l *propertyList) addBuild(run *domain.ExperimentRun) {
	l.addText("build", "version", run.Build.Version)
	platform, environment := run.Build.SplitPlatform()
	l.addCell("build", "platform", table.NewTextCell(platform))
	if environment != "" {
		l.addCell("build", "environment", table.NewTextCell(environment))
	}
}

// provenance is a run's data set, and the versions that use the run.
type provenance struct {
	data       *domain.Dataset
	datasetRef domain.DatasetRef // of the first usage
	usages     []store.RunUsage
}

func readProvenance(db *store.DB, run *domain.ExperimentRun) (result provenance, err error) {
	if result.usages, err = db.ListRunUsages(run); err != nil {
		return result, err
	}
	if len(result.usages) > 0 {
		result.datasetRef = result.usages[0].Dataset
	}
	result.data, err = db.ReadDataset(run.DatasetKey)
	return result, err
}
