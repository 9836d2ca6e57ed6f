package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/store"
)

// writeTaskFiles writes all that the tasks need, other than their script.
func (s *Submission) writeTaskFiles(ctx context.Context) (err error) {
	db, err := store.OpenDB(s.DBPath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for _, index := range s.taskIndices {
		taskDB, err := store.CreateDB(s.directory.joinPath(fmt.Sprintf("task-%d.db", index)), s.Schema)
		if err != nil {
			return err
		}
		if err := errors.Join(s.populateTaskFile(taskDB, db, s.shards[index]), taskDB.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	if err := s.copyTemporaryExecutable(); err != nil {
		return err
	}
	return os.WriteFile(s.directory.joinPath(experimentFileName), []byte(s.Plan.Config.Name), 0o666)
}

// populateTaskFile gives a new file all that it needs to finish one shard offline:
// the config, the data, and those of the shard's runs that source has already.
func (s *Submission) populateTaskFile(taskDB, source *store.DB, shard []*domain.RunSpec) error {
	if _, err := s.Plan.RegisterExperiment(taskDB); err != nil {
		return err
	}
	var completedIDs []domain.RunID
	for _, run := range shard {
		if s.Plan.IsCompleted(run) {
			completedIDs = append(completedIDs, run.ID)
		}
	}
	return taskDB.CopyRuns(source, completedIDs)
}

// goBuildPathPattern matches the work directory and the cache entries of the go command.
var goBuildPathPattern = regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{64}-d/`)

// isTemporaryPath reports whether an executable may be deleted before the jobs
// start, as that of `go run` is, or may be on a disk that the nodes do not see.
func isTemporaryPath(path string) bool {
	return goBuildPathPattern.MatchString(filepath.ToSlash(path)) ||
		strings.HasPrefix(path, filepath.Clean(os.TempDir())+string(filepath.Separator))
}

// getJobExecutable returns the path of the program that the jobs run.
func (s *Submission) getJobExecutable() string {
	if isTemporaryPath(s.Executable) {
		return s.directory.joinPath(filepath.Base(s.Executable))
	}
	return s.Executable
}

func (s *Submission) copyTemporaryExecutable() error {
	if !isTemporaryPath(s.Executable) {
		return nil
	}
	content, err := os.ReadFile(s.Executable)
	if err != nil {
		return err
	}
	return os.WriteFile(s.getJobExecutable(), content, 0o777)
}
