package model

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
)

// Equation is a fitted linear regression with its training rows, in the data's units.
type Equation struct {
	// Name is what the equation explains, if its model has several. Otherwise it is empty.
	Name  string
	Terms []string // one for each input
	// Coefficients are the intercept, then one for each input.
	Coefficients []float64
	IsPenalized  bool

	Inputs  *mat.Dense // nil if there are no terms
	Targets []float64
	Weights []float64
}

// EquationProvider is an optional interface of a Forecaster that may consist of linear regressions.
type EquationProvider interface {
	// IsLinear reports whether it does.
	IsLinear() bool
	// RestoreEquations returns the regressions that Fit gave for the window, from their stored state.
	RestoreEquations(ctx context.Context, window *TrainingWindow, state domain.Fit) ([]Equation, error)
}
