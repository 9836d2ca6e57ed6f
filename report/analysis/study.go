// Package analysis computes rankings and significance tests from stored results.
// Its results are typed values that know no output format, and it never trains.
package analysis

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/store"
)

// ResidualFunc reconstructs a factor run's residuals, actual less fitted, on the
// rows of a split, from its stored weights and coefficients.
type ResidualFunc func(*domain.Dataset, *domain.Result, domain.Split) (*mat.Dense, error)

// Study is one version of an experiment, loaded for analysis.
type Study struct {
	domain.Experiment
	DB               *store.DB
	ComputeResiduals ResidualFunc
	// Reference names the study in tables: NAME or NAME@N.
	Reference string
	Runs      []*domain.ExperimentRun
	// Notes belong under every table: they say if runs are missing or left out.
	Notes []string
	// LeadingLabels come first in tables of tests, in this order. The caller may set it after loading.
	LeadingLabels []string

	dataByKey   map[string]*domain.Dataset
	runsByGroup map[groupKey][]*domain.ExperimentRun
}

// StudySet is one or more studies that tables show side by side.
type StudySet []*Study

// LoadStudies reads each referenced version once. Without references it reads the experiment run last.
func LoadStudies(db *store.DB, references []string, computeResiduals ResidualFunc) (StudySet, error) {
	if len(references) == 0 {
		references = []string{""}
	}
	var experiments []domain.Experiment
	for _, reference := range references {
		experiment, err := db.FindExperiment(reference)
		if err != nil {
			return nil, err
		}
		experiments = append(experiments, experiment)
	}
	experiments = sliceutil.DeduplicateBy(experiments, domain.Experiment.GetVersionedReference)
	studies := make(StudySet, len(experiments))
	for i, experiment := range experiments {
		studies[i] = &Study{Experiment: experiment, DB: db, ComputeResiduals: computeResiduals}
		if err := studies[i].readRuns(len(experiments) > 1); err != nil {
			return nil, err
		}
	}
	return studies, nil
}

// readRuns fills in the study's runs, data and notes. Beside other studies, the
// reference includes the version, so no note is needed to state it.
func (s *Study) readRuns(isBesideOthers bool) error {
	experimentRuns, err := s.DB.ReadExperimentRuns(s.Experiment)
	if err != nil {
		return err
	}
	s.Reference = s.GetReference()
	switch {
	case s.VersionCount > 1 && isBesideOthers:
		s.Reference = s.GetVersionedReference()
	case s.VersionCount > 1:
		s.Notes = []string{fmt.Sprintf("This is version %d of %s, whose data or data settings have changed. "+
			"Its %d versions are never pooled; %s@N reaches another.", s.Version, s.Name, s.VersionCount, s.Name)}
	}
	s.Notes = append(s.Notes, describeAbsentRuns(experimentRuns)...)
	s.Runs = experimentRuns.Runs
	s.runsByGroup = indexRunsByGroup(s.Runs)
	s.dataByKey = map[string]*domain.Dataset{}
	for _, dataset := range s.Datasets {
		if s.dataByKey[dataset.Key], err = s.DB.ReadDataset(dataset.Key); err != nil {
			return err
		}
	}
	return nil
}

func describeAbsentRuns(experimentRuns domain.ExperimentRuns) (notes []string) {
	if count := experimentRuns.MissingCount; count > 0 {
		notes = append(notes, fmt.Sprintf("%d of %d planned runs are missing; running their grid again computes them.",
			count, count+len(experimentRuns.Runs)))
	}
	if count := len(experimentRuns.SupersededRuns); count > 0 {
		notes = append(notes, fmt.Sprintf("This leaves out %s from an older algorithm, program or set of members.",
			textformat.FormatCount(count, "run")))
	}
	return notes
}

// GetData returns the data set with a key: a DatasetRef's Key, or a run's DatasetKey.
func (s *Study) GetData(datasetKey string) *domain.Dataset { return s.dataByKey[datasetKey] }

// GetMetric returns the metric by which the study ranks, selects and tests.
func (s *Study) GetMetric() domain.Metric { return s.GetCurrentConfig().Metric }

// ListCaveats says which of the study's runs no figure or finding rests on.
func (s *Study) ListCaveats() []string {
	notes := slices.Clone(s.Notes)
	if count := len(s.Runs) - len(filterRuns(s.Runs, IsDone)); count > 0 {
		notes = append(notes, fmt.Sprintf(
			"%d of %d runs diverged or failed. A configuration with such a run is never chosen.", count, len(s.Runs)))
	}
	return notes
}

// HasSeveralTargets reports whether the data set with that name forecasts more than one target.
func (s *Study) HasSeveralTargets(datasetName string) bool {
	count := 0
	for _, dataset := range s.Datasets {
		if dataset.Name == datasetName {
			count++
		}
	}
	return count > 1
}

// ListRuns returns the runs of all the studies.
func (set StudySet) ListRuns() (runs []*domain.ExperimentRun) {
	for _, study := range set {
		runs = append(runs, study.Runs...)
	}
	return runs
}

// FormatReferences names the studies, as in "dl@1 and dl@2".
func (set StudySet) FormatReferences() string {
	references := make([]string, len(set))
	for i, study := range set {
		references[i] = study.Reference
	}
	return textformat.JoinNames(references)
}

// ListNotes returns the studies' notes. If there are several studies, each note names its own.
func (set StudySet) ListNotes() (notes []string) {
	if len(set) == 1 {
		return set[0].Notes
	}
	for _, study := range set {
		for _, note := range study.Notes {
			notes = append(notes, study.Reference+": "+note)
		}
	}
	return notes
}

// GroupRuns splits some of the studies' runs into groups, study by study.
// Apply a filter to ListRuns, so that a key needs to occur in only one study.
func (set StudySet) GroupRuns(runs []*domain.ExperimentRun) (groups []*Group) {
	included := newRunSet(runs)
	for _, study := range set {
		groups = append(groups, study.GroupRuns(filterRuns(study.Runs, included.containsRun))...)
	}
	return groups
}
