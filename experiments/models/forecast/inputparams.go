package forecast

import (
	"cmp"

	"example.com/tracker/experiments/model"
	"example.com/tracker/experiments/models/factor"
	"example.com/tracker/internal/domain"
)

// factorKind is a value of the param factors.
type factorKind string

const (
	noFactors           factorKind = "none"
	pcaFactors          factorKind = "pca"
	shadowPCAFactors    factorKind = "shadow_pca"
	autoencoderFactors  factorKind = "ae"
	nelsonSiegelFactors factorKind = "nelson_siegel"
)

// InputParams choose what a regression is fitted on.
type InputParams struct {
	model.TransformParams
	Inputs       model.InputSelection    `param:"inputs" default:"all" help:"which declared inputs: all, none, or names such as \"M2+CPI\""`
	Factors      factorKind              `param:"factors" default:"none" choices:"none,pca,shadow_pca,ae,nelson_siegel" help:"curve factors as further inputs: none, pca, shadow_pca, ae or nelson_siegel"`
	FactorCount  int                     `param:"n_factors" default:"3" range:"[1,512]" when:"factors=pca,shadow_pca,ae" help:"of pca, shadow_pca or ae"`
	CurveScaling factor.ScalingParams    `when:"factors=pca,ae"`
	ShadowPCA    factor.ShadowAgeParams  `when:"factors=shadow_pca"`
	NelsonSiegel factor.FixedDecayParams `when:"factors=nelson_siegel"`

	PanelComponents panelComponentCount `param:"panel_components" default:"0" range:"[0,1000]" implicit:"true" help:"principal components that replace each panel's series; 0 keeps the series"`
}

type panelComponentCount int

// AffectsRun implements model.DataConditioner.
func (panelComponentCount) AffectsRun(getText func(string) string, data *domain.Dataset) bool {
	return InputParams{Inputs: model.InputSelection(getText("inputs"))}.listPanels(data.Settings) != nil
}

// listPanels returns the selected panels.
func (p InputParams) listPanels(settings domain.DatasetSettings) (panels []domain.Panel) {
	for _, panel := range settings.Panels {
		if p.Inputs.IncludesInput(panel.Name) {
			panels = append(panels, panel)
		}
	}
	return panels
}

// getFactorCount returns how many curve factors follow the declared inputs.
func (p InputParams) getFactorCount() int {
	if p.Factors == nelsonSiegelFactors {
		return betaCount
	}
	return p.FactorCount
}

// countInputs returns the number of selected inputs, curve factors and panel columns, if no panel has gaps.
func (p InputParams) countInputs(settings domain.DatasetSettings) int {
	count := p.getFactorCount()
	for _, input := range settings.Inputs {
		if p.Inputs.IncludesInput(input.Name) {
			count++
		}
	}
	for _, panel := range p.listPanels(settings) {
		count += cmp.Or(int(p.PanelComponents), len(panel.Series))
	}
	return count
}

// getTraits appends the curve factors to a label, as in ols+pca.
func (p InputParams) getTraits(label string, usesNets bool) domain.Traits {
	if p.Factors != noFactors {
		label += "+" + string(p.Factors)
	}
	return domain.Traits{Label: label, ExactFeatures: usesNets || p.Factors == autoencoderFactors, ExactOutputs: usesNets}
}

func (p InputParams) getRequirements() model.Requirements {
	return model.Requirements{
		TargetTransform:     p.TargetTransform,
		Inputs:              p.Inputs,
		UsesCurve:           p.Factors != noFactors,
		PanelComponentCount: int(p.PanelComponents),
	}
}

// getAlgorithmVersion returns 2 for a run in which a net meets a series that is
// constant in a training window, since only there does model.FitNetScaler change a number.
func (p InputParams) getAlgorithmVersion(setup model.Setup, usesNets bool) int {
	if p.hasConstantNetSeries(setup, usesNets) {
		return 2
	}
	return 1
}

func (p InputParams) hasConstantNetSeries(setup model.Setup, usesNets bool) bool {
	if p.Factors == autoencoderFactors && setup.Constants.CountConstantMaturities() > 0 {
		return true
	}
	if !usesNets {
		return false
	}
	for j, input := range setup.Settings.Inputs {
		if p.Inputs.IncludesInput(input.Name) && setup.Constants.HasConstantInput(j) {
			return true
		}
	}
	if p.Factors == pcaFactors || p.Factors == nelsonSiegelFactors {
		varyingCount := len(setup.Settings.Curve) - setup.Constants.CountConstantMaturities()
		if varyingCount < max(1, p.FactorCount) {
			return true
		}
	}
	return setup.Constants.HasConstantTarget(p.TargetTransform)
}
