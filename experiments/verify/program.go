package verify

import (
	"errors"
	"slices"

	"example.com/tracker/experiments/backtest"
	"example.com/tracker/internal/domain"
)

// isBlocked reports whether recomputing a run would start a stored program without
// the user's consent. It then lists that program in the summary.
func (v *verification) isBlocked(run *domain.ExperimentRun) bool {
	key := run.Dependencies.GetProgramKey()
	if key == "" || v.Host.AllowStoredPrograms {
		return false
	}
	if program := v.programs[key]; !slices.Contains(v.summary.BlockedPrograms, program) {
		v.summary.BlockedPrograms = append(v.summary.BlockedPrograms, program)
	}
	return true
}

// checkBlockedRuns checks that errors follow from the stored outputs, as for imports. It skips a diverged run, which has none.
func (v *verification) checkBlockedRuns(runs []*domain.ExperimentRun) {
	runCount := len(runs)
	runs = slices.DeleteFunc(runs, func(run *domain.ExperimentRun) bool { return run.Status != domain.StatusDone })
	v.summary.RescoredCount = len(runs)
	v.summary.BlockedCount = runCount - len(runs)
	v.compareResults(runs, func(stored *domain.Result) (domain.Result, error) {
		expected := *stored
		expected.Scores = domain.NewUndefinedScores()
		data := v.datasets[stored.DatasetKey]
		if study, isFactorStudy := data.study.(*backtest.FactorStudy); isFactorStudy {
			err := study.ScoreReconstruction(&expected)
			return expected, err
		}
		if !backtest.ScoreForecasts(&expected, data.storedData) {
			return expected, errors.New("its forecasts are not finite, or are for dates that the data set lacks")
		}
		return expected, nil
	})
}
