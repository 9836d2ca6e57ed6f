package store

import (
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// ResolveReference finds what a user means by ref: an experiment if one has that name,
// and otherwise a run, which is then not nil.
func (db *DB) ResolveReference(ref string) (domain.Experiment, *domain.ExperimentRun, error) {
	experiment, err := db.FindExperiment(ref)
	if couldBeID := ref != "" && strings.Trim(strings.ToLower(ref), "0123456789abcdef") == ""; !couldBeID || !usererror.Is(err) {
		return experiment, nil, err
	}
	run, err := db.FindRun(ref)
	return domain.Experiment{}, run, err
}

// RunUsage is a version that uses a run, and the data set under which it does.
type RunUsage struct {
	Experiment domain.Experiment
	Dataset    domain.DatasetRef
}

// ListRunUsages returns every use of a run, in the order of Experiments.
func (db *DB) ListRunUsages(run *domain.ExperimentRun) (usages []RunUsage, err error) {
	experiments, err := db.ListExperiments()
	if err != nil {
		return nil, err
	}
	for _, experiment := range experiments {
		for _, dataset := range experiment.Datasets {
			if dataset.Key != run.DatasetKey {
				continue
			}
			var isMember bool
			err := db.sql.QueryRow(`SELECT EXISTS (SELECT 1 FROM member WHERE version = ? AND dataset = ? AND run = ?)`,
				experiment.VersionID, dataset.Name, run.ID.String()).Scan(&isMember)
			if err != nil {
				return nil, db.translateError(err)
			}
			if isMember {
				usages = append(usages, RunUsage{experiment, dataset})
			}
		}
	}
	return usages, nil
}

// FindRun returns the run whose id starts with prefix. It has no DatasetName.
func (db *DB) FindRun(prefix string) (*domain.ExperimentRun, error) {
	reader, err := db.newRunReader()
	if err != nil {
		return nil, err
	}
	lowerPrefix := strings.ToLower(prefix)
	runs, err := reader.readRuns(`WHERE r.run >= ? AND r.run < ? LIMIT 2`, lowerPrefix, lowerPrefix+"g")
	switch {
	case err != nil:
		return nil, err
	case len(runs) == 0 || prefix == "":
		return nil, usererror.Errorf("%s has no run %q; `tracker list EXP` lists the ids", db.path, prefix)
	case len(runs) > 1:
		return nil, usererror.Errorf("%q starts several runs, such as %s and %s; type more of the id", prefix, runs[0].ID, runs[1].ID)
	}
	return runs[0], nil
}
