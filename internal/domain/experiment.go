package domain

import (
	"strconv"
	"time"

	"example.com/tracker/internal/sliceutil"
)

// Experiment is one version of a named study.
type Experiment struct {
	Name         string
	Version      int
	VersionCount int  // how many the experiment has
	IsCurrent    bool // whether this is the one that its bare name reaches
	Task         Task
	Configs      []StoredConfig // Config last; never empty
	Datasets     []DatasetRef   // in order of name, then in the config's order of targets

	VersionID int64 // of the version
}

// DatasetRef is a data set with the name and settings that one experiment gives it.
type DatasetRef struct {
	Name       string
	Key        string
	Source     string
	IsAveraged bool // whether the target is known to be a period average
	// Target names the series that is forecast. A [data.NAME] table with several
	// targets gives one DatasetRef for each, with the same Name.
	Target string
	Unit   Unit
}

// Unit is the unit of a data set's rates. It is empty if it is not known.
type Unit string

// The units.
const (
	UnitPercent     Unit = "percent"
	UnitBasisPoints Unit = "bp"
	UnitDecimal     Unit = "decimal"
)

// GetCurrentConfig returns the config that the version's name runs.
func (e Experiment) GetCurrentConfig() StoredConfig { return e.Configs[len(e.Configs)-1] }

// GroupDatasetsByName returns the targets of each [data.NAME] table.
func (e Experiment) GroupDatasetsByName() [][]DatasetRef {
	return sliceutil.GroupBy(e.Datasets, func(ref DatasetRef) string { return ref.Name })
}

// GetReference returns what to type to reach this version: NAME or NAME@N.
func (e Experiment) GetReference() string {
	if e.IsCurrent {
		return e.Name
	}
	return e.GetVersionedReference()
}

// GetVersionedReference returns NAME@N, even for the current version.
func (e Experiment) GetVersionedReference() string { return e.Name + "@" + strconv.Itoa(e.Version) }

// StoredConfig is a config's text, and the metric that it names.
type StoredConfig struct {
	Text         string
	Metric       Metric
	RegisteredAt time.Time
}

// ExperimentRun is a finished run with the name and settings that one experiment gives it.
type ExperimentRun struct {
	Run
	Task        Task
	DatasetName string
	Target      string // empty for a factor run
	Tags        []Tag
}

// Tag is a user's label on a run.
type Tag struct{ Name, Note string }

// ExperimentRuns are the runs of one version of an experiment.
type ExperimentRuns struct {
	// Runs are ordered by data set, model, params and seed, so that no table
	// depends on the order in which they were computed.
	Runs []*ExperimentRun
	// SupersededRuns runs have been replaced by those of a newer algorithm, an edited
	// program or other dependencies. Tables leave them out.
	SupersededRuns []*ExperimentRun
	// MissingCount runs are planned but not finished.
	MissingCount int
}

// StatusMissing is the status of the planned runs that have no result yet.
const StatusMissing Status = "missing"
