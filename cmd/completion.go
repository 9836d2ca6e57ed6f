package cmd

import (
	"embed"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/usererror"
)

//go:embed completion
var completionScripts embed.FS

func (a *app) newCompletionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print the script that completes commands and flags in a shell", ArgsUsage: "SHELL",
		Description: formatDescription("SHELL is bash, zsh, fish or powershell.", "source <(tracker completion bash)"),
		Action: func(c *cli.Context) error {
			extensions := map[string]string{"bash": "bash", "zsh": "zsh", "fish": "fish", "powershell": "ps1"}
			shell := c.Args().First()
			script, err := completionScripts.ReadFile("completion/tracker." + extensions[shell])
			if err != nil {
				return usererror.Errorf(
					"there is no script for %q; %s",
					shell,
					usererror.SuggestName(shell, slices.Sorted(maps.Keys(extensions))),
				)
			}
			_, err = a.stdout.Write(script)
			return err
		},
	}
}

// completionFlag ends a command line that one of those scripts passes for completion.
const completionFlag = "--generate-bash-completion"

// listCompletions returns what may follow some words: commands or, after "-",
// flags. The library's own completion can run the command instead.
func listCompletions(words []string, commands []*cli.Command) (names []string) {
	var flags []cli.Flag
	for _, word := range words {
		if command := findCommand(commands, word); command != nil {
			flags = command.Flags
			commands = command.Subcommands
		}
	}
	if !strings.HasPrefix(words[len(words)-1], "-") {
		return listCommandNames(commands)
	}
	if words[len(words)-1] != "-" {
		return nil // a flag's value comes next
	}
	for _, flag := range flags {
		names = append(names, "--"+flag.Names()[0])
	}
	return append(names, "--help")
}
