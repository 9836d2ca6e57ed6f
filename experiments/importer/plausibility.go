package importer

import (
	"fmt"
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/trainers/detmath"
	"example.com/tracker/trainers/metrics"
)

// minSampleSize is the number of dates, or of benchmark errors, below which chance explains any result.
const minSampleSize = 6

// checkPlausibility refuses values that cannot be forecasts of the target, and returns
// a warning for those that are unlikely to be. Either kind would test as significant.
func (s *importedSeries) checkPlausibility(result *domain.Result) (warnings []string, err error) {
	data := s.destination.data
	validation := result.Forecasts[domain.Validation]
	test := result.Forecasts[domain.Test]
	origins := slices.Concat(validation.Origins, test.Origins)
	forecasts := slices.Concat(validation.Values, test.Values)
	if len(origins) < minSampleSize {
		return nil, nil
	}
	actuals, _ := data.GetActuals(s.horizon, origins) // they were scored, so all exist
	computeScaledRMSE := func(factor float64) float64 {
		scaled := make([]float64, len(forecasts))
		for i, forecast := range forecasts {
			scaled[i] = factor * forecast
		}
		return metrics.ComputeErrors(actuals, scaled).RMSE
	}
	benchmarkName, benchmark := computeBenchmark(data, origins)
	benchmarkErrorCount := 0
	for i := range benchmark {
		if benchmark[i] != actuals[i] {
			benchmarkErrorCount++
		}
	}
	rmse := computeScaledRMSE(1)
	zeroRMSE := computeScaledRMSE(0)
	benchmarkRMSE := metrics.ComputeErrors(actuals, benchmark).RMSE
	// Near zero, shrinking improves any forecast, so another unit must also beat a forecast of zero.
	isBetterScaled := func(factor float64) bool { return computeScaledRMSE(factor) < 0.75*min(rmse, zeroRMSE) }
	switch ratio := rmse / benchmarkRMSE; {
	case benchmarkRMSE == 0:
	case ratio < 1e-3 && benchmarkErrorCount >= minSampleSize:
		return nil, usererror.Errorf("%s: %s holds the actual values, not forecasts; "+
			"name that column `actual`, and the forecasts' column `forecast`", s.path, s.model)
	case isBetterScaled(100) || isBetterScaled(0.01) && rmse > 50*zeroRMSE:
		return nil, usererror.Errorf("%s: %s is about a hundred times smaller or larger than %s; give it in the same unit",
			s.path, s.model, data.Settings.Target)
	case ratio < 0.5 || ratio > 5:
		warnings = append(warnings, fmt.Sprintf("  Warning: its rmse is %.3g times the %s's. Check that it is the level of %s, "+
			"and that each row is dated by what it forecasts, not by when it was made.", ratio, benchmarkName, data.Settings.Target))
	}
	return warnings, nil
}

// computeBenchmark returns a naive forecast from each origin.
func computeBenchmark(data *domain.Dataset, origins []int) (name string, forecasts []float64) {
	target := data.Table.GetColumn(data.Settings.Target)
	if data.Settings.Benchmark != domain.RoleHistoricalMean {
		return "random walk", sliceutil.GatherByIndex(target, origins)
	}
	mean, _ := detmath.MeanSD(slices.DeleteFunc(slices.Clone(target[:origins[0]+1]), math.IsNaN))
	return "historical mean", slices.Repeat([]float64{mean}, len(origins))
}
