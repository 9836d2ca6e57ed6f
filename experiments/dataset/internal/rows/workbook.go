package rows

import (
	"archive/zip"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"example.com/tracker/internal/usererror"
)

// Workbook is an xlsx file (ECMA-376, part 1), held in memory. It is read with encoding/xml
// because excelize streams a sheet's cells without their formats and formulas, which
// decide whether a number is a date, a percentage or the placeholder of a formula.
type Workbook struct {
	location      string
	parts         map[string]*zip.File // by normalized name
	sheets        []sheetEntry
	sharedStrings []string
	styleFormats  []cellFormat // by style index
	hasEpoch1904  bool
	// isUncalculated is set by programs that write formulas without calculating them.
	isUncalculated bool
}

type sheetEntry struct {
	Name           string `xml:"name,attr"`
	RelationshipID string `xml:"id,attr"`
	partName       string
}

// OpenWorkbook reads all parts of an xlsx file but its sheets.
func OpenWorkbook(location string, archive *zip.Reader) (*Workbook, error) {
	w := &Workbook{location: location, parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		name := normalizePartName(part.Name)
		limit := int64(maxSheetBytes)
		if strings.HasSuffix(name, "sharedstrings.xml") || strings.HasSuffix(name, "styles.xml") {
			limit = maxSharedBytes
		}
		if err := w.checkPartSize(part, limit); err != nil {
			return nil, err
		}
		w.parts[name] = part
	}
	if err := w.readSheetList(); err != nil {
		return nil, err
	}
	return w, w.readRelatedParts()
}

func (w *Workbook) checkPartSize(part *zip.File, limit int64) error {
	return CheckBytes(fmt.Sprintf("%s, unzipped part %q", w.location, part.Name), int64(part.UncompressedSize64), limit)
}

func newUnreadableError(location string, err error) error {
	return usererror.Errorf("%s: not a readable workbook (%w); save it again as xlsx or CSV", location, err)
}

// openPart returns the content of a part, which is in memory and needs no closing.
func (w *Workbook) openPart(name string, limit int64) (io.Reader, error) {
	part := w.parts[name]
	if part == nil {
		return nil, newUnreadableError(w.location, fmt.Errorf("the part %q is missing", name))
	}
	if err := w.checkPartSize(part, limit); err != nil {
		return nil, err
	}
	content, err := part.Open()
	if err != nil {
		return nil, newUnreadableError(w.location, err)
	}
	return content, nil
}

func newXMLDecoder(content io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

func (w *Workbook) decodePart(name string, destination any) error {
	content, err := w.openPart(name, maxSharedBytes)
	if err != nil {
		return err
	}
	if err := newXMLDecoder(content).Decode(destination); err != nil {
		return newUnreadableError(w.location, err)
	}
	return nil
}

func (w *Workbook) readSheetList() error {
	var document struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			FullCalcOnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	err := w.decodePart("xl/workbook.xml", &document)
	w.sheets = document.Sheets
	w.hasEpoch1904 = document.Properties.Date1904
	w.isUncalculated = document.Calculation.FullCalcOnLoad
	return err
}

// readRelatedParts locates the sheets, and reads the shared strings and the styles.
func (w *Workbook) readRelatedParts() error {
	var document struct {
		Relationships []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
			Type   string `xml:"Type,attr"`
		} `xml:"Relationship"`
	}
	if err := w.decodePart("xl/_rels/workbook.xml.rels", &document); err != nil {
		return err
	}
	stringsPartName, stylesPartName := "xl/sharedstrings.xml", "xl/styles.xml"
	partNames := map[string]string{} // by relationship id
	for _, relationship := range document.Relationships {
		name := normalizePartName(relationship.Target)
		if w.parts[name] == nil {
			name = path.Join("xl", name)
		}
		partNames[relationship.ID] = name
		switch path.Base(relationship.Type) {
		case "sharedStrings":
			stringsPartName = name
		case "styles":
			stylesPartName = name
		}
	}
	for i, sheet := range w.sheets {
		w.sheets[i].partName = partNames[sheet.RelationshipID]
	}
	if err := w.readSharedStrings(stringsPartName); err != nil {
		return err
	}
	return w.readStyles(stylesPartName)
}

func (w *Workbook) readSharedStrings(partName string) error {
	if w.parts[partName] == nil {
		return nil
	}
	var document struct {
		Items []struct {
			Text string   `xml:"t"`
			Runs []string `xml:"r>t"`
		} `xml:"si"`
	}
	err := w.decodePart(partName, &document)
	for _, item := range document.Items {
		w.sharedStrings = append(w.sharedStrings, unescapeText(item.Text+strings.Join(item.Runs, "")))
	}
	return err
}

var escapePattern = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescapeText decodes the characters that a workbook writes like _x000D_.
func unescapeText(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapePattern.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}

// cellFormat is how a number is displayed.
type cellFormat uint8

const (
	plainFormat cellFormat = iota
	percentFormat
	dateFormat
)

func (w *Workbook) readStyles(partName string) error {
	if w.parts[partName] == nil {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var document struct {
		CustomFormats []numberFormat `xml:"numFmts>numFmt"`
		Styles        []numberFormat `xml:"cellXfs>xf"`
	}
	err := w.decodePart(partName, &document)
	literalPattern := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]`)
	codes := map[int]string{}
	for _, format := range document.CustomFormats {
		codes[format.ID] = strings.ToLower(literalPattern.ReplaceAllString(format.Code, ""))
	}
	for _, style := range document.Styles {
		w.styleFormats = append(w.styleFormats, classifyFormat(style.ID, codes[style.ID]))
	}
	return err
}

// classifyFormat classifies a format by its code, stripped of literal text, or
// else by its id (ECMA-376, part 1, 18.8.30).
func classifyFormat(id int, code string) cellFormat {
	isBuiltin := func(first, last int) bool { return code == "" && first <= id && id <= last }
	switch {
	case strings.Contains(code, "%") || isBuiltin(9, 10):
		return percentFormat
	case strings.ContainsAny(code, "yd") || strings.Contains(code, "mmm") ||
		isBuiltin(14, 17) || isBuiltin(22, 22) || isBuiltin(27, 31) || isBuiltin(34, 36) || isBuiltin(50, 58):
		return dateFormat
	}
	return plainFormat
}

// ListSheets returns the names of the sheets in order.
func (w *Workbook) ListSheets() []string {
	names := make([]string, len(w.sheets))
	for i, sheet := range w.sheets {
		names[i] = sheet.Name
	}
	return names
}

// OpenSheet reads a sheet of ListSheets. Numbers come in full precision, dates as YYYY-MM-DD,
// and percentages as they are displayed: 0.0433 in a percent format is 4.33%.
func (w *Workbook) OpenSheet(name string) (*Reader, error) {
	sheet := w.sheets[slices.IndexFunc(w.sheets, func(sheet sheetEntry) bool { return sheet.Name == name })]
	content, err := w.openPart(sheet.partName, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	parser := newSheetParser(w, w.location+"["+name+"]", content)
	return &Reader{Location: parser.location, HasEpoch1904: w.hasEpoch1904, readRow: parser.readRow}, nil
}
