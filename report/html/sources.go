package html

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/browse"
	"example.com/tracker/report/table"
	"example.com/tracker/trainers/quantile"
)

// listSourceTopics returns the tables that describe a study's data, settings and builds.
func (r *report) listSourceTopics() []topic {
	return []topic{
		{name: "data", title: "Summary statistics", buildTables: r.buildDataTables},
		{name: "study", title: "Settings", buildTables: func(table.Format) ([]table.Table, error) {
			t, err := browse.DescribeExperiment(r.study.DB, r.study.Experiment)
			return []table.Table{t}, err
		}},
		{name: "builds", title: "Builds", buildTables: r.buildBuildTables},
	}
}

// groupByDatasetName returns the report's groups for each [data.NAME] table.
func (r *report) groupByDatasetName() [][]*analysis.Group {
	return sliceutil.GroupBy(r.filtered.GroupRuns(r.filtered.Runs), func(group *analysis.Group) string { return group.Dataset.Name })
}

// listSampleRows returns the rows that the groups of one data set and target forecast or reconstruct, in order.
func listSampleRows(groups []*analysis.Group) (rows []int) {
	for _, group := range groups {
		for _, instance := range group.Data.Instances[group.Horizon] {
			rows = append(rows, instance.Target)
		}
	}
	if !groups[0].IsForecast() {
		for row := range groups[0].Data.Table.Dates {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

// selectSample returns the series of the groups of one data set and target, on the rows of their sample.
func selectSample(groups []*analysis.Group) timeseries.Table {
	rows := listSampleRows(groups)
	sample := groups[0].Data.Table
	sample.Dates = sliceutil.GatherByIndex(sample.Dates, rows)
	sample.Columns = slices.Clone(sample.Columns)
	for j, column := range sample.Columns {
		sample.Columns[j] = sliceutil.GatherByIndex(column, rows)
	}
	return sample
}

func groupByTarget(groups []*analysis.Group) [][]*analysis.Group {
	return sliceutil.GroupBy(groups, (*analysis.Group).GetTarget)
}

// buildDataTables summarises each data set over the study's sample. A series that
// several targets share is summarised over the first one's.
func (r *report) buildDataTables(format table.Format) (tables []table.Table, _ error) {
	for _, groups := range r.groupByDatasetName() {
		dataset := groups[0].Dataset
		var t table.Table
		for i, sameTarget := range groupByTarget(groups) {
			sample := selectSample(sameTarget)
			summary := browse.DescribeSeries(sample, quantile.Linear)
			if i == 0 {
				t = table.Table{
					Title:   dataset.Name + ", over the study's sample: " + sample.Frequency.DescribeExtent(sample.Dates),
					Columns: summary.Columns,
				}
			}
			t.Rows = append(t.Rows, summary.Rows...)
		}
		t.Rows = sliceutil.DeduplicateBy(t.Rows, func(row []table.Cell) string { return row[0].String() })
		if format != pageFormat {
			t.Columns = append(table.NewColumns("dataset"), t.Columns...)
			for i, row := range t.Rows {
				t.Rows[i] = append([]table.Cell{table.NewTextCell(dataset.Name)}, row...)
			}
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (r *report) buildBuildTables(table.Format) ([]table.Table, error) {
	t := table.Table{Title: "The builds of tracker that computed the runs", Columns: table.NewColumns("version", "platform", "runs")}
	for _, runs := range sliceutil.GroupBy(r.filtered.Runs, func(run *domain.ExperimentRun) domain.Build { return run.Build }) {
		build := runs[0].Build
		t.Rows = append(
			t.Rows,
			[]table.Cell{table.NewTextCell(build.Version), table.NewTextCell(build.Platform), table.NewIntCell(len(runs))},
		)
	}
	return []table.Table{t}, nil
}

// describeDatasets returns each data set's source, sample, targets and inputs.
func (r *report) describeDatasets() (lists []definitionList) {
	for _, groups := range r.groupByDatasetName() {
		data := groups[0].Data
		list := definitionList{Title: groups[0].Dataset.Name}
		list.addDefinition("Source", r.describeSource(groups[0].Dataset))
		for _, name := range groups[0].Data.Table.Names {
			if description := r.DescribeSeries(groups[0].Dataset.Source, name); description != "" {
				list.addDefinition("Series "+name, description)
			}
		}
		byTarget := groupByTarget(groups)
		dates := selectSample(byTarget[0]).Dates
		for _, splitDates := range sliceutil.GroupBy(dates, data.Settings.GetSplit) {
			terms := [...]string{domain.Train: "Training period", domain.Validation: "Validation period", domain.Test: "Test period"}
			list.addDefinition(terms[data.Settings.GetSplit(splitDates[0])], data.Table.Frequency.DescribeExtent(splitDates))
		}
		for _, sameTarget := range byTarget {
			if settings := sameTarget[0].Data.Settings; settings.TargetExpression != "" {
				list.addDefinition("Target "+settings.Target, settings.TargetExpression)
			}
		}
		for _, input := range data.Settings.Inputs {
			list.addDefinition("Input "+input.Name, input.Expression)
		}
		for _, panel := range data.Settings.Panels {
			list.addDefinition(
				"Panel "+panel.Name,
				fmt.Sprintf("%d series, delayed by %s", len(panel.Series), data.Table.Frequency.FormatRowCount(panel.Delay)),
			)
		}
		lists = append(lists, list)
	}
	return lists
}

// describeSource names a data set's sources, each with its publisher if that is known.
func (r *report) describeSource(dataset domain.DatasetRef) string {
	var descriptions []string
	for source := range strings.SplitSeq(dataset.Source, ", ") {
		if publisher := r.DescribePublisher(source); publisher != "" {
			descriptions = append(descriptions, fmt.Sprintf("%s (%s)", source, publisher))
		} else {
			descriptions = append(descriptions, "the author's file "+source)
		}
	}
	return textformat.JoinNames(descriptions)
}
