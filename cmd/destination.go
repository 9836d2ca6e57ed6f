package cmd

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"example.com/tracker/internal/atomicfile"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/html"
	"example.com/tracker/store"
)

func newDestinationFlag(usage string) cli.Flag {
	return &cli.StringFlag{Name: "output", Aliases: []string{"o"}, TakesFile: true, Usage: usage}
}

// getDestination returns the value of -o, which must be given.
func getDestination(c *cli.Context, example string) (string, error) {
	path := c.String("output")
	if path == "" {
		return "", usererror.Errorf("-o is missing; say where to write, as in -o %s", example)
	}
	return path, checkDestination(c, path)
}

// checkDestination refuses to replace the tracker file, a file that the command reads, or a source of an experiment.
func checkDestination(c *cli.Context, path string) error {
	existing, err := os.Stat(path)
	if err != nil || existing.IsDir() {
		return nil //nolint:nilerr // There is no file to lose, and writing reports any other problem.
	}
	isSameFile := func(otherPath string) bool {
		other, err := os.Stat(otherPath)
		return err == nil && os.SameFile(existing, other)
	}
	if isSameFile(getDBPath(c)) {
		return usererror.Errorf("%s is the tracker file, and was left untouched; give -o another name", path)
	}
	if slices.ContainsFunc(slices.Concat(c.Args().Slice(), c.StringSlice("data")), isSameFile) {
		return usererror.Errorf("%s is an input of this command, and was left untouched; give -o another name", path)
	}
	if name := findExperimentBySource(c, filepath.Base(path)); name != "" {
		return usererror.Errorf("%s has the name of a source of %s, and was left untouched; give -o another name", path, name)
	}
	return nil
}

// findExperimentBySource returns the name of an experiment that reads a file with that base name, or "".
// The tracker file records no directories. If it cannot be read, the command reports that itself.
func findExperimentBySource(c *cli.Context, baseName string) string {
	var experiments []domain.Experiment
	_ = useDB(store.OpenDB, c, func(db *store.DB) (err error) {
		experiments, err = db.ListExperiments()
		return err
	})
	quotedPath := regexp.MustCompile(`(?i)["'/\\]` + regexp.QuoteMeta(strings.ToValidUTF8(baseName, "?")) + `["':]`)
	isInConfig := func(config domain.StoredConfig) bool { return quotedPath.MatchString(config.Text) }
	isSource := func(dataset domain.DatasetRef) bool {
		return slices.Contains(strings.Split(dataset.Source, ", "), baseName)
	}
	for _, experiment := range experiments {
		if slices.ContainsFunc(experiment.Datasets, isSource) || slices.ContainsFunc(experiment.Configs, isInConfig) {
			return experiment.Name
		}
	}
	return ""
}

// newDestinationError makes a user error of an error from atomicfile, if another -o avoids it.
func newDestinationError(err error) error {
	switch {
	case errors.Is(err, atomicfile.ErrNotRegular):
		return usererror.Errorf("%w; give -o another name", err)
	case errors.Is(err, os.ErrNotExist), errors.Is(err, os.ErrPermission):
		return usererror.Errorf("%w; give -o a directory that exists and that you can write to", err)
	}
	return err
}

func newForceFlag() cli.Flag {
	return &cli.BoolFlag{
		Name:  "force",
		Usage: "replace files that this command would not have written; never the tracker file or a study's data",
	}
}

// replaceFileOfSameType writes a page or a figure. Unless --force is set, it replaces only an empty file or one
// that starts with the same byte: < for HTML and SVG, % for PDF and 0x89 for PNG. Data files and databases do not.
func replaceFileOfSameType(c *cli.Context, path string, data []byte) error {
	if firstByte, ok := readFirstByte(path); ok && firstByte != data[0] && !c.Bool("force") {
		return usererror.Errorf("%s holds something other than %s, and was left untouched; give -o another name, or add --force",
			path, strings.ToUpper(strings.TrimPrefix(filepath.Ext(path), ".")))
	}
	return replaceFiles(c, filepath.Dir(path), []html.File{{Name: filepath.Base(path), Data: data}})
}

// readFirstByte reports false unless path is a regular file that is readable and not empty.
func readFirstByte(path string) (byte, bool) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer func() { _ = file.Close() }()
	firstByte, err := bufio.NewReader(file).ReadByte()
	return firstByte, err == nil
}
