package experiments

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/tracker/experiments/config"
	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// maxPrestartedWorkers limits how many workers import a class while the plan waits
// for its signature. They save time in a large grid, and are wasted in a small one.
const maxPrestartedWorkers = 4

// NewStoredRegistry returns the built-in models and the programs of a tracker file.
// The host decides whether those may start.
func NewStoredRegistry(programs []*domain.Program, host *external.Host) model.Registry {
	registry := GetBuiltinRegistry()
	for _, program := range programs {
		for task := range dataReaders {
			registry = addProgram(registry, task, host.NewStoredRunner(program, task), nil)
		}
	}
	return registry
}

// loadPrograms adds the config's own models to the plan. Those of a stored config come from
// the tracker file alone, so that a received config cannot name a local file to run.
func (p *Plan) loadPrograms(ctx context.Context, request Request, db *store.DB, stored *domain.Experiment) error {
	if p.Config.UserModels == nil {
		return nil
	}
	runners, err := p.newRunners(request.Host, db, stored)
	if err != nil {
		return err
	}
	var usedRunners []*external.Runner
	for _, runner := range runners {
		p.programs = append(p.programs, runner.GetProgram())
		if p.Config.UsesModel(runner.GetProgram().Model) {
			usedRunners = append(usedRunners, runner)
		}
	}
	if err := external.CheckPermission(usedRunners...); err != nil {
		return err
	}
	for i, userModel := range p.Config.UserModels {
		if slices.Contains(usedRunners, runners[i]) {
			if err := inspectProgram(ctx, runners[i], db, min(request.WorkerCount, maxPrestartedWorkers)); err != nil {
				return errors.Join(ctx.Err(), userModel.Errorf("%w", err))
			}
		}
		p.registry = addProgram(p.registry, p.Config.Task, runners[i], userModel.Params)
	}
	for _, block := range p.Config.Grid {
		for i, descriptor := range block.Models {
			block.Models[i] = *p.registry.FindDescriptor(p.Config.Task, descriptor.Name)
		}
	}
	return nil
}

// newRunners returns a runner for each of the config's own models.
func (p *Plan) newRunners(host *external.Host, db *store.DB, stored *domain.Experiment) ([]*external.Runner, error) {
	var runners []*external.Runner
	for _, userModel := range p.Config.UserModels {
		if stored == nil {
			runner, err := host.NewLocalRunner(userModel.Program, userModel.FilePaths, userModel.Directory, p.Config.Task)
			if err != nil {
				return nil, userModel.Errorf("%w", err)
			}
			runners = append(runners, runner)
			continue
		}
		program, err := db.FindCurrentProgram(*stored, userModel.Program.Model)
		if err != nil {
			return nil, err
		}
		if program == nil || !slices.Equal(program.ParamNames, userModel.Program.ParamNames) {
			return nil, usererror.Errorf("%s lacks the program of the model %s, as its stored config defines it; "+
				"run the config's file", db.GetPath(), userModel.Program.Model)
		}
		runners = append(runners, host.NewStoredRunner(program, p.Config.Task))
	}
	return runners, nil
}

// inspectProgram finds out whether a program takes a seed. It starts no process if the tracker file records the answer.
func inspectProgram(ctx context.Context, runner *external.Runner, db *store.DB, workerCount int) (err error) {
	program := runner.GetProgram()
	if db != nil {
		program.TakesSeed, err = db.ReadTakesSeed(program.ComputeKey())
	}
	if err != nil || program.TakesSeed != nil {
		return err
	}
	if err := runner.InspectProgram(ctx, max(1, workerCount)); err != nil {
		return fmt.Errorf("cannot load the model: %w", err)
	}
	return nil
}

// UsesPrograms reports whether the grid has any of the user's own models.
func (p *Plan) UsesPrograms() bool {
	return slices.ContainsFunc(p.Config.UserModels, func(userModel config.UserModel) bool {
		return p.Config.UsesModel(userModel.Program.Model)
	})
}
