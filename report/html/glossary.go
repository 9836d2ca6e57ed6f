package html

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
)

type definitionList struct {
	Title       string
	Definitions []definition
}

func (l *definitionList) addDefinition(term, text string) {
	l.Definitions = append(l.Definitions, definition{Term: term, Text: text})
}

var metricNames = [...]string{
	domain.RMSE:    "root mean squared error",
	domain.MAE:     "mean absolute error",
	domain.MAPE:    "mean absolute percentage error",
	domain.MSE:     "mean squared error",
	domain.HitRate: "share of changes whose direction is forecast correctly",
}

// columnDefinitions explain the columns of the page's tables. METRIC stands for the study's metric.
var columnDefinitions = []definition{
	{Term: "rmse", Text: "The " + metricNames[domain.RMSE] + ", in the data's units. Large errors count most."},
	{Term: "mae", Text: "The " + metricNames[domain.MAE] + ", in the data's units."},
	{Term: "mape", Text: "The " + metricNames[domain.MAPE] + ": each error as a percentage of the actual value."},
	{Term: "mse", Text: "The " + metricNames[domain.MSE] + "; in a factor study, of the standardised series."},
	{Term: "hit_rate", Text: "The " + metricNames[domain.HitRate] + ", in percent."},
	{Term: "validation", Text: "The METRIC on the validation period, by which configurations are ranked and chosen."},
	{Term: "METRIC_ratio", Text: "A model's error over the benchmark's, on the same dates. Below 1, the model is better."},
	{Term: "METRIC_sd", Text: "The standard deviation of the error over a configuration's seeds."},
	{Term: "benchmark_error", Text: "The benchmark's own error, to which the ratios refer."},
	{Term: "r2_oos", Text: "The out-of-sample R², in percent: 100 × (1 − the model's mean squared error / the benchmark's)."},
	{
		Term: "statistic",
		Text: "The Diebold-Mariano statistic, for the hypothesis that two models are equally accurate. It is negative if the first is better.",
	},
	{Term: "p", Text: "The two-sided p-value of one test or, in a confidence set, the level at which the model leaves the set."},
	{Term: "p_holm", Text: "The p-value after Holm's adjustment for the number of models tested. Stars follow it: * at 5%, ** at 1%."},
	{Term: "in_set", Text: "Whether the model is in the model confidence set, which holds the best model with 90% confidence."},
	{Term: "label", Text: "A model's name on this page. A configuration is a label with one value for each of its params."},
	{
		Term: "n",
		Text: "In rankings, the number of a configuration's runs, which differ only in their random seed. Errors are means over them.",
	},
}

// buildGlossary explains the study's models, the params that vary, and those of columnDefinitions that are in columnNames.
func (r *report) buildGlossary(columnNames []string) []definitionList {
	runsByModel := sliceutil.GroupBy(r.filtered.Runs, func(run *domain.ExperimentRun) string { return run.Model })
	models := definitionList{Title: "Models"}
	for _, runs := range runsByModel {
		labels := analysis.ListLabels(runs)
		text := capitalizeText(r.describeModel(runs[0])) + "."
		if !slices.Equal(labels, []string{runs[0].Model}) {
			text += " " + describeVariants(runs)
		}
		models.addDefinition(strings.Join(labels, ", "), text)
	}
	params := definitionList{Title: "Params that vary"}
	for _, name := range analysis.ListVaryingParams(r.filtered.Runs) {
		for _, runs := range runsByModel {
			if text := r.Models[runs[0].Model].Params[name]; text != "" {
				params.addDefinition(name, text)
				break
			}
		}
	}
	columns := definitionList{Title: "Columns"}
	metricReplacer := strings.NewReplacer("METRIC", r.study.GetMetric().String())
	for _, column := range columnDefinitions {
		if term := metricReplacer.Replace(column.Term); slices.Contains(columnNames, term) {
			columns.addDefinition(term, metricReplacer.Replace(column.Text))
		}
	}
	return []definitionList{models, params, columns}
}

// describeVariants names the model of some runs, and the values of the params that distinguish its labels.
func describeVariants(runs []*domain.ExperimentRun) string {
	runsByLabel := sliceutil.GroupBy(runs, func(run *domain.ExperimentRun) string { return run.Traits.Label })
	names := analysis.ListVaryingParams(runs)
	for _, labelRuns := range runsByLabel {
		varyingNames := analysis.ListVaryingParams(labelRuns)
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(varyingNames, name) })
	}
	var variants []string
	for _, labelRuns := range runsByLabel {
		var settings []string
		for _, name := range names {
			if value, isPresent := labelRuns[0].Params.GetValue(name); isPresent {
				settings = append(settings, name+"="+value.Text)
			}
		}
		if settings != nil {
			variants = append(variants, labelRuns[0].Traits.Label+" has "+strings.Join(settings, " "))
		}
	}
	if variants == nil {
		return fmt.Sprintf("The model is %s.", runs[0].Model)
	}
	slices.Sort(variants)
	return fmt.Sprintf("The model is %s: %s.", runs[0].Model, textformat.JoinNames(variants))
}

func (r *report) describeModel(run *domain.ExperimentRun) string {
	switch {
	case run.AlgorithmVersion == domain.ImportedAlgorithmVersion:
		return "forecasts that were made elsewhere and imported"
	case run.Dependencies.GetProgramKey() != "":
		return "the author's own model, which the config below defines"
	}
	return cmp.Or(r.Models[run.Model].Text, "a model that this build of tracker does not have")
}

// capitalizeText puts the first letter of a text that is not empty in upper case.
func capitalizeText(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
