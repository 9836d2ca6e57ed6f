package forecast

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/detmath"
)

var averageDefinition = model.ForecastDefinition[averageParams]{
	Name:             "average",
	Help:             "the equal-weight mean of other runs' forecasts",
	AlgorithmVersion: 1,
	IgnoresRefits:    true,
	New: func(params averageParams, _ model.Setup) (model.Forecaster, error) {
		return average{memberLabels: strings.Fields(string(params.Members))}, nil
	},
}

type averageParams struct {
	Members labelList `param:"members" help:"the labels to average, separated by spaces, such as \"ridge ols+pca\"; required"`
}

// labelList is distinct labels in order, separated by spaces.
type labelList string

func (labelList) ParseParam(value domain.Value, _ *domain.Dataset) (domain.Value, error) {
	labels := slices.Compact(slices.Sorted(strings.FieldsSeq(value.Text)))
	if len(labels) == 0 {
		return value, errors.New(`average needs members; add the labels to average, as in members = "ridge ols+pca"`)
	}
	return domain.NewStringValue(strings.Join(labels, " ")), nil
}

// average is a model.Combiner.
type average struct{ memberLabels []string }

var errAverageNotFitted = errors.New("an average is computed from its members, and has no fit")

func (average) Fit(context.Context, *model.TrainingWindow) (model.Predictor, error) {
	return nil, errAverageNotFitted
}

func (average) Restore(context.Context, *model.TrainingWindow, domain.Fit) (model.Predictor, error) {
	return nil, errAverageNotFitted
}

func (a average) GetMemberLabels() []string { return a.memberLabels }

func (average) NewAccumulator(forecastCount int) model.Accumulator {
	return &meanAccumulator{sums: make([]float64, forecastCount)}
}

type meanAccumulator struct {
	sums        []float64
	memberCount int
}

func (m *meanAccumulator) AddMember(forecasts []float64) {
	detmath.AddScaled(m.sums, 1, forecasts)
	m.memberCount++
}

func (m *meanAccumulator) GetForecasts() []float64 {
	means := make([]float64, len(m.sums))
	for i, sum := range m.sums {
		means[i] = sum / float64(m.memberCount)
	}
	return means
}
