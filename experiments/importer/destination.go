package importer

import (
	"slices"
	"strings"

	"example.com/tracker/experiments/dataset"
	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

// destination is one data set and target of the experiment.
type destination struct {
	datasetRef  domain.DatasetRef
	data        *domain.Dataset
	horizons    []int                    // of its runs, ascending
	runsByModel map[string][]*domain.Run // by lower-case name
	// description names it in notes. It is empty if the experiment has no other.
	description string
}

func (d *destination) addRun(run *domain.Run) {
	name := strings.ToLower(run.Model)
	d.runsByModel[name] = append(d.runsByModel[name], run)
	if index, isKnown := slices.BinarySearch(d.horizons, run.GetHorizon()); !isKnown {
		d.horizons = slices.Insert(d.horizons, index, run.GetHorizon())
	}
}

// assignDestinations returns the destination of each row of the file.
func assignDestinations(db *store.DB, experiment domain.Experiment, records *dataset.Records, request Request) ([]*destination, error) {
	runs, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return nil, err
	}
	selectors := []refSelector{
		{key: "dataset", requestedName: request.DatasetName, getValue: func(ref domain.DatasetRef) string { return ref.Name }},
		{key: "target", requestedName: request.Target, getValue: func(ref domain.DatasetRef) string { return ref.Target }},
	}
	for i := range selectors {
		selectors[i].readColumn(records, experiment.Datasets)
	}
	destinations := make([]*destination, len(records.GetDates()))
	loaded := map[domain.DatasetRef]*destination{}
	for row := range destinations {
		isLikePreviousRow := row > 0 && !slices.ContainsFunc(selectors, func(selector refSelector) bool {
			return selector.cells != nil && selector.cells[row] != selector.cells[row-1]
		})
		if isLikePreviousRow {
			destinations[row] = destinations[row-1]
			continue
		}
		ref, err := selectRef(experiment, selectors, records, row)
		if err != nil {
			return nil, err
		}
		if loaded[ref] == nil {
			if loaded[ref], err = loadDestination(db, experiment, ref, runs.Runs); err != nil {
				return nil, err
			}
		}
		destinations[row] = loaded[ref]
	}
	return destinations, nil
}

// selectRef returns the one data set that the selectors leave for a row.
func selectRef(experiment domain.Experiment, selectors []refSelector, records *dataset.Records, row int) (_ domain.DatasetRef, err error) {
	refs := experiment.Datasets
	for _, selector := range selectors {
		if refs, err = selector.selectRefs(refs, records, row); err != nil {
			return domain.DatasetRef{}, err
		}
	}
	for _, selector := range selectors {
		if values := selector.listValues(refs); len(values) > 1 {
			return domain.DatasetRef{}, usererror.Errorf("say which %s of %s is forecast, with %s or a column %[1]s: %[4]s",
				selector.key, experiment.Name, usererror.Option(selector.key), strings.Join(values, ", "))
		}
	}
	return refs[0], nil
}

func loadDestination(
	db *store.DB,
	experiment domain.Experiment,
	ref domain.DatasetRef,
	runs []*domain.ExperimentRun,
) (*destination, error) {
	data, err := db.ReadDataset(ref.Key)
	if err != nil {
		return nil, err
	}
	loaded := &destination{datasetRef: ref, data: data, runsByModel: map[string][]*domain.Run{}}
	if len(experiment.Datasets) > 1 {
		loaded.description = ref.Name + " " + ref.Target
	}
	for _, run := range runs {
		if run.DatasetName == ref.Name && run.DatasetKey == ref.Key {
			loaded.addRun(&run.Run)
		}
	}
	return loaded, nil
}

// refSelector narrows an experiment's data sets by name or by target.
type refSelector struct {
	key           string // of the option, and of the column
	requestedName string // the option's value
	getValue      func(domain.DatasetRef) string
	cells         []string // nil if the file has no such column
}

func (s refSelector) listValues(refs []domain.DatasetRef) []string {
	values := make([]string, len(refs))
	for i, ref := range refs {
		values[i] = s.getValue(ref)
	}
	return sliceutil.Deduplicate(values)
}

// readColumn ignores a column that names none of the experiment's values, since
// other programs head actual values or dates "target".
func (s *refSelector) readColumn(records *dataset.Records, refs []domain.DatasetRef) {
	values := s.listValues(refs)
	cells := records.ReadTexts(s.key)
	if slices.ContainsFunc(cells, func(cell string) bool { return slices.Contains(values, cell) }) {
		s.cells = cells
	}
}

func (s refSelector) selectRefs(refs []domain.DatasetRef, records *dataset.Records, row int) ([]domain.DatasetRef, error) {
	value := getCell(s.cells, row, s.requestedName)
	if s.requestedName != "" && value != s.requestedName {
		return nil, records.Errorf(row, "this row's %s is %q, not the requested %q; omit the option, or remove the row",
			s.key, value, s.requestedName)
	}
	if value == "" {
		return refs, nil
	}
	selected := slices.DeleteFunc(slices.Clone(refs), func(ref domain.DatasetRef) bool { return s.getValue(ref) != value })
	if len(selected) > 0 {
		return selected, nil
	}
	const format = "the experiment has no %s %q; %s"
	suggestion := usererror.SuggestName(value, s.listValues(refs))
	if s.cells != nil {
		return nil, records.Errorf(row, format, s.key, value, suggestion)
	}
	return nil, usererror.Errorf(format, s.key, value, suggestion)
}
