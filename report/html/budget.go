package html

import (
	"html/template"
	"slices"
	"strings"

	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
)

// addFigures divides maxBytes among the figures' values, their static drawings and the explorers' series.
// Each of the three also gets what the previous one has left.
func (r *report) addFigures(view *pageView, maxBytes int) (err error) {
	budget := byteBudget(maxBytes * 55 / 100)
	staticFigures, err := r.addFigureData(view, &budget)
	if err != nil {
		return err
	}
	budget += byteBudget(maxBytes * 25 / 100)
	const maxStaticBytes = 1_500_000
	unusedBudget := max(0, budget-maxStaticBytes)
	budget -= unusedBudget
	if err := addStaticFigures(staticFigures, &budget); err != nil {
		return err
	}
	budget += unusedBudget + byteBudget(maxBytes*20/100)
	_, err = mapConcurrently(view.Groups, func(group *groupView) (_ struct{}, err error) {
		group.Explorer, err = r.newExplorer(group.ranking, group.rankingLayout, int(budget)/len(view.Groups))
		return struct{}{}, err
	})
	return err
}

// addFigureData draws the first group's figures, then those that span the study, and then
// the other groups' while they fit the budget. It returns the figures that need a static drawing.
func (r *report) addFigureData(view *pageView, budget *byteBudget) (staticFigures []*figureView, err error) {
	addFigures := func(group *analysis.Group, isStatic bool) (views []figureView, hasRoom bool, err error) {
		views, err = r.drawFigures(group)
		hasRoom = limitFigureData(views, budget)
		for i := range views {
			if isStatic {
				staticFigures = append(staticFigures, &views[i])
			}
		}
		return views, hasRoom, err
	}
	hasRoom := true
	for i, group := range view.Groups {
		if !hasRoom {
			group.FigureNote = "To keep the page small, it has no figures for this comparison."
			continue
		}
		if group.Figures, hasRoom, err = addFigures(group.ranking.Sample.Group, i < maxStaticGroupCount); err != nil {
			return nil, err
		}
		if i == 0 {
			if view.Figures, _, err = addFigures(nil, true); err != nil {
				return nil, err
			}
		}
	}
	return staticFigures, nil
}

// byteBudget is the size that a part of the page may still take.
type byteBudget int

// reserveBytes takes size from the budget, and reports false if it does not fit.
func (b *byteBudget) reserveBytes(size int) bool {
	if size > int(*b) {
		return false
	}
	*b -= byteBudget(size)
	return true
}

// limitFigureData removes the data of the figures that do not fit the budget, and reports whether all fit.
func limitFigureData(views []figureView, budget *byteBudget) bool {
	isComplete := true
	for i := range views {
		if !budget.reserveBytes(len(views[i].Data)) {
			views[i].Data = ""
			isComplete = false
		}
	}
	return isComplete
}

// addStaticFigures draws the figures as SVG, and keeps those that fit the budget, smallest first.
func addStaticFigures(views []*figureView, budget *byteBudget) error {
	images, err := mapConcurrently(views, func(view *figureView) (template.HTML, error) {
		var svg strings.Builder
		source := view.source
		source.Title = "" // the caption states it
		err := source.Write(&svg, figure.SVG)
		return template.HTML(svg.String()), ignoreUserError(err)
	})
	for i, view := range views {
		view.Static = images[i]
	}
	for _, view := range slices.SortedStableFunc(slices.Values(views), func(a, b *figureView) int { return len(a.Static) - len(b.Static) }) {
		if !budget.reserveBytes(len(view.Static)) {
			view.Static = ""
		}
	}
	return err
}
