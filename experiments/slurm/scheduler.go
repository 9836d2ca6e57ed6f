package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// job is a job that sbatch has accepted.
type job struct {
	id      string
	cluster string // empty unless sbatch named one
}

// defaultMaxArraySize is the default of MaxArraySize in slurm.conf.
const defaultMaxArraySize = 1001

var maxArraySizePattern = regexp.MustCompile(`(?m)^MaxArraySize\s*=\s*(\d+)`)

// queryMaxArraySize returns the cluster's exclusive upper bound on a task's
// index, or Slurm's default if scontrol does not report one.
func queryMaxArraySize(ctx context.Context) int {
	config, _ := exec.CommandContext(ctx, "scontrol", "show", "config").Output() // sbatch reports an unreachable cluster
	if match := maxArraySizePattern.FindSubmatch(config); match != nil {
		if size, err := strconv.Atoi(string(match[1])); err == nil {
			return size
		}
	}
	return defaultMaxArraySize
}

// findActiveJob returns the id of one of the jobs that has not ended, or "". It lists
// the whole queue, since squeue fails for a job id that Slurm has purged.
func findActiveJob(ctx context.Context, jobs []job) (string, error) {
	squeue := exec.CommandContext(ctx, "squeue", "--noheader", "--all", "--format=%F")
	if cluster := jobs[0].cluster; cluster != "" {
		squeue.Args = append(squeue.Args, "--clusters="+cluster)
	}
	// These variables are filters, which could hide a job.
	squeue.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SQUEUE_") })
	var output strings.Builder
	squeue.Stdout = &output
	if err := runCommand(squeue); err != nil {
		return "", err
	}
	queuedIDs := strings.Fields(output.String())
	for _, candidate := range jobs {
		if slices.Contains(queuedIDs, candidate.id) {
			return candidate.id, nil
		}
	}
	return "", nil
}

// waitForJobs returns once Slurm lists none of the jobs.
func waitForJobs(ctx context.Context, jobs []job) error {
	for interval := time.Second; ; interval = min(2*interval, time.Minute) {
		if activeID, err := findActiveJob(ctx, jobs); err != nil || activeID == "" {
			return cmp.Or(ctx.Err(), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
}

// runCommand runs one of Slurm's programs. Its error includes the program's stderr.
func runCommand(command *exec.Cmd) error {
	var stderr strings.Builder
	command.Stderr = &stderr
	switch err := command.Run(); {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on the PATH; submit from a Slurm login node, or run each shard with `tracker run`", command.Args[0])
	case err != nil:
		return errors.New(strings.TrimSpace(fmt.Sprintf("%s: %v\n%s", command.Args[0], err, &stderr)))
	}
	return nil
}
