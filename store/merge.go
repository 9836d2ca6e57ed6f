package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
)

// MergeSummary says what a merge did.
type MergeSummary struct {
	AddedCount    int // runs that were new
	ReplacedCount int // failed runs that now have a result
	ExistingCount int // runs that were there already
	// NonCurrentVersions are the versions of the sources that are not current in the target.
	NonCurrentVersions []domain.Experiment
}

// MergeFiles adds all that the sources hold to the file at path, which it creates
// with schema if need be. It is one transaction, so an error changes nothing.
//
// What the file has stays: its results, default experiment, current versions and
// latest configs. The sources are taken in order of path, whatever order they
// are given in, and an earlier one likewise prevails over a later one.
func MergeFiles(ctx context.Context, path, schema string, sources []string) (MergeSummary, error) {
	target, err := os.Stat(path)
	isNew := err != nil
	sources, err = sortMergeSources(sources, target)
	if err != nil {
		return MergeSummary{}, err
	}
	db, err := CreateDB(path, schema)
	if err != nil {
		return MergeSummary{}, err
	}
	summary, err := db.mergeSources(ctx, sources)
	err = errors.Join(err, db.Close())
	if info, statErr := os.Stat(path); isNew && statErr == nil && info.Size() == 0 {
		err = errors.Join(err, os.Remove(path))
	}
	return summary, err
}

// sortMergeSources sorts the sources, and leaves out the target itself.
func sortMergeSources(sources []string, target fs.FileInfo) ([]string, error) {
	var paths []string
	absolutePaths := map[string]string{}
	for _, source := range sources {
		info, err := os.Stat(source)
		if err == nil {
			absolutePaths[source], err = filepath.Abs(source)
		}
		switch {
		case err != nil:
			return nil, usererror.Errorf("%w; name the tracker files to merge", err)
		case !os.SameFile(info, target):
			paths = append(paths, source)
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(absolutePaths[a], absolutePaths[b]) })
	return paths, nil
}

// merger is the state of a merge.
type merger struct {
	MergeSummary
	ctx              context.Context
	tx               *sql.Tx
	writer           *resultWriter
	target           *DB            // reads through tx
	mergedVersionIDs map[int64]bool // of the target, that a source holds too
	conflicts        []string
}

func (db *DB) mergeSources(ctx context.Context, sources []string) (MergeSummary, error) {
	if err := db.enableCacheSpill(); err != nil {
		return MergeSummary{}, err
	}
	var m merger
	err := db.runTransaction(func(tx *sql.Tx) error {
		writer, err := newResultWriter(tx)
		if err != nil {
			return err
		}
		m = merger{ctx: ctx, tx: tx, writer: writer, target: &DB{path: db.path, reader: tx}, mergedVersionIDs: map[int64]bool{}}
		for _, path := range sources {
			source, err := OpenDB(path)
			if errors.Is(err, ErrEmpty) {
				return usererror.Errorf("%s is empty; leave it out", path)
			} else if err != nil {
				return err
			}
			if err := errors.Join(m.addSource(source), source.Close()); err != nil {
				return err
			}
		}
		if m.conflicts != nil {
			return fmt.Errorf("nothing was merged, since the same run has different results:%s\n"+
				"`tracker verify` on each file shows which is right; `tracker rm` the run from the other", textformat.IndentLines(m.conflicts))
		}
		if err := m.checkImportedNames(); err != nil {
			return err
		}
		experiments, err := m.target.ListExperiments()
		m.NonCurrentVersions = slices.DeleteFunc(experiments, func(experiment domain.Experiment) bool {
			return experiment.IsCurrent || !m.mergedVersionIDs[experiment.VersionID]
		})
		return err
	})
	return m.MergeSummary, err
}

func (m *merger) addSource(source *DB) error {
	// One read transaction, which closing ends, shows the source at one moment.
	if _, err := source.sql.Exec(`BEGIN`); err != nil {
		return source.translateError(err)
	}
	if err := source.checkIntegrityAndHashes(); err != nil {
		return err
	}
	versions, err := source.ListExperiments()
	if err != nil {
		return err
	}
	for len(versions) > 0 {
		versionCount := min(versions[0].VersionCount, len(versions))
		if err := m.addExperiment(source, versions[:versionCount]); err != nil {
			return err
		}
		versions = versions[versionCount:]
	}
	if err := m.addRuns(source); err != nil {
		return err
	}
	return m.addTags(source)
}

// addExperiment takes the versions of one experiment, oldest first. If it is
// new, it does not become the default experiment, and keeps its current version.
func (m *merger) addExperiment(source *DB, versions []domain.Experiment) error {
	const unsetVersion = 0
	_, err := m.tx.Exec(`INSERT OR IGNORE INTO experiment (name, current, used)
		SELECT ?, ?, coalesce(min(used), 1) - 1 FROM experiment`, versions[0].Name, unsetVersion)
	if err != nil {
		return err
	}
	for _, experiment := range versions {
		registration, err := source.readRegistration(experiment)
		if err != nil {
			return err
		}
		id, number, err := saveVersion(m.tx, registration, false)
		if err != nil {
			return err
		}
		m.mergedVersionIDs[id] = true
		if experiment.IsCurrent {
			if _, err := m.tx.Exec(
				`UPDATE experiment SET current = ? WHERE name = ? AND current = ?`,
				number,
				experiment.Name,
				unsetVersion,
			); err != nil {
				return err
			}
		}
		for _, config := range slices.Backward(experiment.Configs) {
			if err := saveEarlierConfig(m.tx, id, config); err != nil {
				return err
			}
		}
	}
	return nil
}

// readRegistration reads a version's data and planned runs.
func (db *DB) readRegistration(experiment domain.Experiment) (Registration, error) {
	programs, err := db.listVersionPrograms(experiment.VersionID)
	if err != nil {
		return Registration{}, err
	}
	registration := Registration{Name: experiment.Name, Task: experiment.Task, Programs: programs}
	for _, ref := range experiment.Datasets {
		data, err := db.ReadDataset(ref.Key)
		if err != nil {
			return registration, err
		}
		planned := PlannedDataset{DatasetRef: ref, Data: data}
		if planned.Dependencies, err = db.readCurrentDependencies(experiment.VersionID, ref.Key); err != nil {
			return registration, err
		}
		planned.Runs, err = db.queryRunIDs(`SELECT run FROM member WHERE version = ? AND dataset = ?`, experiment.VersionID, ref.Name)
		if err != nil {
			return registration, err
		}
		registration.Datasets = append(registration.Datasets, planned)
	}
	return registration, nil
}
