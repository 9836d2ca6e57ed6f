package cmd

import "github.com/urfave/cli/v2"

// listCommands lists the commands in the order of the help.
func (a *app) listCommands() []*cli.Command {
	return []*cli.Command{
		a.newInitCommand(),
		a.newRunCommand(),
		a.newCompareCommand(),
		a.newTTestCommand(),
		a.newMCSCommand(),
		a.newTableCommand(),
		a.newCoefficientsCommand(),
		a.newFactorsCommand(),
		a.newPlotCommand(),
		a.newReportCommand(),
		a.newPredictCommand(),
		a.newImportCommand(),
		a.newDataCommand(),
		a.newBreaksCommand(),
		a.newModelsCommand(),
		a.newListCommand(),
		a.newShowCommand(),
		a.newDiffCommand(),
		a.newTagCommand(),
		a.newRemoveCommand(),
		a.newExportCommand(),
		a.newSQLCommand(),
		a.newSnapshotCommand(),
		a.newMergeCommand(),
		a.newVerifyCommand(),
		a.newSubmitCommand(),
		a.newCompletionCommand(),
	}
}
