package config

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/tracker/experiments/model"
	"example.com/tracker/internal/domain"
)

// UserModel is a [models.NAME] table. Reading one opens no file and starts no program.
type UserModel struct {
	SourceLocation
	// Program has no files yet, and its paths are as written.
	Program   domain.Program
	FilePaths []string
	Params    []model.Param
	// Directory is where relative paths start.
	Directory string
}

// UserModelKeys are the keys of a [models.NAME] table.
var UserModelKeys = []string{"estimator", "command", "params", "files", "timeout"}

const defaultTimeout = time.Hour

var (
	getModelNamePattern = compileOnFirstUse(`^\pL[\pL\d_-]*$`)
	paramNamePattern    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	getEstimatorPattern = compileOnFirstUse(`^(.+\.py:|[\pL\d_.]+[.:])[\pL\d_]+$`)
)

// reservedParamNames are keys of every grid block, or keys by which runs are selected.
var reservedParamNames = []string{"data", "dataset", "experiment", "label", "model", "run", "seed", "status", "tag", "target"}

// VariantLabels are the labels of built-in models that differ from the models' names.
var VariantLabels = []string{"mda_nn", "cbr_nn", "bpn_nn", "dns_var"}

// readUserModels returns the tables in order of name.
func readUserModels(root *node, task domain.Task, catalog Catalog, directory string) ([]UserModel, error) {
	tables := root.getEntry("models")
	if tables == nil {
		return nil, nil
	}
	if err := tables.lowercaseKeys(); err != nil {
		return nil, err
	}
	builtinNames := listModelNames(slices.Concat(slices.Collect(maps.Values(catalog.Models))...))
	var userModels []UserModel
	for _, name := range tables.listKeys() {
		table := tables.getEntry(name)
		if !getModelNamePattern().MatchString(name) {
			return nil, table.Errorf("%q cannot name a model; start with a letter, and use letters, digits, _ and -", name)
		}
		if slices.Contains(builtinNames, name) || slices.Contains(VariantLabels, name) {
			return nil, table.Errorf("%s is a built-in model; choose another name, such as my_%[1]s", name)
		}
		userModel, err := readUserModel(table, catalog.ProgramParams[task])
		if err != nil {
			return nil, err
		}
		userModel.Program.Model = name
		userModel.Directory = directory
		userModels = append(userModels, userModel)
	}
	return userModels, nil
}

func readUserModel(table *node, commonParams []model.Param) (UserModel, error) {
	reader := newTableReader(table, UserModelKeys)
	result := UserModel{SourceLocation: table.SourceLocation, Program: domain.Program{Timeout: defaultTimeout}}
	program := &result.Program
	program.Estimator = readKey(reader, "estimator", readEstimator)
	program.Command = readKey(reader, "command", readCommand)
	result.FilePaths = readKey(reader, "files", readCommandArguments)
	if timeout := readKey(reader, "timeout", readTimeout); timeout > 0 {
		program.Timeout = timeout
	}
	result.Params = readKey(reader, "params", func(params *node) ([]model.Param, error) {
		return readUserParams(params, commonParams)
	})
	program.ParamNames = table.getEntry("params").listKeys()
	if reader.err == nil && (program.Estimator == "") == (program.Command == nil) {
		return result, table.Errorf(`give one of estimator = "package.Class" and command = ["program", "argument"]`)
	}
	return result, reader.err
}

func readEstimator(n *node) (string, error) {
	estimator, err := n.readText()
	if err == nil && !getEstimatorPattern().MatchString(estimator) || strings.HasSuffix(estimator, ".py") {
		return "", n.Errorf(`%q names no class; write "package.module.Class" or "file.py:Class"`, estimator)
	}
	return estimator, err
}

func readCommand(n *node) ([]string, error) {
	words, err := readCommandArguments(n)
	if err == nil && (len(words) == 0 || words[0] == "" || n.items == nil && strings.Contains(words[0], " ")) {
		return nil, n.Errorf(`write the program and each argument as an item of a list, such as ["Rscript", "model.R"]`)
	}
	return words, err
}

// readCommandArguments returns the items of a list, which may be empty, with any spaces around them.
func readCommandArguments(n *node) ([]string, error) {
	var words []string
	for _, item := range n.listItems() {
		word, isString := item.scalar.(string)
		if !isString {
			return nil, item.Errorf("expected a string in quotes, not %v", item.toPlainValue())
		}
		words = append(words, word)
	}
	return words, nil
}

func readTimeout(n *node) (time.Duration, error) {
	text, err := n.readText()
	if err != nil {
		return 0, err
	}
	if value := domain.ParseValue(text); value.IsNumeric {
		text = strconv.FormatFloat(value.Number, 'f', -1, 64) + "s"
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, n.Errorf(`%q is not valid; use a positive number of seconds, or a duration such as "10m" or "2h"`, text)
	}
	return timeout, nil
}

// readUserParams gives each param its name in lower case, as all grid keys have.
func readUserParams(table *node, commonParams []model.Param) ([]model.Param, error) {
	if table.table == nil {
		return nil, table.Errorf("expected a table of defaults, such as params = { max_depth = 3 }")
	}
	common := model.Descriptor{Params: commonParams}
	var params []model.Param
	for _, key := range table.listKeys() {
		entry := table.getEntry(key)
		name := strings.ToLower(key)
		switch {
		case !paramNamePattern.MatchString(key):
			return nil, entry.Errorf("%q cannot name a param; use ASCII letters, digits and _", key)
		case name == model.SeedParam || name == "random_state":
			return nil, entry.Errorf("remove it from params, and set seed in [[grid]], which becomes random_state")
		case name == "n_components" && common.AcceptsParam("bottleneck"):
			return nil, entry.Errorf("remove it from params, and set bottleneck in [[grid]], which becomes n_components")
		case slices.Contains(reservedParamNames, name) || common.AcceptsParam(name):
			return nil, entry.Errorf("%s is one of tracker's own keys; give the model's param another name", name)
		case model.Descriptor{Params: params}.AcceptsParam(name):
			return nil, entry.Errorf("%s is given twice, in different letter cases; rename one", name)
		}
		defaultValue, err := entry.readLiteral()
		if err != nil {
			return nil, err
		}
		params = append(params, model.NewLiteralParam(name, defaultValue))
	}
	return params, nil
}

func (n *node) readLiteral() (domain.Value, error) {
	literal, err := model.NewLiteral(n.toPlainValue())
	if err != nil {
		return literal, n.Errorf("%w", err)
	}
	return literal, nil
}

// stripModelDirectories cuts the absolute paths of users' models down to file names, and reports if there were any.
func stripModelDirectories(root *node) (isStripped bool) {
	tables := root.getEntry("models")
	for _, name := range tables.listKeys() {
		for _, key := range []string{"estimator", "command", "files"} {
			for _, item := range tables.getEntry(name).getEntry(key).listItems() {
				if text, _ := item.readText(); filepath.IsAbs(text) {
					item.scalar = getBaseName(text)
					isStripped = true
				}
			}
		}
	}
	return isStripped
}

// compileOnFirstUse keeps patterns with Unicode classes, which are slow to compile, out of start-up.
func compileOnFirstUse(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
