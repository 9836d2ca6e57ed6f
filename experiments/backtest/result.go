package backtest

import (
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/metrics"
)

// nonFiniteOutputReason is the reason of a run whose fits are finite and whose errors are not.
const nonFiniteOutputReason = "an output is non-finite; lower learning_rate"

func getNonFiniteReason(spec domain.RunSpec) string {
	if spec.Dependencies.GetProgramKey() != "" {
		return "the model's outputs are so large that their errors overflow"
	}
	return nonFiniteOutputReason
}

// NewResult returns a run's result before anything is added to it.
func NewResult(spec domain.RunSpec, traits domain.Traits) domain.Result {
	run := domain.Run{RunSpec: spec, Status: domain.StatusDone, Scores: domain.NewUndefinedScores(), Traits: traits}
	return domain.Result{Run: run}
}

func newScore(errors metrics.Errors, hitRate float64) domain.Score {
	return domain.Score{
		domain.RMSE:    errors.RMSE,
		domain.MAE:     errors.MAE,
		domain.MAPE:    errors.MAPE,
		domain.MSE:     errors.MSE,
		domain.HitRate: hitRate,
	}
}

func markFailed(result *domain.Result, err error) {
	*result = NewResult(result.RunSpec, result.Traits)
	result.Status = domain.StatusFailed
	result.Reason = err.Error()
}

// markDiverged keeps the nets, whose loss curves show the divergence, and no
// number that could be mistaken for a result.
func markDiverged(result *domain.Result, reason string) {
	fits := result.Fits
	*result = NewResult(result.RunSpec, result.Traits)
	result.Status = domain.StatusDiverged
	result.Reason = reason
	for _, fit := range fits {
		if fit.Nets != nil {
			result.Fits = append(result.Fits, domain.Fit{LastDate: fit.LastDate, Nets: fit.Nets})
		}
	}
}
