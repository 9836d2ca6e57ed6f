package model

import (
	"errors"
	"slices"

	"example.com/tracker/internal/domain"
)

// MinTrainingRows is the fewest rows that a fit is trained on.
const MinTrainingRows = 3

// Schedule holds the params that decide when a run is fitted, and on which rows.
// The engine applies them, so no Definition declares them.
type Schedule struct {
	Horizon    int        `param:"horizon" default:"1" range:"[1,1000000]" help:"rows ahead, forecast directly"`
	RefitEvery int        `param:"refit_every" default:"0" range:"[0,10000000]" help:"scored rows between fits; 0 fits once per split"`
	Window     windowSize `param:"window" default:"0" help:"latest rows that a fit is trained on; 0 is all"`
}

type windowSize int

// ParseParam implements ParamParser.
func (windowSize) ParseParam(value domain.Value, data *domain.Dataset) (domain.Value, error) {
	if value.IsNumeric && value.Number == 0 {
		return value, nil
	}
	if _, err := NewIntParser(MinTrainingRows, 1e7)(value, data); err != nil {
		return value, errors.New(err.Error() + ", or 0 for all rows")
	}
	return value, nil
}

// GetWindowSize returns the param window.
func (s Schedule) GetWindowSize() int { return int(s.Window) }

// IsWalkForward reports whether either refit_every or window is set.
func (s Schedule) IsWalkForward() bool { return s.RefitEvery > 0 || s.Window > 0 }

var scheduleFields = listFields[Schedule]()

// DecodeSchedule returns a run's schedule. A param that the run lacks is 0.
func DecodeSchedule(run domain.RunSpec) Schedule {
	schedule, _ := decodeFields[Schedule](scheduleFields, run) // integer fields always decode
	return schedule
}

// ListScheduleParams returns the schedule's params for the models of a task.
func ListScheduleParams(task domain.Task) []Param {
	params := ListParams[Schedule]()
	if task == domain.ForecastTask {
		return params
	}
	params = slices.Delete(params, 0, 1) // a factor model has no horizon
	for i := range params {
		params[i].IsImplicit = true
	}
	return params
}

// listScheduleParams returns them for the task whose training window is W.
func listScheduleParams[W any](ignoresRefits bool) []Param {
	task := domain.FactorTask
	if _, isForecast := any(*new(W)).(*TrainingWindow); isForecast {
		task = domain.ForecastTask
	}
	params := ListScheduleParams(task)
	for i, param := range params {
		if ignoresRefits && param.Name != "horizon" {
			params[i].Condition = func(func(string) string) bool { return false }
		}
	}
	return params
}
