package linear

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
	"example.com/tracker/trainers/moments"
)

func newSmallProblem() (x *mat.Dense, y []float64) {
	x = mat.NewDense(6, 4, []float64{
		1, 1.5, 2.4, 3, 1.2, 1.9, 2.5, 2.9, 3, 3.1, 3.6, 3.7,
		4.8, 4.5, 4.4, 4.6, 0.2, 0.9, 2.2, 3.4, 2, 2.8, 3.3, 3.3,
	})
	return x, []float64{2, 1, 4, 3, 7, 5}
}

func TestPenalizedFitsMatchScikitLearn(t *testing.T) {
	// Expected values: Ridge and Lasso of scikit-learn 1.9, on standardized data with
	// sample weights 0.5^(age/3) that sum to 1, converted back to the data's units.
	x, y := newSmallProblem()
	for penalty, expected := range map[Penalty][]float64{
		{Strength: 0.1}:                  {-2.385375244802, -1.028712387624, -0.576616154856, 0.849699930197, 2.136487214074},
		{Strength: 1e-6}:                 {-26.771897305874, -5.115929808613, -3.032051279357, 12.123065452199, 3.185969397857},
		{Strength: 0.1, IsLasso: true}:   {0.175183069017, -0.896702949528, 0, 0, 1.677083591209},
		{Strength: 0.003, IsLasso: true}: {-25.495268336458, -5.202290488564, -2.143131240096, 10.758212043067, 3.451133134548},
	} {
		fitted, err := FitPenalized(t.Context(), x, y, penalty, 3)
		if err != nil {
			t.Fatal(err)
		}
		testkit.AssertNear(t, fmt.Sprint(penalty), fitted.Coefficients, 1e-9, expected...)
	}
}

func TestWeightedInferenceMatchesNumPy(t *testing.T) {
	// Expected values: the sandwich formula, written with NumPy's inv.
	x, y := newSmallProblem()
	x = mat.DenseCopyOf(x.Slice(0, 6, 0, 2))
	fitted, err := FitPenalized(t.Context(), x, y, Penalty{}, 3)
	if err != nil {
		t.Fatal(err)
	}
	var residuals, weights []float64
	for i, actual := range y {
		residuals = append(residuals, actual-fitted.Predict(x.RawRowView(i)))
		weights = append(weights, moments.ComputeWeight(5-i, 3))
	}
	testkit.AssertNear(t, "estimates", fitted.Coefficients, 1e-10, 5.037769249298, -0.780754746563, 0.327976505564)
	testkit.AssertNear(
		t,
		"errors",
		ComputeNeweyWestErrors(x, residuals, weights, 2),
		1e-10,
		2.553287695821,
		1.014221291992,
		1.496842324990,
	)
	testkit.AssertNear(t, "R²", []float64{ComputeRSquared(y, residuals, weights)}, 1e-12, 0.1796998132045079)

	first, second := mat.Col(nil, 0, x), mat.Col(nil, 1, x)
	duplicated := testkit.NewMatrixFromColumns(first, second, first)
	nan := math.NaN()
	testkit.AssertNear(
		t,
		"collinear errors",
		ComputeNeweyWestErrors(duplicated, residuals, weights, 2),
		1e-10,
		nan,
		nan,
		1.496842324990,
		nan,
	)
}

// newCollinearRows returns rows of 5 inputs and 5 targets. The third input is the sum of
// the first two plus noise of the given size, and the last is constant from row 100 on.
func newCollinearRows(rowCount int, noise float64) *mat.Dense {
	rows := testkit.NewRandomMatrix(3, rowCount, 10)
	for i := range rowCount {
		row := rows.RawRowView(i)
		row[0] += 50
		row[2] = row[0] + row[1] + float64(noise*row[2])
		if i >= 100 {
			row[4] = 0.25
		}
		for k := 5; k < 10; k++ {
			row[k] += row[k-5] - float64(0.3*row[3])
		}
	}
	return rows
}

func newRowReader(rows *mat.Dense, columns ...int) moments.RowReader {
	return func(index int, row []float64) bool {
		for j, column := range columns {
			row[j] = rows.At(index, column)
		}
		return true
	}
}

func loadRange(t testing.TB, problem *Problem, window *moments.Window, start, end int) {
	m, err := window.ComputeMoments(t.Context(), start, end)
	if err != nil {
		t.Fatal(err)
	}
	problem.LoadMoments(m)
}

func TestRollingLeastSquaresMatchesFitFromScratch(t *testing.T) {
	const rowCount = 400
	for _, noise := range []float64{1, 1e-2, 1e-9, 0} {
		rows := newCollinearRows(rowCount, noise)
		for _, length := range []int{4, 40, rowCount} {
			rolling := NewRollingLeastSquares(5, 1, 0, newRowReader(rows, 0, 1, 2, 3, 4, 5))
			actual := Model{Coefficients: make([]float64, 6)}
			for end := 3; end < rowCount; end += 3 {
				start := max(0, end-length)
				if _, err := rolling.FitRange(t.Context(), start, end, actual.Coefficients); err != nil {
					t.Fatal(err)
				}
				expected := FitLeastSquares(mat.DenseCopyOf(rows.Slice(start, end, 0, 5)), mat.Col(nil, 5, rows)[start:end])
				next := rows.RawRowView(end)[:5]
				description := fmt.Sprintf("noise %g, rows %d to %d", noise, start, end)
				forecast := expected.Predict(next)
				testkit.AssertNear(t, description, []float64{actual.Predict(next)}, 1e-9*math.Abs(forecast), forecast)
			}
		}
	}
}

func TestSingleInputRefitsMatchFitFromScratch(t *testing.T) {
	rows := newCollinearRows(150, 1)
	for _, input := range []int{0, 4} { // a large mean, and a column that becomes constant
		rolling := NewRollingLeastSquares(1, 1, 0, newRowReader(rows, input, 5))
		actual := make([]float64, 2)
		for end := 20; end < 150; end++ {
			if _, err := rolling.FitRange(t.Context(), end-20, end, actual); err != nil {
				t.Fatal(err)
			}
			inputs := mat.DenseCopyOf(rows.Slice(end-20, end, input, input+1))
			expected := FitLeastSquares(inputs, mat.Col(nil, 5, rows)[end-20:end])
			testkit.AssertNear(t, "coefficients", actual, 1e-10, expected.Coefficients...)
		}
	}
}

func TestRollingLeastSquaresKeepsPrecisionOnNearlyCollinearInputs(t *testing.T) {
	// Powers of two keep a + 2**-20·b exact, so the fit on (a, a + 2**-20·b) must forecast as that on (a, b) does.
	plain := testkit.NewRandomMatrix(7, 300, 3)
	plain.Apply(func(_, _ int, value float64) float64 { return math.Round(value*1024) / 1024 }, plain)
	collinear := mat.DenseCopyOf(plain)
	for i := range 300 {
		collinear.Set(i, 1, plain.At(i, 0)+plain.At(i, 1)/(1<<20))
	}
	rolling := NewRollingLeastSquares(2, 1, 0, newRowReader(collinear, 0, 1, 2))
	actual := Model{Coefficients: make([]float64, 3)}
	for end := 100; end < 300; end++ {
		if _, err := rolling.FitRange(t.Context(), end-100, end, actual.Coefficients); err != nil {
			t.Fatal(err)
		}
		expected := FitLeastSquares(mat.DenseCopyOf(plain.Slice(end-100, end, 0, 2)), mat.Col(nil, 2, plain)[end-100:end])
		testkit.AssertNear(
			t,
			"a forecast",
			[]float64{actual.Predict(collinear.RawRowView(end)[:2])},
			3e-10,
			expected.Predict(plain.RawRowView(end)[:2]),
		)
	}
}

// assertLassoOptimal checks the conditions that are necessary and sufficient for the minimum.
func assertLassoOptimal(t *testing.T, problem *Problem, slopes []float64, strength float64) {
	t.Helper()
	for i, slope := range slopes {
		gradient := problem.getCorrelation(i, problem.InputCount)
		for j, other := range slopes {
			gradient -= problem.getCorrelation(i, j) * other
		}
		if slope != 0 {
			testkit.AssertNear(t, "an active gradient", []float64{gradient}, 1e-9, math.Copysign(strength, slope))
		} else if !(math.Abs(gradient) <= strength+1e-9) {
			t.Fatalf("input %d has slope 0 and gradient %v, over the strength %v", i, gradient, strength)
		}
	}
}

func TestWarmStartedLassoIsOptimalOnCollinearAndWideData(t *testing.T) {
	wide := testkit.NewRandomMatrix(5, 200, 31)
	wide.SetCol(7, mat.Col(nil, 3, wide))
	for name, rows := range map[string]*mat.Dense{
		"collinear":        mat.DenseCopyOf(newCollinearRows(200, 0).Slice(0, 200, 0, 6)),
		"nearly collinear": mat.DenseCopyOf(newCollinearRows(200, 1e-7).Slice(0, 200, 0, 6)),
		"wide":             wide,
	} {
		for _, strength := range []float64{1e-6, 1e-3, 0.05, 2} {
			window := moments.NewWindow(
				moments.Layout{InputCount: rows.RawMatrix().Cols - 1, TargetCount: 1},
				20,
				func(index int, row []float64) bool {
					copy(row, rows.RawRowView(index))
					return true
				},
			)
			solver := Solver{Penalty: Penalty{Strength: strength, IsLasso: true}}
			var problem Problem
			for end := 3; end < 200; end++ {
				loadRange(t, &problem, window, max(0, end-15), end)
				if err := solver.SolveProblem(t.Context(), &problem); err != nil {
					t.Fatalf("%s, strength %v, row %d: %v", name, strength, end, err)
				}
				assertLassoOptimal(t, &problem, solver.slopes, strength)
			}
		}
	}
}

func TestTargetsGetTheBitsThatEachGetsAlone(t *testing.T) {
	var allSlopes []float64
	for _, noise := range []float64{1, 0} {
		rows := newCollinearRows(90, noise)
		for _, penalty := range []Penalty{{}, {Strength: 1e-7}, {Strength: 0.1}, {Strength: 0.02, IsLasso: true}} {
			fitTarget := func(target int, columns ...int) Model {
				layout := moments.Layout{InputCount: 5, TargetCount: len(columns) - 5, IsFactored: penalty.NeedsFactor()}
				var problem Problem
				loadRange(t, &problem, moments.NewWindow(layout, 30, newRowReader(rows, columns...)), 11, 90)
				solver := Solver{Penalty: penalty}
				if err := solver.SolveProblem(t.Context(), &problem); err != nil {
					t.Fatal(err)
				}
				return solver.ComputeModel(&problem, target)
			}
			for target := range 5 {
				shared := fitTarget(target, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9).Coefficients
				if alone := fitTarget(0, 0, 1, 2, 3, 4, 5+target).Coefficients; !slices.Equal(shared, alone) {
					t.Errorf("penalty %v, target %d: %v with the others, %v alone", penalty, target, shared, alone)
				}
				allSlopes = append(allSlopes, shared...)
			}
		}
	}
	testkit.AssertPinnedBits(t, 0xc5ad669716c3b714, allSlopes)
}

func BenchmarkRidgeRefit(b *testing.B) {
	rows := testkit.NewRandomMatrix(1, 10000, 13)
	solvers := []Solver{
		{Penalty: Penalty{Strength: 0.01}},
		{Penalty: Penalty{Strength: 0.1}},
		{Penalty: Penalty{Strength: 1}},
	}
	outputs := make([]float64, 8)
	var problem Problem
	for b.Loop() {
		window := moments.NewWindow(moments.Layout{InputCount: 5, TargetCount: 8}, 630, func(index int, row []float64) bool {
			copy(row, rows.RawRowView(index))
			return true
		})
		for end := 10; end < 10000; end++ {
			loadRange(b, &problem, window, 0, end)
			for i := range solvers {
				if err := solvers[i].SolveProblem(b.Context(), &problem); err != nil {
					b.Fatal(err)
				}
				solvers[i].PredictTargets(&problem, rows.RawRowView(end)[:5], outputs)
			}
		}
	}
}
