package forecast

import "example.com/tracker/trainers/linear"

var ridgeDefinition = newLinearDefinition("ridge", "least squares with a penalty on the squared standardised slopes",
	func(params penalizedParams) linear.Penalty { return linear.Penalty{Strength: params.Penalty} })

type penalizedParams struct {
	Penalty float64 `param:"penalty" default:"0.1" range:"[0,1e12]" help:"weight of the penalty; 0 is ols"`
	linearParams
}
