package store

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/timeseries"
)

// tolerance says how far apart two machines may put one number:
//
//	|a - b| ≤ relative·max(|a|, |b|) + absolute
type tolerance struct{ relative, absolute float64 }

var (
	zeroTolerance = tolerance{}
	// The absolute part is for a number that is zero but for rounding, such as
	// the error of a PCA that keeps every component.
	float64Tolerance = tolerance{relative: 1e-9, absolute: 1e-10}
	float32Tolerance = tolerance{relative: 1e-6, absolute: 1e-10}
	pValueTolerance  = tolerance{relative: 1e-9}
)

// areEqual takes NaN, which stands for a missing value, to equal itself.
func (t tolerance) areEqual(a, b float64) bool {
	if a == b || math.IsNaN(a) && math.IsNaN(b) {
		return true
	}
	gap := math.Abs(a - b)
	return !math.IsInf(gap, 0) && gap <= t.relative*max(math.Abs(a), math.Abs(b))+t.absolute
}

// FindDifference describes the first way in which two results of a run differ, with
// a's value before b's. It is "" if they agree. a may hold the weights and
// coefficients of more fits than b does, as a file of format 1 does.
//
// Nets must agree exactly, and so must the outputs that b's traits call exact. All
// else comes from float64 methods, whose last bits depend on the machine: it must
// agree to 1e-9 of its size (1e-6 if stored as float32), plus 1e-10. The build and
// the wording of the reason are not results.
func FindDifference(a, b *domain.Result) string {
	features := float32Tolerance
	outputs := float64Tolerance
	if b.Traits.ExactFeatures {
		features = zeroTolerance
	}
	if b.Traits.ExactOutputs {
		outputs = zeroTolerance
	}
	byKind := map[ArrayKind]tolerance{FeatureKind: features, CoefficientKind: float64Tolerance}
	if b.Dependencies.GetProgramKey() != "" {
		byKind[LossKind] = float32Tolerance // a user's libraries need not give the same bits everywhere
	}
	return cmp.Or(
		describeInequality("the data set", a.DatasetKey, b.DatasetKey),
		describeInequality("the model", a.Model, b.Model),
		describeInequality("the algorithm", a.AlgorithmVersion, b.AlgorithmVersion),
		describeInequality("the set of params", a.Params.GetJSON(), b.Params.GetJSON()),
		describeInequality("the seed", a.Seed, b.Seed),
		describeInequality("the set of dependencies", encodeDependencies(a.Dependencies).String, encodeDependencies(b.Dependencies).String),
		describeInequality("the set of traits", a.Traits, b.Traits),
		describeInequality("the status", a.Status, b.Status),
		findScoreDifference(&a.Scores, &b.Scores, outputs),
		findForecastDifference(a, b, outputs),
		findArrayDifference(listFitVectors(a), listFitVectors(b), byKind),
		findSegmentDifference(a.Fits, b.Fits))
}

func describeInequality[T comparable](subject string, a, b T) string {
	if a == b {
		return ""
	}
	return fmt.Sprintf("%s is %v against %v", subject, a, b)
}

func findScoreDifference(a, b *domain.Scores, t tolerance) string {
	for split := range a {
		for metric, x := range a[split] {
			y := b[split][metric]
			isEqual := t.areEqual(x, y)
			if t != zeroTolerance && domain.Metric(metric) == domain.MSE && x >= 0 && y >= 0 {
				isEqual = t.areEqual(math.Sqrt(x), math.Sqrt(y)) // a square can be as small as the absolute part
			}
			if !isEqual {
				return fmt.Sprintf("%s %s is %v against %v", domain.Split(split), domain.Metric(metric), x, y)
			}
		}
	}
	return ""
}

func findForecastDifference(a, b *domain.Result, t tolerance) string {
	for split, first := range a.Forecasts {
		second := b.Forecasts[split]
		text := findValueDifference(first.Values, second.Values, t)
		switch {
		case !slices.Equal(first.Origins, second.Origins):
			text = "the origins differ"
		case !slices.Equal(first.FitDates, second.FitDates):
			text = "the dates of the fits differ"
		case !slices.Equal(first.Segments, second.Segments):
			text = "the predicted segments differ"
		}
		if text != "" {
			return fmt.Sprintf("the %s forecasts: %s", domain.Split(split), text)
		}
	}
	return ""
}

func findArrayDifference(a, b []vector, byKind map[ArrayKind]tolerance) string {
	a = sortStoredVectors(a)
	b = sortStoredVectors(b)
	a = slices.DeleteFunc(a, func(array vector) bool {
		_, isShared := slices.BinarySearchFunc(b, array, compareVectors)
		return !isShared && (array.kind == WeightKind || array.kind == CoefficientKind)
	})
	for i := range min(len(a), len(b)) {
		v, w := a[i], b[i]
		if compareVectors(v, w) != 0 || v.startIndex != w.startIndex || max(v.stride, 1) != max(w.stride, 1) {
			return fmt.Sprintf("the arrays differ in kind or position: %s against %s", v.formatName(), w.formatName())
		}
		t := byKind[v.kind]
		text := cmp.Or(
			findValueDifference(v.float32Values, w.float32Values, t),
			findValueDifference(v.float64Values, w.float64Values, t))
		if text != "" {
			return v.formatName() + ": " + text
		}
	}
	return describeInequality("the number of arrays", len(a), len(b))
}

// sortStoredVectors sorts the vectors that would be stored: the non-empty ones.
func sortStoredVectors(list []vector) []vector {
	list = slices.DeleteFunc(list, func(v vector) bool { return v.getLength() == 0 })
	slices.SortFunc(list, compareVectors)
	return list
}

func compareVectors(v, w vector) int {
	return cmp.Or(cmp.Compare(v.fit, w.fit), cmp.Compare(v.kind, w.kind), strings.Compare(v.name, w.name))
}

func (v vector) formatName() string {
	if v.kind == FeatureKind {
		return "the features"
	}
	return fmt.Sprintf("the %s array %q of fit %s", v.kind, v.name, v.fit)
}

func findValueDifference[T float32 | float64](a, b []T, t tolerance) string {
	for i := range min(len(a), len(b)) {
		if !t.areEqual(float64(a[i]), float64(b[i])) {
			return fmt.Sprintf("value %d is %v against %v", i+1, a[i], b[i])
		}
	}
	return describeInequality("the length", len(a), len(b))
}

func findSegmentDifference(a, b []domain.Fit) string {
	type fitSegment struct {
		fit timeseries.Date
		domain.Segment
	}
	var lists [2][]fitSegment
	for side, fits := range [2][]domain.Fit{a, b} {
		for _, fit := range fits {
			for _, s := range fit.Segments {
				lists[side] = append(lists[side], fitSegment{fit: fit.LastDate, Segment: s})
			}
		}
	}
	formatSegment := func(s fitSegment) string {
		return fmt.Sprintf("%s to %s (fit %s, k %v, p %v)", s.First, s.Last, s.fit, s.K, s.P)
	}
	for i := range min(len(lists[0]), len(lists[1])) {
		s, t := lists[0][i], lists[1][i]
		if s.fit != t.fit || s.First != t.First || s.Last != t.Last || !zeroTolerance.areEqual(s.K, t.K) ||
			!pValueTolerance.areEqual(s.P, t.P) {
			return describeInequality("a segment", formatSegment(s), formatSegment(t))
		}
	}
	return describeInequality("the number of segments", len(lists[0]), len(lists[1]))
}

// FindDerivedDifference is FindDifference for what a forecast derives from its data
// set: the inputs, and the instances at each of b's horizons.
func FindDerivedDifference(a, b *domain.Dataset) string {
	if text := describeInequality("the number of inputs", len(a.Inputs), len(b.Inputs)); text != "" {
		return text
	}
	for j := range a.Inputs {
		if text := findValueDifference(a.Inputs[j], b.Inputs[j], zeroTolerance); text != "" {
			return "input " + b.Settings.Inputs[j].Name + ": " + text
		}
	}
	for horizon, instances := range b.Instances {
		if !slices.Equal(a.Instances[horizon], instances) {
			return "the dates or actual values at horizon " + strconv.Itoa(horizon) + " differ"
		}
	}
	return ""
}
