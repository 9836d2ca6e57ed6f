package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/slurm"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

func (a *app) newSubmitCommand() *cli.Command {
	return &cli.Command{
		Name: "submit", Usage: "run a study's grid as a Slurm job array", ArgsUsage: "CONFIG",
		Description: formatDescription(
			"The data is read now, so nodes need only this program and the file's directory. Each task writes a file\n"+
				"of its own, and a dependent job merges them. Submitting again runs only what is missing.",
			"tracker submit ae_sweep --set seed=1..512 --shards 8 --sbatch=--time=30 --sbatch=--cpus-per-task=4",
			"tracker submit study.toml --shards 4 --wait"),
		Flags: append(a.newPlanFlags(),
			newIntFlag("shards", 0, 1, "split the grid over `N` tasks"),
			newIntFlag("max-running", 0, 1, "let at most `N` tasks run at the same time"),
			&cli.StringSliceFlag{Name: "sbatch", Usage: "pass `OPTION` to sbatch, such as --time=30"},
			&cli.BoolFlag{Name: "wait", Usage: "wait for the tasks, and merge their files here", DisableDefaultText: true},
			&cli.BoolFlag{Name: "dry-run", Usage: "print the script, but write and submit nothing", DisableDefaultText: true}),
		Action: a.submitStudy,
	}
}

func (a *app) submitStudy(c *cli.Context) error {
	request, err := a.parseSubmitRequest(c)
	if err != nil {
		return err
	}
	var earlier slurm.CollectionSummary
	if !c.Bool("dry-run") {
		if earlier, err = slurm.CollectResults(c.Context, request.DBPath, request.Schema); err != nil {
			return err
		}
	}
	if earlier.MergedRunCount > 0 {
		a.printNotef("Merged %s that earlier tasks had left.", textformat.FormatCount(earlier.MergedRunCount, "run"))
	}
	if request.Plan, err = a.planStudy(c); err != nil {
		return err
	}
	name := request.Plan.Config.Name
	if jobID := earlier.ActiveJobIDs[name]; jobID != "" {
		return usererror.Errorf("%s is still queued or running as job %s; "+
			"submit again when it has ended, or end it with `scancel %[2]s`", name, jobID)
	}
	submission, err := slurm.NewSubmission(c.Context, request)
	if err != nil {
		return err
	}
	a.printNotef("%s: %s to do, in %s", name,
		textformat.FormatCount(submission.PendingRunCount, "run"), textformat.FormatCount(submission.GetTaskCount(), "task"))
	if !c.Bool("dry-run") {
		return a.startTasks(c, submission)
	}
	if submission.PendingRunCount > 0 {
		_, err = fmt.Fprint(a.stdout, submission.FormatArrayScript())
	}
	return err
}

func (a *app) parseSubmitRequest(c *cli.Context) (request slurm.Request, err error) {
	request = slurm.Request{ShardCount: c.Int("shards"), MaxRunningTasks: c.Int("max-running"), DBPath: getDBPath(c), Schema: a.Schema}
	if request.ShardCount < 1 || request.ShardCount > experiments.MaxShardCount {
		return request, usererror.Errorf("say how many tasks to use with --shards N, from 1 to %d", experiments.MaxShardCount)
	}
	if request.Directives, err = slurm.FormatDirectives(c.StringSlice("sbatch")); err != nil {
		return request, err
	}
	request.Executable, err = os.Executable()
	return request, err
}

func (a *app) startTasks(c *cli.Context, submission *slurm.Submission) error {
	ctx, stop := newInterruptContext(c)
	defer stop()
	err := useDB(a.createDB, c, func(db *store.DB) error {
		_, err := submission.Plan.RegisterExperiment(db)
		return err
	})
	compareCommand := formatNextCommand(c, "compare", submission.Plan.Config.Name)
	switch {
	case err != nil:
		return err
	case submission.PendingRunCount == 0:
		a.printNotef("Nothing to submit: every run is in %s.", getDBPath(c))
	case c.Bool("wait"):
		err = a.waitForTasks(ctx, submission)
	default:
		arrayID, mergeID, err := submission.SubmitJobs(ctx)
		if err != nil {
			return err
		}
		a.printNotef("Submitted job %s, and job %s to merge it. The logs go to %s.", arrayID, mergeID, submission.GetDirectory())
		a.printNotef("When they have ended: %s", compareCommand)
		return nil
	}
	if err == nil {
		a.printNotef("Next: %s", compareCommand)
	}
	return err
}

func (a *app) waitForTasks(ctx context.Context, submission *slurm.Submission) error {
	a.printNotef("Waiting for the tasks. The logs go to %s.", submission.GetDirectory())
	mergedRunCount, err := submission.SubmitAndWait(ctx)
	if errors.Is(err, context.Canceled) {
		a.printNotef("Interrupted. The tasks continue; the same command merges them once they have ended.")
	} else if mergedRunCount > 0 {
		a.printNotef("Merged %d of %d runs.", mergedRunCount, submission.PendingRunCount)
	}
	return err
}
