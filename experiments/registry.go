// Package experiments plans a config's grid, and runs it into a tracker file.
package experiments

import (
	"slices"
	"sync"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/experiments/models/forecast"
	"example.com/tracker/internal/domain"
)

// GetBuiltinRegistry returns tracker's own models. The caller does not modify them.
var GetBuiltinRegistry = sync.OnceValue(func() model.Registry {
	return model.Registry{Factor: factor.ListEntries(), Forecast: forecast.ListEntries()}
})

// getProgramTemplates returns a nameless model of each task, with the params that all users' programs have.
var getProgramTemplates = sync.OnceValue(func() (templates model.Registry) {
	for task := range dataReaders {
		templates = addProgram(templates, task, new(external.Host).NewStoredRunner(new(domain.Program), task), nil)
	}
	return templates
})

// CompleteParams returns a run's params with the defaults of its model's implicit
// params. A run of an unknown model keeps the params that it has.
func CompleteParams(task domain.Task, run domain.RunSpec) domain.Params {
	descriptor := GetBuiltinRegistry().FindDescriptor(task, run.Model)
	if run.Dependencies.GetProgramKey() != "" {
		descriptor = getProgramTemplates().FindDescriptor(task, "")
	}
	if descriptor == nil {
		return run.Params
	}
	return descriptor.CompleteParams(run.Params)
}

// NewCatalog returns what a config of each task may use.
func NewCatalog() config.Catalog {
	catalog := config.Catalog{Models: map[domain.Task][]model.Descriptor{}, ProgramParams: map[domain.Task][]model.Param{}}
	for task := range dataReaders {
		catalog.Models[task] = GetBuiltinRegistry().ListDescriptors(task)
		catalog.ProgramParams[task] = getProgramTemplates().FindDescriptor(task, "").Params
	}
	return catalog
}

// addProgram returns a copy of a registry, with a user's program as a model of a task.
func addProgram(registry model.Registry, task domain.Task, runner *external.Runner, userParams []model.Param) model.Registry {
	if task == domain.FactorTask {
		registry.Factor = append(slices.Clip(registry.Factor), factor.NewProgramEntry(runner, userParams))
	} else {
		registry.Forecast = append(slices.Clip(registry.Forecast), forecast.NewProgramEntry(runner, userParams))
	}
	return registry
}
