package forecast

import "example.com/tracker/trainers/linear"

var leastSquaresDefinition = newLinearDefinition("ols", "least squares on the inputs, with an intercept",
	func(linearParams) linear.Penalty { return linear.Penalty{} })
