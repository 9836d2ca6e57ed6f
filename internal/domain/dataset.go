package domain

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"

	"example.com/tracker/internal/timeseries"
)

// Task is the kind of a study.
type Task string

// The tasks.
const (
	FactorTask   Task = "factors"
	ForecastTask Task = "forecast"
)

// Dataset is the data of a study, with the settings that change its numbers.
type Dataset struct {
	Key      string // see ComputeKey
	Task     Task
	Table    timeseries.Table
	Settings DatasetSettings

	// What a forecast derives from the above, stored for readers of the file.
	Inputs    [][]float64                // each of Settings.Inputs on each row
	Instances map[int][]ForecastInstance // by horizon, in order of origin
}

// DatasetSettings are a data set's settings, with dates and names resolved. Each date
// is the first that is scored in its part of the sample.
type DatasetSettings struct {
	From           *timeseries.Date `json:"from,omitempty"`
	ValidationFrom *timeseries.Date `json:"validation_from,omitempty"`
	TestFrom       *timeseries.Date `json:"test_from,omitempty"`
	Target         string           `json:"target,omitempty"`
	Inputs         []Input          `json:"inputs,omitempty"` // in order of name
	Delays         []Delay          `json:"delays,omitempty"` // in order of series
	Curve          []string         `json:"curve,omitempty"`
	// TargetExpression computes the target. It is empty if Target is a column of the table.
	TargetExpression string `json:"target_expression,omitempty"`
	// Benchmark is RoleHistoricalMean, or empty for the no-change forecast.
	Benchmark Role    `json:"benchmark,omitempty"`
	Panels    []Panel `json:"panels,omitempty"` // in order of name
	// Differenced is set if a factor study's table holds one-row changes. Inputs then holds the levels.
	Differenced bool `json:"differenced,omitempty"`
	// Unit is set if the config declares a unit that the values do not show: see Dataset.GetUnit.
	Unit Unit `json:"unit,omitempty"`
}

// Panel is a named group of series that enters a model as one input.
type Panel struct {
	Name  string `json:"name"`
	Delay int    `json:"delay"` // in rows
	// Series holds each member's transform, as an expression over the table's columns.
	Series []Input `json:"series"`
}

// Input is a named expression over a data set's series.
type Input struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

// Delay is how many rows pass before a series is published.
type Delay struct {
	Series string `json:"series"`
	Rows   int    `json:"rows"`
}

// ForecastInstance is a forecast to be made, as two rows of the data set.
type ForecastInstance struct {
	Origin, Target int
	Actual         float64
}

// FindInstance returns the forecast from an origin at a horizon, if there is one.
func (d *Dataset) FindInstance(horizon, origin int) (ForecastInstance, bool) {
	instances := d.Instances[horizon]
	index, found := slices.BinarySearchFunc(instances, origin, func(c ForecastInstance, origin int) int { return c.Origin - origin })
	if !found {
		return ForecastInstance{}, false
	}
	return instances[index], true
}

// GetActuals returns what came of the forecasts from some origins, and whether each
// of them is an instance at that horizon.
func (d *Dataset) GetActuals(horizon int, origins []int) (actual []float64, ok bool) {
	actual = make([]float64, len(origins))
	for i, origin := range origins {
		c, found := d.FindInstance(horizon, origin)
		if !found {
			return actual, false
		}
		actual[i] = c.Actual
	}
	return actual, true
}

// GetLevels returns the series before any differencing, on the table's dates.
func (d *Dataset) GetLevels() timeseries.Table {
	levels := d.Table
	if d.Settings.Differenced {
		levels.Columns = d.Inputs
	}
	return levels
}

// GetSplit returns the part of the sample in which a date lies.
func (s DatasetSettings) GetSplit(d timeseries.Date) Split {
	switch {
	case s.TestFrom != nil && d >= *s.TestFrom:
		return Test
	case s.ValidationFrom != nil && d >= *s.ValidationFrom:
		return Validation
	}
	return Train
}

// GetSplitRows returns the rows from lo up to hi on which a factor run's split is
// scored. Train is the sample of the last fit, so beside a test split it
// includes the validation rows.
func (d *Dataset) GetSplitRows(split Split) (lo, hi int) {
	n := len(d.Table.Dates)
	test := n
	if d.Settings.TestFrom != nil {
		test = d.Table.CountRowsBefore(*d.Settings.TestFrom)
	}
	validation := test
	if d.Settings.ValidationFrom != nil {
		validation = d.Table.CountRowsBefore(*d.Settings.ValidationFrom)
	}
	switch {
	case split == Test:
		return test, n
	case split == Validation:
		return validation, test
	case test < n:
		return 0, test
	}
	return 0, validation
}

// ComputeKey returns what Key must be: a digest of the task, settings, dates, names
// and values. Missing values hash alike, and so do 0 and -0.
func (d *Dataset) ComputeKey() string {
	header, _ := json.Marshal(struct { // these types always marshal
		Task      Task
		Frequency timeseries.Frequency
		Settings  DatasetSettings
		Names     []string
	}{d.Task, d.Table.Frequency, d.Settings, d.Table.Names})
	digest := sha256.New()
	digest.Write(header)
	var bytes []byte
	for _, date := range d.Table.Dates {
		bytes = binary.LittleEndian.AppendUint32(bytes, uint32(date))
	}
	digest.Write(bytes)
	columns := d.Table.Columns
	if d.Settings.Differenced {
		columns = slices.Concat(columns, d.Inputs) // the changes do not determine the levels
	}
	for _, column := range columns {
		bytes = slices.Grow(bytes[:0], 8*len(column))
		for _, x := range column {
			bits := math.Float64bits(x)
			if math.IsNaN(x) {
				bits = math.MaxUint64
			} else if x == 0 {
				bits = 0
			}
			bytes = binary.LittleEndian.AppendUint64(bytes, bits)
		}
		digest.Write(bytes)
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}
