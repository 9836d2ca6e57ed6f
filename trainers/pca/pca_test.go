package pca

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
	"example.com/tracker/trainers/metrics"
	"example.com/tracker/trainers/moments"
)

var (
	curveNames = []string{"1Y", "2Y", "3Y", "5Y", "7Y", "10Y", "20Y", "30Y"}
	curveYears = []float64{1, 2, 3, 5, 7, 10, 20, 30}
)

func mustFitRows(t *testing.T, x mat.Matrix, weights []float64, options Options) Basis {
	t.Helper()
	basis, err := FitRows(t.Context(), x.(*mat.Dense), weights, options)
	if err != nil {
		t.Fatal(err)
	}
	return basis
}

// reconstructRows encodes each row of x, and decodes it with decode.
func reconstructRows(basis Basis, x *mat.Dense, decode func(scores, row []float64)) []float64 {
	reconstructed := mat.DenseCopyOf(x)
	scores := make([]float64, len(basis.Components))
	for i := range x.RawMatrix().Rows {
		basis.EncodeRow(x.RawRowView(i), scores)
		decode(scores, reconstructed.RawRowView(i))
	}
	return reconstructed.RawMatrix().Data
}

func assertSameBasis(t *testing.T, actual, expected Basis, tolerance float64) {
	t.Helper()
	testkit.AssertNear(t, "mean", actual.Scaler.Mean, tolerance, expected.Scaler.Mean...)
	testkit.AssertNear(t, "SD", actual.Scaler.SD, tolerance, expected.Scaler.SD...)
	testkit.AssertNear(t, "variances", actual.Variances, tolerance, expected.Variances...)
	testkit.AssertNear(t, "loadings", slices.Concat(actual.Components...), tolerance, slices.Concat(expected.Components...)...)
}

func newSmallCurve() *mat.Dense {
	return mat.NewDense(6, 4, []float64{
		1, 1.5, 2.4, 3, 1.2, 1.9, 2.5, 2.9, 3, 3.1, 3.6, 3.7,
		4.8, 4.5, 4.4, 4.6, 0.2, 0.9, 2.2, 3.4, 2, 2.8, 3.3, 3.3,
	})
}

func TestFitMatchesScikitLearn(t *testing.T) {
	basis := mustFitRows(t, newSmallCurve(), nil, Options{ComponentCount: 4, Standardize: true})
	testkit.AssertNear(t, "variances", basis.Variances, 1e-11, 3.76287909636, 0.217217870838, 0.015934695739, 0.003968337062)
	testkit.AssertNear(t, "loadings", slices.Concat(basis.Components...), 1e-11,
		0.510918191388, 0.505522496487, 0.511123594497, 0.471340936481,
		-0.197052000313, -0.407400788479, -0.201213151538, 0.868739531947,
		0.73899589177, -0.055293288768, -0.671295446913, -0.013789384265,
		-0.392451503793, 0.758560647087, -0.497622710244, 0.151456924937)
}

func TestIntegerWeightsRepeatRows(t *testing.T) {
	x := newSmallCurve()
	weights := []float64{1, 3, 1, 2, 1, 4}
	var repeated []float64
	for i, weight := range weights {
		repeated = append(repeated, slices.Repeat(x.RawRowView(i), int(weight))...)
	}
	for _, standardize := range []bool{false, true} {
		options := Options{ComponentCount: 2, Standardize: standardize}
		weighted := mustFitRows(t, x, weights, options)
		expected := mustFitRows(t, mat.NewDense(12, 4, repeated), nil, options)
		testkit.AssertNear(t, "reconstruction", reconstructRows(weighted, x, weighted.DecodeScores), 1e-12,
			reconstructRows(expected, x, expected.DecodeScores)...)
	}
}

func TestSignsAreLevelSlopeAndCurvatureInEveryWindow(t *testing.T) {
	dates, x := testkit.ReadColumns(t, testkit.BuiltinDirectory+"us-curve.csv", curveNames...)
	for end := 120; end <= len(dates); end += 10 {
		basis := mustFitRows(t, x.Slice(end-120, end, 0, 8), nil,
			Options{ComponentCount: 3, Standardize: true, Years: curveYears})
		level := basis.Components[0]
		slope := basis.Components[1]
		curvature := basis.Components[2]
		if level[3] <= 0 || slope[7] <= slope[0] || curvature[2]+curvature[3] <= curvature[0]+curvature[7] {
			t.Fatalf("to %s: %.2f", dates[end-1], basis.Components)
		}
	}
}

func TestSignsAreRobustToRounding(t *testing.T) {
	for seed := range uint64(50) {
		basis := mustFitRows(t, testkit.NewRandomMatrix(seed, 9, 2), nil, Options{ComponentCount: 2, Standardize: true})
		firstLoadings := []float64{basis.Components[0][0], basis.Components[1][0]}
		testkit.AssertNear(t, "first series", firstLoadings, 1e-9, math.Sqrt2/2, math.Sqrt2/2)
	}
}

func TestAlignSignsFollowsTheReference(t *testing.T) {
	basis := Basis{Components: [][]float64{{0.6, 0.8}, {0.8, -0.6}}}
	basis.AlignSigns([][]float64{{1, 0}, {0, 1}})
	testkit.AssertNear(t, "loadings", slices.Concat(basis.Components...), 0, 0.6, 0.8, -0.8, 0.6)
}

func TestWideDataMatchesGonumSVD(t *testing.T) {
	x := testkit.NewRandomMatrix(1, 7, 40)
	basis := mustFitRows(t, x, nil, Options{ComponentCount: 6, Standardize: true})
	var svd mat.SVD
	svd.Factorize(basis.Scaler.TransformRows(x), mat.SVDThin)
	var vectors mat.Dense
	svd.VTo(&vectors)
	for k, component := range basis.Components {
		singularValue := svd.Values(nil)[k]
		cosine := math.Abs(floats.Dot(component, mat.Col(nil, k, &vectors)))
		testkit.AssertNear(t, "variance and cosine", []float64{basis.Variances[k], cosine}, 1e-12,
			singularValue*singularValue/6, 1)
	}
}

func TestComponentsBeyondTheRankAreOrthonormal(t *testing.T) {
	x := testkit.NewRandomMatrix(1, 4, 6)
	x.SetRow(3, x.RawRowView(2))
	basis := mustFitRows(t, x, nil, Options{ComponentCount: 6})
	testkit.AssertNear(t, "variances beyond the rank", basis.Variances[2:], 1e-12, 0, 0, 0, 0)
	unseen := testkit.NewRandomMatrix(2, 3, 6)
	testkit.AssertNear(t, "reconstruction", reconstructRows(basis, unseen, basis.DecodeScores), 1e-12,
		testkit.FlattenMatrix(unseen)...)
}

func TestFitRejectsDegenerateInput(t *testing.T) {
	for _, column := range [][]float64{{0}, {1, math.NaN()}, {1, math.Inf(-1)}} {
		if _, err := FitRows(t.Context(), testkit.NewMatrixFromColumns(column, column), nil, Options{ComponentCount: 1}); err == nil {
			t.Errorf("no error for %v", column)
		}
	}
}

func TestEncodeRecoversScoresDespiteGaps(t *testing.T) {
	basis := mustFitRows(t, newSmallCurve(), nil, Options{ComponentCount: 2, Standardize: true})
	row := make([]float64, 4)
	basis.DecodeScores([]float64{1.5, -0.25}, row)
	scores := make([]float64, 2)
	for gap, expected := range [][]float64{{1.5, -0.25}, {1.5, -0.25}, {math.NaN(), math.NaN()}} {
		row[gap] = math.NaN()
		basis.EncodeRow(row, scores)
		testkit.AssertNear(t, "scores", scores, 1e-12, expected...)
	}
}

func TestRollingFitMatchesFitFromScratch(t *testing.T) {
	const windowLength = 48
	dates, x := testkit.ReadColumns(t, testkit.BuiltinDirectory+"us-curve.csv", curveNames...)
	readRow := func(index int, row []float64) bool { return copy(row, x.RawRowView(index)) > 0 }
	for halfLife, standardize := range map[float64]bool{0: false, 12: true} {
		options := Options{ComponentCount: 4, Standardize: standardize, Years: curveYears}
		window := moments.NewWindow(moments.Layout{InputCount: 8}, halfLife, readRow)
		fitter := NewCovarianceFitter(8, options)
		weights := make([]float64, windowLength)
		for i := range weights {
			weights[i] = moments.ComputeWeight(windowLength-1-i, halfLife)
		}
		fitRange := func(start, end int) (Basis, error) {
			m, err := window.ComputeMoments(t.Context(), start, end)
			if err != nil {
				return Basis{}, err
			}
			return fitter.FitMoments(t.Context(), m)
		}
		for end := windowLength; end <= len(dates); end++ {
			actual, err := fitRange(end-windowLength, end)
			if err != nil {
				t.Fatal(err)
			}
			assertSameBasis(t, actual, mustFitRows(t, x.Slice(end-windowLength, end, 0, 8), weights, options), 1e-10)
		}
		refit := func() { _, _ = fitRange(10, 58) }
		if count := testing.AllocsPerRun(10, refit); count > 0 {
			t.Errorf("a refit makes %v allocations, expected 0", count)
		}
	}
}

// The expected values in the next two tests are scikit-learn's.
func TestTreasuryReconstruction(t *testing.T) {
	_, x := testkit.ReadColumns(t, testkit.ExternalDirectory+"derived/us-8-maturities.csv", curveNames...)
	var rmse []float64
	for count := 1; count <= 5; count++ {
		basis := mustFitRows(t, x, nil, Options{ComponentCount: count, Standardize: true})
		rmse = append(rmse, metrics.ComputeErrors(testkit.FlattenMatrix(x), reconstructRows(basis, x, basis.DecodeScores)).RMSE)
	}
	testkit.AssertNear(t, "rmse", rmse, 5e-7, 0.446351, 0.103446, 0.041599, 0.029033, 0.015487)
}

func TestUKExplainedVariance(t *testing.T) {
	_, x := testkit.ReadColumns(t, testkit.ExternalDirectory+"derived/uk-forward.csv",
		append([]string{"25Y"}, curveNames...)...)
	variances, err := ComputeVariances(t.Context(), x, true)
	if err != nil {
		t.Fatal(err)
	}
	floats.Scale(100.0/9, variances)
	testkit.AssertNear(t, "percent", variances[:7], 5e-7, 81.882107, 14.476210, 2.376234, 0.790787, 0.435736,
		0.020952, 0.014694)
}

func TestQuantizedLoadingsAreBitReproducible(t *testing.T) {
	x := testkit.NewRandomMatrix(1, 200, 8)
	basis := mustFitRows(t, x, nil, Options{ComponentCount: 5, Standardize: true})
	basis.QuantizeLoadings()
	loadings := testkit.FlattenMatrix(testkit.NewMatrixFromColumns(basis.Components...))
	testkit.AssertPinnedBits(t, 0xd7d3db391f01371b, loadings, reconstructRows(basis, x, basis.DecodeScaled))
}
