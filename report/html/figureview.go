package html

import (
	"cmp"
	"html/template"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/plots"
)

// figureView is a figure in page.html.
type figureView struct {
	Name    string
	Title   string
	Caption string
	Command string
	// Data is empty if the values do not fit the page.
	Data template.HTMLAttr
	// Static is an SVG, for a reader without JavaScript. It is empty if it does not fit the page.
	Static template.HTML
	// IsPerspective is set for a surface. The script draws it as lines, so Static is offered to every reader.
	IsPerspective     bool
	IsDrawnByExplorer bool

	source figure.Figure
}

// figureData is the JSON that figure.js reads.
type figureData struct {
	Panels      []figure.PanelData `json:"panels"`
	ColumnCount int                `json:"columnCount"`
}

// listKinds returns the kinds of the study's task that are drawn per group, or the others.
func (r *report) listKinds(isPerGroup bool) []plots.Kind {
	return sliceutil.Filter(plots.ListKindsForTask(r.study.Task), func(kind plots.Kind) bool { return kind.IsPerGroup == isPerGroup })
}

// drawFigures returns the figures of a group or, if it is nil, those that span the study.
// It omits the kinds that do not apply.
func (r *report) drawFigures(group *analysis.Group) ([]figureView, error) {
	options := r.getPlotOptions()
	options.Group = group
	views, err := mapConcurrently(r.listKinds(group != nil), func(kind plots.Kind) (figureView, error) {
		source, err := kind.DrawStudy(r.study, options)
		if err != nil {
			return figureView{}, ignoreUserError(err)
		}
		return r.newFigureView(kind, source, group)
	})
	return sliceutil.Filter(views, func(view figureView) bool { return view.Data != "" }), err
}

func (r *report) newFigureView(kind plots.Kind, source figure.Figure, group *analysis.Group) (view figureView, err error) {
	panels, err := source.ExportPanels()
	if err != nil || len(panels) == 0 {
		return view, ignoreUserError(err)
	}
	view = figureView{
		Name:    kind.Name,
		Title:   r.formatFigureTitle(kind, source),
		Command: r.FormatPlotCommand(kind, r.listGroupConditions(group)),
		source:  source,
	}
	_, view.IsPerspective = source.Panels[0].(figure.Surface)
	view.Data, err = encodeData(figureData{Panels: panels, ColumnCount: source.ColumnCount})
	return view, err
}

// listGroupConditions returns the conditions that select a group from the report's others. It returns nil for a nil group.
func (r *report) listGroupConditions(group *analysis.Group) (conditions []string) {
	if group == nil {
		return nil
	}
	for _, key := range analysis.GroupKeys {
		value, _ := group.Runs[0].GetValue(key)
		isDistinguishing := slices.ContainsFunc(r.rankings, func(ranking *analysis.Ranking) bool {
			otherValue, _ := ranking.Sample.Group.Runs[0].GetValue(key)
			return otherValue != value
		})
		// A condition cannot hold these characters in a value, and reads a leading = as part of its operator.
		if isDistinguishing && !strings.ContainsAny(value.Text, `,"'[]`) && !strings.HasPrefix(value.Text, "=") {
			conditions = append(conditions, key+"="+value.Text)
		}
	}
	return conditions
}

// formatFigureTitle capitalises a figure's title. One that starts with a data set's name, which must keep its case, follows the kind's description.
func (r *report) formatFigureTitle(kind plots.Kind, source figure.Figure) string {
	if slices.ContainsFunc(
		r.study.Datasets,
		func(dataset domain.DatasetRef) bool { return strings.HasPrefix(source.Title, dataset.Name+":") },
	) {
		return capitalizeText(kind.Description) + " (" + source.Title + ")"
	}
	return capitalizeText(cmp.Or(source.Title, kind.Description))
}
