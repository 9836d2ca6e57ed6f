package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/trainers/internal/testkit"
	"example.com/tracker/trainers/pettitt"
	"example.com/tracker/trainers/scale"
)

func listRows(x *mat.Dense) [][]float64 {
	rows := make([][]float64, x.RawMatrix().Rows)
	for i := range rows {
		rows[i] = x.RawRowView(i)
	}
	return rows
}

func predictRows(c Classifier, rows ...[]float64) []int {
	classes, err := c.PredictClasses(context.Background(), rows)
	if err != nil {
		panic(err) // the context is never cancelled
	}
	return classes
}

func predictClasses(c Classifier, x *mat.Dense) (classes []int) {
	for rows := range slices.Chunk(listRows(x), 1024) {
		classes = append(classes, predictRows(c, rows...)...)
	}
	return classes
}

func assertClasses(t *testing.T, description string, actual []int, expected ...int) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("%s: actual %v, expected %v", description, actual, expected)
	}
}

// loadBillRegimes returns the bill study's standardised inputs and its four segments.
func loadBillRegimes(t *testing.T) (train, test *mat.Dense, class []int) {
	early, late := testkit.LoadBillStudy(t)
	for c, s := range pettitt.SplitSeries(early.Rate, 4, 12, 0.05) {
		class = append(class, slices.Repeat([]int{c}, s.End-s.Start)...)
	}
	s := scale.FitColumns(early.Inputs)
	return s.TransformRows(early.Inputs), s.TransformRows(late.Inputs), class
}

func TestBillRateRegimes(t *testing.T) {
	// Expected counts: scikit-learn, and MASS::lda for the first.
	train, test, class := loadBillRegimes(t)
	assertClasses(t, "discriminant", countClassSizes(predictClasses(FitDiscriminant(train, class, 4), test), 4), 19, 3, 0, 71)
	assertClasses(t, "nearest", countClassSizes(predictClasses(FitNearestNeighbors(train, class, 4, 1), test), 4), 20, 26, 5, 42)
}

func TestDiscriminantIgnoresRedundantInputs(t *testing.T) {
	train, test, class := loadBillRegimes(t)
	mix := mat.NewDense(4, 8, []float64{
		0, 1, 1, 0, 2, 0, 0, 1e9,
		0, 0, 0, 1, -3, 0, 0, 0,
		0, 0, 0, 0, 0, 1e-6, 0, 0,
		0, 0, 0, 0, 0, 0, 1, 1e9,
	})
	var wideTrain, wideTest mat.Dense
	wideTrain.Mul(train, mix)
	wideTest.Mul(test, mix)
	expected := predictClasses(FitDiscriminant(train, class, 4), test)
	assertClasses(t, "classes", predictClasses(FitDiscriminant(&wideTrain, class, 4), &wideTest), expected...)
}

func TestDiscriminantBoundary(t *testing.T) {
	// Means 0 and 4, pooled variance 6/4, sizes 4 and 2; class 1 has no cases.
	d := FitDiscriminant(testkit.NewMatrixFromColumns([]float64{-1, -1, 1, 1, 3, 5}), []int{0, 0, 0, 0, 2, 2}, 3)
	boundary := 2 + 1.5*math.Ln2/4
	assertClasses(t, "either side", predictClasses(d, testkit.NewMatrixFromColumns([]float64{boundary - 1e-7, boundary + 1e-7})), 0, 2)
}

func TestDiscriminantUsesAnInputThatIsConstantWithinClasses(t *testing.T) {
	class := []int{0, 0, 1, 1, 2, 2}
	d := FitDiscriminant(testkit.NewMatrixFromColumns([]float64{0.1, 0.1, 0.7, 0.7, 0.7, 0.7}, []float64{1, 2, 1, 2, 5, 6}), class, 3)
	rows := testkit.NewMatrixFromColumns([]float64{0.1, 0.7, 0.7, 0.6}, []float64{50, 3.49, 3.51, -9})
	assertClasses(t, "classes", predictClasses(d, rows), 0, 1, 2, 1)
}

func TestFewRowsOrConstantInputs(t *testing.T) {
	wide, each := testkit.NewRandomMatrix(1, 3, 7), []int{2, 0, 1}
	assertClasses(t, "a case per class", predictClasses(FitDiscriminant(wide, each, 3), wide), each...)
	assertClasses(t, "more neighbours than cases", predictClasses(FitNearestNeighbors(wide, each, 3, 10), wide), each...)

	class := []int{0, 2, 2, 1, 1}
	flat := testkit.NewMatrixFromColumns(slices.Repeat([]float64{0.3}, 5))
	actual := slices.Concat(
		predictRows(FitDiscriminant(nil, class, 3), nil),
		predictRows(FitNearestNeighbors(nil, class, 3, 1), nil),
		predictRows(FitDiscriminant(flat, class, 3), []float64{9}))
	assertClasses(t, "the first largest class", actual, 1, 1, 1)
}

// exhaustiveClassifier is Nearest's rule, stated by sorting all the cases.
type exhaustiveClassifier struct {
	x                         *mat.Dense
	class                     []int
	classCount, neighborCount int
}

func (e exhaustiveClassifier) PredictClasses(_ context.Context, rows [][]float64) (classes []int, _ error) {
	for _, row := range rows {
		classes = append(classes, e.predictClass(row))
	}
	return classes, nil
}

func (e exhaustiveClassifier) predictClass(row []float64) int {
	distance := make([]float64, len(e.class))
	order := make([]int, len(e.class))
	for i := range order {
		order[i] = i
		for j, v := range e.x.RawRowView(i) {
			distance[i] += float64((v - row[j]) * (v - row[j]))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distance[a], distance[b]) })
	voters := make([]int, e.neighborCount)
	for i := range voters {
		voters[i] = e.class[order[i]]
	}
	votes := countClassSizes(voters, e.classCount)
	return slices.MaxFunc(voters, func(a, b int) int { return cmp.Compare(votes[a], votes[b]) })
}

func newRandomClasses(n, classCount int) []int {
	class := make([]int, n)
	for i, u := range testkit.NewRandomSeries(99, n) {
		class[i] = int(math.Abs(u) * float64(classCount))
	}
	return class
}

func TestNearestAgreesWithExhaustiveSearch(t *testing.T) {
	class := newRandomClasses(300, 4)
	for seed := range 42 {
		columns := 1 + seed%5
		neighborCount := 1 + seed%7*3
		resolution := []float64{0, 2, 1e9}[seed%3]
		x := testkit.NewRandomMatrix(uint64(seed), 400, columns)
		x.Apply(func(_, _ int, v float64) float64 { return math.Round(v * resolution) }, x)
		cases := x.Slice(0, 300, 0, columns).(*mat.Dense)
		rows := x.Slice(250, 400, 0, columns).(*mat.Dense)
		expected := predictClasses(exhaustiveClassifier{cases, class, 4, neighborCount}, rows)
		if !slices.Equal(predictClasses(FitNearestNeighbors(cases, class, 4, neighborCount), rows), expected) {
			t.Errorf("seed %d: the classes differ", seed)
		}
	}
}

// Every row is its own class here, so any wrong neighbour shows. The transforms make
// ties, gaps below float32's precision, and sizes outside its range.
func TestLeafFilterNeverHidesANeighbor(t *testing.T) {
	const trainingCount, inputCount = 900, 12
	class := make([]int, trainingCount)
	for i := range class {
		class[i] = i
	}
	for name, transform := range map[string]func(float64) float64{
		"plain":     func(v float64) float64 { return v },
		"ties":      math.Round,
		"near ties": func(v float64) float64 { return math.Round(v)/3 + v*1e-9 },
		"offset":    func(v float64) float64 { return 1e9 + v },
		"tiny":      func(v float64) float64 { return v * 1e-22 },
		"huge":      func(v float64) float64 { return v * 1e19 },
	} {
		x := testkit.NewRandomMatrix(1, trainingCount+150, inputCount)
		x.Apply(func(_, _ int, v float64) float64 { return transform(v) }, x)
		training := x.Slice(0, trainingCount, 0, inputCount).(*mat.Dense)
		queries := listRows(x)[trainingCount:]
		expected := predictRows(exhaustiveClassifier{x: training, class: class, classCount: len(class), neighborCount: 1}, queries...)
		assertClasses(t, name, predictRows(FitNearestNeighbors(training, class, len(class), 1), queries...), expected...)
	}
}

func TestNearestCanBeCancelled(t *testing.T) {
	x := testkit.NewRandomMatrix(1, 1000, 8)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := FitNearestNeighbors(x, newRandomClasses(1000, 2), 2, 3).PredictClasses(ctx, listRows(x))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, expected the cancellation", err)
	}
}

func TestNearestAnswersForRowsThatAreNotFinite(t *testing.T) {
	n := FitNearestNeighbors(testkit.NewRandomMatrix(1, 100, 1), slices.Repeat([]int{1}, 100), 2, 3)
	assertClasses(t, "classes", predictClasses(n, testkit.NewMatrixFromColumns([]float64{math.NaN(), math.Inf(1)})), 1, 1)
}

func TestBitsArePinned(t *testing.T) {
	x := testkit.NewRandomMatrix(1, 200, 4)
	class := newRandomClasses(200, 3)
	d := FitDiscriminant(x, class, 3).(discriminantClassifier)
	var distances []float64
	for i := range 50 {
		searches, err := newKDTree(x).findNeighbors(t.Context(), [][]float64{testkit.NewRandomSeries(uint64(i+2), 4)}, 1)
		if err != nil {
			t.Fatal(err)
		}
		distances = append(distances, searches[0].nearestNeighbors[0].distance)
	}
	testkit.AssertPinnedBits(t, 0x5e33fec1a8f8cbe1, d.offsets, slices.Concat(d.weights...), distances)
}

func BenchmarkFitAndPredict(b *testing.B) {
	for name, x := range map[string]*mat.Dense{
		"400":          testkit.NewRandomMatrix(1, 400, 4),
		"100000":       testkit.NewRandomMatrix(1, 100000, 4),
		"100000 equal": mat.NewDense(100000, 4, nil),
	} {
		class := newRandomClasses(x.RawMatrix().Rows, 4)
		b.Run("discriminant/"+name, func(b *testing.B) {
			for b.Loop() {
				predictClasses(FitDiscriminant(x, class, 4), x)
			}
		})
		b.Run("nearest/"+name, func(b *testing.B) {
			for b.Loop() {
				predictClasses(FitNearestNeighbors(x, class, 4, 5), x)
			}
		})
	}
}

// BenchmarkNearestWith16Inputs classifies a quarter as many new rows as there are training rows.
func BenchmarkNearestWith16Inputs(b *testing.B) {
	const inputCount = 16
	for _, rowCount := range []int{4000, 40000} {
		independent := testkit.NewRandomMatrix(1, rowCount*5/4, inputCount)
		var correlated mat.Dense // three factors and a little noise, as in a yield curve
		correlated.Mul(testkit.NewRandomMatrix(2, rowCount*5/4, 3), testkit.NewRandomMatrix(3, 3, inputCount))
		correlated.Apply(func(i, j int, value float64) float64 { return value + independent.At(i, j)/20 }, &correlated)
		for name, x := range map[string]*mat.Dense{"independent": independent, "correlated": &correlated} {
			training := x.Slice(0, rowCount, 0, inputCount).(*mat.Dense)
			queries := x.Slice(rowCount, rowCount*5/4, 0, inputCount).(*mat.Dense)
			class := newRandomClasses(rowCount, 4)
			b.Run(fmt.Sprintf("%s/%d", name, rowCount), func(b *testing.B) {
				for b.Loop() {
					predictClasses(FitNearestNeighbors(training, class, 4, 1), queries)
				}
			})
		}
	}
}
