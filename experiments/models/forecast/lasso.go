package forecast

import "example.com/tracker/trainers/linear"

var lassoDefinition = newLinearDefinition(
	"lasso",
	"least squares with a penalty on the absolute standardised slopes, which sets some to 0",
	func(params penalizedParams) linear.Penalty {
		return linear.Penalty{Strength: params.Penalty, IsLasso: true}
	},
)
