// Package config reads a study's TOML, and the overrides typed beside it, into
// checked and typed settings that remember where they were written.
package config

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// Config is a study as its author describes it.
type Config struct {
	Name   string
	Task   domain.Task
	Metric domain.Metric
	Data   []Data // in order of name
	Grid   []GridBlock
	// UserModels are in order of name. Their descriptors in Grid have no program yet.
	UserModels []UserModel
	// Text is TOML that describes the same study, overrides included, without
	// absolute paths. It is the author's own text wherever that does so.
	Text string
	// GridOverridden is set if an override has changed the grid.
	GridOverridden bool
}

// Source is a config's text and where it came from.
type Source struct {
	Path  string // names it in messages; relative sources start in its directory
	Name  string // of the experiment, if the text gives none
	Bytes []byte
}

// Overrides change a config from the command line.
type Overrides struct {
	Assignments []string // KEY=VALUE
	Data        string   // a new source for the sole data set
}

// Catalog lists what a config of each task may use.
type Catalog struct {
	Models map[domain.Task][]model.Descriptor
	// ProgramParams are the params that every user's model has besides its own.
	ProgramParams map[domain.Task][]model.Param
}

// TopLevelKeys are the keys of a config's top level.
var TopLevelKeys = []string{"name", "task", "metric", "data", "models", "grid"}

// ParseConfig reads and checks a config. All its errors are input errors.
func ParseConfig(source Source, o Overrides, catalog Catalog) (*Config, error) {
	text, root, err := parseDocument(source)
	if err != nil {
		return nil, err
	}
	if err := root.checkKeys(TopLevelKeys); err != nil {
		return nil, err
	}
	c := &Config{Name: source.Name, Text: text}
	if c.Task, err = readTask(root, catalog); err != nil {
		return nil, err
	}
	if c.UserModels, err = readUserModels(root, c.Task, catalog, filepath.Dir(source.Path)); err != nil {
		return nil, err
	}
	models := slices.Clone(catalog.Models[c.Task])
	for _, userModel := range c.UserModels {
		params := slices.Concat(catalog.ProgramParams[c.Task], userModel.Params)
		models = append(models, model.Descriptor{Name: userModel.Program.Model, Params: params})
	}
	if err := o.applyOverrides(root, models); err != nil {
		return nil, err
	}
	if err := c.readHeader(root); err != nil {
		return nil, err
	}
	if c.Data, err = readDatasets(root, c.Task, filepath.Dir(source.Path)); err != nil {
		return nil, err
	}
	if c.Grid, err = readGrid(root, c.Data, models); err != nil {
		return nil, err
	}
	c.GridOverridden = slices.ContainsFunc(
		root.getEntry("grid").listItems(),
		func(block *node) bool { return block.isOverridden },
	)
	hadModelDirectories := stripModelDirectories(root)
	if stripDirectories(root) || hadModelDirectories || len(o.Assignments) > 0 || o.Data != "" {
		c.Text, err = root.marshalTOML()
	}
	return c, err
}

// UsesModel reports whether a block of the grid names a model.
func (c *Config) UsesModel(name string) bool {
	return slices.ContainsFunc(
		c.Grid,
		func(block GridBlock) bool { return slices.Contains(listModelNames(block.Models), name) },
	)
}

func readTask(root *node, catalog Catalog) (domain.Task, error) {
	var names []string
	for _, task := range slices.Sorted(maps.Keys(catalog.Models)) {
		names = append(names, string(task))
	}
	if root.getEntry("task") == nil {
		return "", root.Errorf(`task is missing; add task = "%s" at the top`, strings.Join(names, `" or "`))
	}
	name, err := root.getEntry("task").readChoice(names...)
	return domain.Task(name), err
}

func (c *Config) readHeader(root *node) (err error) {
	if name := root.getEntry("name"); name != nil {
		if c.Name, err = name.readText(); err != nil {
			return err
		}
	}
	if c.Name == "" || strings.Contains(c.Name, "@") || strings.ContainsFunc(c.Name, unicode.IsControl) {
		return root.getEntryLocation("name").
			Errorf("%q cannot name an experiment; choose a name on one line and without @, which marks versions", c.Name)
	}
	if metric := root.getEntry("metric"); metric != nil {
		name, err := metric.readChoice(domain.RMSE.String(), domain.MAE.String(), domain.MAPE.String())
		c.Metric = domain.Metric(slices.Index(domain.MetricNames[:], name))
		return err
	}
	return nil
}
