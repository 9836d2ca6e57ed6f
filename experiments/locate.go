package experiments

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"example.com/tracker/experiments/config"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// locatedConfig is a config's text, and the experiment that held it if one did.
type locatedConfig struct {
	config.Source
	description string
	experiment  *domain.Experiment
}

// locateConfig finds a config as a file, else as an experiment in db (which may be
// nil), else among those that ship in the configs directory of shipped.
func locateConfig(name string, db *store.DB, shipped fs.FS) (locatedConfig, error) {
	stem := strings.TrimSuffix(filepath.Base(name), ".toml")
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		text, err := readFilePrefix(name, config.MaxBytes+1)
		return locatedConfig{Source: config.Source{Path: name, Name: stem, Bytes: text}, description: "the file " + name}, err
	}
	var known []string
	if db != nil {
		list, err := db.ListExperiments()
		if err != nil {
			return locatedConfig{}, err
		}
		for _, e := range list {
			if name == e.GetReference() || name == e.GetVersionedReference() {
				description := fmt.Sprintf("the experiment %s, as stored in %s", e.GetReference(), db.GetPath())
				return locatedConfig{Source: GetStoredConfigSource(e), description: description, experiment: &e}, nil
			}
			known = append(known, e.GetReference())
		}
	}
	files, err := fs.Glob(shipped, "configs/*.toml")
	for _, file := range files {
		if typed := path.Clean(filepath.ToSlash(name)); typed == file || "configs/"+typed+".toml" == file {
			text, err := fs.ReadFile(shipped, file)
			source := config.Source{Path: path.Base(file) + " (shipped)", Name: stem, Bytes: text}
			return locatedConfig{Source: source, description: "the shipped config " + stem}, err
		}
		known = append(known, strings.TrimSuffix(path.Base(file), ".toml"))
	}
	suggestion := usererror.SuggestName(stem, sliceutil.Deduplicate(known))
	if _, err := os.Stat(name + ".toml"); err == nil {
		suggestion = fmt.Sprintf("did you mean %q?", name+".toml")
	}
	return locatedConfig{}, errors.Join(
		err,
		usererror.Errorf("%s is not a file, a stored experiment or a shipped config; %s", name, suggestion),
	)
}

// GetStoredConfigSource returns the config that an experiment runs.
func GetStoredConfigSource(e domain.Experiment) config.Source {
	return config.Source{Path: path.Base(e.GetReference()) + " (stored)", Name: e.Name, Bytes: []byte(e.GetCurrentConfig().Text)}
}

func readFilePrefix(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, usererror.Errorf("%w; name a config that you can read", err)
	}
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, errors.Join(err, file.Close())
}
