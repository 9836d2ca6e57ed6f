package external

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// AlgorithmVersion is that of every run of a program. The program's own changes alter its key.
const AlgorithmVersion = 1

// costPerFit is a guess in processor cycles, by which a program's runs are spread over shards.
const costPerFit = 100_000_000

// SeedParams is part of the params of a program's Definition.
type SeedParams struct {
	Seed int64 `param:"seed" default:"1" range:"[0,4294967295]" help:"passed to the program, or as random_state"`
}

// NewEntry returns the registry entry of a program. newDefinition gives the task's
// side of it, for the settings of one run. To plan new runs, the caller appends the user's params.
func NewEntry[P, W, F any](
	runner *Runner, newDefinition func(FitSettings) model.Definition[P, W, F],
) *model.Entry[W, F] {
	program := runner.program
	newRunEntry := func(settings FitSettings) *model.Entry[W, F] {
		definition := newDefinition(settings)
		definition.Name = program.Model
		definition.AlgorithmVersion = AlgorithmVersion
		return model.NewEntry(definition)
	}
	entry := newRunEntry(FitSettings{})
	entry.Dependencies = &domain.Dependencies{ProgramKey: program.ComputeKey()}
	if program.TakesSeed != nil && !*program.TakesSeed {
		entry.FindParam(model.SeedParam).Condition = func(func(string) string) bool { return false }
	}
	entry.Instantiate = func(run domain.RunSpec, setup model.Setup) (model.Instance[W, F], error) {
		settings := FitSettings{Params: map[string]json.RawMessage{}, Seed: run.Seed, Horizon: setup.Schedule.Horizon}
		for _, name := range program.ParamNames {
			if value, isPresent := run.Params.GetValue(strings.ToLower(name)); isPresent {
				settings.Params[name] = model.EncodeLiteral(value)
			}
		}
		instance, err := newRunEntry(settings).Instantiate(run, setup)
		instance.Requirements.CostPerFit = costPerFit
		return instance, err
	}
	return entry
}

// The engine finds this interface by a type assertion. Without it, every fit would start a process and keep it.
var _ model.RemoteModel = (*Fitted)(nil)

// lossCurveName is the net under which a loss curve is stored.
const lossCurveName = "model"

// GetState implements model.StateProvider. The fitted parameters stay in the program.
func (f *Fitted) GetState() domain.Fit {
	if len(f.LossCurve) == 0 {
		return domain.Fit{}
	}
	losses := make([]float32, len(f.LossCurve))
	for i, loss := range f.LossCurve {
		losses[i] = float32(loss)
	}
	return domain.Fit{Nets: []domain.Net{{Name: lossCurveName, Losses: losses}}}
}

// ComputeFinite is CallMethod, with a model.DivergenceError for a result that is not finite.
func (f *Fitted) ComputeFinite(ctx context.Context, method Method, inputs, output Array) error {
	if err := f.CallMethod(ctx, method, inputs, output); err != nil {
		return err
	}
	nonFiniteCount := 0
	for _, value := range output.Values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			nonFiniteCount++
		}
	}
	if nonFiniteCount == 0 {
		return nil
	}
	reason := fmt.Sprintf("%s of the model %s returned NaN or infinity for %d of %d values",
		method, f.worker.runner.program.Model, nonFiniteCount, len(output.Values))
	return &model.DivergenceError{Reason: reason, Nets: f.GetState().Nets}
}
