package cmd

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/usererror"
)

// commandLine is a command line, taken apart.
type commandLine struct {
	commandPath  []string // the program, then the names of its command and subcommand
	flagWords    []string
	arguments    []string
	requestsHelp bool

	// validFlags and subcommands belong to the last command of commandPath.
	validFlags  []cli.Flag
	subcommands []*cli.Command
}

// moveFlagsFirst returns args as command names, then flags, then "--" and arguments.
// The library would take a flag that follows an argument for an argument.
func moveFlagsFirst(args []string, commands []*cli.Command) ([]string, error) {
	line := commandLine{commandPath: []string{args[0]}, validFlags: []cli.Flag{newDBFlag(), cli.VersionFlag}, subcommands: commands}
	for remaining := args[1:]; len(remaining) > 0; {
		wordCount, err := line.consumeWords(remaining)
		if err != nil {
			return nil, err
		}
		remaining = remaining[wordCount:]
	}
	hasVersionFlag := slices.Contains(line.flagWords, "--version") || slices.Contains(line.flagWords, "-v")
	switch {
	case line.requestsHelp || len(args) == 1:
		return append(line.commandPath, "--help"), nil
	case line.subcommands == nil:
		return slices.Concat(line.commandPath, line.flagWords, []string{"--"}, line.arguments), nil
	case len(line.commandPath) == 1 && hasVersionFlag:
		return append(line.commandPath, "--version"), nil
	}
	return nil, usererror.Errorf("%s needs a command; choose from %s",
		line.formatCommand(), strings.Join(listCommandNames(line.subcommands), ", "))
}

func (l *commandLine) formatCommand() string {
	return strings.Join(slices.Concat([]string{"tracker"}, l.commandPath[1:]), " ")
}

// consumeWords takes the next command, flag or argument, and returns how many words that is.
func (l *commandLine) consumeWords(words []string) (wordCount int, err error) {
	switch word := words[0]; {
	case word == "--":
		l.arguments = append(l.arguments, words[1:]...)
		return len(words), nil
	case word == "-h" || word == "--help" || word == "help" && l.subcommands != nil:
		l.requestsHelp = true
	case len(word) > 1 && word[0] == '-':
		wordCount, err = countFlagWords(words, l.validFlags, l.formatCommand())
		l.flagWords = append(l.flagWords, words[:wordCount]...)
		return wordCount, err
	case l.subcommands == nil:
		l.arguments = append(l.arguments, word)
	default:
		command := findCommand(l.subcommands, word)
		if command == nil {
			return 0, usererror.Errorf("%s has no command %q; %s",
				l.formatCommand(), word, usererror.SuggestName(word, listCommandNames(l.subcommands)))
		}
		l.commandPath = append(l.commandPath, word)
		l.validFlags = slices.Concat(command.Flags, []cli.Flag{newDBFlag()})
		l.subcommands = command.Subcommands
	}
	return 1, nil
}

// findCommand returns nil if no command has the name.
func findCommand(commands []*cli.Command, name string) *cli.Command {
	index := slices.IndexFunc(commands, func(command *cli.Command) bool { return command.HasName(name) })
	if index < 0 {
		return nil
	}
	return commands[index]
}

func listCommandNames(commands []*cli.Command) (names []string) {
	for _, c := range commands {
		names = append(names, c.Name)
	}
	return names
}

// countFlagWords returns how many of args belong to the flag that starts them.
func countFlagWords(args []string, flags []cli.Flag, command string) (int, error) {
	name, _, joined := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
	var valid []string
	for _, flag := range flags {
		valid = append(valid, "--"+flag.Names()[0])
		if !slices.Contains(flag.Names(), name) {
			continue
		}
		switch documented, ok := flag.(cli.DocGenerationFlag); {
		case joined || !ok || !documented.TakesValue():
			return 1, nil
		case len(args) == 1 || strings.HasPrefix(args[1], "--") && name != "sbatch":
			return 0, usererror.Errorf("%s needs a value; see `%s --help`", args[0], command)
		}
		return 2, nil
	}
	return 0, usererror.Errorf("%s has no flag %s; %s", command, args[0], usererror.SuggestName("--"+name, slices.Compact(valid)))
}

// newArgumentCountCheck holds a command to its ArgsUsage, in which [X] is optional and
// X... repeats.
func newArgumentCountCheck(usage string) cli.BeforeFunc {
	words := strings.Fields(usage)
	required := len(words) - strings.Count(usage, "[")
	return func(c *cli.Context) error {
		switch {
		case c.NArg() < required:
			return usererror.Errorf("%s is missing; type `%s %s`, or see its --help", words[c.NArg()], c.Command.HelpName, usage)
		case c.NArg() > len(words) && !strings.Contains(usage, "..."):
			return usererror.Errorf(
				"unexpected argument %q; type `%s %s`, or see its --help",
				c.Args().Get(len(words)),
				c.Command.HelpName,
				usage,
			)
		}
		return nil
	}
}

// spellOptionsAsFlags returns the command's action, with each usererror.Option in its error
// written as the command's flag of that name, if there is one.
func spellOptionsAsFlags(command *cli.Command) cli.ActionFunc {
	action := command.Action
	return func(c *cli.Context) error {
		var flagNames []string
		for _, flag := range command.Flags {
			flagNames = append(flagNames, flag.Names()...)
		}
		return usererror.SpellAsFlags(action(c), flagNames)
	}
}
