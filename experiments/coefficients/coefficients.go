// Package coefficients reports the last fit of stored linear runs in the data's
// units, with Newey-West standard errors.
package coefficients

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/backtest"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
	"example.com/tracker/trainers/linear"
)

// DefaultLags asks for the number of lags that ChooseLagCount gives.
const DefaultLags = -1

// Regression is one equation of a run's last fit.
type Regression struct {
	Run *domain.ExperimentRun
	// Equation names it if the run has several, and is empty otherwise.
	Equation string
	// Dependent describes what it explains, such as "the change in 3M".
	Dependent   string
	FitPeriod   string // of its last training target
	Estimates   []Estimate
	RSquared    float64
	RowCount    int
	LagCount    int
	IsPenalized bool
}

// Estimate is one coefficient. Only Value is a number if the fit is penalized or
// collinear inputs leave the coefficient unidentified. P is two-sided, from the normal distribution.
type Estimate struct {
	Term                       string
	Value, StandardError, T, P float64
}

// ChooseLagCount returns the larger of Newey and West's ⌊4·(n/100)^(2/9)⌋ for n rows
// and ⌊1.5·horizon⌋, which keeps weight on the lags over which the errors overlap.
func ChooseLagCount(horizon, rowCount int) int {
	return min(rowCount-1, max(3*horizon/2, int(4*math.Pow(float64(rowCount)/100, 2.0/9))))
}

// EstimateRegressions returns the regressions of the finished linear runs among runs, in their order.
func EstimateRegressions(
	ctx context.Context,
	db *store.DB,
	runs []*domain.ExperimentRun,
	lagCount int,
) ([]Regression, error) {
	var studies model.Cache // by data set key
	var regressions []Regression
	for _, run := range runs {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if run.Task != domain.ForecastTask || run.Status != domain.StatusDone {
			continue
		}
		study, err := model.GetOrCompute(&studies, run.DatasetKey, func() (*backtest.ForecastStudy, error) {
			return loadStudy(db, run.DatasetKey)
		})
		if err != nil {
			return nil, err
		}
		fit, err := study.RestoreLinearFit(ctx, run.RunSpec, func() (*domain.Result, error) { return db.ReadResult(run) })
		if err != nil {
			return nil, fmt.Errorf("run %s: %w", run.ID, err)
		}
		if fit == nil {
			continue
		}
		for _, equation := range fit.Equations {
			regression := estimateRegression(equation, run.GetHorizon(), lagCount)
			regression.Run = run
			regression.Dependent = describeDependent(equation, fit.Transform, study.GetData().Settings.Target)
			regression.FitPeriod = study.GetData().Table.Frequency.FormatDate(fit.Date)
			regressions = append(regressions, regression)
		}
	}
	return regressions, nil
}

func describeDependent(equation model.Equation, transform model.TargetTransform, target string) string {
	switch {
	case equation.Name != "":
		return "the " + equation.Name + " beta"
	case transform == model.TransformDiff:
		return "the change in " + target
	case transform == model.TransformLogDiff:
		return "the change in log " + target
	}
	return target
}

func estimateRegression(equation model.Equation, horizon, lagCount int) Regression {
	rowCount := len(equation.Targets)
	if lagCount == DefaultLags {
		lagCount = ChooseLagCount(horizon, rowCount)
	}
	residuals := make([]float64, rowCount)
	for i, target := range equation.Targets {
		var inputs []float64
		if equation.Inputs != nil {
			inputs = equation.Inputs.RawRowView(i)
		}
		residuals[i] = target - linear.Model{Coefficients: equation.Coefficients}.Predict(inputs)
	}
	regression := Regression{
		Equation:    equation.Name,
		RSquared:    linear.ComputeRSquared(equation.Targets, residuals, equation.Weights),
		RowCount:    rowCount,
		LagCount:    lagCount,
		IsPenalized: equation.IsPenalized,
	}
	standardErrors := slices.Repeat([]float64{math.NaN()}, len(equation.Coefficients))
	if !equation.IsPenalized {
		standardErrors = linear.ComputeNeweyWestErrors(
			equation.Inputs,
			residuals,
			equation.Weights,
			min(lagCount, rowCount-1),
		)
	}
	for j, term := range slices.Concat([]string{"intercept"}, equation.Terms) {
		estimate := Estimate{Term: term, Value: equation.Coefficients[j], StandardError: standardErrors[j], T: math.NaN()}
		if estimate.StandardError > 0 {
			estimate.T = estimate.Value / estimate.StandardError
		}
		estimate.P = math.Erfc(math.Abs(estimate.T) / math.Sqrt2)
		regression.Estimates = append(regression.Estimates, estimate)
	}
	sortNumberedTerms(regression.Estimates)
	return regression
}

// sortNumberedTerms puts f10 after f9, where an alphabetical order has it after f1.
func sortNumberedTerms(estimates []Estimate) {
	getStem := func(estimate Estimate) string { return strings.TrimRight(estimate.Term, "0123456789") }
	for start, end := 0, 0; start < len(estimates); start = end {
		for end < len(estimates) && getStem(estimates[end]) == getStem(estimates[start]) {
			end++
		}
		slices.SortStableFunc(estimates[start:end], func(a, b Estimate) int { return len(a.Term) - len(b.Term) })
	}
}

func loadStudy(db *store.DB, datasetKey string) (*backtest.ForecastStudy, error) {
	data, err := db.ReadDataset(datasetKey)
	if err != nil {
		return nil, err
	}
	return backtest.NewForecastStudy(data, experiments.GetBuiltinRegistry())
}
