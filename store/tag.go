package store

import (
	"database/sql"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/usererror"
)

// AddTags labels a run. A note is added to the tag's earlier ones; an empty note removes them.
func (db *DB) AddTags(run *domain.ExperimentRun, names []string, note *string) error {
	for _, name := range names {
		if !domain.IsValidTagName(name) {
			return usererror.Errorf("%q cannot be a tag, since the filter tag=NAME could not find it; "+
				"use a name such as best or table-3, and put other text in %s", name, usererror.Option("note"))
		}
	}
	return db.runTransaction(func(tx *sql.Tx) error {
		for _, name := range names {
			var notes string
			err := tx.QueryRow(`SELECT coalesce(max(note), '') FROM tag WHERE run = ? AND name = ?`, run.ID.String(), name).Scan(&notes)
			if err != nil {
				return err
			}
			switch {
			case note == nil:
			case *note == "":
				notes = ""
			default:
				notes = mergeNotes(notes, *note)
			}
			_, err = tx.Exec(`INSERT OR REPLACE INTO tag SELECT run, ?, ? FROM result WHERE run = ?`, name, notes, run.ID.String())
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// RemoveTags takes labels off a run. If it lacks one of them, nothing changes.
func (db *DB) RemoveTags(run *domain.ExperimentRun, names []string) error {
	existingNames := run.GetTagNames()
	for _, name := range names {
		if !slices.Contains(existingNames, name) {
			return usererror.Errorf("run %s has no tag %q; %s", run.ID, name, usererror.SuggestName(name, existingNames))
		}
	}
	return db.runTransaction(func(tx *sql.Tx) error {
		_, err := tx.Exec(
			`DELETE FROM tag WHERE run = ? AND name IN (SELECT value FROM json_each(?))`,
			run.ID.String(),
			encodeStrings(names),
		)
		return err
	})
}

// mergeNotes returns stored, followed by the lines of added that it lacks.
func mergeNotes(stored, added string) string {
	if stored == "" {
		return added
	}
	storedLines := strings.Split(stored, "\n")
	for line := range strings.SplitSeq(added, "\n") {
		if line != "" && !slices.Contains(storedLines, line) {
			stored += "\n" + line
		}
	}
	return stored
}
