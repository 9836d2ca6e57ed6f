package forecast

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/trainers/pca"
	"example.com/tracker/trainers/scale"
)

// panelBasis maps a panel's series to the inputs of one fit.
type panelBasis struct {
	name string
	// series are the indices of the series that are complete on the training origins.
	series []int
	// Basis is fitted to those series. Without components, they are the inputs themselves.
	pca.Basis
}

func newPanelOptions(componentCount, seriesCount int) pca.Options {
	return pca.Options{ComponentCount: min(componentCount, seriesCount), Standardize: true}
}

func fitPanelBasis(ctx context.Context, window *model.TrainingWindow, name string, componentCount int) (panelBasis, error) {
	basis := panelBasis{name: name}
	columns := window.GetPanel(name)
	rows := window.ListOriginRows()
	for j, column := range columns {
		if !slices.ContainsFunc(rows, func(row int) bool { return math.IsNaN(column[row]) }) {
			basis.series = append(basis.series, j)
		}
	}
	if basis.series == nil {
		return basis, nil
	}
	values := model.GatherRows(sliceutil.GatherByIndex(columns, basis.series), rows)
	if componentCount == 0 {
		basis.Scaler = scale.FitColumns(values)
		return basis, nil
	}
	var err error
	basis.Basis, err = pca.FitRows(ctx, values, nil, newPanelOptions(componentCount, len(basis.series)))
	return basis, err
}

func (b panelBasis) countOutputs() int {
	if len(b.Components) > 0 {
		return len(b.Components)
	}
	return len(b.series)
}

// encodeRow sets the first countOutputs outputs from a value for each of the panel's
// series, which it overwrites. A missing value counts as the training mean.
func (b panelBasis) encodeRow(values, outputs []float64) {
	for i, j := range b.series {
		values[i] = values[j]
		if math.IsNaN(values[i]) {
			values[i] = b.Scaler.Mean[i]
		}
	}
	if len(b.Components) == 0 {
		copy(outputs, values[:len(b.series)])
		return
	}
	b.EncodeRow(values[:len(b.series)], outputs[:len(b.Components)])
}

// encodeRows returns nil if the fit kept no series.
func (b panelBasis) encodeRows(history model.History, rows []int) *mat.Dense {
	if len(b.series) == 0 {
		return nil
	}
	values := model.GatherRows(history.GetPanel(b.name), rows)
	outputs := mat.NewDense(len(rows), b.countOutputs(), nil)
	for i := range rows {
		b.encodeRow(values.RawRowView(i), outputs.RawRowView(i))
	}
	return outputs
}

// listTerms names the outputs.
func (b panelBasis) listTerms(panel domain.Panel) (terms []string) {
	if len(b.Components) > 0 {
		return listNumberedTerms(b.name+":PC", len(b.Components))
	}
	for _, j := range b.series {
		terms = append(terms, panel.Series[j].Name)
	}
	return terms
}

func listNumberedTerms(prefix string, count int) []string {
	terms := make([]string, count)
	for i := range terms {
		terms[i] = fmt.Sprint(prefix, i+1)
	}
	return terms
}

func (b panelBasis) getArrayName(part string) string { return "panel:" + b.name + ":" + part }

// getCoefficients returns the indices of the kept series, their scaler and each component's loadings.
func (b panelBasis) getCoefficients() []domain.Coefficients {
	if len(b.series) == 0 {
		return nil
	}
	indices := domain.Coefficients{Name: b.getArrayName("series")}
	for _, j := range b.series {
		indices.Values = append(indices.Values, float64(j))
	}
	coefficients := []domain.Coefficients{indices, model.StoreScaler(b.getArrayName("scaler"), b.Scaler)}
	if len(b.Components) > 0 {
		coefficients = append(
			coefficients,
			domain.Coefficients{Name: b.getArrayName("loadings"), Values: slices.Concat(b.Components...)},
		)
	}
	return coefficients
}

func restorePanelBasis(state domain.Fit, name string, panelSize, componentCount int) (basis panelBasis, err error) {
	basis.name = name
	for i, index := range state.GetCoefficients(basis.getArrayName("series")) {
		if !(float64(i) <= index && index < float64(panelSize)) {
			return basis, model.ErrInvalidState
		}
		basis.series = append(basis.series, int(index))
	}
	seriesCount := len(basis.series)
	if seriesCount == 0 {
		return basis, nil
	}
	if basis.Scaler, err = model.RestoreScaler(state, basis.getArrayName("scaler"), seriesCount); err != nil {
		return basis, err
	}
	loadings, err := model.RestoreCoefficients(
		state,
		basis.getArrayName("loadings"),
		min(componentCount, seriesCount)*seriesCount,
	)
	basis.Components = slices.Collect(slices.Chunk(loadings, seriesCount))
	return basis, err
}

// checkPanels refuses a run in which no fit could use one of its panels as asked.
func checkPanels(params InputParams, setup model.Setup) error {
	for _, panel := range params.listPanels(setup.Settings) {
		switch seriesCount := setup.Constants.CountCompleteSeries(panel.Name); {
		case seriesCount == 0:
			return fmt.Errorf(
				"no series of panel %s has a value on all the training origins of a fit; set from and to within "+
					"the panel's dates, allowing for horizon, delay and transform, or set window",
				panel.Name,
			)
		case seriesCount < int(params.PanelComponents):
			return fmt.Errorf(
				"panel %s has %d series that are complete on the training origins, so it has no %d components; "+
					"lower panel_components",
				panel.Name,
				seriesCount,
				params.PanelComponents,
			)
		}
	}
	return nil
}
