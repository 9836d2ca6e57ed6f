package forecast

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/trainers/scale"
)

// design maps origins to standardised inputs, and standardised outputs to levels.
// It is fitted to one training window.
type design struct {
	params       InputParams
	factors      *curveFactors // nil if there are none
	panels       []panelBasis
	inputScaler  scale.Scaler
	targetScaler scale.Scaler
	cache        model.Cache
}

// designMatrix is a design with its window's standardised rows.
type designMatrix struct {
	*design
	window  *model.TrainingWindow
	inputs  *mat.Dense // nil if there are no inputs
	targets []float64
}

// gatherInputs returns the selected inputs, the curve factors and the panels' columns on some rows, or nil if there are none.
func (d *design) gatherInputs(ctx context.Context, history model.History, rows []int) (*mat.Dense, error) {
	inputs := model.GatherRows(history.GetInputs(d.params.Inputs), rows)
	if d.factors != nil {
		factors, err := d.factors.encodeRows(ctx, history, rows)
		if err != nil {
			return nil, err
		}
		inputs = joinColumns(inputs, factors)
	}
	for _, panel := range d.panels {
		inputs = joinColumns(inputs, panel.encodeRows(history, rows))
	}
	return inputs, nil
}

// joinColumns takes nil to have no columns.
func joinColumns(left, right *mat.Dense) *mat.Dense {
	if left == nil || right == nil {
		return cmp.Or(left, right)
	}
	var joined mat.Dense
	joined.Augment(left, right)
	return &joined
}

// fitPanels fits the basis of each selected panel to a window.
func (d *design) fitPanels(ctx context.Context, window *model.TrainingWindow) error {
	for _, name := range window.ListPanelNames(d.params.Inputs) {
		basis, err := fitPanelBasis(ctx, window, name, int(d.params.PanelComponents))
		if err != nil {
			return err
		}
		d.panels = append(d.panels, basis)
	}
	return nil
}

// restorePanels is fitPanels from a stored state.
func (d *design) restorePanels(window *model.TrainingWindow, state domain.Fit) error {
	for _, name := range window.ListPanelNames(d.params.Inputs) {
		basis, err := restorePanelBasis(state, name, len(window.GetPanel(name)), int(d.params.PanelComponents))
		if err != nil {
			return err
		}
		d.panels = append(d.panels, basis)
	}
	return nil
}

// buildMatrix standardises a window. It first calls setScalers with the raw inputs, which may be nil, and targets.
func (d *design) buildMatrix(
	ctx context.Context,
	window *model.TrainingWindow,
	setScalers func(inputs, targets *mat.Dense) error,
) (*designMatrix, error) {
	inputs, err := d.gatherInputs(ctx, window.History, window.ListOriginRows())
	if err != nil {
		return nil, err
	}
	targets := mat.NewDense(len(window.Instances), 1, window.ComputeTargets(d.params.TargetTransform))
	if err := setScalers(inputs, targets); err != nil {
		return nil, err
	}
	matrix := &designMatrix{design: d, window: window, targets: d.targetScaler.TransformRows(targets).RawMatrix().Data}
	if inputs != nil {
		matrix.inputs = d.inputScaler.TransformRows(inputs)
	}
	return matrix, nil
}

func (d *design) fitMatrix(ctx context.Context, window *model.TrainingWindow, feedsNet bool) (*designMatrix, error) {
	if err := d.fitPanels(ctx, window); err != nil {
		return nil, err
	}
	fitScaler := scale.FitColumns
	if feedsNet {
		fitScaler = model.FitNetScaler
	}
	return d.buildMatrix(ctx, window, func(inputs, targets *mat.Dense) error {
		d.targetScaler = fitScaler(targets)
		if inputs == nil {
			return nil
		}
		d.inputScaler = fitScaler(inputs)
		if d.params.Factors == autoencoderFactors {
			// An autoencoder's features have no unit, so a constant one needs no special scale.
			first := len(window.GetInputs(d.params.Inputs))
			copy(
				d.inputScaler.SD[first:],
				scale.FitColumns(inputs.Slice(0, len(window.Instances), first, first+d.params.FactorCount).(*mat.Dense)).SD,
			)
		}
		return nil
	})
}

func (d *design) restoreMatrix(ctx context.Context, window *model.TrainingWindow, state domain.Fit) (*designMatrix, error) {
	if err := d.restorePanels(window, state); err != nil {
		return nil, err
	}
	return d.buildMatrix(ctx, window, func(inputs, _ *mat.Dense) error {
		inputCount := countColumns(inputs)
		scaler, err := model.RestoreScaler(state, "scaler", inputCount+1)
		if err != nil {
			return err
		}
		d.inputScaler = scale.Scaler{Mean: scaler.Mean[:inputCount], SD: scaler.SD[:inputCount]}
		d.targetScaler = scale.Scaler{Mean: scaler.Mean[inputCount:], SD: scaler.SD[inputCount:]}
		return nil
	})
}

func (d *design) getState() domain.Fit {
	var state domain.Fit
	if d.factors != nil {
		state = d.factors.getState()
	}
	for _, panel := range d.panels {
		state.Coefficients = append(state.Coefficients, panel.getCoefficients()...)
	}
	scaler := scale.Scaler{
		Mean: slices.Concat(d.inputScaler.Mean, d.targetScaler.Mean),
		SD:   slices.Concat(d.inputScaler.SD, d.targetScaler.SD),
	}
	state.Coefficients = append(state.Coefficients, model.StoreScaler("scaler", scaler))
	return state
}

// standardiseOrigins returns the inputs at the origins, or nil if there are none. The runs of a batch share them.
func (d *design) standardiseOrigins(ctx context.Context, origins *model.Origins) (*mat.Dense, error) {
	return model.GetOrCompute(&d.cache, origins.GetKey(), func() (*mat.Dense, error) {
		return d.standardiseRows(ctx, origins.History, origins.Rows)
	})
}

// standardiseRows is gatherInputs on the training window's scale.
func (d *design) standardiseRows(ctx context.Context, history model.History, rows []int) (*mat.Dense, error) {
	inputs, err := d.gatherInputs(ctx, history, rows)
	if err != nil || inputs == nil {
		return nil, err
	}
	return d.inputScaler.TransformRows(inputs), nil
}

// computeFeatures returns the curve factors on every row. The runs of a batch share them.
func (d *design) computeFeatures(ctx context.Context, history model.History) (domain.Features, error) {
	if d.factors == nil {
		return domain.Features{}, nil
	}
	return model.GetOrCompute(&d.cache, history, func() (domain.Features, error) {
		return d.factors.computeFeatures(ctx, history)
	})
}

// countColumns takes nil to have none.
func countColumns(inputs *mat.Dense) int {
	if inputs == nil {
		return 0
	}
	return inputs.RawMatrix().Cols
}

// getRow takes nil to have empty rows.
func getRow(inputs *mat.Dense, row int) []float64 {
	if inputs == nil {
		return nil
	}
	return inputs.RawRowView(row)
}
