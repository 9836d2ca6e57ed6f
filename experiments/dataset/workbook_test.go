package dataset

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"example.com/tracker/internal/usererror"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newJanuaryDate(day int) time.Time { return time.Date(2024, 1, day, 0, 0, 0, 0, time.UTC) }

// buildWorkbook returns a workbook with a sheet of notes, then the rows in each named
// sheet. edit, if set, changes it before the rows are written.
func buildWorkbook(t *testing.T, edit func(*excelize.File), rows [][]any, sheets ...string) string {
	t.Helper()
	f := excelize.NewFile()
	requireNoError(t, f.SetSheetRow("Sheet1", "A1", &[]any{"Updated", newJanuaryDate(31)}))
	for _, sheet := range sheets {
		_, err := f.NewSheet(sheet)
		requireNoError(t, err)
	}
	if edit != nil {
		edit(f)
	}
	for _, sheet := range sheets {
		for i, row := range rows {
			requireNoError(t, f.SetSheetRow(sheet, fmt.Sprint("B", i+2), &row))
		}
	}
	data, err := f.WriteToBuffer()
	requireNoError(t, err)
	return data.String()
}

var cleanRows = [][]any{{"years:", 2, 10}, {newJanuaryDate(12), 4.14, 3.96}, {newJanuaryDate(16), -0.5, "4.07"}}

func TestWorkbookFormats(t *testing.T) {
	percent := func(f *excelize.File) {
		for cell, code := range map[string]string{"C3": "0.0%", "C4": "0%", "D3": `0.00"%"`} {
			style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &code})
			requireNoError(t, err)
			requireNoError(t, f.SetCellStyle("data", cell, cell, style))
		}
	}
	oldMac := func(f *excelize.File) {
		requireNoError(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	}
	for name, data := range map[string]string{
		"plain":   buildWorkbook(t, nil, cleanRows, "data"),
		"1904":    buildWorkbook(t, oldMac, cleanRows, "data"),
		"percent": buildWorkbook(t, percent, [][]any{cleanRows[0], {newJanuaryDate(12), 4.14 / 100, 3.96}, {newJanuaryDate(16), -0.005, 4.07}}, "data"),
	} {
		t.Run(name, func(t *testing.T) {
			actual, err := selectAll(openTexts(t, Options{}, data))
			assertTable(t, actual, err, cleanTable)
		})
	}
	long := [][]any{{"when", "x"}}
	for day := 1; day <= 300; day++ {
		long = append(long, []any{newJanuaryDate(day), 0.125})
	}
	actual, err := selectAll(openTexts(t, Options{}, buildWorkbook(t, oldMac, long, "data")))
	requireNoError(t, err)
	if last := actual.Dates[299].ToTime(); !last.Equal(newJanuaryDate(300)) || actual.Columns[0][299] != 0.125 {
		t.Errorf("the last row is %v, %v", last, actual.Columns[0][299])
	}
}

func TestFalseIsNotZero(t *testing.T) {
	long := [][]any{{"date", "x"}}
	for day := 1; day <= 150; day++ {
		long = append(long, []any{newJanuaryDate(day), 0.125})
	}
	long[150][1] = false
	_, err := selectAll(openTexts(t, Options{}, buildWorkbook(t, nil, long, "data")))
	assertInputError(t, err, `"FALSE" is not a number`)
}

// buildWorkbookFromXML returns a workbook with the given rows of XML. Its shared text is
// "2Y", and its style 1 is a date.
func buildWorkbookFromXML(t *testing.T, rows string, edits ...func(*excelize.File)) string {
	t.Helper()
	file := excelize.NewFile()
	for _, edit := range edits {
		edit(file)
	}
	requireNoError(t, file.SetSheetRow("Sheet1", "A1", &[]any{"2Y", newJanuaryDate(1)}))
	data, err := file.WriteToBuffer()
	requireNoError(t, err)
	original, err := zip.NewReader(bytes.NewReader(data.Bytes()), int64(data.Len()))
	requireNoError(t, err)
	var changed strings.Builder
	w := zip.NewWriter(&changed)
	for _, part := range original.File {
		if !strings.HasSuffix(part.Name, "sheet1.xml") {
			requireNoError(t, w.Copy(part))
			continue
		}
		sheet, err := w.CreateHeader(&zip.FileHeader{Name: part.Name})
		requireNoError(t, err)
		_, err = fmt.Fprintf(sheet, "<worksheet><sheetData>%s</sheetData></worksheet>", rows)
		requireNoError(t, err)
	}
	requireNoError(t, w.Close())
	return changed.String()
}

const computedRows = `<row><c t="inlineStr"><is><t>date</t></is></c><c t="s"><v>0</v></c></row>` +
	`<row r="3"><c r="A3" s="1"><v>45302.99999999999</v></c><c r="B3"><f>1+1</f><v>2</v></c><c t="e"><v>#N/A</v></c></row>`

func TestSheetXML(t *testing.T) {
	actual, err := selectAll(openTexts(t, Options{}, buildWorkbookFromXML(t, computedRows)))
	assertTable(t, actual, err, "2Y | 2024-01-12 2")
	_, err = openTexts(t, Options{}, buildWorkbookFromXML(t, computedRows+"<row><c><v>S&P</v></c></row>"))
	assertInputError(t, err, "not a readable workbook")
	_, err = openTexts(t, Options{}, buildWorkbookFromXML(t, strings.Repeat("<row>", 200)))
	assertInputError(t, err, "nested too deeply")
}

// FuzzSheet checks that a sheet with any XML gives an input error or a table.
func FuzzSheet(f *testing.F) {
	f.Add(computedRows)
	f.Fuzz(func(t *testing.T, rows string) {
		if _, err := parseTable("f", strings.NewReader(buildWorkbookFromXML(t, rows)), FileOptions{}); err != nil && !usererror.Is(err) {
			t.Fatalf("not an input error: %v", err)
		}
	})
}

func TestSheets(t *testing.T) {
	data := buildWorkbook(t, nil, cleanRows, "Spot curve", "Forward curve")
	for _, sheet := range []string{"spot curve", "3", "forward"} {
		actual, err := selectAll(openTexts(t, Options{FileOptions: FileOptions{Sheet: sheet}}, data, cleanFile))
		assertTable(t, actual, err, cleanTable)
	}
	for sheet, expected := range map[string]string{"": `"Spot curve" (2), "Forward curve" (3)`, "curve": "several sheets have", "4": "no sheet"} {
		_, err := openTexts(t, Options{FileOptions: FileOptions{Sheet: sheet}}, data)
		assertInputError(t, err, expected)
	}
	_, err := selectAll(openTexts(t, Options{}, buildWorkbook(t, nil, append(cleanRows[:3:3], []any{newJanuaryDate(17), 1, "x"}), "data")))
	assertInputError(t, err, `a.csv[data]:5: column 10: "x" is not a number`)
}

func TestUnzippedLimits(t *testing.T) {
	for expected, header := range map[string]*zip.FileHeader{
		"limit of 256 MiB": {Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 1 << 40},
		"limit of 128 MiB": {Name: "xl/worksheets/sheet1.xml", UncompressedSize64: 129 << 20},
		"limit of 8 MiB":   {Name: "xl/sharedStrings.xml", UncompressedSize64: 9 << 20},
	} {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		_, err := w.CreateRaw(header)
		requireNoError(t, err)
		requireNoError(t, w.Close())
		_, err = parseTable("a.xlsx", &data, FileOptions{})
		assertInputError(t, err, expected)
	}
}

func TestSheetRowSizeLimit(t *testing.T) {
	longCell := `<c t="str"><v>` + strings.Repeat(" ", 1<<20) + `</v></c>`
	_, err := openTexts(t, Options{}, buildWorkbookFromXML(t, "<row>"+strings.Repeat(longCell, 9)+"</row>"))
	assertInputError(t, err, "limit of 8 MiB in a row")
	actual, err := selectAll(openTexts(t, Options{}, buildWorkbookFromXML(t, computedRows+strings.Repeat("<row>"+longCell+"</row>", 9))))
	assertTable(t, actual, err, "2Y | 2024-01-12 2")
}

func TestUncalculatedFormulasAreRejected(t *testing.T) {
	calculateOnLoad := func(f *excelize.File) {
		requireNoError(t, f.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}))
	}
	const header = `<row><c t="inlineStr"><is><t>date</t></is></c><c t="s"><v>0</v></c><c t="inlineStr"><is><t>x</t></is></c></row>`
	buildRows := func(cell string) string {
		return header + `<row><c s="1"><v>45303</v></c><c><v>4</v></c>` + cell + `</row>`
	}
	for _, workbook := range []string{
		buildWorkbookFromXML(t, buildRows(`<c><f>B2+1</f></c>`)),
		buildWorkbookFromXML(t, buildRows(`<c><f>B2+1</f><v/></c>`)),
		buildWorkbookFromXML(t, buildRows(`<c><f>B2+1</f><v>0</v></c>`), calculateOnLoad),
		buildWorkbookFromXML(t, buildRows(`<c><f>B2+1</f><v>0.0</v></c>`), calculateOnLoad),
		buildWorkbookFromXML(t, buildRows(``)+`<row><c s="1"><f>A2+1</f></c><c><v>5</v></c></row>`),
	} {
		_, err := selectAll(openTexts(t, Options{}, workbook))
		assertInputError(t, err, "a formula has no saved result")
	}
	for cell, expected := range map[string]string{`<c><f>B2-4</f><v>0</v></c>`: "0", `<c t="str"><f>""</f><v></v></c>`: "NaN"} {
		actual, err := selectAll(openTexts(t, Options{}, buildWorkbookFromXML(t, buildRows(cell))))
		assertTable(t, actual, err, "2Y,x | 2024-01-12 4 "+expected)
	}
}

func TestEachCellHasItsOwnFormat(t *testing.T) {
	rows := [][]any{{"date", "2Y", "10Y"}, {"Start date", newJanuaryDate(1), newJanuaryDate(150)}}
	for day := 1; day < 150; day++ {
		rows = append(rows, []any{newJanuaryDate(day), 4.1})
	}
	rows = append(rows, []any{newJanuaryDate(150), 4.1, 4.33})
	actual, err := selectAll(openTexts(t, Options{}, buildWorkbook(t, nil, rows, "data")))
	requireNoError(t, err)
	if value := actual.GetColumn("10Y")[149]; value != 4.33 {
		t.Errorf("the first 10Y = %v; expected 4.33", value)
	}
}

func TestUnformattedSerialsUseWorkbookEpoch(t *testing.T) {
	useEpoch1904 := func(f *excelize.File) {
		requireNoError(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	}
	actual, err := selectAll(openTexts(t, Options{}, buildWorkbook(t, useEpoch1904, [][]any{{"date", "2Y"}, {43838, 4}}, "data")))
	assertTable(t, actual, err, "2Y | 2024-01-09 4")
}
