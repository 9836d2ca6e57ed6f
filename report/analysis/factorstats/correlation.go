package factorstats

import (
	"math"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
)

// CorrelationMatrix holds the correlations of one run's features with those of some runs of one data set.
type CorrelationMatrix struct {
	RunsA       []*domain.ExperimentRun
	RunB        *domain.ExperimentRun
	ColumnNames []string // RunB's features
	Calendar    *Calendar
	Rows        []CorrelationRow
}

// CorrelationRow is the correlations of one feature of one of RunsA.
type CorrelationRow struct {
	Run          *domain.ExperimentRun
	FeatureIndex int
	FeatureName  string
	Values       []float64
}

// ComputeCorrelations returns Pearson's correlations between the features of each
// pair of runs, on the dates that they share in any split.
func ComputeCorrelations(study *analysis.Study, pairs []RunPair) ([]CorrelationMatrix, error) {
	valueCount := 0
	for _, pair := range pairs {
		valueCount += countFactors(pair.A) * countFactors(pair.B)
	}
	if valueCount > maxCorrelationCount {
		return nil, errTooManyCorrelations
	}
	var matrices []CorrelationMatrix
	calendars := map[[2]string]*Calendar{}
	for _, sameB := range groupPairsByB(pairs) {
		for _, matrixPairs := range sliceutil.GroupBy(sameB, func(pair RunPair) string { return pair.A.DatasetName }) {
			names := [2]string{matrixPairs[0].A.DatasetName, matrixPairs[0].B.DatasetName}
			if calendars[names] == nil {
				dataA := study.GetData(matrixPairs[0].A.DatasetKey)
				dataB := study.GetData(matrixPairs[0].B.DatasetKey)
				calendars[names] = newCalendar(dataA.Table, dataB.Table)
			}
			matrix, err := computeCorrelationMatrix(study, matrixPairs, calendars[names])
			if err != nil {
				return nil, err
			}
			matrices = append(matrices, matrix)
		}
	}
	if !slices.ContainsFunc(matrices, func(matrix CorrelationMatrix) bool { return matrix.Calendar.HasEnoughDates() }) {
		return nil, usererror.Errorf("%s and %s have fewer than %d common dates; choose data sets whose from and to overlap",
			pairs[0].A.DatasetName, pairs[0].B.DatasetName, MinCommonDates)
	}
	return matrices, nil
}

func computeCorrelationMatrix(study *analysis.Study, pairs []RunPair, calendar *Calendar) (CorrelationMatrix, error) {
	featuresB, err := ReadFeatures(study, pairs[0].B)
	if err != nil {
		return CorrelationMatrix{}, err
	}
	matrix := CorrelationMatrix{RunB: pairs[0].B, ColumnNames: featuresB[0].ListNames(), Calendar: calendar}
	for _, pair := range pairs {
		matrix.RunsA = append(matrix.RunsA, pair.A)
	}
	err = visitFeatures(study, matrix.RunsA, func(featuresA Features) {
		names := featuresA.ListNames()
		for i, values := range calendar.computeCorrelations(featuresA.Columns, featuresB[0].Columns) {
			matrix.Rows = append(matrix.Rows,
				CorrelationRow{Run: featuresA.Run, FeatureIndex: i, FeatureName: names[i], Values: values})
		}
	})
	return matrix, err
}

// HasUndefinedValues reports whether any correlation is NaN.
func (m CorrelationMatrix) HasUndefinedValues() bool {
	return slices.ContainsFunc(m.Rows, func(row CorrelationRow) bool { return slices.ContainsFunc(row.Values, math.IsNaN) })
}

// MatchFeatures takes the matrix of one pair. For each factor of RunB in turn, it returns the
// row of the most correlated factor of the other run among those still unmatched, or nil.
func (m CorrelationMatrix) MatchFeatures() []*CorrelationRow {
	matches := make([]*CorrelationRow, countFactors(m.RunB))
	for j := range matches {
		for i := range countFactors(m.RunsA[0]) {
			candidate := &m.Rows[i]
			if math.IsNaN(candidate.Values[j]) || slices.Contains(matches, candidate) {
				continue
			}
			if matches[j] == nil || math.Abs(candidate.Values[j]) > math.Abs(matches[j].Values[j]) {
				matches[j] = candidate
			}
		}
	}
	return matches
}
