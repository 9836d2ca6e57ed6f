package html

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"slices"
	"strings"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/textformat"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/table"
)

//go:embed assets
var assets embed.FS

// The page's styles and scripts, each after those that it depends on.
var (
	styleNames  = []string{"page.css", "tables.css", "figures.css", "print.css"}
	scriptNames = []string{
		"dom.js", "format.js", "csv.js", "filter.js", "table.js", "scale.js", "legend.js", "marks.js",
		"panel.js", "chart.js", "zoom.js", "heatmap.js", "figure.js", "explorer.js", "main.js",
	}
)

// pageFormat requests tables that are for people, and are not cut to a width.
const pageFormat = table.Markdown

const (
	// maxPageBytes keeps a page small enough to send by mail. Figures and series share what the tables leave.
	maxPageBytes = 4_600_000
	// maxGroupCount bounds the groups that have results of their own. The overview has all of them.
	maxGroupCount = 100
	// maxStaticGroupCount bounds the groups whose figures are also drawn for a reader without JavaScript.
	maxStaticGroupCount = 4
)

// pageView is what page.html shows.
type pageView struct {
	Policy     string
	Style      template.CSS
	Script     template.JS
	LabelsJSON string

	Title        string
	Subtitle     string
	Introduction []string
	Findings     findings
	Overview     *tableView
	Groups       []*groupView
	GroupNote    string
	CurveTitle   string // heads the figures and sections that span the groups
	Figures      []figureView
	Sections     []sectionView
	Glossary     []definitionList
	Datasets     []definitionList
	Sources      []sectionView
	Configs      []domain.StoredConfig // latest first
	Writer       string
}

// groupView is the results of one data set, target and horizon.
type groupView struct {
	Title      string
	Finding    string
	Benchmark  *sectionView
	Figures    []figureView
	FigureNote string
	Ranking    tableView
	Explorer   *explorerView
	Sections   []sectionView

	ranking       *analysis.Ranking
	rankingLayout *tableLayout
}

type sectionView struct {
	Name   string
	Title  string
	Tables []tableView
}

// RenderPage returns a study's report as a page that loads nothing else.
func RenderPage(study *analysis.Study, options Options) ([]byte, error) {
	r, err := newReport(study, options)
	if err != nil {
		return nil, err
	}
	view := r.newPageView()
	if err := view.addAssets(analysis.ListLabels(sliceutil.Filter(r.filtered.Runs, r.isColoredLabel))); err != nil {
		return nil, err
	}
	if err := r.addTables(view); err != nil {
		return nil, err
	}
	pageTemplate, err := template.ParseFS(assets, "assets/page.html")
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	if err := pageTemplate.Execute(&page, view); err != nil {
		return nil, err
	}
	if err := r.addFigures(view, maxPageBytes-page.Len()); err != nil {
		return nil, err
	}
	page.Reset()
	err = pageTemplate.Execute(&page, view)
	return page.Bytes(), err
}

// isColoredLabel reports whether a run's label needs a color, which a forecast study's benchmark does not.
func (r *report) isColoredLabel(run *domain.ExperimentRun) bool {
	return run.Task != domain.ForecastTask || run.Traits.Label != r.comparisons[0].benchmarkLabel
}

func (r *report) newPageView() *pageView {
	view := &pageView{
		Title:        r.study.Reference,
		Subtitle:     "Forecast study",
		Introduction: r.introduceStudy(),
		Findings:     r.findings,
		CurveTitle:   "The curve",
		Datasets:     r.describeDatasets(),
		Configs:      slices.Clone(r.study.Configs),
		Writer:       r.Writer,
	}
	if r.study.Task == domain.FactorTask {
		view.Subtitle = "Factor study"
		view.CurveTitle = "The curve and its factors"
	}
	view.Subtitle += " · " + textformat.FormatCount(len(r.filtered.Runs), "run")
	slices.Reverse(view.Configs)
	return view
}

// addAssets sets the style, the script, and a policy that allows no other script and no request.
func (view *pageView) addAssets(coloredLabels []string) error {
	style, styleErr := joinAssets(styleNames)
	script, scriptErr := joinAssets(scriptNames)
	labelsJSON, labelsErr := json.Marshal(coloredLabels)
	scriptHash := sha256.Sum256([]byte(script))
	view.Policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'unsafe-inline'; " +
		"script-src 'sha256-" + base64.StdEncoding.EncodeToString(scriptHash[:]) + "'"
	view.Style = template.CSS(style)
	view.Script = template.JS(script)
	view.LabelsJSON = string(labelsJSON)
	return errors.Join(styleErr, scriptErr, labelsErr)
}

func joinAssets(names []string) (string, error) {
	var joined strings.Builder
	for _, name := range names {
		content, err := assets.ReadFile("assets/" + name)
		if err != nil {
			return "", err
		}
		// A browser hashes a script after it has normalised the line ends, which a checkout on Windows may change.
		joined.WriteString(strings.ReplaceAll(string(content), "\r\n", "\n"))
	}
	return joined.String(), nil
}
