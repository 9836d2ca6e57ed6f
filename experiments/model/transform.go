package model

import (
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/detmath"
)

// TargetTransform is a value of the param target_transform.
type TargetTransform string

// The transforms. The empty value acts as TransformLevel.
const (
	TransformDiff    TargetTransform = "diff"
	TransformLogDiff TargetTransform = "logdiff"
	TransformLevel   TargetTransform = "level"
)

// TransformParams are the params of a model that is fitted to a transformed target.
type TransformParams struct {
	TargetTransform TargetTransform `param:"target_transform" default:"diff" choices:"diff,logdiff,level" help:"what is fitted: diff or logdiff since the origin, or level"`
}

// GetDataDefault implements DataDefaulter.
func (TargetTransform) GetDataDefault(data *domain.Dataset) string {
	if data.Settings.Benchmark == domain.RoleHistoricalMean {
		return string(TransformLevel)
	}
	return ""
}

// Transform returns the regression target for a series that went from originLevel to level.
func (t TargetTransform) Transform(originLevel, level float64) float64 {
	switch t {
	case TransformDiff:
		return level - originLevel
	case TransformLogDiff:
		return detmath.ComputeLog(level) - detmath.ComputeLog(originLevel)
	}
	return level
}

// InverseTransform returns the level that a transformed value stands for.
func (t TargetTransform) InverseTransform(originLevel, transformed float64) float64 {
	switch t {
	case TransformDiff:
		return originLevel + transformed
	case TransformLogDiff:
		return originLevel * detmath.ComputeExp(transformed)
	}
	return transformed
}
