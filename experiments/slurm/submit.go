// Package slurm runs a plan as a Slurm job array. Each task gets a tracker file
// of its own, so no two nodes share one, and the files are merged at the end.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/experiments"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

const shardsOption = usererror.Option("shards")

// Request says what to submit. The plan must be registered in the tracker file before the submission starts.
type Request struct {
	Plan            *experiments.Plan
	ShardCount      int
	MaxRunningTasks int    // 0 for no limit
	DBPath          string // of the tracker file that the plan was made against
	Schema          string
	Executable      string // the absolute path of tracker
	Directives      string // from FormatDirectives
}

// Submission is a job array with a task for each shard that has pending runs.
type Submission struct {
	Request
	PendingRunCount int

	directory   submissionDirectory
	shards      [][]*domain.RunSpec
	taskIndices []int // ascending
}

// NewSubmission splits the plan into shards. It writes nothing.
func NewSubmission(ctx context.Context, request Request) (_ *Submission, err error) {
	s := &Submission{Request: request}
	if s.DBPath, err = filepath.Abs(request.DBPath); err != nil {
		return nil, err
	}
	if strings.ContainsAny(filepath.ToSlash(s.DBPath), "\\\r\n") {
		return nil, usererror.Errorf("%q: Slurm cannot write logs under a path with a backslash or a line break; choose another with %s",
			s.DBPath, usererror.Option("db"))
	}
	if err := s.planTasks(); err != nil {
		return nil, err
	}
	if len(s.taskIndices) > 0 {
		if limit := queryMaxArraySize(ctx); slices.Max(s.taskIndices) >= limit {
			return nil, usererror.Errorf("%s is %d, and Slurm's MaxArraySize allows %d tasks in an array; use at most that many",
				shardsOption, s.ShardCount, limit)
		}
	}
	_, s.directory, err = listSubmissions(s.DBPath)
	return s, err
}

func (s *Submission) planTasks() (err error) {
	if s.shards, err = s.Plan.SplitIntoShards(s.ShardCount); err != nil {
		return err
	}
	var pendingRuns []*domain.RunSpec
	for i, shard := range s.shards {
		if pending := slices.DeleteFunc(slices.Clone(shard), s.Plan.IsCompleted); len(pending) > 0 {
			pendingRuns = append(pendingRuns, pending...)
			s.taskIndices = append(s.taskIndices, i)
		}
	}
	s.PendingRunCount = len(pendingRuns)
	work, err := s.Plan.NewWork(pendingRuns)
	if err != nil {
		return err
	}
	return work.CheckDiskSpace(s.DBPath)
}

// GetTaskCount returns how many tasks the array has.
func (s *Submission) GetTaskCount() int { return len(s.taskIndices) }

// GetDirectory returns the directory of the tasks' files and logs.
func (s *Submission) GetDirectory() string { return string(s.directory) }

// SubmitJobs submits the array, and a job that merges its files once every task
// has ended, with any status.
func (s *Submission) SubmitJobs(ctx context.Context) (arrayID, mergeID string, err error) {
	array, err := s.submitArray(ctx)
	if err != nil {
		return "", "", err
	}
	if err := s.submitScript(ctx, "merge.sh", s.formatMergeScript(), "--dependency=afterany:"+array.id); err != nil {
		return "", "", fmt.Errorf("job %s was submitted, but not the job that merges it; submit again when it has ended: %w", array.id, err)
	}
	jobs, err := s.directory.readJobs()
	if err != nil {
		return "", "", err
	}
	return array.id, jobs[len(jobs)-1].id, nil
}

// SubmitAndWait submits the array, waits for it, and merges the runs that its tasks
// saved, even if some tasks failed. If ctx ends, the array continues.
func (s *Submission) SubmitAndWait(ctx context.Context) (mergedRunCount int, err error) {
	array, sbatchErr := s.submitArray(ctx, "--wait")
	if array.id == "" || ctx.Err() != nil {
		return 0, errors.Join(ctx.Err(), sbatchErr)
	}
	// sbatch also fails when it loses its connection while the job is still running.
	if sbatchErr != nil {
		if err := waitForJobs(ctx, []job{array}); err != nil {
			return 0, fmt.Errorf("cannot tell whether job %s has ended; the same command merges it when it has: %w", array.id, err)
		}
	}
	mergedRunCount, err = s.directory.mergeTaskFiles(ctx, s.DBPath, s.Schema)
	if sbatchErr == nil && mergedRunCount < s.PendingRunCount {
		sbatchErr = errors.New("it ended early") // sbatch need not report a cancelled task
	}
	if err == nil && sbatchErr != nil {
		err = fmt.Errorf("a task of job %s failed (%w); the logs are in %s, and the same command runs what is missing",
			array.id, sbatchErr, s.directory)
	}
	return mergedRunCount, err
}

// submitArray returns the job if sbatch accepted it, even with an error. Otherwise it leaves no directory.
func (s *Submission) submitArray(ctx context.Context, options ...string) (job, error) {
	if err := os.MkdirAll(filepath.Dir(s.GetDirectory()), 0o777); err != nil {
		return job{}, err
	}
	if err := os.Mkdir(s.GetDirectory(), 0o777); err != nil {
		return job{}, err
	}
	submitErr := s.writeTaskFiles(ctx)
	if submitErr == nil {
		submitErr = s.submitScript(ctx, "array.sh", s.FormatArrayScript(), options...)
	}
	jobs, err := s.directory.readJobs()
	switch {
	case err != nil:
		return job{}, err
	case len(jobs) > 0:
		return jobs[0], submitErr
	case submitErr == nil:
		submitErr = errors.New("sbatch gave no job id")
	}
	return job{}, errors.Join(submitErr, os.RemoveAll(s.GetDirectory()))
}

// submitScript lets sbatch write the job's id directly into the directory, so that
// the id is recorded even if this program is killed.
func (s *Submission) submitScript(ctx context.Context, name, script string, options ...string) error {
	if err := os.WriteFile(s.directory.joinPath(name), []byte(script), 0o666); err != nil {
		return err
	}
	jobsFile, err := os.OpenFile(s.directory.joinPath(jobsFileName), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	sbatch := exec.CommandContext(ctx, "sbatch", append(options, "--parsable", name)...)
	sbatch.Dir = s.GetDirectory()
	sbatch.Stdout = jobsFile
	return errors.Join(runCommand(sbatch), jobsFile.Close())
}
