package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/timeseries"
)

// SourceSettings say what a data set or a panel reads, and how.
type SourceSettings struct {
	Sources []string // paths are relative to the working directory
	Options dataset.Options
}

var sourceKeys = []string{
	"source", "sheet", "encoding", "date_format", "missing", "maturity_unit", "allow_jumps", "aggregate",
}

// sourceReferencePrefix starts a source that stands for another data set's, as in "data:us".
const sourceReferencePrefix = "data:"

// readSourceSettings resolves the relative paths of a config against its directory.
func readSourceSettings(r *tableReader, directory string) SourceSettings {
	frequency := readKey(r, "frequency", newChoiceReader("daily", "weekly", "monthly", "quarterly", "yearly"))
	allowJumps := readKey(r, "allow_jumps", readBool)
	settings := SourceSettings{
		Sources: readKey(r, "source", (*node).readTextList),
		Options: dataset.Options{
			FileOptions: dataset.FileOptions{
				Sheet:        readKey(r, "sheet", (*node).readText),
				Encoding:     readKey(r, "encoding", (*node).readText),
				DateFormat:   readKey(r, "date_format", (*node).readText),
				MaturityUnit: readKey(r, "maturity_unit", newChoiceReader("months", "years")),
				Missing:      readKey(r, "missing", readMissingCodes),
				AllowJumps:   allowJumps != nil && *allowJumps,
			},
			Frequency: timeseries.Frequency(frequency),
			Aggregate: readKey(r, "aggregate", newChoiceReader("last", "mean")),
		},
	}
	if r.err == nil && (settings.Sources == nil || slices.Contains(settings.Sources, "")) {
		r.err = r.table.Errorf(`source is missing; add source = "FILE", or one such as "builtin:us-curve"`)
	}
	for i, source := range settings.Sources {
		isRelativePath := dataset.IsPath(source) && !strings.HasPrefix(source, sourceReferencePrefix) &&
			!filepath.IsAbs(source)
		if isRelativePath && !r.table.getEntry("source").isOverridden {
			settings.Sources[i] = filepath.Join(directory, strings.ReplaceAll(source, `\`, "/")) // as written on Windows
		}
	}
	return settings
}

// readMissingCodes accepts an empty list, which differs from an absent key.
func readMissingCodes(n *node) ([]string, error) {
	if len(n.listItems()) == 0 {
		return []string{}, nil
	}
	return n.readTextList()
}

// resolveSourceReferences gives each data set or panel that names a data set the
// sources of that data set, and any options for reading them that it leaves out.
func resolveSourceReferences(list []Data) error {
	owners := slices.DeleteFunc(slices.Clone(list), func(d Data) bool {
		return strings.HasPrefix(d.Sources[0], sourceReferencePrefix)
	})
	for i := range list {
		d := &list[i]
		if err := d.resolveSourceReference(&d.SourceSettings, owners, "source"); err != nil {
			return err
		}
		for j := range d.Panels {
			panel := &d.Panels[j]
			if err := d.resolveSourceReference(&panel.SourceSettings, owners, "panels", panel.Name, "source"); err != nil {
				return err
			}
		}
	}
	return nil
}

// resolveSourceReference resolves the settings of d or of one of its panels, which were written under keys.
func (d *Data) resolveSourceReference(settings *SourceSettings, owners []Data, keys ...string) error {
	name, isReference := strings.CutPrefix(settings.Sources[0], sourceReferencePrefix)
	if !isReference {
		return nil
	}
	index := slices.IndexFunc(owners, func(owner Data) bool { return owner.Name == name })
	if index < 0 || len(settings.Sources) > 1 {
		return d.GetLocation(keys...).
			Errorf("%s must stand alone, and name a data set with a source of its own", settings.Sources[0])
	}
	owner := owners[index]
	d.NeedsReload = d.NeedsReload || owner.NeedsReload
	settings.Sources = owner.Sources
	settings.Options.FileOptions = settings.Options.WithDefaults(owner.Options.FileOptions)
	return nil
}

// FormatSourceNames returns the sources without their directories.
func (d SourceSettings) FormatSourceNames() string {
	names := make([]string, len(d.Sources))
	for i, source := range d.Sources {
		names[i] = getBaseName(source)
	}
	return strings.Join(names, ", ")
}

func getBaseName(source string) string { return path.Base(filepath.ToSlash(source)) }

// stripDirectories cuts absolute paths down to file names, and reports if there were any.
func stripDirectories(root *node) (stripped bool) {
	for _, data := range root.getEntry("data").table {
		items := data.getEntry("source").listItems()
		panels := data.getEntry("panels")
		for _, name := range panels.listKeys() {
			items = slices.Concat(items, panels.getEntry(name).getEntry("source").listItems())
		}
		for _, item := range items {
			if source, _ := item.readText(); filepath.IsAbs(source) {
				item.scalar = getBaseName(source)
				stripped = true
			}
		}
	}
	return stripped
}
