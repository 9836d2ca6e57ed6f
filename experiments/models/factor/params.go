package factor

import (
	"fmt"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// BottleneckParams are the params of a model with a chosen number of features.
type BottleneckParams struct {
	Bottleneck int `param:"bottleneck" default:"3" range:"[1,512]" help:"number of features"`
}

// Scaling is a value of the param scaling. The zero value standardises.
type Scaling string

// CenterOnly leaves the series' relative sizes as they are.
const CenterOnly Scaling = "center"

// ScalingParams choose how the series are scaled for a fit.
type ScalingParams struct {
	Scaling Scaling `param:"scaling" default:"standardize" choices:"standardize,center" implicit:"true" help:"standardize each series, or only center it: a covariance PCA"`
}

// HalfLifeParams weight a training row by its age in rows.
type HalfLifeParams struct {
	HalfLife halfLifeRows `param:"half_life" default:"0" implicit:"true" help:"rows in which a training row's weight halves; 0 is no decay"`
}

type halfLifeRows float64

func (halfLifeRows) ParseParam(value domain.Value, data *domain.Dataset) (domain.Value, error) {
	isValid := func(rows float64) bool { return rows == 0 || 1 <= rows && rows <= 1e9 }
	return model.NewNumberParser("a number of rows of at least 1, or 0 for no decay", isValid)(value, data)
}

// TrainingParams choose the rows of a fit, their weights and their scaling. The zero value is the default.
type TrainingParams struct {
	ScalingParams
	HalfLifeParams
	AgePower float64 `param:"age_power" default:"0" range:"[0,10]" implicit:"true" help:"a training row's weight is (1 + age in years / 0.25)^-age_power"`
	model.TrainOnParams
}

// GetAgeWeights implements model.AgeWeightsProvider.
func (p TrainingParams) GetAgeWeights() model.AgeWeights {
	return model.AgeWeights{HalfLife: float64(p.HalfLife), Power: p.AgePower}
}

// checkComponentCount refuses more principal components than the columns or a window's rows determine.
func checkComponentCount(componentCount int, setup model.Setup) error {
	if columnCount := len(setup.ColumnNames); componentCount > columnCount {
		return fmt.Errorf("%d series have no %d principal components; lower bottleneck, or use more columns",
			columnCount, componentCount)
	}
	if rowCount := setup.Schedule.GetWindowSize(); 0 < rowCount && rowCount <= componentCount {
		return fmt.Errorf("a window of %d rows has no %d principal components; lower bottleneck, or raise window",
			rowCount, componentCount)
	}
	return nil
}
