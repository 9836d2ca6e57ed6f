package cmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments"
	"example.com/tracker/experiments/config"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

func (a *app) newRunCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a study's grid, and save every result", ArgsUsage: "CONFIG",
		Description: formatDescription(
			"CONFIG is a TOML file, else a stored experiment (with its stored data), else a shipped config.\n"+
				"Only runs that the file lacks are computed. Ctrl-C keeps those that have finished.",
			"tracker run configs/ae_sweep.toml",
			"tracker run ae_sweep --set seed=1..64 --dry-run",
			"tracker run ae_sweep --data yields.csv --set name=mine"),
		Flags: append(a.newPlanFlags(), newJobsFlag(),
			&cli.BoolFlag{Name: "dry-run", Usage: "check everything and count the runs, but write nothing", DisableDefaultText: true},
			&cli.StringFlag{Name: "shard", Value: "0/1", Usage: "run only part `I/N` of the grid, with I from 0"}),
		Action: a.runStudy,
	}
}

// newPlanFlags returns the flags that a.plan reads.
func (a *app) newPlanFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "set", Usage: "override `KEY=VALUE`, such as seed=1..64 or data.us.source=FILE"},
		&cli.StringFlag{Name: "data", TakesFile: true, Usage: "read the config's sole data set from `FILE`"},
		newRefreshFlag(), a.newAllowCommandsFlag(),
	}
}

// newAllowCommandsFlag is the only way to let a.programHost start a stored program.
func (a *app) newAllowCommandsFlag() cli.Flag {
	return &cli.BoolFlag{
		Name: "allow-commands", Usage: "let the users' models that the file stores run their programs",
		Destination: &a.programHost.AllowStoredPrograms, DisableDefaultText: true,
	}
}

// planStudy checks the study that the first argument names, and says what it found.
func (a *app) planStudy(c *cli.Context) (*experiments.Plan, error) {
	plan, err := experiments.NewPlan(c.Context, experiments.Request{
		Config:         c.Args().First(),
		Overrides:      config.Overrides{Assignments: c.StringSlice("set"), Data: c.String("data")},
		DBPath:         getDBPath(c),
		ShippedConfigs: a.Configs,
		FetchOptions:   a.parseFetchOptions(c),
		Host:           &a.programHost,
		WorkerCount:    c.Int("jobs"),
	})
	if err != nil {
		return nil, err
	}
	a.printNotef("Using %s", plan.ConfigOrigin)
	for _, targets := range sliceutil.GroupBy(plan.Datasets, func(planned *experiments.PlannedData) string { return planned.Ref.Name }) {
		a.describeDataset(targets)
	}
	return plan, nil
}

// describeDataset prints what was read for the targets of one data set. A line that holds for only some names them.
func (a *app) describeDataset(targets []*experiments.PlannedData) {
	var lines []string
	targetNames := map[string][]string{} // by line
	for _, planned := range targets {
		table := planned.Data.Table
		extent := fmt.Sprintf("%d %s rows of %d series, %s, from %s",
			len(table.Dates), table.Frequency, len(table.Names), table.Frequency.FormatDateRange(table.Dates), planned.Ref.Source)
		for _, line := range sliceutil.Deduplicate(slices.Concat([]string{extent}, planned.Notes, planned.SplitNotes)) {
			lines = append(lines, line)
			targetNames[line] = append(targetNames[line], planned.Ref.Target)
		}
	}
	for _, line := range sliceutil.Deduplicate(lines) {
		subject := targets[0].Ref.Name
		if len(targetNames[line]) < len(targets) {
			subject += " (" + strings.Join(targetNames[line], ", ") + ")"
		}
		a.printNotef("%s: %s", subject, line)
	}
}

// parseShard reads I/N.
func parseShard(text string) (index, count int, err error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > experiments.MaxShardCount {
		return 0, 0, usererror.Errorf(
			"--shard %s: write I/N, with I from 0 to N-1 and N at most %d, such as 0/4",
			text,
			experiments.MaxShardCount,
		)
	}
	return index, count, nil
}

func (a *app) runStudy(c *cli.Context) error {
	shardIndex, shardCount, err := parseShard(c.String("shard"))
	if err != nil {
		return err
	}
	plan, err := a.planStudy(c)
	if err != nil {
		return err
	}
	shards, err := plan.SplitIntoShards(shardCount)
	if err != nil {
		return err
	}
	work, err := plan.NewWork(shards[shardIndex])
	if err != nil {
		return err
	}
	if err := work.CheckDiskSpace(getDBPath(c)); err != nil {
		return err
	}
	counts := fmt.Sprintf("%s: %s planned, %d already stored, %d to do",
		plan.Config.Name, textformat.FormatCount(work.PlannedCount, "run"), work.StoredCount, work.GetPendingCount())
	if c.Bool("dry-run") {
		_, err := fmt.Fprintln(a.stdout, replaceControlCharacters(counts))
		return err
	}
	ctx, stop := newInterruptContext(c)
	defer stop()
	return useDB(a.createDB, c, func(db *store.DB) error {
		start, finish := time.Now(), func() {}
		register := func() (report experiments.ProgressFunc, err error) {
			version, err := plan.RegisterExperiment(db)
			if err != nil {
				return nil, err
			}
			a.printNotef("%s", counts)
			if version > 1 {
				a.printNotef("This data is version %d of the experiment; %s@1 reaches the first.", version, plan.Config.Name)
			}
			report, finish = a.startRunProgress(work.GetPendingCount())
			return report, nil
		}
		summary, err := experiments.Runner{DB: db, GoroutineCount: c.Int("jobs"), Build: getBuild(), Prepare: register}.RunPlan(ctx, work)
		finish()
		if errors.Is(err, context.Canceled) {
			a.printNotef(
				"Interrupted. %d runs were saved; the same command runs the other %d.",
				summary.GetSavedCount(),
				work.GetPendingCount()-summary.GetSavedCount(),
			)
		}
		if err != nil {
			return err
		}
		return a.printSummary(c, plan.Config, summary, time.Since(start))
	})
}

// formatFailureExamples gives each run's id, model and reason, indented on new lines.
func formatFailureExamples(runs []domain.Run) (text string) {
	for _, run := range runs {
		text += fmt.Sprintf("\n  %s (%s): %s", run.ID, run.Model, strings.ReplaceAll(run.Reason, "\n", "\n    "))
	}
	return text
}

func (a *app) printSummary(c *cli.Context, study *config.Config, s experiments.Summary, elapsed time.Duration) error {
	if s.GetSavedCount() == 0 {
		a.printNotef("Nothing to train: every run is in %s.", getDBPath(c))
	} else {
		a.printNotef("Saved %s to %s in %.1f s.", textformat.FormatCount(s.GetSavedCount(), "run"), getDBPath(c), elapsed.Seconds())
	}
	if count := s.Counts[domain.StatusDiverged]; count > 0 {
		a.printNotef("%d diverged, such as%s", count, formatFailureExamples(s.Examples[domain.StatusDiverged]))
	}
	if count := s.Counts[domain.StatusFailed]; count > 0 {
		return fmt.Errorf("%s failed, such as%s\nThe same command tries the failed runs again",
			textformat.FormatCount(count, "run"), formatFailureExamples(s.Examples[domain.StatusFailed]))
	}
	a.printNotef("Next: %s", formatNextCommand(c, "compare", study.Name))
	if study.Task == domain.ForecastTask {
		a.printNotef("      %s", formatNextCommand(c, "ttest", study.Name))
	}
	a.printNotef("      %s", formatNextCommand(c, "report", study.Name, "-o", "study.html"))
	return nil
}
