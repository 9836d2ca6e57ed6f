package analysis

import (
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/significance"
	"example.com/tracker/trainers/metrics"
)

// TestOptions say which models take part in tests, and how they are tested. The zero
// value tests every label on the whole test period, by the study's metric.
type TestOptions struct {
	Where   domain.Filter
	Period  *timeseries.Range
	By      []string // the keys whose values are compared; nil is the label
	Against string   // test only against this label
	Loss    metrics.Loss
	Lags    *int

	UsesClarkWest bool
	// UsesRawP judges significance by the raw p-value, not by Holm's adjustment of it.
	UsesRawP bool
}

// metricByLoss gives the metric that averages each loss.
var metricByLoss = map[metrics.Loss]domain.Metric{
	metrics.Squared:  domain.RMSE,
	metrics.Absolute: domain.MAE,
	metrics.Percent:  domain.MAPE,
}

// GetLoss returns the loss that a metric averages. It is the squared error for any but mae and mape.
func GetLoss(metric domain.Metric) metrics.Loss {
	for loss, lossMetric := range metricByLoss {
		if lossMetric == metric {
			return loss
		}
	}
	return metrics.Squared
}

// normalizeTestOptions checks the options, and returns them without the keys of By
// that tests already separate, and with the loss that Clark-West implies.
func (set StudySet) normalizeTestOptions(options TestOptions) (TestOptions, error) {
	if err := set.checkKeys(byOption, options.By, false); err != nil {
		return options, err
	}
	options.By = slices.DeleteFunc(slices.Clone(options.By), func(key string) bool { return slices.Contains(GroupKeys, key) })
	if !options.UsesClarkWest {
		return options, nil
	}
	clarkWest := testOption.WithValue("cw")
	for _, study := range set {
		if study.Task != domain.ForecastTask {
			return options, usererror.Errorf("%s compares forecasts, and %s is a factor study; use %s",
				clarkWest, study.Name, testOption.WithValue("dm"))
		}
	}
	if options.Loss != "" && options.Loss != metrics.Squared {
		return options, usererror.Errorf("%s is defined for squared errors only; use %s, or %s",
			clarkWest, lossOption.WithValue("se"), testOption.WithValue("dm"))
	}
	options.Loss = metrics.Squared
	return options, nil
}

// getLabelKeys returns the keys whose values are compared.
func (o TestOptions) getLabelKeys() []string {
	if len(o.By) == 0 {
		return []string{"label"}
	}
	return o.By
}

func (o TestOptions) newVarianceEstimator(group *Group) significance.VarianceEstimator {
	switch {
	case o.Lags != nil:
		return significance.NewLagEstimator(*o.Lags)
	case group.IsForecast():
		return significance.NewHorizonEstimator(group.Horizon)
	}
	return significance.NewPersistentEstimator()
}
