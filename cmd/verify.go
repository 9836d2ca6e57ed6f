package cmd

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/verify"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
	"example.com/tracker/store"
)

func (a *app) newVerifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "recompute runs from the file alone, and compare all that is stored", ArgsUsage: "[EXP]",
		Description: formatDescription(
			"Nets must agree to the bit, and float64 methods to 1e-9 of each number's size.\n"+
				"It exits 1 on a mismatch, and names the run.",
			"tracker verify",
			"tracker verify --all --sample 20 --db received.db"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "verify every version of every experiment", DisableDefaultText: true},
			newIntFlag("sample", 0, 1, "recompute only `N` runs of an experiment, drawn at random"),
			newIntFlag("seed", 1, 0, "draw the sample with seed `N`"),
			newJobsFlag(), a.newAllowCommandsFlag(), newFormatFlag(),
		},
		Action: a.verifyExperiments,
	}
}

func (a *app) verifyExperiments(c *cli.Context) error {
	var summaries []verify.Summary
	printSummaries := a.newStoredTableAction(func(c *cli.Context, db *store.DB, _ table.Format) ([]table.Table, error) {
		versions, err := a.selectVersionsToVerify(c, db)
		if err != nil {
			return nil, err
		}
		verifier := verify.Verifier{
			DB:             db,
			Host:           &a.programHost,
			GoroutineCount: c.Int("jobs"),
			SampleSize:     c.Int("sample"),
			SampleSeed:     uint64(c.Int("seed")),
			StartProgress:  a.startRunProgress,
		}
		summaries, err = verifier.VerifyExperiments(c.Context, versions)
		return []table.Table{buildVerificationTable(summaries)}, err
	})
	if err := printSummaries(c); err != nil {
		return err
	}
	return checkVerification(summaries)
}

func (a *app) selectVersionsToVerify(c *cli.Context, db *store.DB) ([]domain.Experiment, error) {
	named, err := db.FindExperiment(c.Args().First())
	if err != nil {
		return nil, err
	}
	versions, err := db.ListExperiments()
	switch {
	case c.Bool("all") && c.Args().Present():
		return nil, usererror.Errorf("give EXP or --all, not both")
	case c.Bool("all"):
		return versions, err
	case len(versions) > 1 && !c.Args().Present():
		a.printNotef("Verifying %s alone; --all covers the file's other experiments and versions too.", named.GetReference())
	}
	return []domain.Experiment{named}, err
}

func buildVerificationTable(summaries []verify.Summary) table.Table {
	result := table.Table{Columns: table.NewColumns("experiment", "passed", "mismatched", "skipped", "not_sampled", "missing")}
	for _, summary := range summaries {
		name := summary.Experiment.GetReference()
		result.Rows = append(result.Rows, []table.Cell{
			table.NewTextCell(name),
			table.NewIntCell(summary.PassedCount),
			table.NewIntCell(len(summary.Mismatches)),
			table.NewIntCell(summary.FailedCount + summary.UnknownAlgorithmCount + summary.BlockedCount),
			table.NewIntCell(summary.UnsampledCount),
			table.NewIntCell(summary.MissingCount),
		})
		if summary.FailedCount > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("%s: skipped %s with no result to check.",
				name, textformat.FormatCount(summary.FailedCount, "failed run")))
		}
		if summary.UnknownAlgorithmCount > 0 {
			result.Notes = append(result.Notes, fmt.Sprintf("%s: skipped %s of an algorithm that this tracker lacks; "+
				"`tracker show RUN` names the version that made a run.", name, textformat.FormatCount(summary.UnknownAlgorithmCount, "run")))
		}
		result.Notes = append(result.Notes, listBlockedProgramNotes(summary)...)
	}
	return result
}

// listBlockedProgramNotes says which runs were not recomputed for lack of consent, and what would run.
func listBlockedProgramNotes(summary verify.Summary) []string {
	if summary.BlockedPrograms == nil {
		return nil
	}
	notes := []string{fmt.Sprintf("%s: did not recompute %s of users' own models; checked the errors of %d against their "+
		"stored outputs, and skipped %d. If you trust the file, add --allow-commands, which would run:", summary.Experiment.GetReference(),
		textformat.FormatCount(summary.RescoredCount+summary.BlockedCount, "run"), summary.RescoredCount, summary.BlockedCount)}
	for _, program := range summary.BlockedPrograms {
		notes = append(notes, program.FormatSummary())
	}
	return notes
}

// checkVerification returns an error unless some runs passed and none mismatched.
func checkVerification(summaries []verify.Summary) error {
	var mismatches []string
	passedCount := 0
	for _, summary := range summaries {
		mismatches = append(mismatches, summary.Mismatches...)
		passedCount += summary.PassedCount
	}
	switch {
	case mismatches != nil:
		return fmt.Errorf("mismatch in %d of %d runs:%s", len(mismatches), len(mismatches)+passedCount, textformat.IndentLines(mismatches))
	case passedCount == 0:
		return errors.New("no run could be recomputed, so nothing is verified")
	}
	return nil
}
