package cmd

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"example.com/tracker/internal/atomicfile"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/table"
)

// addTableOutput gives -o to a command that has --format. The command's action
// still reads --format and writes to a.stdout, which -o sets and redirects.
func (a *app) addTableOutput(command *cli.Command) {
	hasFlag := func(name string) bool {
		return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool { return slices.Contains(flag.Names(), name) })
	}
	if !hasFlag("format") || hasFlag("output") {
		return
	}
	command.Flags = append(
		command.Flags,
		newDestinationFlag("write to this `FILE`, in the format of its extension: "+formatExtensionList()),
	)
	action := command.Action
	command.Action = func(c *cli.Context) error {
		if path := c.String("output"); path != "" {
			return a.runWithOutputFile(c, action, path)
		}
		if c.String("format") == string(table.XLSX) {
			return usererror.Errorf("--format xlsx needs a file; add -o FILE.xlsx")
		}
		return action(c)
	}
}

func formatExtensionList() string {
	return textformat.JoinNames(slices.Sorted(maps.Keys(table.FormatsByExtension)))
}

// runWithOutputFile replaces path with the action's output. If the action fails, path is unchanged,
// unless the action had written complete tables, as verify does before it reports a mismatch.
func (a *app) runWithOutputFile(c *cli.Context, action cli.ActionFunc, path string) error {
	if err := setFormatFromPath(c, path); err != nil {
		return err
	}
	if err := checkDestination(c, path); err != nil {
		return err
	}
	spool, closeSpool, err := createSpoolFile()
	if err != nil {
		return err
	}
	defer closeSpool()
	stdout := a.stdout
	a.stdout = spool
	actionErr := action(c)
	a.stdout = stdout
	if actionErr != nil && !a.hasWrittenTables {
		return actionErr
	}
	_, stop := newInterruptContext(c) // Ctrl-C must not leave a staging directory behind
	defer stop()
	err = atomicfile.WriteStream(path, func(file io.Writer) error { return copySpoolFile(file, spool) })
	if err != nil {
		return errors.Join(actionErr, newDestinationError(err))
	}
	a.printNotef("Wrote %s.", path)
	return actionErr
}

// setFormatFromPath sets --format to what the extension implies. An explicit --format
// allows any other extension, and .txt.
func setFormatFromPath(c *cli.Context, path string) error {
	format, isKnown := table.InferFormat(path)
	switch {
	case !c.IsSet("format") && isKnown:
		return c.Set("format", string(format))
	case !c.IsSet("format"):
		return usererror.Errorf(
			"-o %s: the extension names no format; use one of %s, or add --format",
			path,
			formatExtensionList(),
		)
	case isKnown && format != table.Plain && string(format) != c.String("format"):
		return usererror.Errorf(
			"-o %s is %s, but --format is %s; drop --format, or change the extension",
			path,
			format,
			c.String("format"),
		)
	}
	return nil
}

// createSpoolFile returns a temporary file, and a function that closes and deletes it.
func createSpoolFile() (*os.File, func(), error) {
	spool, err := os.CreateTemp("", "tracker-output-")
	if err != nil {
		return nil, nil, fmt.Errorf("%w; set TMPDIR to a directory that you can write to", err)
	}
	// Unix lets an open file be unlinked, so that even a kill leaves nothing. Windows allows it only after Close.
	_ = os.Remove(spool.Name())
	return spool, func() {
		_ = spool.Close()
		_ = os.Remove(spool.Name())
	}, nil
}

// copySpoolFile copies all that has been written to spool.
func copySpoolFile(destination io.Writer, spool *os.File) error {
	if _, err := spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err := io.Copy(destination, spool)
	return err
}

// writeTables writes tables to a.stdout. On a terminal, plain tables drop optional columns to fit its width.
func (a *app) writeTables(format table.Format, tables []table.Table) error {
	if file, isFile := a.stdout.(*os.File); isFile && format == table.Plain {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			for i, t := range tables {
				tables[i] = t.FitToWidth(width)
			}
		}
	}
	err := table.WriteTables(a.stdout, a.stderr, format, tables...)
	a.hasWrittenTables = err == nil
	return err
}
