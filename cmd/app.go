// Package cmd is tracker's command line. Each command has a file, in which
// flags come in, one call is made, and output goes out.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/external"
	"example.com/tracker/internal/usererror"
)

// Assets are the files that the program carries.
type Assets struct {
	Schema  string // schema.sql
	Configs fs.FS  // holds configs/*.toml
}

// app is what commands share. Results go to stdout; all else goes to stderr.
type app struct {
	Assets
	stdout, stderr io.Writer
	// hasWrittenTables is set once the command's tables are complete on stdout.
	hasWrittenTables bool
	programHost      external.Host
}

// The exit codes.
const (
	exitSuccess     = 0
	exitFailure     = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// Main runs a command line, and returns the exit code.
func Main(args []string, assets Assets) int {
	a := &app{Assets: assets, stdout: os.Stdout, stderr: os.Stderr}
	defer a.programHost.Close()
	err := a.runCommandLine(args)
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	a.printNotef("tracker: %v", err)
	if usererror.Is(err) {
		return exitBadInput
	}
	return exitFailure
}

func (a *app) runCommandLine(args []string) error {
	commands := a.listCommands()
	a.prepareCommands(commands)
	if last := len(args) - 1; args[last] == completionFlag {
		_, err := fmt.Fprintln(a.stdout, strings.Join(listCompletions(args[:last], commands), "\n"))
		return err
	}
	args, err := moveFlagsFirst(args, commands)
	if err != nil {
		return err
	}
	program := &cli.App{
		Name:    "tracker",
		Usage:   "run, rank and share studies of interest rates",
		Version: describeBuild(),
		Description: formatDescription("Start with:",
			"tracker run ae_sweep     # autoencoders against PCA, on built-in data",
			"tracker compare          # the ranked table",
			"tracker init yields.csv  # a config for data of your own"),
		Commands:                  commands,
		Writer:                    a.stdout,
		ErrWriter:                 a.stderr,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		OnUsageError:              wrapUsageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	return program.Run(args)
}

// prepareCommands gives every command what the library does not pass down.
func (a *app) prepareCommands(commands []*cli.Command) {
	for _, command := range commands {
		command.HideHelpCommand, command.OnUsageError = true, wrapUsageError
		a.prepareCommands(command.Subcommands)
		if command.Subcommands == nil {
			a.addTableOutput(command)
			command.Flags = append(command.Flags, newDBFlag())
			command.Before = newArgumentCountCheck(command.ArgsUsage)
			command.Action = spellOptionsAsFlags(command)
		}
	}
}

func wrapUsageError(c *cli.Context, err error, _ bool) error {
	return usererror.Errorf("%w; see `%s --help`", err, c.Command.HelpName)
}

// printNotef writes a line to stderr, without any control characters of users' text.
func (a *app) printNotef(format string, args ...any) {
	fmt.Fprintln(a.stderr, replaceControlCharacters(fmt.Sprintf(format, args...)))
}

func replaceControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// newInterruptContext returns a context that Ctrl-C ends, for a command that has
// something to save or tidy first. A second Ctrl-C stops the program at once.
func newInterruptContext(c *cli.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	cancelNotice := context.AfterFunc(ctx, func() {
		stop()
		time.Sleep(2 * time.Second)
		fmt.Fprintln(
			c.App.ErrWriter,
			"Still saving, or waiting for another program to release the file. Ctrl-C again stops at once; saved runs stay.",
		)
	})
	return ctx, func() {
		cancelNotice()
		stop()
	}
}

// formatDescription words a command's description: a text, then lines to type.
func formatDescription(text string, lines ...string) string {
	return text + "\n\n  " + strings.Join(lines, "\n  ")
}
