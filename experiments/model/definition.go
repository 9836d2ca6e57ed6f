// Package model defines what a model is to the rest of tracker: a Definition
// with typed params, which builds an Estimator that is fitted to training windows.
package model

import (
	"cmp"
	"slices"

	"example.com/tracker/internal/domain"
)

// Definition describes one value of the `model` key. P is a tagged struct, from
// which parsing, defaults, help and hashing follow: see ListParams. W is the
// task's training window, and F its fitted model.
type Definition[P, W, F any] struct {
	Name string
	Help string
	// AlgorithmVersion is part of each run id. Increment it with any change that
	// alters a stored number, so that old and new runs are never pooled.
	AlgorithmVersion int
	// Role is set for a model that others are compared against.
	Role domain.Role
	// IgnoresRefits is set if nothing is fitted, so refit_every and window have no effect.
	IgnoresRefits bool
	// New returns an estimator, or an error that says why the data cannot serve the params.
	New func(P, Setup) (Estimator[W, F], error)

	// GetTraits is optional. The label defaults to Name.
	GetTraits func(P) domain.Traits
	// GetRequirements is optional.
	GetRequirements func(P, Setup) Requirements
	// GetAlgorithmVersion is optional. It gives a newer version to only the runs that a fix affects.
	GetAlgorithmVersion func(P, Setup) int
}

// Descriptor is what configs and help texts know of a model.
type Descriptor struct {
	Name             string
	Help             string
	AlgorithmVersion int
	Role             domain.Role
	// Params are ordered so that each one's When refers only to earlier ones.
	Params []Param
	// Dependencies is copied to every run of the model. It is nil for a built-in model.
	Dependencies *domain.Dependencies
}

// AcceptsParam reports whether the model accepts a config key.
func (d Descriptor) AcceptsParam(name string) bool {
	return d.FindParam(name) != nil
}

// FindParam returns the element of Params with that name, or nil.
func (d Descriptor) FindParam(name string) *Param {
	index := slices.IndexFunc(d.Params, func(param Param) bool { return param.Name == name })
	if index < 0 {
		return nil
	}
	return &d.Params[index]
}

// CompleteParams returns params with the default of each implicit param that
// affects the run and is absent from them.
func (d Descriptor) CompleteParams(params domain.Params) domain.Params {
	for _, param := range d.Params {
		if _, isPresent := params.GetValue(param.Name); isPresent || !param.IsImplicit {
			continue
		}
		if param.Condition == nil || param.Condition(params.GetText) {
			params = params.WithImplicit(&domain.Param{Name: param.Name, Value: domain.ParseValue(param.Default)})
		}
	}
	return params
}

// Setup is what an estimator may know of its study before it is fitted. It holds no observation.
type Setup struct {
	Settings    domain.DatasetSettings
	ColumnNames []string
	Schedule    Schedule
	// GetUnit returns the unit of the curve, or "" if that is not known.
	GetUnit func() domain.Unit
	// Cache is shared by the runs on one data set and schedule that are computed together.
	Cache *Cache
	// Constants says which series are constant in some training window.
	Constants ConstantDetector
}

// ConstantDetector reports whether a series is constant in any of a run's training windows.
type ConstantDetector interface {
	HasConstantTarget(TargetTransform) bool
	HasConstantInput(inputIndex int) bool
	// CountConstantMaturities counts the curve's columns for which that holds.
	CountConstantMaturities() int
	// CountCompleteSeries returns the largest number of a panel's series that are complete in one training window.
	CountCompleteSeries(panelName string) int
}

// Requirements says what a run reads and stores.
type Requirements struct {
	// TargetTransform is what a forecaster is fitted to. The default is TransformLevel.
	TargetTransform TargetTransform
	// Inputs are the declared inputs that a forecaster reads. The default is none.
	Inputs InputSelection
	// UsesCurve is set if a forecaster reads the curve.
	UsesCurve bool
	// UsesOriginTarget is set if a forecaster reads the target at the origin even under TransformLevel.
	UsesOriginTarget bool
	// CoefficientCount is the number of unpenalized coefficients, which a window needs as many rows to determine.
	CoefficientCount int
	// PanelComponentCount is the number of principal components of a panel, which need more training rows than that.
	PanelComponentCount int
	// LookbackRows is how many rows before an origin, or before a curve, a model reads.
	LookbackRows int
	// NeedsFullLookback is set if a forecaster has no separate fit for an origin with fewer earlier rows.
	NeedsFullLookback bool
	// PredictsSegments is set if the predictor fills Forecasts.Segments.
	PredictsSegments bool
	// AcceptsGaps is set if a factor model's Transform takes curves that lack some values.
	AcceptsGaps bool
	// AgeWeights are those of a factor model's training rows. They are taken from params that are an AgeWeightsProvider.
	AgeWeights AgeWeights
	// StoresReconstruction is set if a factor run's reconstructed curves must be stored,
	// because a report cannot recompute them. It is implied for a walk-forward net.
	StoresReconstruction bool
	// BytesPerFit is a lower bound on the loss curves of one fit.
	BytesPerFit int64
	// ParameterBytes is a lower bound on the weights and coefficients of one fit.
	ParameterBytes int64
	// CostPerFit is in processor cycles. A Batcher gives its costs in its batches instead.
	CostPerFit int64
}

// NeedsOriginTarget reports whether a forecaster cannot use an origin that lacks the target.
func (r Requirements) NeedsOriginTarget() bool {
	return r.UsesOriginTarget || r.TargetTransform == TransformDiff || r.TargetTransform == TransformLogDiff
}

// Instance is a model with the params of one run.
type Instance[W, F any] struct {
	Estimator        Estimator[W, F]
	AlgorithmVersion int
	Traits           domain.Traits
	Requirements     Requirements
}

// Entry is a registered model, with the type of its params erased.
type Entry[W, F any] struct {
	Descriptor
	// Instantiate takes a run whose params are complete: see CompleteParams.
	Instantiate func(domain.RunSpec, Setup) (Instance[W, F], error)
}

// NewEntry returns the registry entry of a definition. It panics if a tag of P is malformed.
func NewEntry[P, W, F any](definition Definition[P, W, F]) *Entry[W, F] {
	fields := listFields[P]()
	params := listScheduleParams[W](definition.IgnoresRefits)
	for _, field := range fields {
		params = append(params, field.Param)
	}
	instantiate := func(run domain.RunSpec, setup Setup) (Instance[W, F], error) {
		typedParams, err := decodeFields[P](fields, run)
		if err != nil {
			return Instance[W, F]{}, err
		}
		return definition.instantiateModel(typedParams, setup)
	}
	descriptor := Descriptor{
		Name:             definition.Name,
		Help:             definition.Help,
		AlgorithmVersion: definition.AlgorithmVersion,
		Role:             definition.Role,
		Params:           params,
	}
	return &Entry[W, F]{Descriptor: descriptor, Instantiate: instantiate}
}

func (d Definition[P, W, F]) instantiateModel(params P, setup Setup) (Instance[W, F], error) {
	estimator, err := d.New(params, setup)
	if err != nil {
		return Instance[W, F]{}, err
	}
	instance := Instance[W, F]{Estimator: estimator, AlgorithmVersion: d.AlgorithmVersion}
	if d.GetTraits != nil {
		instance.Traits = d.GetTraits(params)
	}
	instance.Traits.Label = cmp.Or(instance.Traits.Label, d.Name)
	instance.Traits.Role = cmp.Or(instance.Traits.Role, d.Role)
	if d.GetRequirements != nil {
		instance.Requirements = d.GetRequirements(params, setup)
	}
	if provider, isProvider := any(params).(AgeWeightsProvider); isProvider {
		instance.Requirements.AgeWeights = provider.GetAgeWeights()
	}
	if d.GetAlgorithmVersion != nil {
		instance.AlgorithmVersion = d.GetAlgorithmVersion(params, setup)
	}
	return instance, nil
}
