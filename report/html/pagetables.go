package html

import (
	"fmt"

	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
)

func (r *report) addTables(view *pageView) (err error) {
	tests, err := r.runTests()
	if err != nil {
		return err
	}
	rankings := r.rankings[:min(len(r.rankings), maxGroupCount)]
	if len(rankings) < len(r.rankings) {
		view.GroupNote = fmt.Sprintf(
			"To keep the page small, it has details for the first %d of the %d comparisons.",
			len(rankings),
			len(r.rankings),
		)
	}
	view.Groups, err = mapConcurrently(rankings, func(ranking *analysis.Ranking) (*groupView, error) {
		return r.newGroupView(ranking, tests, maxRankingRowCount/len(rankings))
	})
	if err != nil {
		return err
	}
	if view.Overview, err = r.newOverview(); err != nil {
		return err
	}
	if view.Sections, err = r.renderTopics(r.listFactorTopics()); err != nil {
		return err
	}
	view.Sources, err = r.renderTopics(r.listSourceTopics())
	view.Glossary = r.buildGlossary(view.listResultColumns())
	return err
}

// listResultColumns returns the column names of the groups' tables.
func (view *pageView) listResultColumns() (names []string) {
	for _, group := range view.Groups {
		names = append(names, group.Ranking.columnNames...)
		for _, section := range group.Sections {
			names = append(names, section.Tables[0].columnNames...)
		}
		if group.Benchmark != nil {
			names = append(names, group.Benchmark.Tables[0].columnNames...)
		}
	}
	return names
}

func (r *report) newGroupView(ranking *analysis.Ranking, tests testResults, maxRowCount int) (view *groupView, err error) {
	group := ranking.Sample.Group
	view = &groupView{Title: group.FormatTitle(), ranking: ranking, rankingLayout: r.layOutRanking(ranking)}
	comparisons := sliceutil.Filter(r.comparisons, func(c *comparison) bool { return getRankingKey(c.group) == getRankingKey(group) })
	if group.IsForecast() && len(r.rankings) > 1 {
		view.Finding = comparisons[0].describeFinding()
	}
	if view.Benchmark, err = r.newBenchmarkSection(comparisons); err != nil {
		return nil, err
	}
	if view.Ranking, err = r.renderTable(view.rankingLayout, maxRowCount); err != nil {
		return nil, err
	}
	view.Sections, err = r.renderTopics(r.listTestTopics(tests.filterByGroup(group)))
	return view, err
}

// renderTopics returns a section for each topic that applies to the study.
func (r *report) renderTopics(topics []topic) ([]sectionView, error) {
	sections, err := mapConcurrently(topics, func(topic topic) (sectionView, error) {
		section := sectionView{Name: topic.name, Title: topic.title}
		tables, err := topic.buildTables(pageFormat)
		if err != nil {
			return section, ignoreUserError(err)
		}
		for _, t := range tables {
			view, err := r.renderTable(newTableLayout(topic.name, t), maxTableRowCount)
			if err != nil {
				return section, err
			}
			section.Tables = append(section.Tables, view)
		}
		return section, nil
	})
	return sliceutil.Filter(sections, func(section sectionView) bool { return len(section.Tables) > 0 }), err
}
