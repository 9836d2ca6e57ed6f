package model

import (
	"slices"

	"example.com/tracker/internal/domain"
)

// Registry lists the models of both tasks.
type Registry struct {
	Factor   EntryList[[]Curves, Codec]
	Forecast EntryList[*TrainingWindow, Predictor]
}

// EntryList lists the models of one task.
type EntryList[W, F any] []*Entry[W, F]

// FindEntry returns the model with that name, or nil.
func (l EntryList[W, F]) FindEntry(name string) *Entry[W, F] {
	index := slices.IndexFunc(l, func(entry *Entry[W, F]) bool { return entry.Name == name })
	if index < 0 {
		return nil
	}
	return l[index]
}

// FindRunEntry returns the model of a run, or nil. A name may have several programs.
func (l EntryList[W, F]) FindRunEntry(run domain.RunSpec) *Entry[W, F] {
	index := slices.IndexFunc(l, func(entry *Entry[W, F]) bool {
		return entry.Name == run.Model && entry.Dependencies.GetProgramKey() == run.Dependencies.GetProgramKey()
	})
	if index < 0 {
		return nil
	}
	return l[index]
}

func (l EntryList[W, F]) listDescriptors() []Descriptor {
	descriptors := make([]Descriptor, len(l))
	for i, entry := range l {
		descriptors[i] = entry.Descriptor
	}
	return descriptors
}

// ListDescriptors returns the models of a task.
func (r Registry) ListDescriptors(task domain.Task) []Descriptor {
	if task == domain.FactorTask {
		return r.Factor.listDescriptors()
	}
	return r.Forecast.listDescriptors()
}

// FindDescriptor returns a task's model with that name, or nil.
func (r Registry) FindDescriptor(task domain.Task, name string) *Descriptor {
	if entry := r.Factor.FindEntry(name); entry != nil && task == domain.FactorTask {
		return &entry.Descriptor
	}
	if entry := r.Forecast.FindEntry(name); entry != nil && task == domain.ForecastTask {
		return &entry.Descriptor
	}
	return nil
}

// FindRunDescriptor returns the model of a run, or nil.
func (r Registry) FindRunDescriptor(task domain.Task, run domain.RunSpec) *Descriptor {
	if entry := r.Factor.FindRunEntry(run); entry != nil && task == domain.FactorTask {
		return &entry.Descriptor
	}
	if entry := r.Forecast.FindRunEntry(run); entry != nil && task == domain.ForecastTask {
		return &entry.Descriptor
	}
	return nil
}
