package cmd

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"example.com/tracker/experiments/scaffold"
	"example.com/tracker/internal/usererror"
)

func (a *app) newInitCommand() *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "write a first config for your data", ArgsUsage: "SOURCE...",
		Description: formatDescription(
			"The config runs as it is, in seconds. Three or more maturities give a study of autoencoders against\n"+
				"PCA; other data, or --target, gives a forecast. SOURCE is as in `tracker data`.",
			"tracker init yields.csv -o study.toml",
			"tracker init yields.csv --target all -o forecast.toml",
			"tracker init builtin:us-macro --target TB1YR > bills.toml"),
		Flags: newSourceFlags(
			newDestinationFlag("write a new `FILE`, not to standard output"),
			&cli.StringFlag{Name: "target", Usage: "forecast these `COLUMNS`, such as 2Y,10Y, or all for every maturity"}),
		Action: a.writeStarterConfig,
	}
}

func (a *app) writeStarterConfig(c *cli.Context) error {
	path := c.String("output")
	text, notes, err := scaffold.GenerateConfig(c.Context, scaffold.Request{
		Sources:         c.Args().Slice(),
		Options:         a.parseSourceOptions(c),
		From:            c.String("from"),
		To:              c.String("to"),
		Target:          c.String("target"),
		ConfigDirectory: filepath.Dir(path),
	})
	if err != nil {
		return err
	}
	for _, note := range notes {
		a.printNotef("%s", note)
	}
	if path == "" {
		_, err := io.WriteString(a.stdout, text)
		return err
	}
	if err := writeNewFile(path, text); err != nil {
		return err
	}
	a.printNotef("Wrote %s.\nNext: %s", path, formatNextCommand(c, "run", path))
	return nil
}

func writeNewFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return usererror.Errorf("%s exists already, and was left untouched; name a new file", path)
	} else if err != nil {
		return usererror.Errorf("%w; name a file in a directory that you can write to", err)
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
