package browse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/store"
)

const whereOption = usererror.Option("where")

// minRunPrefixLength keeps a mistyped name, such as ae, from removing the run whose
// id happens to start with it.
const minRunPrefixLength = 4

// ResolveRemovals resolves what a user asks to remove. Each ref is an experiment with
// all its versions, one version (NAME@N) or a run. With a filter, refs name
// versions, and only their runs that pass it are removed.
func ResolveRemovals(db *store.DB, refs []string, filter domain.Filter) (removals []store.Removal, err error) {
	for _, ref := range refs {
		if ref == "" || ref[0] == '@' {
			return nil, usererror.Errorf("%q names no experiment, and rm has no default; `tracker list` shows the names", ref)
		}
		experiment, run, err := db.ResolveReference(ref)
		var planned []store.Removal
		switch {
		case err != nil:
		case run != nil && len(filter) > 0:
			err = usererror.Errorf(
				"%s is a run, and %s selects among an experiment's runs; name the experiment, or drop %[2]s",
				ref,
				whereOption,
			)
		case run != nil:
			planned, err = planRunRemoval(db, ref, run)
		case len(filter) > 0:
			planned, err = planFilteredRemoval(db, experiment, filter)
		case strings.Contains(ref, "@"):
			planned = []store.Removal{{Experiment: experiment}}
		default:
			planned, err = planExperimentRemoval(db, experiment.Name)
		}
		if err != nil {
			return nil, err
		}
		removals = append(removals, planned...)
	}
	for i := range removals {
		if err := addDependentRuns(db, &removals[i]); err != nil {
			return nil, err
		}
	}
	return removals, nil
}

// addDependentRuns extends a removal to the runs that combine its runs, since they could not be verified without them.
func addDependentRuns(db *store.DB, removal *store.Removal) error {
	if removal.Runs == nil {
		return nil
	}
	stored, err := db.ReadExperimentRuns(removal.Experiment)
	type member struct {
		datasetName string
		id          domain.RunID
	}
	isRemoved := map[member]bool{}
	for _, run := range removal.Runs {
		isRemoved[member{datasetName: run.DatasetName, id: run.ID}] = true
	}
	for _, run := range slices.Concat(stored.Runs, stored.SupersededRuns) {
		isRemovedID := func(id domain.RunID) bool { return isRemoved[member{datasetName: run.DatasetName, id: id}] }
		if run.Dependencies != nil && !isRemovedID(run.ID) && slices.ContainsFunc(run.Dependencies.Runs, isRemovedID) {
			removal.Runs = append(removal.Runs, run)
		}
	}
	return err
}

func planRunRemoval(db *store.DB, ref string, run *domain.ExperimentRun) (removals []store.Removal, err error) {
	if len(ref) < minRunPrefixLength {
		return nil, usererror.Errorf(
			"there is no experiment %q; to remove run %s, type %d or more digits of its id",
			ref,
			run.ID,
			minRunPrefixLength,
		)
	}
	usages, err := db.ListRunUsages(run)
	var references []string
	for _, usage := range usages {
		member := *run
		member.DatasetName = usage.Dataset.Name
		references = append(references, usage.Experiment.GetReference())
		removals = append(removals, store.Removal{Experiment: usage.Experiment, Runs: []*domain.ExperimentRun{&member}})
	}
	if references = slices.Compact(references); len(references) > 1 {
		return nil, usererror.Errorf("run %s is used by %s; remove it from one with `tracker rm EXP %s run=%[1]s`",
			run.ID, strings.Join(references, " and "), whereOption)
	}
	return removals, err
}

func planFilteredRemoval(db *store.DB, experiment domain.Experiment, filter domain.Filter) ([]store.Removal, error) {
	stored, err := db.ReadExperimentRuns(experiment)
	if err != nil {
		return nil, err
	}
	var unfinished []*domain.ExperimentRun
	if filter.RequestsStatus(domain.StatusMissing) { // or else model!=pca would take them too
		if unfinished, err = db.ListUnfinishedRuns(experiment); err != nil {
			return nil, err
		}
	}
	runs, err := filter.SelectRuns(slices.Concat(stored.Runs, stored.SupersededRuns, unfinished))
	if err == nil && len(runs) == 0 {
		err = usererror.Errorf(
			"no run of %s meets the conditions, so nothing was removed; `tracker list %[1]s` shows its runs",
			experiment.GetReference(),
		)
	}
	return []store.Removal{{Experiment: experiment, Runs: runs}}, err
}

func planExperimentRemoval(db *store.DB, name string) (removals []store.Removal, err error) {
	versions, err := db.ListVersions(name)
	for _, experiment := range versions {
		removals = append(removals, store.Removal{Experiment: experiment})
	}
	return removals, err
}

// DescribeRemovals returns lines that say what removals would do.
func DescribeRemovals(db *store.DB, removals []store.Removal) (lines []string, err error) {
	for _, removal := range removals {
		if removal.Runs != nil {
			lines = append(lines, fmt.Sprintf("Remove from %s: %s.", removal.Experiment.GetReference(), describeRuns(removal.Runs)))
			continue
		}
		lines = append(lines, fmt.Sprintf("Remove %s, with its config, data and runs.", removal.Experiment.GetVersionedReference()))
		next, err := findNextCurrentVersion(db, removal.Experiment, removals)
		if err != nil {
			return nil, err
		}
		if removal.Experiment.IsCurrent && next > 0 {
			lines = append(lines, fmt.Sprintf("%s@%d becomes the current version.", removal.Experiment.Name, next))
		}
	}
	summary, err := db.PreviewRemovals(removals)
	lines = append(
		lines,
		fmt.Sprintf("This deletes %s for good (%d tagged).", textformat.FormatCount(summary.DeletedCount, "run"), summary.TaggedCount),
	)
	if summary.RetainedCount > 0 {
		lines = append(
			lines,
			fmt.Sprintf("It keeps %s that another experiment or version uses.", textformat.FormatCount(summary.RetainedCount, "run")),
		)
	}
	return lines, err
}

// describeRuns counts runs by model, since a condition such as activation!=tanh
// also takes the models that have no such param.
func describeRuns(runs []*domain.ExperimentRun) string {
	getModelName := func(run *domain.ExperimentRun) string { return cmp.Or(run.Model, "planned but not finished") }
	if len(runs) == 1 {
		return fmt.Sprintf("run %s (%s)", runs[0].ID, getModelName(runs[0]))
	}
	var models []string
	for _, group := range sliceutil.GroupBy(runs, getModelName) {
		models = append(models, fmt.Sprintf("%d %s", len(group), getModelName(group[0])))
	}
	return fmt.Sprintf("%s (%s)", textformat.FormatCount(len(runs), "run"), strings.Join(models, ", "))
}

// findNextCurrentVersion returns the highest version of e's experiment that removals leave, or 0.
func findNextCurrentVersion(db *store.DB, experiment domain.Experiment, removals []store.Removal) (number int, err error) {
	versions, err := db.ListVersions(experiment.Name)
	for _, version := range versions {
		if !slices.ContainsFunc(removals, func(removal store.Removal) bool {
			return removal.Runs == nil && removal.Experiment.Name == version.Name && removal.Experiment.Version == version.Version
		}) {
			number = max(number, version.Version)
		}
	}
	return number, err
}
