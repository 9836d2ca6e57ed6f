package html

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"example.com/tracker/internal/domain"
	"example.com/tracker/internal/sliceutil"
	"example.com/tracker/internal/usererror"
	"example.com/tracker/report/analysis"
	"example.com/tracker/report/figure"
	"example.com/tracker/report/plots"
	"example.com/tracker/report/resulttable"
	"example.com/tracker/report/table"
)

// File is one file of a report. Its name never holds a user's text.
type File struct {
	Name string
	Data []byte
}

// directoryPart is the files of one topic or figure, and the LaTeX that includes them.
type directoryPart struct {
	files      []File
	inclusions []string
	omission   error // a user error that says why there are no files
}

const documentTemplate = `\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\setlength{\parindent}{0pt}\setlength{\parskip}{0.5em}
\begin{document}
%s\end{document}
`

// RenderDirectory returns a study's tables as LaTeX and CSV, its figures as PDF, and
// report.tex, which includes them all. The omissions say what was left out, and why.
func RenderDirectory(study *analysis.Study, options Options) (files []File, omissions []error, err error) {
	r, err := newReport(study, options)
	if err != nil {
		return nil, nil, err
	}
	topics, err := r.listDirectoryTopics()
	if err != nil {
		return nil, nil, err
	}
	findingsPart := directoryPart{inclusions: []string{`\input{findings}`}}
	err = findingsPart.addFile("findings.tex", func(w io.Writer) error { return table.WriteParagraphs(w, r.listFindingParagraphs()) })
	if err != nil {
		return nil, nil, err
	}
	tableParts, err := mapConcurrently(topics, renderTableFiles)
	if err != nil {
		return nil, nil, err
	}
	figureParts, err := mapConcurrently(plots.ListKindsForTask(study.Task), r.renderFigureFiles)
	if err != nil {
		return nil, nil, err
	}
	for _, part := range slices.Concat([]directoryPart{findingsPart}, tableParts, figureParts) {
		files = append(files, part.files...)
		if part.omission != nil {
			omissions = append(omissions, part.omission)
		}
	}
	return append(files, File{Name: "report.tex", Data: formatDocument(findingsPart, tableParts, figureParts)}), omissions, nil
}

func formatDocument(findingsPart directoryPart, tableParts, figureParts []directoryPart) []byte {
	const maxPendingFloatCount = 12 // LaTeX stops if too many floats wait for a page
	var body bytes.Buffer
	var tableInclusions []string
	for _, part := range tableParts {
		tableInclusions = append(tableInclusions, part.inclusions...)
	}
	lines := slices.Clone(findingsPart.inclusions)
	for inclusions := range slices.Chunk(tableInclusions, maxPendingFloatCount) {
		lines = append(append(lines, inclusions...), `\clearpage`)
	}
	for _, part := range figureParts {
		lines = append(lines, part.inclusions...)
	}
	for _, line := range lines {
		body.WriteString(line + "\n")
	}
	return fmt.Appendf(nil, documentTemplate, &body)
}

func (r *report) listDirectoryTopics() ([]topic, error) {
	tests, err := r.runTests()
	buildRankingTables := func(format table.Format) ([]table.Table, error) {
		return resulttable.RenderRankings(analysis.StudySet{r.filtered}, r.rankings, r.getRankingOptions(), format), nil
	}
	resultTopics := []topic{{name: "standings", buildTables: r.buildStandingTables}, {name: "ranking", buildTables: buildRankingTables}}
	return slices.Concat(resultTopics, r.listTestTopics(tests), r.listFactorTopics(), r.listSourceTopics()), err
}

// buildStandingTables returns the tables of `table` for a forecast study with tests, and otherwise a row for each result.
func (r *report) buildStandingTables(format table.Format) (tables []table.Table, _ error) {
	if r.study.Task == domain.ForecastTask && len(r.benchmarkResults.Rows) > 0 {
		return resulttable.RenderBenchmarkResults(analysis.StudySet{r.study}, r.benchmarkResults, r.getTestOptions(), format), nil
	}
	for _, comparisons := range groupByData(sliceutil.Filter(r.comparisons, func(c *comparison) bool { return len(c.results) > 0 })) {
		t := selectColumns(
			buildBenchmarkTable(comparisons),
			[]string{
				"dataset",
				"target",
				"horizon",
				"factors",
				"label",
				"n",
				"error",
				"benchmark_error",
				"ratio",
				"statistic",
				"p",
				"p_holm",
			},
		)
		if column := findColumn(t, "benchmark_error"); column >= 0 {
			t.Columns[column].Name = comparisons[0].benchmarkLabel
		}
		t.Title = r.study.Reference + ": " + formatBenchmarkTitle(comparisons[0])
		t.Notes = r.listBenchmarkNotes(comparisons)
		tables = append(tables, t)
	}
	if tables == nil {
		return nil, usererror.Errorf("it needs finished runs of the benchmark and of another model")
	}
	return tables, nil
}

func (r *report) listFindingParagraphs() []string {
	paragraphs := append(r.introduceStudy(), r.findings.Summary)
	for _, detail := range r.findings.Details {
		paragraphs = append(paragraphs, detail.Term+": "+detail.Text)
	}
	return append(paragraphs, r.findings.Caveats...)
}

func (p *directoryPart) addFile(name string, writeContent func(io.Writer) error) error {
	var content bytes.Buffer
	err := writeContent(&content)
	p.files = append(p.files, File{Name: name, Data: content.Bytes()})
	return err
}

// numberFileName returns stem if there is one file, and otherwise stem-1, stem-2 and so on.
func numberFileName(stem string, index, count int) string {
	if count == 1 {
		return stem
	}
	return fmt.Sprintf("%s-%d", stem, index+1)
}

// newOmittedPart returns a part that says why subject is left out if err is a user error, and otherwise err.
func newOmittedPart(subject string, err error) (directoryPart, error) {
	return directoryPart{omission: fmt.Errorf("%s: %w", subject, err)}, ignoreUserError(err)
}

func renderTableFiles(topic topic) (part directoryPart, _ error) {
	latexTables, err := topic.buildTables(table.LaTeX)
	if err != nil {
		return newOmittedPart(topic.name+" table", err)
	}
	for i, t := range latexTables {
		stem := numberFileName(topic.name, i, len(latexTables))
		part.inclusions = append(part.inclusions, `\input{`+stem+`}`)
		if err := part.addFile(
			stem+".tex",
			func(w io.Writer) error { return table.WriteTables(w, io.Discard, table.LaTeX, t) },
		); err != nil {
			return part, err
		}
	}
	csvTables, err := topic.buildTables(table.CSV)
	if err != nil {
		return part, err
	}
	err = part.addFile(topic.name+".csv", func(w io.Writer) error { return table.WriteTables(w, io.Discard, table.CSV, csvTables...) })
	return part, err
}

func (r *report) renderFigureFiles(kind plots.Kind) (part directoryPart, _ error) {
	drawn, err := kind.DrawStudies(analysis.StudySet{r.study}, r.getPlotOptions())
	if err != nil {
		return newOmittedPart(kind.Name+" figure", err)
	}
	pages := drawn.SplitIntoPages()
	for i, page := range pages {
		name := numberFileName(kind.Name, i, len(pages)) + ".pdf"
		part.inclusions = append(part.inclusions,
			`\begin{center}\includegraphics[width=\linewidth,height=0.95\textheight,keepaspectratio]{`+name+`}\end{center}`)
		if err := part.addFile(name, func(w io.Writer) error { return page.Write(w, figure.PDF) }); err != nil {
			return newOmittedPart(kind.Name+" figure", err)
		}
	}
	return part, nil
}
