// Package domain defines the types that all layers share: data sets, run specs, params, results and experiments.
package domain

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
)

// RunID identifies a run by its content.
type RunID uint64

// String returns 16 hexadecimal digits.
func (id RunID) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(nil, uint64(id)))
}

// MarshalText implements encoding.TextMarshaler.
func (id RunID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *RunID) UnmarshalText(text []byte) error { return id.Scan(string(text)) }

// Scan reads an id from a query's result.
func (id *RunID) Scan(src any) error {
	text, _ := src.(string)
	n, err := strconv.ParseUint(text, 16, 64)
	*id = RunID(n)
	return err
}

// Status says how a run ended.
type Status string

// Only a failed run is tried again.
const (
	StatusDone     Status = "done"
	StatusDiverged Status = "diverged"
	StatusFailed   Status = "failed"
)

// Split is a part of the sample.
type Split int

// The splits, in order of time.
const (
	Train Split = iota
	Validation
	Test
)

// SplitNames holds each Split's name.
var SplitNames = [...]string{"train", "validation", "test"}

func (s Split) String() string { return SplitNames[s] }

// Metric is a measure of a run's errors.
type Metric int

// The metrics; schema.sql gives their units.
const (
	RMSE Metric = iota
	MAE
	MAPE
	MSE
	HitRate
)

// MetricNames holds each Metric's name.
var MetricNames = [...]string{"rmse", "mae", "mape", "mse", "hit_rate"}

func (m Metric) String() string { return MetricNames[m] }

// Score holds each Metric of one split. NaN is undefined.
type Score [len(MetricNames)]float64

// Scores holds a Score for each Split.
type Scores [len(SplitNames)]Score

// NewUndefinedScores returns scores that are all undefined.
func NewUndefinedScores() (s Scores) {
	for split := range s {
		for metric := range s[split] {
			s[split][metric] = math.NaN()
		}
	}
	return s
}

// HasSplit reports whether the split was scored.
func (s *Scores) HasSplit(split Split) bool { return !math.IsNaN(s[split][RMSE]) }

const (
	// NoSeed is the seed of a run that draws no random numbers.
	NoSeed = -1
	// ImportedAlgorithmVersion is the algorithm version of forecasts that were made elsewhere.
	ImportedAlgorithmVersion = 0
)

// RunSpec says what a run computes.
type RunSpec struct {
	ID               RunID
	DatasetKey       string // the data set's key
	Model            string
	AlgorithmVersion int
	Params           Params
	Seed             int64
	// Dependencies is nil for a run that reads nothing but its own data set.
	Dependencies *Dependencies
}

// Dependencies names what else decides a run's numbers. It is part of the run id.
type Dependencies struct {
	Runs        []RunID  `json:"runs,omitempty"`     // the runs that it combines, by model, params and seed
	DatasetKeys []string `json:"datasets,omitempty"` // the data sets that it is fitted on
	ProgramKey  string   `json:"program,omitempty"`  // the digest of a user's model definition and files
}

// Traits is what tables and comparisons need to know of a run's model. It is
// stored with the run, so that store and report refer to no model by name.
// A new field that an older model sets needs a migration for that model's stored runs.
type Traits struct {
	// Label names the model in tables of tests, such as mda_nn or ols+pca.
	Label string `json:"label"`
	// Role is set for the models that others are compared against.
	Role Role `json:"role,omitempty"`
	// FactorCount is how many features a factor run reduces a curve to.
	FactorCount int `json:"factor_count,omitempty"`
	// BetaCount is how many leading features are the betas of a parametric curve.
	BetaCount int `json:"beta_count,omitempty"`
	// SeededFeatures is set if the order and signs of the features depend on the seed.
	SeededFeatures bool `json:"seeded_features,omitempty"`
	// ExactFeatures and ExactOutputs are set if the features, or the forecasts
	// and errors, have the same bits on every machine. Others agree to a tolerance.
	ExactFeatures bool `json:"exact_features,omitempty"`
	ExactOutputs  bool `json:"exact_outputs,omitempty"`
}

// Role is a reference model's function in comparisons.
type Role string

// The roles.
const (
	RoleNoChange       Role = "no_change"       // forecasts the value at the origin
	RoleHistoricalMean Role = "historical_mean" // forecasts the mean of the training targets
	RoleBaseline       Role = "baseline"        // joins studies, and is not their default benchmark
	RoleLinearFactors  Role = "linear_factors"  // the benchmark of a factor study
)

// GetHorizon returns how many rows ahead the run forecasts: 0 for a factor run.
func (s RunSpec) GetHorizon() int { return s.Params.GetInt("horizon") }

// Build is the program that computed a run.
type Build struct{ Version, Platform string }

// Run is a finished run without its arrays.
type Run struct {
	RunSpec
	Status Status
	Reason string // why it is not Done, or how it fell short of what was asked
	Scores Scores
	Build  Build
	Traits Traits
}
