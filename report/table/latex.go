package table

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// rowsPerPage is about what a page holds. It keeps the threes of a test's matrix together.
const rowsPerPage = 36

// WriteParagraphs writes text as paragraphs of LaTeX.
func WriteParagraphs(w io.Writer, paragraphs []string) error {
	for _, text := range paragraphs {
		if _, err := fmt.Fprintf(w, "%s\\par\n", escapeLaTeX(collapseWhitespace(text))); err != nil {
			return err
		}
	}
	return nil
}

// writeLaTeX writes a fragment that needs only the booktabs package: a tabular,
// inside a table float if there is a title or a note. A float cannot break across
// pages, so a long table is continued in further ones, under the same number.
func writeLaTeX(w io.Writer, t Table) error {
	t = t.FitToWidth(scriptWidth)
	g := t.buildGrid(escapeLaTeX)
	if t.Title == "" && len(t.Notes) == 0 && len(t.Rows) <= rowsPerPage {
		g.writeTabular(w)
		return nil
	}
	size := chooseFontCommands(t.MeasureWidth())
	header := g.rows[:1]
	rows := g.rows[1:]
	part := Table{Title: t.Title, Label: t.Label}
	for len(rows) > rowsPerPage {
		g.rows = slices.Concat(header, rows[:rowsPerPage])
		rows = rows[rowsPerPage:]
		g.writeFloat(w, part, size)
		fmt.Fprint(w, "\\clearpage\n")
		if t.Title != "" {
			part = Table{Title: t.Title + ", continued"}
			fmt.Fprint(w, "\\addtocounter{table}{-1}\n")
		}
	}
	g.rows = slices.Concat(header, rows)
	part.Notes = t.Notes
	g.writeFloat(w, part, size)
	return nil
}

var labelSeparators = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// assignLaTeXLabels returns the tables with labels that are valid keys of \label, and distinct.
func assignLaTeXLabels(tables []Table) []Table {
	tables = slices.Clone(tables)
	isUsed := map[string]bool{}
	for i, t := range tables {
		if t.Label == "" {
			continue
		}
		base := "tab:" + strings.Trim(labelSeparators.ReplaceAllString(t.Label, "-"), "-")
		label := base
		for suffix := 2; isUsed[label]; suffix++ {
			label = fmt.Sprintf("%s:%d", base, suffix)
		}
		isUsed[label] = true
		tables[i].Label = label
	}
	return tables
}

// About the width, in characters of the plain table, that a line of an article holds at each font size.
const (
	normalWidth   = 70
	footnoteWidth = 84
	scriptWidth   = 92
)

// chooseFontCommands returns the commands that fit a table of that width on a line.
func chooseFontCommands(width int) string {
	switch {
	case width > scriptWidth:
		return "\\tiny\\setlength{\\tabcolsep}{2.4pt}\n"
	case width > footnoteWidth:
		return "\\scriptsize\\setlength{\\tabcolsep}{2.4pt}\n"
	case width > normalWidth:
		return "\\footnotesize\\setlength{\\tabcolsep}{3pt}\n"
	}
	return ""
}

// writeFloat writes the grid in a table environment, with the title, label and notes of t.
func (g grid) writeFloat(w io.Writer, t Table, fontCommands string) {
	fmt.Fprint(w, "\\begin{table}[htbp]\n\\centering\n")
	if t.Title != "" {
		fmt.Fprintf(w, "\\caption{%s}\n", escapeLaTeX(collapseWhitespace(t.Title)))
		if t.Label != "" {
			fmt.Fprintf(w, "\\label{%s}\n", t.Label)
		}
		fmt.Fprint(w, "\\smallskip\n")
	}
	fmt.Fprint(w, fontCommands)
	g.writeTabular(w)
	if len(t.Notes) > 0 {
		fmt.Fprint(w, "\\par\\medskip\n\\begin{minipage}{\\linewidth}\\footnotesize\n")
		_ = WriteParagraphs(w, t.Notes) // w keeps the error
		fmt.Fprint(w, "\\end{minipage}\n")
	}
	fmt.Fprint(w, "\\end{table}\n")
}

func (g grid) writeTabular(w io.Writer) {
	if len(g.isRightAligned) == 0 {
		return
	}
	alignment := make([]byte, len(g.isRightAligned))
	for j, right := range g.isRightAligned {
		alignment[j] = 'l'
		// LaTeX ignores the spaces that pad a number without stars, so its digits align only on the left.
		if right && !g.hasUniformStarredNumbers(j) {
			alignment[j] = 'r'
		}
	}
	fmt.Fprintf(w, "\\begin{tabular}{%s}\n\\toprule\n", alignment)
	for i, row := range g.rows {
		fmt.Fprintf(w, "%s \\\\\n", g.formatLine(row, " & "))
		if i == 0 {
			fmt.Fprint(w, "\\midrule\n")
		}
	}
	fmt.Fprint(w, "\\bottomrule\n\\end{tabular}\n")
}

// hasUniformStarredNumbers reports whether a column has room for stars after its
// numbers, and their decimal points are all at one offset from the left.
func (g grid) hasUniformStarredNumbers(column int) bool {
	var pointOffsets []int
	for _, row := range g.rows[1:] {
		offset := strings.IndexByte(row[column], '.')
		if offset < 0 {
			continue
		}
		if !strings.HasSuffix(row[column], " ") && !strings.HasSuffix(row[column], "*") {
			return false
		}
		pointOffsets = append(pointOffsets, offset)
	}
	return len(slices.Compact(pointOffsets)) == 1
}

// escapeLaTeX returns ASCII that sets s under any engine and font encoding. A
// character that LaTeX's own fonts lack is spelled out, 年 as [U+5E74].
func escapeLaTeX(s string) string {
	runes := []rune(norm.NFC.String(escapeControlCharacters(s)))
	at := func(i int) rune {
		if i < 0 || i >= len(runes) {
			return ' '
		}
		return runes[i]
	}
	var b strings.Builder
	for i, r := range runes {
		switch {
		case r == '-' && unicode.IsDigit(at(i+1)) && strings.ContainsRune(" ([=", at(i-1)):
			b.WriteString("$-$")
		case r == '-' && at(i+1) == '-', r == '\'' && at(i+1) == '\'': // would join as a ligature
			b.WriteString(string(r) + "{}")
		case i == 0 && (r == '[' || r == '*'), r == ' ' && i == 0: // would be an argument of the \\ before it
			b.WriteString("{" + string(r) + "}")
		default:
			b.WriteString(escapeLaTeXRune(r))
		}
	}
	return b.String()
}

func escapeLaTeXRune(r rune) string {
	if command, ok := latexSymbols[r]; ok {
		return command
	}
	if !isNonPrintableASCII(r) {
		return string(r)
	}
	if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && !isNonPrintableASCII(parts[0]) {
		if accent, ok := latexAccents[parts[1]]; ok {
			return fmt.Sprintf(`\%c{%c}`, accent, parts[0])
		}
	}
	return fmt.Sprintf("{[U+%04X]}", r)
}

// latexAccents gives the command for each combining accent.
var latexAccents = map[rune]rune{
	'\u0300': '`', '\u0301': '\'', '\u0302': '^', '\u0303': '~', '\u0304': '=', '\u0306': 'u', '\u0307': '.',
	'\u0308': '"', '\u030a': 'r', '\u030b': 'H', '\u030c': 'v', '\u0323': 'd', '\u0327': 'c',
}

var latexSymbols = map[rune]string{
	'&': `\&`, '%': `\%`, '$': `\$`, '#': `\#`, '_': `\_`, '{': `\{`, '}': `\}`,
	'\\': `\textbackslash{}`, '~': `\textasciitilde{}`, '^': `\textasciicircum{}`, '`': "\\`{}",
	'<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`, '"': `\texttt{\char34}`,
	'\u00a0': `~`, '–': `\textendash{}`, '—': `\textemdash{}`, '…': `\dots{}`,
	'‘': `\textquoteleft{}`, '’': `\textquoteright{}`, '“': `\textquotedblleft{}`, '”': `\textquotedblright{}`,
	'†': `\dag{}`, '‡': `\ddag{}`, '§': `\S{}`, '£': `\pounds{}`, '€': `\texteuro{}`, '¥': `\textyen{}`,
	'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'Œ': `\OE{}`, 'ø': `\o{}`, 'Ø': `\O{}`,
	'ł': `\l{}`, 'Ł': `\L{}`, 'ı': `\i{}`,
	'±': `$\pm$`, '×': `$\times$`, '−': `$-$`, '·': `$\cdot$`, '≤': `$\leq$`, '≥': `$\geq$`, '≠': `$\neq$`,
	'≈': `$\approx$`, '→': `$\rightarrow$`, '∞': `$\infty$`, '√': `$\surd$`, '°': `$^\circ$`, '²': `$^2$`, '³': `$^3$`,
	'α': `$\alpha$`, 'β': `$\beta$`, 'γ': `$\gamma$`, 'δ': `$\delta$`, 'ε': `$\varepsilon$`, 'λ': `$\lambda$`,
	'μ': `$\mu$`, 'π': `$\pi$`, 'ρ': `$\rho$`, 'σ': `$\sigma$`, 'τ': `$\tau$`, 'χ': `$\chi$`, 'Δ': `$\Delta$`,
}
