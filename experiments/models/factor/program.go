package factor

import (
	"context"
	"strconv"

	"example.com/tracker/experiments/external"
	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

type programParams struct {
	BottleneckParams
	external.SeedParams
	model.TrainOnParams
}

// NewProgramEntry makes a user's program a factor model.
func NewProgramEntry(runner *external.Runner, userParams []model.Param) *model.Entry[[]model.Curves, model.Codec] {
	entry := external.NewEntry(runner, func(settings external.FitSettings) model.FactorDefinition[programParams] {
		return model.FactorDefinition[programParams]{
			GetTraits: func(params programParams) domain.Traits { return domain.Traits{FactorCount: params.Bottleneck} },
			GetRequirements: func(programParams, model.Setup) model.Requirements {
				return model.Requirements{StoresReconstruction: true} // a report never runs a program
			},
			New: func(params programParams, _ model.Setup) (model.FactorModel, error) {
				settings.Params[external.ComponentCountArgument] = []byte(strconv.Itoa(params.Bottleneck))
				return &programModel{runner: runner, settings: settings, factorCount: params.Bottleneck}, nil
			},
		}
	})
	entry.Params = append(entry.Params, userParams...)
	return entry
}

type programModel struct {
	runner      *external.Runner
	settings    external.FitSettings
	factorCount int
}

// Fit stacks the rows of all windows.
func (m *programModel) Fit(ctx context.Context, windows []model.Curves) (model.Codec, error) {
	rows, _ := model.StackCurves(windows, model.AgeWeights{})
	rowCount, columnCount := rows.Dims()
	training := external.TrainingSet{
		Inputs:     external.NewMatrix(rowCount, columnCount, rows.RawMatrix().Data),
		FirstIndex: windows[0].Start,
	}
	fitted, err := m.runner.Fit(ctx, m.settings, training)
	if err != nil {
		return nil, err
	}
	return &programCodec{Fitted: fitted, factorCount: m.factorCount}, nil
}

// Restore fits the model again, since its parameters are not stored.
func (m *programModel) Restore(ctx context.Context, windows []model.Curves, _ domain.Fit) (model.Codec, error) {
	return m.Fit(ctx, windows)
}

type programCodec struct {
	*external.Fitted
	factorCount int
}

func (c *programCodec) EncodeCurves(ctx context.Context, curves model.Curves, features []float64) error {
	inputs := external.NewMatrix(curves.GetRowCount(), curves.GetColumnCount(), curves.GetValues())
	output := external.NewMatrix(curves.GetRowCount(), c.factorCount, features)
	return c.ComputeFinite(ctx, external.MethodTransform, inputs, output)
}

func (c *programCodec) Transform(ctx context.Context, curves model.Curves, features, reconstructed []float64) error {
	if err := c.EncodeCurves(ctx, curves, features); err != nil {
		return err
	}
	inputs := external.NewMatrix(curves.GetRowCount(), c.factorCount, features)
	output := external.NewMatrix(curves.GetRowCount(), curves.GetColumnCount(), reconstructed)
	return c.ComputeFinite(ctx, external.MethodInverseTransform, inputs, output)
}
