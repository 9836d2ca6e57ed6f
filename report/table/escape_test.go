package table

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const script, formula = "<script>alert(1)</script>", "=1+1 & 50%_x|y"

// newTableWithText returns a table with s as its title, header, cell and note.
func newTableWithText(s string) Table {
	return Table{
		Title:   s,
		Columns: NewColumns(s, "x"),
		Rows:    [][]Cell{{NewTextCell(s), NewFloatCell(-1.5)}},
		Notes:   []string{s},
	}
}

func TestTextIsEscaped(t *testing.T) {
	for _, tc := range []struct {
		format         Format
		text, expected string
	}{
		{Plain, "a\x1b[2J\u009b\u202e", `a\x1b[2J\u009b\u202e`},
		{Markdown, script, "&lt;script&gt;alert(1)&lt;/script&gt;"},
		{Markdown, formula, `=1+1 &amp; 50%\_x\|y`},
		{Markdown, "![a](b) `c` $d$ _e_", "!\\[a\\](b) \\`c\\` \\$d\\$ \\_e\\_"},
		{LaTeX, script, `\textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{}`},
		{LaTeX, formula, `=1+1 \& 50\%\_x\textbar{}y`},
		{LaTeX, `\input{x}`, `\textbackslash{}input\{x\}`},
		{LaTeX, "[é年] -1 ± 2 --where 1999-05", `{[}\'{e}{[U+5E74]}] $-$1 $\pm$ 2 -{}-where 1999-05`},
	} {
		if out, _ := renderTables(t, tc.format, newTableWithText(tc.text)); strings.Count(out, tc.expected) != 4 {
			t.Errorf("%s lacks %s four times:\n%s", tc.format, tc.expected, out)
		}
	}
}

func TestMarkdownNoteIsAParagraph(t *testing.T) {
	out, _ := renderTables(t, Markdown, Table{Notes: []string{"1. a", "- b", "---", "-1.5 c", "0.5 d"}})
	if expected := "\n1\\. a\n\n\\- b\n\n\\---\n\n-1.5 c\n\n0.5 d\n"; out != expected {
		t.Errorf("actual %q; expected %q", out, expected)
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	for text, expected := range map[string]string{
		formula: "'" + formula, "@SUM(A1)": "'@SUM(A1)", "-1+1": "'-1+1", "+A1": "'+A1", "  =1": "'  =1", "\t=1": "'\t=1",
		"-1.5e-3": "-1.5e-3", script: script, "a,\"b": `"a,""b"`,
	} {
		if out, _ := renderTables(t, CSV, newTableWithText(text)); out != expected+",x\n"+expected+",-1.5\n" {
			t.Errorf("%q: actual %q", text, out)
		}
	}
}

func TestJSONReadsBack(t *testing.T) {
	text := script + "\"\\\n\x00年"
	out, _ := renderTables(t, JSON, newTableWithText(text))
	var rows []map[string]any
	if err := json.Unmarshal([]byte(out), &rows); err != nil || rows[0][text] != text || rows[0]["x"] != -1.5 {
		t.Errorf("%v in %s", err, out)
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	tables := []Table{newSampleTable(), {Columns: NewColumns("bare")}, {Title: "No columns"}}
	for _, s := range []string{script, formula, "[a]", " [a]", "*a", "~^^5c#$\\end{table}\n\n\x00\xff", "10年 😀"} {
		tables = append(tables, newTableWithText(s))
	}
	characters := Table{Columns: NewColumns("character")}
	for r := rune(' '); r < 0x180; r++ {
		characters.Rows = append(characters.Rows, []Cell{NewTextCell(string(r) + "a")})
	}
	for r := range latexSymbols {
		characters.Title += string(r) + "a "
	}
	body, _ := renderTables(t, LaTeX, append(tables, characters)...)
	dir := t.TempDir()
	document := "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n" + body + "\\end{document}\n"
	if err := os.WriteFile(filepath.Join(dir, "t.tex"), []byte(document), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex")
	cmd.Dir = dir
	if log, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
}

func TestLaTeXLabelsAreValidAndDistinct(t *testing.T) {
	source := Table{Title: "Title", Label: `dl@1: {us} %\`}
	out, _ := renderTables(t, LaTeX, source, source)
	for _, expected := range []string{`\label{tab:dl-1-us}`, `\label{tab:dl-1-us:2}`} {
		if !strings.Contains(out, expected) {
			t.Errorf("output lacks %s:\n%s", expected, out)
		}
	}
}
