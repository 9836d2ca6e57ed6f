package slurm

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/tracker/store"
)

// submissionDirectory holds one submission. Those of study.db are study.db.slurm/1, 2, ...
type submissionDirectory string

// The files of a submission, besides scripts and logs.
const (
	taskFilePattern    = "task-*.db"  // deleted once they are merged
	experimentFileName = "experiment" // contains the experiment's name
	jobsFileName       = "jobs"       // contains a line from sbatch for each job: ID, or ID;CLUSTER
)

func (d submissionDirectory) joinPath(name string) string { return filepath.Join(string(d), name) }

// listSubmissions returns the submissions of a tracker file, and the directory for the next.
func listSubmissions(dbPath string) (existing []submissionDirectory, next submissionDirectory, err error) {
	root := dbPath + ".slurm"
	entries, err := os.ReadDir(root)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, "", err
	}
	lastNumber := 0
	for _, entry := range entries {
		if number, err := strconv.Atoi(entry.Name()); err == nil {
			existing = append(existing, submissionDirectory(filepath.Join(root, entry.Name())))
			lastNumber = max(lastNumber, number)
		}
	}
	return existing, submissionDirectory(filepath.Join(root, strconv.Itoa(lastNumber+1))), nil
}

func (d submissionDirectory) listTaskFiles() ([]string, error) {
	paths, err := fs.Glob(os.DirFS(string(d)), taskFilePattern) // the directory's own name is not a pattern
	for i, name := range paths {
		paths[i] = d.joinPath(name)
	}
	return paths, err
}

// readJobs returns the jobs that sbatch has accepted, the array first.
func (d submissionDirectory) readJobs() (jobs []job, err error) {
	text, err := os.ReadFile(d.joinPath(jobsFileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for line := range strings.FieldsSeq(string(text)) {
		id, cluster, _ := strings.Cut(line, ";")
		jobs = append(jobs, job{id: id, cluster: cluster})
	}
	return jobs, err
}

// mergeTaskFiles moves the tasks' runs into the tracker file, and returns their count. The logs stay.
func (d submissionDirectory) mergeTaskFiles(ctx context.Context, dbPath, schema string) (int, error) {
	paths, err := d.listTaskFiles()
	if err != nil {
		return 0, err
	}
	summary, err := store.MergeFiles(ctx, dbPath, schema, paths)
	if err != nil {
		return 0, fmt.Errorf("%w\nif you remove a task's file from %s, submit computes its runs again", err, d)
	}
	for _, path := range paths {
		err = errors.Join(err, os.Remove(path))
	}
	return summary.AddedCount + summary.ReplacedCount, err
}

// CollectionSummary describes the earlier submissions that had unmerged files.
type CollectionSummary struct {
	MergedRunCount int
	ActiveJobIDs   map[string]string // by experiment, a job that is still queued or running
}

// CollectResults merges the files that earlier submissions left. It does not open those
// of a submission that Slurm still lists, or that sbatch has not yet accepted.
func CollectResults(ctx context.Context, dbPath, schema string) (CollectionSummary, error) {
	summary := CollectionSummary{ActiveJobIDs: map[string]string{}}
	directories, _, err := listSubmissions(dbPath)
	for i := 0; err == nil && i < len(directories); i++ {
		err = summary.collectSubmission(ctx, directories[i], dbPath, schema)
	}
	return summary, err
}

func (s *CollectionSummary) collectSubmission(ctx context.Context, directory submissionDirectory, dbPath, schema string) error {
	paths, err := directory.listTaskFiles()
	if err != nil || paths == nil {
		return err
	}
	jobs, err := directory.readJobs()
	if err != nil || jobs == nil {
		return err
	}
	activeID, err := findActiveJob(ctx, jobs)
	if err != nil {
		return fmt.Errorf("cannot tell whether the tasks in %s have ended: %w", directory, err)
	}
	if activeID != "" {
		name, err := os.ReadFile(directory.joinPath(experimentFileName))
		s.ActiveJobIDs[string(name)] = activeID
		return err
	}
	runCount, err := directory.mergeTaskFiles(ctx, dbPath, schema)
	s.MergedRunCount += runCount
	return err
}
